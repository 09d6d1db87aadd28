"""Paired tests of each system against its control, and between the systems of `pairs`."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import by_constraints, control_label
from deltaparse.study.analysis.layout import p_value, with_interval
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import each_result, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

METHOD = "Each pair is compared on the sentences that both have. p is not corrected for the number of tests."

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    controls = by_constraints(read_controls(job))
    ran = {(facts["dataset"], facts["system"]): (facts, rows) for facts, rows in each_result(that_ran(counts))}
    records = []
    for (dataset, name), (facts, rows) in ran.items():
        others = {}
        if control := controls.get((dataset, facts["constraints"])):
            others[control_label(facts["constraints"])] = control[1]
        for first, second in job.settings["pairs"]:
            if first == name and (dataset, second) in ran:
                others[second] = ran[dataset, second][1]
        for label, other in others.items():
            records.append({"dataset": dataset, "system": name, "other": label, **paired(rows, other)})

    shown = [["dataset", "system", "run with", "against", "sentences", "difference in UUAS", "p"]]
    for row in records:
        test = [str(row["sentences"]), with_interval(row, "gain"), p_value(row["p"])]
        facts, _ = ran[row["dataset"], row["system"]]
        shown.append([row["dataset"], row["system"], notes.in_brief(facts), row["other"], *test])
    footnotes = [notes.METHOD, METHOD]
    Table("Paired comparisons", pd.DataFrame(records), shown, footnotes).save(job.outputs[0])
