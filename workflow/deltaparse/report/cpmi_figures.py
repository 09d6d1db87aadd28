"""The CPMI study's figures."""

from collections import Counter
from collections.abc import Sequence
from itertools import product

import numpy as np
import pandas as pd
import seaborn as sns

from deltaparse.evaluate.compare import Comparison
from deltaparse.evaluate.metrics import length
from deltaparse.evaluate.statistics import bootstrap_interval
from deltaparse.report.cells import caveats
from deltaparse.report.cpmi_tables import by_language, length_limits, series
from deltaparse.report.entry import Entry
from deltaparse.report.figures import FEWEST_EDGES
from deltaparse.report.plot import BLUE, COLUMN, GREY, PAGE, Plot, annotated_grid, nothing, panels
from deltaparse.report.results import GAIN_INTERVAL, Results

LONGEST = 10
INTERVAL = ["ci_low", "ci_high"]


def _common(results: Results, entries: Sequence[Entry]) -> tuple[list[Entry], list[int], str]:
    """The entries that ran, the sentences that all of them have, and those in words."""
    run = [entry for entry in entries if not entry.obstacle]
    numbers = results.shared(run) if run else []
    return run, numbers, f"{len(numbers)} sentences of {entries[0].dataset}"


def _not_run(title: str, entries: Sequence[Entry]) -> Plot:
    figure, (axes,) = panels(title, COLUMN, 2)
    nothing(axes, f"not run: {entries[0].obstacle}")
    return Plot(figure, pd.DataFrame(columns=["system"]))


def _share(parts: Sequence[int], wholes: Sequence[int]) -> tuple[float, float, float]:
    """The pooled share and its interval, from each sentence's counts."""
    return sum(parts) / max(sum(wholes), 1), *bootstrap_interval(parts, wholes)


