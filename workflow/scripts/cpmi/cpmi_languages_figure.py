"""CPMI trees in each language, against the adjacent baseline."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes

from deltaparse.report.plot import GREY, PAGE, Plot, legend_above, look, nothing, panels, style
from deltaparse.study.analysis import cpmi
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded


def draw(axes: Axes, data: pd.DataFrame, shown: pd.DataFrame) -> None:
    order, groups = list(data["language"].unique()), shown.groupby("series", sort=False)
    for shift, (name, points) in zip(np.linspace(-0.25, 0.25, len(groups)), groups, strict=True):
        errors = np.abs([points["uuas"] - points["ci_low"], points["ci_high"] - points["uuas"]])
        places = points["language"].map(order.index) + shift
        axes.errorbar(places, points["uuas"], errors, elinewidth=0.8, label=str(name), **look(str(name), linestyle=""))
    for rows, column, colour, label in (
        (data.query("system == 'adjacent'"), "uuas", GREY, "adjacent, whole dataset"),
        (data.query("sign == 'abs'"), "control_uuas", "k", "adjacent, CPMI's sentences"),
    ):
        places = rows["language"].map(order.index)
        axes.hlines(rows[column], places - 0.4, places + 0.4, colour, label=label, linestyles="solid")
    axes.set_xticks(range(len(order)), order, rotation=45, ha="right")
    axes.set(ylabel="UUAS, with 95% interval", ylim=(0, None))
    axes.grid(axis="y")
    legend_above(axes, 3)


with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job)
    results = facts_of(counts)
    data = cpmi.cpmi_by_language(counts, read_controls(job), dict(job.settings["names"]))
    figure, (axes,) = panels("CPMI trees by language, against the adjacent baseline", PAGE, 3.8)
    shown = data.query("system != 'adjacent' and sign != 'abs'").dropna(subset="uuas")
    if shown.empty:
        nothing(axes, "no language was run")
    else:
        draw(axes, data, shown)
    Plot(figure, data, [*cpmi.about_the_languages(results)]).save(job.outputs[0])
