"""The lengths of gold and of predicted arcs. The first result is the adjacent baseline, which only brings the gold."""

import math
from typing import Any

import pandas as pd

from deltaparse.evaluate import bootstrap_interval
from deltaparse.report.plot import BLUE, GREY, PAGE, Plot, nothing, panels, style
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.counts import each_result, facts_of, on_shared_sentences, read_counts, that_ran
from deltaparse.study.job import recorded

LONGEST = 10
LENGTHS = range(1, LONGEST + 1)


def shares(name: str, counts: pd.DataFrame, column: str, sentences: list[int]) -> list[tuple[Any, ...]]:
    """For each length, its arcs, and their share of all arcs with its interval."""
    arcs = counts.groupby(["sentence", counts["length"].clip(upper=LONGEST)])[column].sum().unstack()
    arcs = arcs.reindex(index=sentences, columns=LENGTHS).fillna(0).astype(int)
    totals = arcs.sum(axis=1)
    return [
        (name, n, arcs[n].sum(), arcs[n].sum() / max(totals.sum(), 1), *bootstrap_interval(arcs[n], totals))
        for n in LENGTHS
    ]


with recorded(snakemake, __file__) as job, style():
    whole, rows = read_counts(job), []
    sentences = sorted(on_shared_sentences(whole, whole)["sentence"].unique())
    for place, (facts, counts) in enumerate(each_result(that_ran(read_counts(job, by="length")))):
        name, column = ("gold", "edges") if place == 0 else (facts["label"], "predicted")
        rows += shares(name, counts, column, sentences)
    data = pd.DataFrame(rows, columns=["system", "length", "arcs", "share", "ci_low", "ci_high"])

    results, height = facts_of(whole), max(math.ceil(data["system"].nunique() / 4), 1)
    title = f"Arc lengths in {len(sentences)} sentences of {results[0]['dataset']}"
    figure, all_axes = panels(title, PAGE, 0.2 + 1.2 * height, height, 4, sharey=True)
    for axes, (system, bars) in zip(all_axes, data.groupby("system", sort=False), strict=False):
        axes.bar(bars["length"], bars["share"], color=GREY if system == "gold" else BLUE)
        axes.set_title(f"{system} ({bars['share'].iloc[0]:.0%})")
        axes.set_xticks([1, 5, LONGEST], ["1", "5", f"{LONGEST}+"])
    for axes in all_axes[data["system"].nunique() :]:
        axes.set_axis_off()
    all_axes[0].set_ylabel("share of arcs")
    if data.empty:
        nothing(all_axes[0], notes.note(results[0]))
    Plot(figure, data, ["In brackets: the share of length 1.", *cpmi.about_the_models(results)]).save(job.outputs[0])
