"""Table 3: the constraint ablation. The first result has every constraint on."""

import pandas as pd

from deltaparse.report.render import Printed, Table, number
from deltaparse.study import notes
from deltaparse.study.accuracy import GAIN_INTERVAL, MEASURES, NAMES, SWITCHES, accuracy, paired
from deltaparse.study.counts import each_result, facts_of, read_controls, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.layout import (
    PRINTED_KEY,
    against_control,
    p_value,
    printed_uuas,
    sample_key,
    share,
    uuas,
    with_interval,
)

METHOD = (
    "Precision differs from UUAS where zero scores leave a forest. "
    "'vs all' is the paired difference from the first row, on the sentences that both have."
)

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))[NAMES + SWITCHES + MEASURES]
    (full_facts, full), *others = each_result(counts)
    tests = [{} if facts["not_run"] or full_facts["not_run"] else paired(rows, full) for facts, rows in others]
    changes = pd.DataFrame([{}, *tests], columns=["p", "gain", *GAIN_INTERVAL], dtype=float)
    data.insert(list(data.columns).index("note"), "p_against_full", changes["p"])
    data[["change", "change_low", "change_high"]] = changes[["gain", *GAIN_INTERVAL]]
    systems = data.query("not is_control")

    header = ["system", "POS", "adjacent", "function", "sentences", "UUAS", "precision", "vs all", "p vs all"]
    shown = [[*header, "control", "gain", "p", "published"]]
    printed = [["POS", "adjacent", "function", "UUAS", "precision", "against all on", "control", "published"]]
    for row in systems.to_dict("records"):
        switches, change = ["on" if row[name] else "off" for name in SWITCHES], with_interval(row, "change")
        scores = [number(row["sentences"], "d"), uuas(row), number(row["precision"])]
        tested = [change, p_value(row["p_against_full"]), *against_control(row)]
        shown.append([row["system"], *switches, *scores, *tested, number(row["published"])])
        scores = [printed_uuas(row, systems["sentences"].max()), share(row["precision"]), change]
        printed.append([*switches, *scores, share(row["control_uuas"]), share(row["published"])])

    absent = [f"The system has no {name} constraint to turn off." for name in SWITCHES if not full_facts[name]]
    Table(
        f"Table 3. The constraints, on and off, on {notes.scope(results)}",
        data,
        shown,
        [notes.METHOD, notes.TEST, METHOD, *absent, *notes.caveats(results), *notes.citation(results)],
        Printed([printed], notes.caption(results, PRINTED_KEY, sample_key(systems))),
    ).save(job.outputs[0])
