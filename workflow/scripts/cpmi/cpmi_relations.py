"""UUAS by relation, beside the adjacent baseline, which is the first result."""

import pandas as pd

from deltaparse.report import FEWEST_EDGES
from deltaparse.report.plot import PAGE, Plot, annotated_grid, nothing, panels, style
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.analysis.paired import paired_by
from deltaparse.study.counts import each_result, facts_of, on_shared_sentences, read_counts
from deltaparse.study.job import recorded

COLUMNS = ["system", "relation", "edges", "correct", "uuas", "ci_low", "ci_high", "gain", "gain_low", "gain_high"]

with recorded(snakemake, __file__) as job, style():
    whole, rows = read_counts(job), []
    systems = list(each_result(on_shared_sentences(read_counts(job, by="relation"), whole)))
    for facts, counts in systems:
        for row in paired_by("relation", counts, systems[0][1]).to_dict("records"):
            measures = (row[name] for name in ("uuas_a", "a_low", "a_high", "difference", "ci_low", "ci_high"))
            rows.append((facts["label"], row["relation"], row["edges"], round(row["edges"] * row["uuas_a"]), *measures))
    data = pd.DataFrame(rows, columns=COLUMNS)

    shown = data[data["edges"] >= FEWEST_EDGES].sort_values("edges", ascending=False, kind="stable")
    results, size = facts_of(whole), on_shared_sentences(whole, whole)["sentence"].nunique()
    title = f"UUAS by relation, beside the adjacent baseline, in {size} sentences of {results[0]['dataset']}"
    figure, (axes,) = panels(title, PAGE, 1.2 + 0.17 * shown["relation"].nunique())
    if shown.empty:
        nothing(axes, f"no relation has {FEWEST_EDGES} gold edges" if systems else notes.note(results[0]))
    else:
        shown = shown.assign(label=shown["relation"] + " (" + shown["edges"].astype(str) + ")")
        annotated_grid(axes, shown.pivot_table("uuas", "label", "system", sort=False))
    key = f"Relations with at least {FEWEST_EDGES} gold edges."
    Plot(figure, data, [key, *cpmi.about_the_models(results)]).save(job.outputs[0])
