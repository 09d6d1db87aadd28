"""Table 2: UUAS of each system, beside its control."""

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import beside_published, key, papers_first, why_not_run, with_interval
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job))
    systems = data.query("not is_control")
    rows = {}
    for row in systems.to_dict("records"):
        scores = beside_published(row, systems["sentences"].max())
        rows[row["system"]] = [row["title"], row["run_with"], *scores, with_interval(row, "gain")]

    header = ["system", "run with", "UUAS", "published", "control", "gain over control"]
    Table(
        f"Table 2. UUAS on {notes.scope(results)}",
        data[NAMES + MEASURES],
        [header, *papers_first(rows, "Table 2"), *why_not_run(results)],
        caption=f"{key(results)} Gains are paired.",
    ).save(job.outputs[0])
