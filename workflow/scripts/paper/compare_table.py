"""Each model or system of `compare` against the first."""

from deltaparse.report.render import Table, number
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.comparison import against_the_first, what_differs
from deltaparse.study.analysis.layout import p_value
from deltaparse.study.counts import facts_of, read_counts, that_ran
from deltaparse.study.job import recorded

MORE = "p is corrected by Holm's method. The TSV file also has each relation and length, corrected within its pair."

with recorded(snakemake, __file__) as job:
    data = against_the_first(job)
    shown = [["dataset", "A", "B", "sentences", "UUAS of A", "UUAS of B", "A - B", "p, corrected"]]
    for row in data.query("by == 'all'").to_dict("records"):
        scores = [str(row["sentences"]), number(row["uuas_a"]), number(row["uuas_b"])]
        difference = f"{row['difference']:+.3f} [{row['ci_low']:+.3f}, {row['ci_high']:+.3f}]"
        shown.append([row["dataset"], row["a"], row["b"], *scores, difference, p_value(row["p_corrected"])])
    shown += [[], ["system", "dataset", "run with"]]
    for facts in facts_of(that_ran(read_counts(job))):
        shown.append([facts["label"], facts["dataset"], notes.models_and_settings(facts)])
    footnotes = what_differs(facts_of(read_counts(job)), job.settings["differences"])
    Table("Paired comparison", data, shown, [*footnotes, MORE]).save(job.outputs[0])
