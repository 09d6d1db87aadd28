"""UUAS of CPMI trees, by model."""

from deltaparse.report.render import Table, number
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import p_value, uuas, with_interval
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results, data = facts_of(counts), accuracy(counts, read_controls(job))
    shown = [["scores", "sentences", "UUAS", "sentence mean", "control", "gain", "p", "published"]]
    for row in data.to_dict("records"):
        scores = [number(row["sentences"], "d"), uuas(row), number(row["sentence_mean"])]
        test = [number(row["control_uuas"]), with_interval(row, "gain"), p_value(row["p"])]
        shown.append([row["system"], *scores, *test, number(row["published"], ".2f")])
    cited = notes.citation(results, notes.CPMI_STUDY)
    Table(
        f"CPMI trees (signed, summed, projective) on {notes.scope(results)}",
        data[NAMES + MEASURES + GAIN_INTERVAL],
        shown,
        [notes.METHOD, notes.TEST, notes.CPMI_CONTROL, *notes.caveats(results), *cited],
    ).save(job.outputs[0])
