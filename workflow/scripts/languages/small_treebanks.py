"""UAS and LAS in languages that have only a small test file, with UDapter's published LAS beside them."""

import pandas as pd

from deltaparse.files import published
from deltaparse.report.render import Table, number
from deltaparse.study.analysis.languages import COLUMNS, by_language, caption
from deltaparse.study.analysis.layout import Row, each_row, pivot
from deltaparse.study.job import recorded

CITED = "UDapter's LAS (cited)"
TAGS = "The rules, and the systems whose names say so, are given the treebank's tags and features."
CITATION = (
    "UDapter's figures are cited from Üstün et al. (2020). It is supervised, and they are for an older release and "
    "very likely count punctuation, so compare loosely."
)
MORE = "The TSV file also has intervals, UUAS, the tagger's accuracy, and paired tests against the first system."


def cell(row: Row) -> str:
    if pd.isna(row["uas"]):
        return str(row["note"])
    return f"{row['uas']:.3f} / {number(row['las'])}"


with recorded(snakemake, __file__) as job:
    data = by_language(job)
    data["published_udapter_las"] = [published(dataset, "udapter las") for dataset in data["dataset"]]
    cells = data[["language", "system"]].assign(text=each_row(data, cell))
    footnotes = [TAGS, *caption(data), MORE]

    cited = data.dropna(subset="published_udapter_las").drop_duplicates("language")
    if len(cited):
        figures = cited["published_udapter_las"].map(number)
        cells = pd.concat([cells, cited[["language"]].assign(system=CITED, text=figures)])
        footnotes.append(CITATION)
    title = "UAS / LAS in languages that have only a small treebank"
    Table(title, data[[*COLUMNS, "published_udapter_las"]], pivot(cells), footnotes).save(job.outputs[0])
