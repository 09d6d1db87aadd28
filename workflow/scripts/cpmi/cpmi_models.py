"""UUAS of CPMI trees, by model."""

from deltaparse.report.render import Table, number
from deltaparse.study.analysis import cpmi, notes
from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import p_value, uuas, with_interval
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

TEST = "The gain and p are paired, on each row's own sentences."

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data = accuracy(counts, read_controls(job))
    shown = [["scores", "sentences", "UUAS", "sentence mean", "control", "gain", "p", "published"]]
    for row in data.to_dict("records"):
        scores = [number(row["sentences"], "d"), uuas(row), number(row["sentence_mean"])]
        test = [number(row["control_uuas"]), with_interval(row, "gain"), p_value(row["p"])]
        shown.append([row["system"], *scores, *test, number(row["published"], ".2f")])
    shown += [[], ["scores", "run with"]]
    for facts in results:
        if details := notes.models_and_settings(facts):
            shown.append([facts["label"], details])
    cited = notes.citation(results, cpmi.SOURCE)
    Table(
        f"CPMI trees (signed, summed, projective) on {notes.scope(results)}",
        data[NAMES + MEASURES + GAIN_INTERVAL],
        shown,
        [notes.METHOD, cpmi.CONTROL, TEST, *notes.length_limits(results), *cited],
    ).save(job.outputs[0])
