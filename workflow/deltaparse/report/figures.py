"""The paper's figures."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.patches import Arc, Rectangle
from matplotlib.ticker import MaxNLocator

from deltaparse.evaluate.statistics import cohens_d, effect_difference_interval
from deltaparse.report.cells import caveats
from deltaparse.report.entry import Entry
from deltaparse.report.plot import BLUE, COLUMN, ORANGE, PAGE, Plot, intervals, legend_above, nothing, panels
from deltaparse.report.results import Results
from deltaparse.report.tables import CONSTRAINTS, scope

THRESHOLD = 0.1
FEWEST_EDGES = 5
_FIT_A_COLUMN = 4
_RELATION = {"relation": "relation", "edges": "edges", "uuas_a": "first", "uuas_b": "second"}
_RELATION |= {"a_low": "first_low", "a_high": "first_high", "b_low": "second_low", "b_high": "second_high"}
# The better system, the worse one if it exists, and their names in the legend.
Contrast = tuple[Entry, Entry | None, tuple[str, str]]


def heatmap(results: Results, entries: Sequence[Entry]) -> Plot:
    (entry,) = entries
    figure, (top, bottom) = panels(
        f"The scores of {entry.label} over a gold tree", COLUMN, 3.9, 2, height_ratios=[2, 1], sharex=True
    )
    columns = ["first", "second", "first_word", "second_word", "score", "gold", "predicted"]
    if entry.obstacle:
        for axes in (top, bottom):
            nothing(axes, results.note(entry))
        return Plot(figure, pd.DataFrame(columns=columns))
    number, tree = next(iter(results.trees(entry).items()))
    sentence = results.sentences(entry)[number]
    rank = {token: index for index, token in enumerate(sentence.text.scored)}
    words = [sentence.text.words[token] for token in rank]
    figure.colorbar(top.imshow(tree.weights, aspect="auto"), ax=top, label="score")
    for (i, j), relation in sentence.edges.items():
        for x, y in ((rank[i], rank[j]), (rank[j], rank[i])):
            top.add_patch(Rectangle((x - 0.45, y - 0.45), 0.9, 0.9, fill=False, ec=ORANGE, lw=1.5))
        middle, width = (rank[i] + rank[j]) / 2, rank[j] - rank[i]
        bottom.add_patch(
            Arc((middle, 0), width, 2 * width, theta2=180, color=BLUE, ls="-" if (i, j) in tree.edges else ":", lw=1.4)
        )
        bottom.text(
            middle, width, relation, ha="center", va="center", size=6, bbox={"fc": "white", "lw": 0, "pad": 0.3}
        )
    top.set_yticks(range(len(words)), words)
    bottom.set_xticks(range(len(words)), words, rotation=45, ha="right")
    bottom.set(ylim=(0, max((rank[j] - rank[i] for i, j in sentence.edges), default=1) + 1), yticks=[])
    bottom.spines["left"].set_visible(False)
    rows = []
    for i, j in sentence.text.pairs():
        is_edge = (i, j) in sentence.edges, (i, j) in tree.edges
        rows.append((i + 1, j + 1, words[rank[i]], words[rank[j]], tree.weights[rank[i], rank[j]], *is_edge))
    key = "Boxes and arcs are gold edges; a dotted arc is one that the system misses."
    return Plot(figure, pd.DataFrame(rows, columns=columns), [key, *caveats(results, entries)])


def _by_length(title: str, data: pd.DataFrame, measure: str, label: str, notes: Sequence[str]) -> Plot:
    shown = data[data["edges"] >= FEWEST_EDGES].dropna(subset=measure)
    many = shown["system"].nunique() > _FIT_A_COLUMN
    figure, (axes,) = panels(title, PAGE if many else COLUMN, 3 if many else 2.4)
    if shown.empty:
        nothing(axes, f"no length has {FEWEST_EDGES} gold edges")
    else:
        for system, own in shown.groupby("system", sort=False):
            (line,) = axes.plot(own["length"], own[measure], label=system)
            axes.fill_between(own["length"], own["ci_low"], own["ci_high"], color=line.get_color(), alpha=0.13, lw=0)
        axes.set(xlabel="length in words", ylabel=label)
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.grid()
        legend_above(axes, 4 if many else 2)
    key = f"Bands are 95% intervals. Lengths with fewer than {FEWEST_EDGES} gold edges are not drawn."
    return Plot(figure, data, [key, *notes])


def separation_by_length(results: Results, entries: Sequence[Entry]) -> Plot:
    rows = []
    for entry in (entry for entry in entries if not entry.obstacle):
        for length, pairs in results.pairs(entry).groupby("length"):
            effect = cohens_d(pairs.score[pairs.gold], pairs.score[~pairs.gold])
            low, high = effect_difference_interval(pairs.sentence, pairs.gold, pairs.score)
            rows.append((entry.label, length, pairs.gold.sum(), len(pairs), effect, low, high))
    data = pd.DataFrame(rows, columns=["system", "length", "edges", "pairs", "cohens_d", "ci_low", "ci_high"])
    title = f"Cohen's d by length, on {scope(results, entries)}"
    return _by_length(title, data, "cohens_d", "Cohen's d", caveats(results, entries))


def accuracy_by_length(results: Results, entries: Sequence[Entry]) -> Plot:
    rows = [
        (
            entry.label,
            length,
            own["edges"],
            round(own["edges"] * own["uuas_a"]),
            own["uuas_a"],
            own["a_low"],
            own["a_high"],
        )
        for entry in entries
        if not entry.obstacle
        for length, own in results.comparison(entry, entry, longest=None).by("length").items()
    ]
    data = pd.DataFrame(rows, columns=["system", "length", "edges", "correct", "uuas", "ci_low", "ci_high"])
    return _by_length(f"UUAS by length, on {scope(results, entries)}", data, "uuas", "UUAS", caveats(results, entries))


def _relations_panel(
    axes: Axes, results: Results, better: Entry, worse: Entry | None, names: tuple[str, str], order: Sequence[str]
) -> pd.DataFrame:
    """Draws the relations on which `better` leads by more than the threshold, and returns them."""
    if not worse or better.obstacle or worse.obstacle:
        nothing(axes, f"not run: {better.obstacle or worse.obstacle}" if worse else "the system has no such constraint")
        return pd.DataFrame(columns=list(_RELATION.values()))
    rows = [own | {"relation": relation} for relation, own in results.comparison(better, worse).by("relation").items()]
    data = pd.DataFrame(rows, columns=list(_RELATION)).rename(columns=_RELATION)
    lead = (data["first"] - data["second"]).round(9)
    data = data.iloc[np.argsort(-lead, kind="stable")].loc[(lead > THRESHOLD) & (data["edges"] >= FEWEST_EDGES)]
    if data.empty:
        nothing(axes, f"no relation differs by more than {THRESHOLD}")
        return data
    labels = data["relation"] + " (" + data["edges"].astype(str) + ")"
    points = [
        {"label": labels, "series": name, "value": data[key], "low": data[f"{key}_low"], "high": data[f"{key}_high"]}
        for key, name in zip(("first", "second"), names, strict=True)
    ]
    intervals(axes, pd.concat(map(pd.DataFrame, points)), order)
    axes.set(xlim=(-0.03, 1.03), xlabel="UUAS")
    return data


def _relations(title: str, results: Results, contrasts: Mapping[str, Contrast]) -> Plot:
    figure, all_axes = panels(title, PAGE, 3, 1, len(contrasts))
    # A series keeps its colour and its marker from panel to panel.
    frames, (*_, order) = [], next(iter(contrasts.values()))
    for axes, (heading, (better, worse, names)) in zip(all_axes, contrasts.items(), strict=True):
        axes.set_title(heading)
        found = _relations_panel(axes, results, better, worse, names, order)
        frames.append(found.assign(panel=heading, first_system=names[0], second_system=names[1]))
    if drawn := [axes for axes in all_axes if axes.axison]:
        legend_above(drawn[0], 2)
    data = pd.concat(frames)
    bounds = [name for name in data if str(name).endswith(("_low", "_high"))]
    shown = f"Relations with at least {FEWEST_EDGES} gold edges, whose number is in brackets. Lines are 95% intervals."
    entries = [entry for better, worse, _ in contrasts.values() for entry in (better, worse) if entry]
    return Plot(figure, data[[*data.columns.drop(bounds), *bounds]], [shown, *caveats(results, entries)])


def contrast(results: Results, entries: Sequence[Entry]) -> Plot:
    title = f"Relations whose UUAS differs by more than {THRESHOLD}, on {scope(results, entries)}"
    sides = (entries, entries[::-1])
    return _relations(title, results, {f"{a.label} is better": (a, b, (a.label, b.label)) for a, b in sides})


def ablation(results: Results, entries: Sequence[Entry]) -> Plot:
    present = [name for name in CONSTRAINTS if entries[0].extra[name]]
    lacking = {tuple(name for name in present if not entry.extra[name]): entry for entry in entries}
    headings = {"adjacent": "(a) adjacent-connect", "pos": "(b) POS", "function": "(c) function word"}
    title = f"Relations that lose more than {THRESHOLD} without a constraint, on {scope(results, entries)}"
    names = "with", "without"
    contrasts = {heading: (lacking[()], lacking.get((name,)), names) for name, heading in headings.items()}
    return _relations(title, results, contrasts)
