"""Table 2: UUAS of each system, beside its control."""

from deltaparse.report.render import Printed, Table, number
from deltaparse.study import notes
from deltaparse.study.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.layout import PRINTED_KEY, against_control, printed_uuas, sample_key, share, uuas

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    systems = data.query("not is_control")

    shown = [["system", "constraints", "UUAS", "control", "gain", "p", "published"]]
    printed = [["system", "UUAS", "control", "published"]]
    for row in systems.to_dict("records"):
        shown.append([row["system"], row["constraints"], uuas(row), *against_control(row), number(row["published"])])
        beside = [share(row["control_uuas"]), share(row["published"])]
        printed.append([row["system"], printed_uuas(row, systems["sentences"].max()), *beside])

    Table(
        f"Table 2. UUAS on {notes.scope(results)}",
        data[NAMES + MEASURES],
        shown,
        [notes.METHOD, notes.TEST, *notes.caveats(results), *notes.citation(results)],
        Printed([printed], notes.caption(results, PRINTED_KEY, sample_key(systems))),
    ).save(job.outputs[0])
