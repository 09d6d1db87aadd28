"""The measures that claims are about, each with its 95% interval over sentences."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd
from scipy.stats import binomtest

from deltaparse.evaluate import bootstrap_interval
from deltaparse.study import Facts
from deltaparse.study.analysis.paired import effect, paired_effects
from deltaparse.study.counts import Result, first_seed, gold_and_trees, scored_pairs
from deltaparse.study.job import Job

Measure = Literal[
    "UUAS",
    "d",
    "mean score",
    "edges left out",
    "share of words with no score",
    "excess of adjacent arcs",
    "share of edges in common",
    "UUAS less the published figure",
]
# Some lengths or relations. None at all stands for every edge.
Edges = tuple[int | str, ...]


class Estimate(NamedTuple):
    """One result's measure, or the difference between two results' measures."""

    value: float = math.nan
    low: float = math.nan
    high: float = math.nan
    levels: tuple[float, ...] = ()
    """For a difference, the two measures themselves."""


NOT_MEASURED = Estimate()


def _counts_of(counts: pd.DataFrame, edges: Edges) -> pd.DataFrame:
    """A row for each sentence, with the counts of these edges."""
    whole = counts[counts["by"] == "sentence"].set_index("sentence")
    if not edges:
        return whole
    chosen = counts[counts["group"].isin(list(map(str, edges)))]
    totals = chosen.groupby("sentence")[["edges", "right_edges", "predicted"]].sum()
    return totals.reindex(whole.index, fill_value=0)


def _shares(job: Job, measure: Measure, result: Result, edges: Edges) -> pd.DataFrame:
    """For each sentence, the `part` and the `whole` of the measure."""
    facts, counts = result
    if measure == "mean score":
        by_sentence = scored_pairs(job, facts).groupby("sentence")
        return by_sentence.agg(part=("score", "sum"), whole=("score", "size"))
    chosen = _counts_of(first_seed(counts), edges)
    if measure == "edges left out":
        part = chosen["edges"] - chosen["predicted"]
    elif measure == "excess of adjacent arcs":
        adjacent = _counts_of(first_seed(counts), (1,))
        part = adjacent["predicted"] - adjacent["edges"]
    elif measure == "UUAS less the published figure":
        part = chosen["right_edges"] - facts["published"] * chosen["edges"]
    else:
        part = chosen["right_edges"]
    return pd.DataFrame({"part": part, "whole": chosen["edges"]})


def _in_common(job: Job, facts: Facts, other: Facts) -> pd.DataFrame:
    """For each sentence that both have, how many of the first result's edges the other has too."""
    theirs = {number: set(tree.edges) for number, (_, tree) in gold_and_trees(job, other).items()}
    rows = []
    for number, (_, tree) in gold_and_trees(job, facts).items():
        if number in theirs:
            rows.append((len(theirs[number].intersection(tree.edges)), len(tree.edges)))
    return pd.DataFrame(rows, columns=["part", "whole"])


def _pooled(parts: "pd.Series[float]", wholes: "pd.Series[float]") -> Estimate:
    # One sentence would give an interval of no width.
    if (wholes > 0).sum() < 2:
        return NOT_MEASURED
    return Estimate(parts.sum() / wholes.sum(), *bootstrap_interval(parts, wholes))


def _words_with_no_score(job: Job, facts: Facts) -> Estimate:
    """The share of words that have a score of zero with every other word."""
    matrices = [tree.weights for _, tree in gold_and_trees(job, facts).values()]
    words = sum(map(len, matrices))
    with_a_score = sum(int(np.nan_to_num(matrix).any(axis=1).sum()) for matrix in matrices)
    # A bootstrap's interval has no width when there are none, so this is the exact binomial one.
    low, high = binomtest(words - with_a_score, words).proportion_ci()
    return Estimate((words - with_a_score) / words, low, high)


def _cohens_d(job: Job, results: Sequence[Result], edges: Edges) -> Estimate:
    scored = [scored_pairs(job, facts) for facts, _ in results]
    if edges:
        scored = [pairs[pairs["length"].isin(edges)] for pairs in scored]
    if len(scored) == 1:
        return Estimate(*effect(scored[0]))
    found = paired_effects(*scored)
    return Estimate(found["d_gain"], found["d_gain_low"], found["d_gain_high"], (found["d"], found["other_d"]))


def estimate(job: Job, measure: Measure, results: Sequence[Result], edges: Edges) -> Estimate:
    """The measure of one result, or of the first of two less the second's, on the sentences that both have."""
    described = [facts for facts, _ in results]
    if measure == "share of words with no score":
        return _words_with_no_score(job, described[0])
    if measure == "d":
        return _cohens_d(job, results, edges)
    if measure == "share of edges in common":
        common = _in_common(job, *described)
        return _pooled(common["part"], common["whole"])

    ours, *others = (_shares(job, measure, result, edges) for result in results)
    if not others:
        return _pooled(ours["part"], ours["whole"])
    both = ours.assign(other=others[0]["part"]).dropna()
    total = max(both["whole"].sum(), 1)
    levels = both["part"].sum() / total, both["other"].sum() / total
    return _pooled(both["part"] - both["other"], both["whole"])._replace(levels=levels)