def lengths(results: Results, entries: Sequence[Entry]) -> Plot:
    run, numbers, where = _common(results, entries)
    if not run:
        return _not_run("Arc lengths", entries)
    sentences = results.sentences(run[0])
    arcs = {"gold": {number: list(sentences[number].edges) for number in numbers}} | {
        entry.label: {number: results.trees(entry)[number].edges for number in numbers} for entry in run[1:]
    }
    height = -(-len(arcs) // 4)
    figure, all_axes = panels(f"Arc lengths in {where}", PAGE, 0.2 + 1.2 * height, height, 4, sharey=True)
    rows, sizes = [], range(1, LONGEST + 1)
    for axes, (name, trees) in zip(all_axes, arcs.items(), strict=False):
        counts = [Counter(min(length(sentences[n].text, edge), LONGEST) for edge in trees[n]) for n in numbers]
        totals, shares = [each.total() for each in counts], []
        for size in sizes:
            of_size = [each[size] for each in counts]
            share, low, high = _share(of_size, totals)
            rows.append((name, size, sum(of_size), share, low, high))
            shares.append(share)
        sns.barplot(x=list(sizes), y=shares, native_scale=True, color=GREY if name == "gold" else BLUE, ax=axes)
        axes.set_title(f"{name} ({shares[0]:.0%})")
        axes.set_xticks([1, 5, LONGEST], ["1", "5", f"{LONGEST}+"])
    for axes in all_axes[len(arcs) :]:
        axes.set_axis_off()
    all_axes[0].set_ylabel("share of arcs")
    return Plot(
        figure,
        pd.DataFrame(rows, columns=["system", "length", "arcs", "share", *INTERVAL]),
        ["In brackets: the share of length 1.", *caveats(results, run)],
    )


def relations(results: Results, entries: Sequence[Entry]) -> Plot:
    run, numbers, where = _common(results, entries)
    if not run:
        return _not_run("UUAS by relation", entries)
    sentences, adjacent, rows = results.sentences(run[0]), results.trees(run[0]), []
    for entry in run:
        trees = results.trees(entry)
        comparison = Comparison.of((sentences[n], trees[n].edges, adjacent[n].edges) for n in numbers)
        for relation, own in comparison.by("relation").items():
            measures = (own[name] for name in ("uuas_a", "a_low", "a_high", "difference", *INTERVAL))
            rows.append((entry.label, relation, own["edges"], round(own["edges"] * own["uuas_a"]), *measures))
    columns = ["system", "relation", "edges", "correct", "uuas", *INTERVAL, "gain", *GAIN_INTERVAL]
    data = pd.DataFrame(rows, columns=columns)
    shown = data[data["edges"] >= FEWEST_EDGES].sort_values("edges", ascending=False, kind="stable")
    shown = shown.assign(label=shown["relation"] + " (" + shown["edges"].astype(str) + ")")
    values = shown.pivot_table("uuas", "label", "system", sort=False)
    figure, (axes,) = panels(
        f"UUAS by relation, beside the adjacent baseline, in {where}", PAGE, 1.2 + 0.17 * len(values)
    )
    if values.empty:
        nothing(axes, f"no relation has {FEWEST_EDGES} gold edges")
    else:
        annotated_grid(axes, values)
    return Plot(figure, data, [f"Relations with at least {FEWEST_EDGES} gold edges.", *caveats(results, run)])


def agreement(results: Results, entries: Sequence[Entry]) -> Plot:
    run, numbers, where = _common(results, entries)
    if not run:
        return _not_run("Agreement between trees", entries)
    trees = {entry.label: [set(results.trees(entry)[n].edges) for n in numbers] for entry in run}
    rows = []
    for one, other in product(trees, repeat=2):
        shared = [len(ours & theirs) for ours, theirs in zip(trees[one], trees[other], strict=True)]
        rows.append((one, other, *_share(shared, list(map(len, trees[one])))))
    data = pd.DataFrame(rows, columns=["system", "other", "shared_edges", *INTERVAL])
    figure, (axes,) = panels(f"Share of edges that two systems have in common, in {where}", PAGE, 5.2)
    annotated_grid(axes, data.pivot_table("shared_edges", "system", "other", sort=False))
    return Plot(figure, data, caveats(results, run))


def languages(results: Results, entries: Sequence[Entry], names: Sequence[tuple[str, str]] = ()) -> Plot:
    data = by_language(results, entries, dict(names))
    data.insert(0, "series", [series(row) for row in data.to_dict("records")])
    order = list(dict.fromkeys(data["language"]))
    shown = data[(data["system"] != "adjacent") & (data["sign"] != "abs")].dropna(subset="uuas")
    figure, (axes,) = panels("CPMI trees by language, against the adjacent baseline", PAGE, 3.8)
    if shown.empty:
        nothing(axes, "no language was run")
        return Plot(figure, data)
    groups = shown.groupby("series", sort=False)
    for shift, (name, points) in zip(np.linspace(-0.25, 0.25, len(groups)), groups, strict=True):
        places = np.array([order.index(language) for language in points["language"]]) + shift
        errors = np.abs([points["uuas"] - points["ci_low"], points["ci_high"] - points["uuas"]])
        axes.errorbar(places, points["uuas"], errors, ls="", elinewidth=0.8, label=str(name))
    for rows, column, colour, label in (
        (data[data["system"] == "adjacent"], "uuas", GREY, "adjacent, whole dataset"),
        (data[data["sign"] == "abs"], "control_uuas", "k", "adjacent, CPMI's sentences"),
    ):
        places = np.array([order.index(language) for language in rows["language"]])
        axes.hlines(rows[column], places - 0.4, places + 0.4, colour, label=label, linestyles="solid")
    axes.set_xticks(range(len(order)), order, rotation=45, ha="right")
    axes.set(ylabel="UUAS, with 95% interval", ylim=(0, None))
    axes.grid(axis="y")
    figure.legend(loc="outside upper center", ncols=3)
    return Plot(figure, data, [*length_limits(entries), *caveats(results, entries)])
