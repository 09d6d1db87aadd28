"""Accuracy on each suite of minimal pairs, beside the frequency control."""

from itertools import islice

from deltaparse.profile import FREQUENCY, PAIRS, words
from deltaparse.profile.tidy import read_tidy
from deltaparse.report.render import Table, number
from deltaparse.study.job import recorded

MODELS_ABREAST = 4
CAPTION = "Where the control is far above a half, a suite can be won with no syntax. The TSV file has the intervals."

with recorded(snakemake, __file__) as job:
    rows = read_tidy(job.input["tidy"])
    data = rows[(rows["by"] == "suite") & (rows["against"] == FREQUENCY)]
    accuracies, suites = data.pivot(index="group", columns="model", values="accuracy"), data.drop_duplicates("group")
    models, shown = iter(data["model"].unique()), list[list[str]]()
    while some := list(islice(models, MODELS_ABREAST)):
        shown.append(["suite", "items", FREQUENCY, *map(words.short, some)])
        for row in suites.to_dict("records"):
            cells = (number(accuracies.loc[row["group"], model], ".2f") for model in some)
            name, control = row["group"].replace("_", " "), number(row["against_accuracy"], ".2f")
            shown.append([name, str(row["count"]), control, *cells])
        shown.append([])
    shown = shown or [["suite"], ["none was run"]]
    Table("Minimal pairs by suite", data, shown, [words.on_data(rows, PAIRS)], CAPTION).save(job.outputs[0])
