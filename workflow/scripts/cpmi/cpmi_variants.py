"""CPMI signed and absolute, under each symmetrisation and decoder."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, READING, accuracy
from deltaparse.study.analysis.layout import each_row, pivot, uuas_and_published
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job))
    systems, controls = data.query("not is_control"), data.query("is_control").assign(name="control: distance")
    systems = systems.assign(name=systems["system"] + ", " + systems["symmetrise"])
    # A control has no sign, so it stands under both.
    rows = pd.concat([systems, controls.assign(sign="signed"), controls.assign(sign="abs")], ignore_index=True)
    cells = {"scores, symmetrisation": rows["name"], "reading": rows["sign"] + " " + rows["decoder"]}
    caveats = [*notes.samples(results), *cpmi.about_the_models(results)]
    cited = notes.citation(results, cpmi.SOURCE)
    Table(
        f"Every reading of CPMI on {notes.scope(results)}",
        data[NAMES + READING + MEASURES],
        pivot(pd.DataFrame(cells).assign(text=each_row(rows, uuas_and_published))),
        [notes.METHOD, "The TSV file has sentence means and paired tests.", *caveats, *cited],
    ).save(job.outputs[0])
