"""Table 1: how well each score separates gold dependencies from other pairs of words."""

import math

import pandas as pd
from scipy.stats import ttest_ind

from deltaparse.evaluate import cohens_d, effect_difference_interval
from deltaparse.files import published
from deltaparse.report.render import Printed, Table, number
from deltaparse.study import notes
from deltaparse.study.counts import facts_of, read_counts, scored_pairs
from deltaparse.study.job import recorded
from deltaparse.study.layout import with_interval

METHOD = (
    "Student's t-test over pairs of words. Pairs of one sentence are not independent, so p is too small. "
    "In brackets: the 95% bootstrap interval over sentences."
)
COLUMNS = ["dataset", "system", "gold_pairs", "other_pairs", "t", "p", "cohens_d", "published_d", "note"]

with recorded(snakemake, __file__) as job:
    results, records = facts_of(read_counts(job)), []
    warnings = ["Pairs of one sentence are not independent, so t is too large."]
    shown = [["score", "gold pairs", "other pairs", "t", "p", "Cohen's d", "published d"]]
    printed = [["score", "t", "Cohen's d", "published"]]
    for facts in results:
        label, cited = facts["label"], published(facts["cite"], f"{facts['system']} d")
        facts["published"] = cited
        if facts["not_run"]:
            continue
        pairs = scored_pairs(job, facts)
        gold, other = pairs.score[pairs.gold], pairs.score[~pairs.gold]
        d = cohens_d(gold, other)
        low, high = effect_difference_interval(pairs.sentence, pairs.gold, pairs.score)
        t, p = (math.nan, math.nan) if math.isnan(d) else ttest_ind(gold, other)
        records.append((facts["dataset"], label, len(gold), len(other), t, p, d, cited, notes.note(facts), low, high))

        test = [number(t, ".1f"), "< 1e-300" if p < 1e-300 else number(p, ".1e")]
        effect = with_interval({"d": d, "d_low": low, "d_high": high}, "d", ".2f")
        shown.append([label, str(len(gold)), str(len(other)), *test, effect, number(cited, ".2f")])
        printed.append([label, test[0], number(d, ".2f"), number(cited, ".2f")])
        if facts["sentences"] < facts["dataset_sentences"]:
            warnings.append(f"{label} has {facts['sentences']} of the sentences.")

    Table(
        f"Table 1. How well each score separates dependencies from other pairs, on {notes.scope(results)}",
        pd.DataFrame(records, columns=[*COLUMNS, "ci_low", "ci_high"]),
        shown,
        [METHOD, *notes.caveats(results), *notes.citation(results)],
        Printed([printed], notes.caption(results, *warnings)),
    ).save(job.outputs[0])
