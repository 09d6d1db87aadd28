"""Table 3: the constraint ablation. The first result has every constraint on."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study import notes
from deltaparse.study.accuracy import GAIN_INTERVAL, MEASURES, NAMES, SWITCHES, accuracy, paired
from deltaparse.study.counts import each_result, facts_of, read_controls, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.layout import KEY, beside_published, share, why_not_run, with_interval

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))[NAMES + SWITCHES + MEASURES]
    (full_facts, full), *others = each_result(counts)
    tests = [{} if facts["not_run"] or full_facts["not_run"] else paired(rows, full) for facts, rows in others]
    changes = pd.DataFrame([{}, *tests], columns=["p", "gain", *GAIN_INTERVAL], dtype=float)
    data.insert(list(data.columns).index("note"), "p_against_full", changes["p"])
    data[["change", "change_low", "change_high"]] = changes[["gain", *GAIN_INTERVAL]]
    systems = data.query("not is_control")

    shown = [["POS", "adjacent", "function", "UUAS", "published", "control", "precision", "against all on"]]
    shown += [[line] for line in notes.run_with([full_facts])]
    for row in systems.to_dict("records"):
        switches = ["on" if row[name] else "off" for name in SWITCHES]
        scores = beside_published(row, systems["sentences"].max())
        shown.append([*switches, *scores, share(row["precision"]), with_interval(row, "change")])
    shown += [[f"The system has no {name} constraint to turn off"] for name in SWITCHES if not full_facts[name]]

    Table(
        f"Table 3. The constraints, on and off, on {notes.scope(results)}",
        data,
        shown + why_not_run(results),
        caption=f"{KEY} Precision differs from UUAS where zero scores leave a forest.",
    ).save(job.outputs[0])
