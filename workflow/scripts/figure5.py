"""Figure 5: the relations that each constraint helps. The first result has every constraint on."""

import pandas as pd

from deltaparse.report.plot import CONTROL, by_relation, look, style
from deltaparse.study import notes
from deltaparse.study.accuracy import LEAD, leading_relations
from deltaparse.study.counts import each_result, read_counts
from deltaparse.study.job import recorded

HEADINGS = {"adjacent": "(a) adjacent-connect", "pos": "(b) POS", "function": "(c) function word"}

with recorded(snakemake, __file__) as job, style():
    full, *others = each_result(read_counts(job, by="relation"))
    contrasts: dict[str, pd.DataFrame | str] = dict.fromkeys(HEADINGS.values(), "the system has no such constraint")
    for facts, edges in others:
        lacking = [name for name in HEADINGS if full[0][name] and not facts[name]]
        if len(lacking) == 1:
            contrasts[HEADINGS[lacking[0]]] = leading_relations(full, (facts, edges), ("with", "without"))

    title = f"Relations that lose more than {LEAD} without a constraint, on {notes.scope([full[0]])}"
    looks = {"with": look(full[0]["label"]), "without": CONTROL}
    by_relation(title, contrasts, looks, notes.run_with([full[0]])).save(job.outputs[0])
