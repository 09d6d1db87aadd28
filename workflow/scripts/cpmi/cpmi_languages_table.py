"""CPMI trees in each language, against the adjacent baseline."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.analysis.layout import Row, each_row, pivot, uuas_and_published
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

KEY = "n counts sentences, and each control is on the same ones. The TSV file has paired tests."


def cell(row: Row) -> str:
    text = uuas_and_published(row)
    if pd.notna(row["sentences"]):
        text += f" n={row['sentences']}"
    if row["system"] != "adjacent" and pd.notna(row["gain"]):
        text += f", control {row['control_uuas']:.3f}"
    return text


with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = cpmi.cpmi_by_language(counts, read_controls(job), dict(job.settings["names"]))
    cited = notes.citation(results, cpmi.SOURCE)
    Table(
        "CPMI trees by language",
        data.drop(columns="series"),
        pivot(data[["language", "series"]].assign(text=each_row(data, cell))),
        [notes.METHOD, cpmi.CONTROL, KEY, *cpmi.about_the_languages(results), *cited],
    ).save(job.outputs[0])
