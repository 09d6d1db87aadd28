"""Table 5: perturbed masking with its released and its corrected softmax."""

from deltaparse.report.render import Table
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import KEY, by_dataset, with_interval
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import facts_of, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

FAULT = "The released softmax inflates every arc from the gold root."

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    differences = [["dataset", "released less corrected"]]
    for dataset, rows in that_ran(counts).groupby("dataset", sort=False):
        test = paired(rows.query("variant == 'released'"), rows.query("variant == 'corrected'"))
        differences.append([str(dataset), with_interval(test, "gain")])
    Table(
        "Table 5. Perturbed masking with its released and its corrected softmax",
        data[NAMES + MEASURES],
        [*by_dataset(data.query("not is_control"), results, "Table 5"), [], *differences],
        caption=f"{FAULT} {KEY}",
    ).save(job.outputs[0])
