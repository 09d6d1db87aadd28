"""What the profile's figures share."""

import math
from collections.abc import Iterator
from typing import Any

import matplotlib
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from deltaparse.profile import RULES
from deltaparse.profile.words import short
from deltaparse.report.plot import CONTROL, PAGE, intervals, nothing, panels

RULES_LOOK: dict[str, Any] = {"color": "black", "marker": "x", "linestyle": "--"}


def looks(rows: pd.DataFrame) -> dict[str, dict[str, Any]]:
    """Each model has its own in all the figures of one profile, and so has each control."""
    cycle = list(matplotlib.rcParams["axes.prop_cycle"])
    found = {name: CONTROL | {"label": name} for name in rows["against"].unique()} | {RULES: RULES_LOOK}
    for number, model in enumerate(rows["model"].unique()):
        found[model] = cycle[number % len(cycle)] | {"label": short(model), "linestyle": "-"}
    return found


def beside_controls(axes: Axes, data: pd.DataFrame, everything: pd.DataFrame) -> None:
    """A line of the figure for each group, with each model's interval and each control's point."""
    if data.empty:
        nothing(axes, "no model has this part, or there are too few data")
        return
    data = data.assign(label=data["group"].str.replace("_", " ") + " (" + data["count"].astype(str) + ")")
    ours = data.drop_duplicates(["model", "group"])
    ours = ours.assign(series=ours["model"], value=ours["accuracy"], low=ours["ci_low"], high=ours["ci_high"])
    theirs = data.dropna(subset="against_accuracy").drop_duplicates(["against", "group"])
    points = dict.fromkeys(("value", "low", "high"), theirs["against_accuracy"])
    theirs = theirs.assign(series=theirs["against"], **points)
    intervals(axes, pd.concat([ours, theirs]), looks(everything))
    axes.set_xlim(-0.03, 1.03)


def height(data: pd.DataFrame) -> float:
    """In inches, for `beside_controls`."""
    return min(0.9 + max(data["group"].nunique(), 4) * (0.14 + 0.04 * data["model"].nunique()), 7.5)


def panel_for_each(title: str, data: pd.DataFrame, inches: float) -> tuple[Figure, Iterator[tuple[str, Axes]]]:
    """For each model, with up to three abreast."""
    models = list(data["model"].unique())
    columns = min(max(len(models), 1), 3)
    rows = max(math.ceil(len(models) / columns), 1)
    width = PAGE if columns > 1 else PAGE * 0.7
    figure, all_axes = panels(title, width, min(0.5 + rows * inches, 8), rows, columns, sharey=True)
    for axes in all_axes[len(models) :]:
        axes.set_axis_off()
    if not models:
        nothing(all_axes[0], "no model has this part, or there are too few data")
    for model, axes in zip(models, all_axes, strict=False):
        axes.set_title(short(model))
    return figure, zip(models, all_axes, strict=False)


def curve(axes: Axes, points: pd.DataFrame, along: str, **look: Any) -> None:
    """Accuracy, in its interval."""
    (line,) = axes.plot(points[along], points["accuracy"], **look)
    axes.fill_between(points[along], points["ci_low"], points["ci_high"], color=line.get_color(), alpha=0.15, lw=0)
