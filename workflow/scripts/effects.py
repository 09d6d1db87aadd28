"""Paired differences in Cohen's d and UUAS, between the systems of `pairs`."""

import pandas as pd

from deltaparse.evaluate import cohens_d, effect_difference_interval
from deltaparse.report.render import Table, number
from deltaparse.study import notes
from deltaparse.study.accuracy import paired
from deltaparse.study.counts import each_result, facts_of, read_counts, scored_pairs, that_ran
from deltaparse.study.job import recorded
from deltaparse.study.layout import with_interval

METHOD = "Two systems are compared on the sentences that both have, with 95% paired bootstrap intervals over them."


def effects(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, float]:
    """Cohen's d of two systems on the pairs of words that both scored, with a paired interval for the difference."""
    both = ours.merge(theirs, on=["sentence", "i", "j", "gold"], suffixes=("", "_other"))
    d, other_d = (cohens_d(both[name][both.gold], both[name][~both.gold]) for name in ("score", "score_other"))
    low, high = effect_difference_interval(both.sentence, both.gold, both.score, both.score_other)
    return {"d": d, "other_d": other_d, "d_gain": d - other_d, "d_gain_low": low, "d_gain_high": high}


with recorded(snakemake, __file__) as job:
    counts, records = read_counts(job), []
    results = facts_of(counts)
    ran = {facts["system"]: rows for facts, rows in each_result(that_ran(counts))}
    scores = {facts["system"]: scored_pairs(job, facts) for facts in results if not facts["not_run"]}
    shown = [["system", "against", "sentences", "d", "its d", "difference in d", "difference in UUAS"]]
    for name, other in job.settings["pairs"]:
        if name in ran and other in ran:
            row = paired(ran[name], ran[other]) | effects(scores[name], scores[other])
            records.append({"dataset": results[0]["dataset"], "system": name, "other": other, **row})
            sizes = [str(row["sentences"]), number(row["d"], ".2f"), number(row["other_d"], ".2f")]
            shown.append([name, other, *sizes, with_interval(row, "d_gain"), with_interval(row, "gain")])

    title = f"Paired differences in Cohen's d and UUAS, on {notes.scope(results)}"
    Table(title, pd.DataFrame(records), shown, [METHOD, *notes.caveats(results)]).save(job.outputs[0])
