"""Each model against the first, on the same sentences and items."""

from deltaparse.profile import DIRECT, PAIRS, words
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.report.render import Table, number
from deltaparse.study.job import recorded

CAPTION = (
    "Brackets hold paired 95% intervals. The TSV file also has each relation, length, phenomenon and suite. A causal "
    "and a masked model are read in different ways, so their difference is also one of methods."
)

with recorded(snakemake, __file__) as job:
    rows = read_tidy(job.input["tidy"])
    data, first = rows[rows["against"].str.startswith("model ")], rows["model"][0]
    shown = [["model", "accuracy", "the first model's", "difference"]]
    for part, of_part in headline(data).groupby("part", sort=False):
        shown.append([words.TITLES[str(part)]])
        for row in of_part.to_dict("records"):
            shown.append([row["model"], number(row["accuracy"]), number(row["against_accuracy"]), words.gain(row)])
    notes = [words.on_data(rows, DIRECT, PAIRS)]
    Table(f"Each model against {first}", data, shown, notes, CAPTION).save(job.outputs[0])
