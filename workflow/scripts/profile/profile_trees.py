"""Trees read straight from each model, by relation and by length, beside their control and the rules."""

from deltaparse.profile import DIRECT, NEAREST, RULES, words
from deltaparse.profile.drawing import beside_controls, height
from deltaparse.profile.tidy import read_tidy
from deltaparse.report import FEWEST_EDGES
from deltaparse.report.plot import PAGE, Plot, legend_above, panels, style
from deltaparse.study.job import recorded

KEY = f"Groups with at least {FEWEST_EDGES} gold edges, whose number is in brackets. Lines are 95% intervals."

with recorded(snakemake, __file__) as job, style():
    rows = read_tidy(job.input["tidy"])
    data = rows[(rows["part"] == DIRECT) & rows["against"].isin([NEAREST, RULES]) & (rows["by"] != "all")]
    shown = data[data["count"] >= FEWEST_EDGES]
    relations = shown[shown["by"] == "relation"].sort_values("count", ascending=False, kind="stable")

    figure, (left, right) = panels("Trees read straight from the model", PAGE, height(relations), columns=2)
    beside_controls(left, relations, rows)
    beside_controls(right, shown[shown["by"] == "length"], rows)
    left.set(title="By relation", xlabel="UUAS")
    right.set(title="By the distance between the two words", xlabel="UUAS")
    if len(shown):
        legend_above(right, 4)
    Plot(figure, data, [KEY, words.on_data(rows, DIRECT)]).save(job.outputs[0])
