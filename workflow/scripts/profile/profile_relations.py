"""For each relation, what each layer finds beyond the same layer with random weights."""

from deltaparse.profile import LAYERS, words
from deltaparse.profile.drawing import panel_for_each
from deltaparse.profile.tidy import read_tidy
from deltaparse.report import FEWEST_EDGES
from deltaparse.report.plot import Plot, style
from deltaparse.study.job import recorded

KEY = f"The commonest relations that have at least {FEWEST_EDGES} gold edges, whose number is in brackets."
# How many fit on a page, with up to six models and with more.
MOST_RELATIONS, MOST_IF_CROWDED = 25, 14

with recorded(snakemake, __file__) as job, style():
    rows = read_tidy(job.input["tidy"])
    data = rows[(rows["part"] == LAYERS) & (rows["by"] == "relation") & ~rows["is_best_layer"]]
    shown = data[data["count"] >= FEWEST_EDGES].sort_values("count", ascending=False, kind="stable")
    shown = shown.assign(label=shown["group"] + " (" + shown["count"].astype(str) + ")")
    most = MOST_RELATIONS if shown["model"].nunique() <= 6 else MOST_IF_CROWDED
    labels = shown["label"].unique()[:most]
    height = 0.4 + 0.12 * len(labels)
    figure, panels = panel_for_each("What training adds to each layer, by relation", shown, height)
    for model, axes in panels:
        of_model = shown[shown["model"] == model]
        gains = of_model.pivot(index="label", columns="layer", values="gain").loc[labels]
        layers, relations = range(gains.shape[1]), range(len(labels))
        cells = axes.pcolormesh(layers, relations, gains, cmap="RdBu", vmin=-0.6, vmax=0.6)
        axes.set_yticks(range(len(labels)), labels)
        axes.set(xlabel="layer", ylim=(len(labels) - 0.5, -0.5))
        axes.locator_params(axis="x", integer=True)
    if len(shown):
        figure.colorbar(cells, ax=figure.axes, label="UUAS less that with random weights", extend="both", aspect=40)
    Plot(figure, data, [KEY, words.on_data(rows, LAYERS)]).save(job.outputs[0])
