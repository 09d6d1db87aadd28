"""Figure 3: UUAS by the length of the gold edge."""

import pandas as pd

from deltaparse.report.plot import BY_LENGTH, Plot, by_length, style
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import by_constraints
from deltaparse.study.analysis.paired import paired_by
from deltaparse.study.counts import each_result, facts_of, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

COLUMNS = ["system", "length", "edges", "correct", "uuas", "ci_low", "ci_high", "control"]
KEY = "The control links the nearest words under the first system's constraints."

with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job, by="length")
    controls = by_constraints(read_controls(job, by="length"))
    rows = []
    for facts, edges in each_result(that_ran(counts)):
        _, control = controls[facts["dataset"], facts["constraints"]]
        nearest = paired_by("length", edges, control)["uuas_b"]
        for row in paired_by("length", edges, edges).assign(control=nearest).to_dict("records"):
            measures = (row[name] for name in ("uuas_a", "a_low", "a_high", "control"))
            rows.append((facts["label"], row["length"], row["edges"], round(row["edges"] * row["uuas_a"]), *measures))
    data = pd.DataFrame(rows, columns=COLUMNS)

    results = facts_of(counts)
    title = f"UUAS by length, on {notes.scope(results)}"
    figure = by_length(title, data, "uuas", "UUAS", notes.legend(results))
    Plot(figure, data, [BY_LENGTH, KEY]).save(job.outputs[0])
