"""Table 4: UUAS of every system on every dataset."""

from deltaparse.report.render import Table
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import KEY, by_dataset
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    Table(
        "Table 4. UUAS of every system on every dataset",
        data[NAMES + MEASURES],
        by_dataset(data.query("not is_control"), results, "Table 4"),
        caption=KEY,
    ).save(job.outputs[0])
