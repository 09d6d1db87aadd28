"""UUAS from each layer, beside the same model with random weights, and the rules."""

from deltaparse.profile import LAYERS, RANDOM, RULES, words
from deltaparse.profile.drawing import RULES_LOOK, curve, looks, panel_for_each
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.report.plot import CONTROL, Plot, legend_above, style
from deltaparse.study.job import recorded

KEY = "Layer 0 is the embeddings. The solid line is the trained model, and its band the 95% interval."

with recorded(snakemake, __file__) as job, style():
    rows = read_tidy(job.input["tidy"])
    data = rows[(rows["part"] == LAYERS) & (rows["by"] == "all") & ~rows["is_best_layer"]]
    rules = headline(rows).query("against == @RULES")["against_accuracy"].max()
    figure, panels = panel_for_each("Trees from each layer", data, 1.7)
    for model, axes in panels:
        points = data[data["model"] == model].astype({"layer": int})
        curve(axes, points, "layer", **looks(rows)[model] | {"label": None})
        axes.plot(points["layer"], points["against_accuracy"], label=RANDOM, **CONTROL)
        axes.axhline(rules, label=RULES, color=RULES_LOOK["color"], linestyle=RULES_LOOK["linestyle"])
        axes.set(xlabel="layer")
        axes.locator_params(axis="x", integer=True)
        axes.grid()
        if not figure.legends:
            legend_above(axes, 2)
            figure.supylabel("UUAS", size="medium")
    Plot(figure, data, [KEY, words.on_data(rows, LAYERS)]).save(job.outputs[0])
