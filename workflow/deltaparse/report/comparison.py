"""The table and the figure of `compare`: each model or system against the first."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

import pandas as pd

from deltaparse.evaluate.compare import LONGEST
from deltaparse.evaluate.statistics import holm
from deltaparse.report.cells import caveats, number, p_value
from deltaparse.report.entry import Entry
from deltaparse.report.render import Table
from deltaparse.report.results import Results

if TYPE_CHECKING:
    from deltaparse.report.plot import Plot

Labels = Sequence[Sequence[str]]
_MEASURES = ["edges", "uuas_a", "uuas_b", "difference", "ci_low", "ci_high", "p", "p_corrected"]
_COLUMNS = ["dataset", "a", "b", "by", "group", "sentences", *_MEASURES]
_METHOD = "Differences in UUAS are paired, on the sentences that both have, with 95% bootstrap intervals."
_FEWEST_EDGES, _MOST_RELATIONS = 5, 15


def _differences(results: Results, entries: Sequence[Entry], labels: Labels) -> pd.DataFrame:
    """A row for each pair's whole difference, and one for each relation and length."""
    label_of, rows = {system: label for label, system in labels}, []
    for dataset in dict.fromkeys(entry.dataset for entry in entries):
        first, *others = (entry for entry in entries if entry.dataset == dataset)
        for other in (other for other in others if not (first.obstacle or other.obstacle)):
            found = results.comparison(other, first).summary()
            pair = {"dataset": dataset, "a": label_of[other.system], "b": label_of[first.system]}
            pair["sentences"] = found["sentences"]
            rows.append(found | pair | {"by": "all", "group": "all"})
            for by in ("length", "relation"):
                rows += [row | pair | {"by": by, "group": str(group)} for group, row in found[f"by_{by}"].items()]
    data = pd.DataFrame(rows, columns=_COLUMNS)
    overall = data["by"] == "all"
    data.loc[overall, "p_corrected"] = holm(data.loc[overall, "p"].tolist())
    return data


def _notes(results: Results, entries: Sequence[Entry], differences: Mapping[str, Sequence[str]]) -> list[str]:
    differing = [
        f"On {dataset} they differ in: {'; '.join(settings) or 'nothing'}. All other settings are the same."
        for dataset, settings in differences.items()
    ]
    not_run = [
        f"{entry.label} was not run on {entry.dataset}: {entry.obstacle}." for entry in entries if entry.obstacle
    ]
    return [_METHOD, *differing, *not_run, *caveats(results, entries)]


def table(
    results: Results, entries: Sequence[Entry], labels: Labels, differences: Mapping[str, Sequence[str]]
) -> Table:
    data = _differences(results, entries, labels)
    rows = [["dataset", "A", "B", "sentences", "UUAS of A", "UUAS of B", "A - B", "p, corrected"]]
    for row in data[data["by"] == "all"].to_dict("records"):
        scores = [str(row["sentences"]), number(row["uuas_a"]), number(row["uuas_b"])]
        difference = "{:+.3f} [{:+.3f}, {:+.3f}]".format(*(row[key] for key in ("difference", "ci_low", "ci_high")))
        rows.append([row["dataset"], row["a"], row["b"], *scores, difference, p_value(row["p_corrected"])])
    more = "p is corrected by Holm's method. The TSV file also has each relation and length, corrected within its pair."
    return Table("Paired comparison", data, rows, [*_notes(results, entries, differences), more])


def figure(
    results: Results, entries: Sequence[Entry], labels: Labels, differences: Mapping[str, Sequence[str]]
) -> "Plot":
    from deltaparse.report.plot import COLUMN, Plot, intervals, legend_above, nothing, panels

    data = _differences(results, entries, labels)
    sizes = data[data["by"] == "relation"].groupby("group")["edges"].max()
    shown = data[(data["by"] != "relation") | data["group"].isin(sizes.nlargest(_MOST_RELATIONS).index)]
    shown = shown[shown["edges"] >= _FEWEST_EDGES]
    lengths = "length " + shown["group"].replace(str(LONGEST), f"{LONGEST}+")
    shown = shown.assign(
        label=shown["group"].mask(shown["by"] == "length", lengths),
        series=shown["a"].str.rsplit("/", n=1).str[-1] + (" on " + shown["dataset"] if len(differences) > 1 else ""),
    )
    drawn, (axes,) = panels(f"Differences in UUAS from {labels[0][0]}", COLUMN, 1 + 0.17 * shown["label"].nunique())
    if shown.empty:
        nothing(axes, "no pair could be compared")
    else:
        intervals(axes, shown.rename(columns={"difference": "value", "ci_low": "low", "ci_high": "high"}))
        axes.axvline(0, color="0.3", linewidth=0.6, marker="")
        legend_above(axes, 1)
        axes.set_xlabel("difference in UUAS")
    chosen = f"The {_MOST_RELATIONS} commonest relations are shown, and nothing with under {_FEWEST_EDGES} gold edges."
    return Plot(drawn, data, [chosen, *_notes(results, entries, differences)])
