"""For the appendix: every system of Table 4 on every dataset, each beside its own control."""

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import beside_published, key, with_interval
from deltaparse.study.counts import facts_of, read_controls, read_counts, that_ran
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    counts = that_ran(read_counts(job))
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job)).query("not is_control")

    shown = [["system", "run with", "UUAS", "published", "control", "gain over control"]]
    for dataset, rows in data.groupby("dataset", sort=False):
        shown.append([notes.scope([facts for facts in results if facts["dataset"] == dataset])])
        for row in rows.to_dict("records"):
            scores = beside_published(row, rows["sentences"].max())
            shown.append([row["title"], row["run_with"], *scores, with_interval(row, "gain")])
    Table(
        "UUAS of every system on every dataset",
        data[NAMES + MEASURES + GAIN_INTERVAL],
        shown,
        caption=key(results),
    ).save(job.outputs[0])
