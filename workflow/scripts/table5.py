"""Table 5: perturbed masking with its released and its corrected softmax."""

from deltaparse.report.render import Table
from deltaparse.study import notes
from deltaparse.study.accuracy import MEASURES, NAMES, accuracy, paired
from deltaparse.study.counts import facts_of, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded
from deltaparse.study.layout import BY_DATASET, by_dataset, p_value, printed_by_dataset

FAULT = (
    "The released decoder zeroes the gold root's row, and its softmax then inflates every arc from that word. "
    "Only corrected-no-root sees no gold head."
)

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    systems, tests = data.query("not is_control"), []
    for dataset, rows in that_ran(counts).groupby("dataset", sort=False):
        test = paired(rows.query("variant == 'corrected'"), rows.query("variant == 'released'"))
        tests.append(f"{dataset} p {p_value(test['p'])}")
    tested = f"Released against corrected, paired: {'; '.join(tests)}."
    Table(
        "Table 5. Perturbed masking with its released and its corrected softmax",
        data[NAMES + MEASURES],
        by_dataset(systems, results),
        [notes.METHOD, BY_DATASET, FAULT, tested, *notes.caveats(results), *notes.citation(results)],
        printed_by_dataset(systems, results),
    ).save(job.outputs[0])
