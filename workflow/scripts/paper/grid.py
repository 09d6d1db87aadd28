"""UUAS of every scorer under every constraint set."""

import math

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import each_row, pivot, why_not_run, with_margin
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

CAPTION = (
    "± is half of the 95% interval. The control links the nearest words, with no model. "
    "The TSV file has each cell's paired test against it."
)

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job))
    names = data["system"].map(notes.legend(results)).mask(data["is_control"], "Control")
    cells = pd.DataFrame({"scores": names, "set": data["constraints"], "text": each_row(data, with_margin)})
    definitions = [f"{name}: {meaning}." for name, meaning in job.settings.get("definitions", [])]
    Table(
        f"UUAS of every scorer under every constraint set, on {notes.scope(results)}",
        data[NAMES + MEASURES].assign(published=math.nan),
        pivot(cells) + why_not_run(results),
        definitions,
        CAPTION,
    ).save(job.outputs[0])
