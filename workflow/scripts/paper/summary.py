"""Every UUAS of the run, with those of the study of languages if config asks for them."""

import pandas as pd

from deltaparse.report.render import Table, number
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import NAMES, accuracy
from deltaparse.study.analysis.languages import by_language
from deltaparse.study.analysis.layout import uuas
from deltaparse.study.counts import read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

COLUMNS = [
    "dataset",
    "system",
    "constraints",
    "sentences",
    "edges",
    "uuas",
    "ci_low",
    "ci_high",
    "target",
    "uas",
    "las",
]
DIRECTED = (
    "UAS is the share of words, without punctuation, that have the right head, and LAS asks for the right relation "
    "too. Undirected trees are rooted by a rule, and have no relations."
)

with recorded(snakemake, __file__) as job:
    counts = that_ran(read_counts(job))
    data = accuracy(counts, read_controls(job))
    data["system"] = data["system"].mask(data["is_control"], "distance")
    footnotes = [notes.METHOD, DIRECTED]
    if job.input["gathered"]:
        languages = by_language(job).dropna(subset="uuas")
        data = pd.concat([data, languages])
        footnotes.append("In the study of languages, figures are means over any training seeds.")
    data = data.drop_duplicates(NAMES).fillna({"run_with": ""})

    shown = [["dataset", "system", "run with", "constraints", "sentences", "UUAS", "UAS", "LAS"]]
    for row in data.to_dict("records"):
        measures = [uuas(row), number(row["uas"]), number(row["las"])]
        names = [row["dataset"], row["system"], row["run_with"], row["constraints"]]
        shown.append([*names, str(row["sentences"]), *measures])
    Table("Every UUAS of this run", data[COLUMNS], shown, footnotes).save(job.outputs[0])
