"""Figure 4: the relations on which two systems differ."""

from deltaparse.report.plot import by_relation, look, style
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import LEAD, leading_relations
from deltaparse.study.counts import each_result, facts_of, read_counts
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job, style():
    counts = read_counts(job, by="relation")
    results = facts_of(counts)
    systems = list(each_result(counts))
    contrasts = {}
    for better, worse in ((systems[0], systems[-1]), (systems[-1], systems[0])):
        labels = better[0]["label"], worse[0]["label"]
        contrasts[f"{labels[0]} is better"] = leading_relations(better, worse, labels)

    title = f"Relations whose UUAS differs by more than {LEAD}, on {notes.scope(results)}"
    looks = {label: look(label, label=name) for label, name in notes.legend(results).items()}
    by_relation(title, contrasts, looks).save(job.outputs[0])
