"""UUAS from each layer of each model. A result that names no layer is drawn as a level line."""

import pandas as pd

from deltaparse.report.plot import COLUMN, Plot, legend_above, look, panels, style
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.languages import OF_A_SYSTEM, over_seeds
from deltaparse.study.counts import each_result, stored_results, that_ran, tidy
from deltaparse.study.job import recorded

METHOD = "A small parser reads one layer's states and attention, with no tags or rules. Bands are 95% intervals."

with recorded(snakemake, __file__) as job, style():
    results = list(each_result(that_ran(tidy(stored_results(job.input["gathered"][0])))))
    controls = [(facts, counts) for facts, counts in results if facts["label"] == job.settings["control"]]
    rows = [{"layer": result[0]["layer"]} | over_seeds([result], controls) for result in results]
    data = pd.DataFrame(rows, columns=["layer", *OF_A_SYSTEM]).astype({"layer": "Int64"})

    figure, (axes,) = panels(
        f"Accuracy by layer, on {data['sentences'][0]} sentences of {data['dataset'][0]}", COLUMN, 2.6
    )
    for model, points in data.dropna(subset="layer").groupby("system", sort=False):
        layers = points["layer"].astype(int)
        (line,) = axes.plot(layers, points["uuas"], label=str(model).rpartition("/")[2])
        axes.fill_between(layers, points["ci_low"], points["ci_high"], color=line.get_color(), alpha=0.15, linewidth=0)
    for row in data[data["layer"].isna()].to_dict("records"):
        axes.axhline(row["uuas"], label=row["system"], **look(row["system"], marker=""))
    axes.set(xlabel="layer (0 is the embeddings)", ylabel="UUAS")
    axes.locator_params(axis="x", integer=True)
    axes.grid()
    legend_above(axes, 2)
    training = notes.listed(data.dropna(subset="layer")["note"])
    Plot(figure, data, [METHOD, f"Every model has {training}."]).save(job.outputs[0])
