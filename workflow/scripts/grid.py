"""UUAS of every scorer under every constraint set."""

import math

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study import notes
from deltaparse.study.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.layout import each_row, pivot, uuas

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    names = data["system"].mask(data["is_control"], "control: distance")
    Table(
        f"UUAS of every scorer under every constraint set, on {notes.scope(results)}",
        data[NAMES + MEASURES].assign(published=math.nan),
        pivot(pd.DataFrame({"scores": names, "set": data["constraints"], "text": each_row(data, uuas)})),
        [notes.METHOD, "The TSV file has each cell's paired test against its control.", *notes.caveats(results)],
    ).save(job.outputs[0])
