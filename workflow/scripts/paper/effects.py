"""Paired differences in Cohen's d and UUAS, between the systems of `pairs`."""

import pandas as pd

from deltaparse.report.render import Table, number
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.layout import with_interval
from deltaparse.study.analysis.paired import paired, paired_effects
from deltaparse.study.counts import each_result, facts_of, read_counts, scored_pairs, that_ran
from deltaparse.study.job import recorded

CAPTION = "Two systems are compared on the n sentences that both have. Brackets hold 95% paired intervals."

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    ran = {facts["system"]: rows for facts, rows in each_result(that_ran(counts))}
    scores = {facts["system"]: scored_pairs(job, facts) for facts in results if not facts["not_run"]}
    # The column n has each pair's own number of sentences.
    called = {facts["system"]: notes.called(facts | {"sentences": 0}) for facts in results}
    records = []
    shown = [["system", "against", "n", "d", "difference", "UUAS", "difference"]]
    for name, other in job.settings["pairs"]:
        if name in ran and other in ran:
            row = paired(ran[name], ran[other]) | paired_effects(scores[name], scores[other])
            records.append({"dataset": results[0]["dataset"], "system": name, "other": other, **row})
            separation = [number(row["d"], ".2f"), with_interval(row, "d_gain", "+.2f")]
            accuracy = [number(row["uuas"]), with_interval(row, "gain")]
            shown.append([called[name], called[other], str(row["sentences"]), *separation, *accuracy])

    title = f"Paired differences in Cohen's d and UUAS, on {notes.scope(results)}"
    Table(title, pd.DataFrame(records), shown, caption=CAPTION).save(job.outputs[0])
