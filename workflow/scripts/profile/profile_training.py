"""One model's revisions, as a curve over training."""

import pandas as pd

from deltaparse.profile import CONTROLS, DIRECT, PAIRS, words
from deltaparse.profile.drawing import curve
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.report.plot import CONTROL, PAGE, Plot, legend_above, panels, style
from deltaparse.study.job import recorded

KEY = "Bands are 95% intervals. Revisions whose names give no step stand in the order in which they were given."

with recorded(snakemake, __file__) as job, style():
    rows = read_tidy(job.input["tidy"])
    steps = [(model, family, step) for model, (family, step) in job.settings["steps"]]
    places = pd.DataFrame(steps, columns=["model", "family", "step"])
    has_steps = places["step"].notna().all()
    if not has_steps:
        places["step"] = places.groupby("family").cumcount() + 1
    data = headline(rows).merge(places, on="model").sort_values("step", kind="stable")
    data = data[data["against"] == data["part"].map(CONTROLS)]

    figure, all_axes = panels("Over training", PAGE, 2.4, columns=len(CONTROLS))
    for part, axes in zip(CONTROLS, all_axes, strict=True):
        for number, (family, points) in enumerate(data[data["part"] == part].groupby("family")):
            curve(axes, points, "step", label=words.short(str(family)))
            axes.plot(points["step"], points["against_accuracy"], label=None if number else "control", **CONTROL)
        axes.set(title=words.TITLES[part], xlabel="training step" if has_steps else "revision")
        axes.locator_params(axis="x", integer=True, nbins=4)
        axes.grid()
    legend_above(all_axes[0], 4)
    Plot(figure, data, [KEY, words.on_data(rows, DIRECT, PAIRS)]).save(job.outputs[0])
