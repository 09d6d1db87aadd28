"""Table 1: how well each score separates gold dependencies from other pairs of words."""

import math

import pandas as pd
from scipy.stats import ttest_ind

from deltaparse.files import published
from deltaparse.report.render import Table, number
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.layout import PAPER, papers_first, why_not_run, with_interval
from deltaparse.study.analysis.paired import effect
from deltaparse.study.counts import facts_of, read_counts, scored_pairs, that_ran
from deltaparse.study.job import recorded

CAPTION = (
    "{test}'s t-test treats the pairs of one sentence as independent, so p is too small. "
    "Brackets hold 95% intervals over sentences."
)
COLUMNS = ["dataset", "system", "gold_pairs", "other_pairs", "t", "p", "cohens_d", "published_d", "note"]

with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    test = job.settings["test"]
    records, rows = [], {}
    for facts in facts_of(that_ran(counts)):
        pairs = scored_pairs(job, facts)
        gold, other = pairs.score[pairs.gold], pairs.score[~pairs.gold]
        d, low, high = effect(pairs)
        t, p = (math.nan, math.nan) if math.isnan(d) else ttest_ind(gold, other, equal_var=test == "Student")
        cited = published(facts["cite"], f"{facts['system']} d")
        names = facts["dataset"], facts["label"]
        records.append((*names, len(gold), len(other), t, p, d, cited, notes.note(facts), low, high))

        system = [facts["title"], notes.in_brief(facts), str(facts["sentences"])]
        tested = [number(t, ".1f"), "< 1e-300" if p < 1e-300 else number(p, ".1e")]
        size = with_interval({"d": d, "d_low": low, "d_high": high}, "d", ".2f")
        rows[facts["label"]] = [*system, *tested, size, number(cited, ".2f")]

    header = ["score", "run with", "sentences", "t", "p", "Cohen's d", "published"]
    Table(
        f"Table 1. How well each score separates dependencies from other pairs, on {notes.scope(results)}",
        pd.DataFrame(records, columns=[*COLUMNS, "ci_low", "ci_high"]),
        [header, *papers_first(rows, "Table 1"), *why_not_run(results)],
        caption=" ".join([CAPTION.format(test=test), *notes.citation(results, PAPER)]),
    ).save(job.outputs[0])
