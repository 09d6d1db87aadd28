"""Figure 2: Cohen's d by the distance between two words."""

import pandas as pd

from deltaparse.report.plot import BY_LENGTH, Plot, by_length, style
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import effect
from deltaparse.study.counts import facts_of, read_counts, scored_pairs, that_ran
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job)
    rows = []
    for facts in facts_of(that_ran(counts)):
        for length, pairs in scored_pairs(job, facts).groupby("length"):
            rows.append((facts["label"], length, pairs.gold.sum(), len(pairs), *effect(pairs)))
    data = pd.DataFrame(rows, columns=["system", "length", "edges", "pairs", "cohens_d", "ci_low", "ci_high"])

    results = facts_of(counts)
    title = f"Cohen's d by length, on {notes.scope(results)}"
    figure = by_length(title, data, "cohens_d", "Cohen's d", notes.legend(results))
    Plot(figure, data, [BY_LENGTH]).save(job.outputs[0])
