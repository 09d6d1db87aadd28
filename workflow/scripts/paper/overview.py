"""The figure of the first page: our UUAS and Cohen's d beside the published ones."""

from typing import Any

import pandas as pd
from matplotlib.axes import Axes

from deltaparse.files import published
from deltaparse.report.plot import BLUE, CONTROL, ORANGE, PAGE, Plot, legend_above, nothing, panels, style
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import accuracy
from deltaparse.study.analysis.layout import PAPER, papers_systems
from deltaparse.study.analysis.paired import effect
from deltaparse.study.counts import facts_of, read_controls, read_counts, scored_pairs, that_ran
from deltaparse.study.job import Job, recorded

COLUMNS = ["measure", "dataset", "system", "label", "value", "low", "high", "published", "control"]
LOOKS: dict[str, dict[str, Any]] = {
    "ours": {"color": BLUE, "marker": "o"},
    "published": {"color": ORANGE, "marker": "|", "markersize": 9, "markeredgewidth": 1.3},
    "control": CONTROL,
}
KEY = "Lines are 95% intervals. The control links the nearest words under the same constraints, with no model."


def chosen(results: list[Facts]) -> list[Facts]:
    """The results that have a published figure, or else the paper's systems, or else all. Each is there once."""
    papers = papers_systems("Table 2") + papers_systems("Table 4")
    with_a_figure = [facts for facts in results if pd.notna(facts["published"])]
    of_the_paper = [facts for facts in results if facts["label"] in papers]
    candidates = with_a_figure or of_the_paper or results
    largest: dict[tuple[str, str], Facts] = {}
    for facts in candidates:
        key = facts["cite"], facts["label"]
        if key not in largest or facts["sentences"] > largest[key]["sentences"]:
            largest[key] = facts
    return list(largest.values())


def points(job: Job, counts: pd.DataFrame, results: list[Facts]) -> pd.DataFrame:
    accuracies = accuracy(counts, read_controls(job)).set_index(["dataset", "system"])
    by_name = dict(zip(accuracies.index, accuracies.to_dict("records"), strict=True))
    has_several_datasets = len({facts["dataset"] for facts in results}) > 1
    rows = []
    for facts in results:
        names = facts["dataset"], facts["label"]
        label = f"{facts['dataset']}: {notes.called(facts)}" if has_several_datasets else notes.called(facts)
        row = by_name[names]
        ours = row["uuas"], row["ci_low"], row["ci_high"]
        rows.append(("UUAS", *names, label, *ours, row["published"], row["control_uuas"]))
        if list(names) in job.settings["with_d"]:
            cited = published(facts["cite"], f"{facts['system']} d")
            rows.append(("Cohen's d", *names, label, *effect(scored_pairs(job, facts)), cited, None))
    return pd.DataFrame(rows, columns=COLUMNS).astype({"published": float, "control": float})


def draw(axes: Axes, rows: pd.DataFrame, labels: list[str]) -> None:
    """Our interval and the other points of a result lie on one line."""
    places = rows["label"].map(labels.index)
    axes.hlines(places, rows["low"], rows["high"], BLUE, linewidth=0.9, linestyles="solid")
    for series, column in (("control", "control"), ("ours", "value"), ("published", "published")):
        if rows[column].notna().any():
            look: dict[str, Any] = LOOKS[series] | {"linestyle": "none"}
            axes.plot(rows[column], places, label=series, **look)
    axes.set_yticks(range(len(labels)), labels)
    axes.set_ylim(len(labels) - 0.4, -0.6)
    axes.grid(axis="x")


with recorded(snakemake, __file__) as job, style():
    counts = that_ran(read_counts(job))
    results = chosen(facts_of(counts))
    data = points(job, counts, results)
    labels = list(data["label"].unique())
    measures = list(data["measure"].unique()) or ["UUAS"]

    citation = notes.citation(results, PAPER)
    title = "Our figures beside the published ones" if citation else "The main systems beside their controls"
    figure, all_axes = panels(title, PAGE, 0.75 + 0.16 * len(labels), columns=len(measures), sharey=True)
    if data.empty:
        nothing(all_axes[0], "no system was run")
    else:
        for axes, measure in zip(all_axes, measures, strict=True):
            draw(axes, data[data["measure"] == measure], labels)
            axes.set_xlabel(measure)
        legend_above(all_axes[0], len(LOOKS))
    Plot(figure, data.drop(columns="label"), [KEY, *citation]).save(job.outputs[0])
