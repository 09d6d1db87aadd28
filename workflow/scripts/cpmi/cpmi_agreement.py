"""The share of edges that two systems' trees have in common."""

from itertools import product

import pandas as pd

from deltaparse.evaluate import bootstrap_interval
from deltaparse.report.plot import PAGE, Plot, annotated_grid, nothing, panels, style
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.counts import facts_of, gold_and_trees, on_shared_sentences, read_counts, that_ran
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job)
    edges, rows = {}, []
    sentences = sorted(on_shared_sentences(counts, counts)["sentence"].unique())
    for facts in facts_of(that_ran(counts)):
        trees = gold_and_trees(job, facts)
        edges[facts["label"]] = [set(trees[sentence][1].edges) for sentence in sentences]
    for one, other in product(edges, repeat=2):
        shared = [len(ours & theirs) for ours, theirs in zip(edges[one], edges[other], strict=True)]
        totals = list(map(len, edges[one]))
        rows.append((one, other, sum(shared) / max(sum(totals), 1), *bootstrap_interval(shared, totals)))
    data = pd.DataFrame(rows, columns=["system", "other", "shared_edges", "ci_low", "ci_high"])

    results = facts_of(counts)
    title = f"Share of edges that two systems have in common, in {len(sentences)} sentences of {results[0]['dataset']}"
    figure, (axes,) = panels(title, PAGE, 5.2)
    if data.empty:
        nothing(axes, notes.note(results[0]))
    else:
        annotated_grid(axes, data.pivot_table("shared_edges", "system", "other", sort=False))
    Plot(figure, data, cpmi.about_the_models(results)).save(job.outputs[0])
