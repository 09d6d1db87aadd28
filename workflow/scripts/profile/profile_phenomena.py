"""Minimal pairs by phenomenon, beside the frequency control."""

from deltaparse.profile import FREQUENCY, PAIRS, words
from deltaparse.profile.drawing import beside_controls, height
from deltaparse.profile.tidy import read_tidy
from deltaparse.report.plot import PAGE, Plot, legend_above, panels, style
from deltaparse.study.job import recorded

KEY = "In brackets is the number of items. Lines are 95% intervals."

with recorded(snakemake, __file__) as job, style():
    rows = read_tidy(job.input["tidy"])
    data = rows[(rows["by"] == "phenomenon") & (rows["against"] == FREQUENCY)]
    figure, (axes,) = panels("Minimal pairs by phenomenon", PAGE, height(data))
    beside_controls(axes, data, rows)
    axes.set(xlabel="accuracy")
    if len(data):
        legend_above(axes, 4)
    Plot(figure, data, [KEY, words.on_data(rows, PAIRS)]).save(job.outputs[0])
