"""The models among those of the reference profile, on the same samples."""

import pandas as pd

from deltaparse.files import project_file
from deltaparse.profile import CONTROLS, REFERENCE, words
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.report.plot import BLUE, CONTROL, ORANGE, PAGE, Plot, intervals, legend_above, panels, style
from deltaparse.study.job import recorded

KEY = (
    "The reference figures ship with deltaparse. They are from the same samples, in float32. Their best layers were "
    "chosen on the sentences that measure them, which adds up to 0.01. Lines are 95% intervals."
)
LOOKS = {
    "this profile": {"color": ORANGE, "marker": "s"},
    "reference": {"color": BLUE, "marker": "o"},
    "control": CONTROL,
}

with recorded(snakemake, __file__) as job, style():
    ours, shipped = (headline(read_tidy(path)) for path in (job.input["tidy"], project_file(REFERENCE)))
    shipped = shipped[~shipped["model"].isin(ours["model"])]
    data = pd.concat([ours.assign(series="this profile"), shipped.assign(series="reference")])
    data = data[data["against"] == data["part"].map(CONTROLS)]

    inches = 1 + 0.22 * data["model"].nunique()
    figure, all_axes = panels("Among other models", PAGE, inches, columns=len(CONTROLS), sharey=True)
    for part, axes in zip(CONTROLS, all_axes, strict=True):
        rows = data[data["part"] == part]
        rows = rows.assign(label=rows["model"], value=rows["accuracy"], low=rows["ci_low"], high=rows["ci_high"])
        controls = rows.assign(series="control", **dict.fromkeys(("value", "low", "high"), rows["against_accuracy"]))
        intervals(axes, pd.concat([rows, controls]), LOOKS)
        axes.set_yticks(range(len(rows)), list(map(words.short, rows["model"])))
        axes.set(title=words.TITLES[part], xlabel=f"beside {CONTROLS[part]}")
    legend_above(all_axes[0], 3)
    Plot(figure, data, [KEY]).save(job.outputs[0])
