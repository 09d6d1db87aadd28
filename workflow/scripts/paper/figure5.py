"""Figure 5: the relations that each switch of the ablation helps. The first result has every switch on."""

from string import ascii_lowercase

import pandas as pd

from deltaparse.report.plot import CONTROL, by_relation, look, style
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import LEAD, leading_relations
from deltaparse.study.counts import each_result, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.runs.compat import is_on

with recorded(snakemake, __file__) as job, style():
    full, *others = each_result(read_counts(job, by="relation"))
    full_facts, _ = full
    headings = {}
    for letter, switch in zip(ascii_lowercase, job.settings["switches"], strict=False):
        headings[switch["name"]] = f"({letter}) {switch['title']}"

    contrasts: dict[str, pd.DataFrame | str] = {}
    for heading in headings.values():
        contrasts[heading] = "the system has no such constraint"
    for facts, edges in others:
        off = [name for name in headings if is_on(full_facts, name) and not is_on(facts, name)]
        if len(off) == 1:
            contrasts[headings[off[0]]] = leading_relations(full, (facts, edges), ("with", "without"))

    title = f"Relations that lose more than {LEAD} without a constraint, on {notes.scope([full_facts])}"
    looks = {"with": look(full_facts["label"], label=notes.called(full_facts))}
    looks["without"] = CONTROL | {"label": "without the constraint"}
    by_relation(title, contrasts, looks).save(job.outputs[0])
