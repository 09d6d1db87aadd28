"""Figure 3: UUAS by the length of the gold edge."""

import pandas as pd

from deltaparse.report.plot import by_length, style
from deltaparse.study import notes
from deltaparse.study.accuracy import paired_by
from deltaparse.study.counts import each_result, facts_of, read_counts, that_ran
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job, style():
    counts, rows = read_counts(job, by="length"), []
    for facts, edges in each_result(that_ran(counts)):
        for row in paired_by("length", edges, edges).to_dict("records"):
            right = round(row["edges"] * row["uuas_a"])
            rows.append(
                (facts["label"], row["length"], row["edges"], right, row["uuas_a"], row["a_low"], row["a_high"])
            )
    data = pd.DataFrame(rows, columns=["system", "length", "edges", "correct", "uuas", "ci_low", "ci_high"])

    results = facts_of(counts)
    title = f"UUAS by length, on {notes.scope(results)}"
    by_length(title, data, "uuas", "UUAS", notes.caveats(results)).save(job.outputs[0])
