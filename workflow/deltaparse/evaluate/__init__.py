"""How trees are measured, and the intervals and tests.

As in the paper, edges are undirected, and leave out the root arc and punctuation. The sentence is the unit of every
interval, since the edges of one tree are not independent.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

from deltaparse.treebank.text import Edge, Text


def length(text: Text, edge: Edge) -> int:
    """The distance in words, once punctuation is removed."""
    return text.punctuation[edge[0] : edge[1]].count(False)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


RESAMPLES, _AT_ONCE = 2000, 20
PERMUTATIONS = 9999


def resampled_ratios(correct: ArrayLike, total: ArrayLike) -> NDArray[np.float64]:
    """`sum(correct) / sum(total)` in each resample of the sentences. Lists of one length get the same resamples."""
    right, whole, generator = np.asarray(correct), np.asarray(total), np.random.default_rng(0)
    # A few at a time, so that memory does not grow with their number.
    draws = (generator.integers(len(right), size=(_AT_ONCE, len(right))) for _ in range(RESAMPLES // _AT_ONCE))
    return np.concatenate([right[drawn].sum(1) / np.maximum(whole[drawn].sum(1), 1) for drawn in draws])


def interval(resampled: ArrayLike) -> tuple[float, float]:
    low, high = np.percentile(np.asarray(resampled), [2.5, 97.5])
    return float(low), float(high)


def bootstrap_interval(correct: ArrayLike, total: ArrayLike) -> tuple[float, float]:
    """The 95% percentile interval of `sum(correct) / sum(total)`, resampling sentences."""
    return interval(resampled_ratios(correct, total))


def cautious_interval(correct: ArrayLike, total: ArrayLike) -> tuple[float, float]:
    """The 95% interval of `sum(correct) / sum(total)`, which holds for a handful of sentences too.

    Resampling a few sentences gives too narrow an interval. This is Korn and Graubard's (1998): the exact binomial
    interval, for as many independent words as the sentences are worth. With many, the two agree.
    """
    from scipy.special import betaincinv, ndtri, stdtrit

    right, whole = np.asarray(correct, dtype=float), np.asarray(total, dtype=float)
    sentences, words = np.count_nonzero(whole), whole.sum()
    if sentences < 2:
        return 0.0, 1.0
    share = right.sum() / words
    variance = sentences / (sentences - 1) * np.square(right - share * whole).sum() / words**2
    worth = min(share * (1 - share) / variance, words) if variance > 1e-12 else words
    worth *= (ndtri(0.975) / stdtrit(sentences - 1, 0.975)) ** 2
    hits = share * worth
    low = betaincinv(hits, worth - hits + 1, 0.025) if share > 0 else 0
    high = betaincinv(hits + 1, worth - hits, 0.975) if share < 1 else 1
    return float(low), float(high)


def paired_test(differences: ArrayLike) -> float:
    """The two-sided p-value of a permutation test that swaps two systems' results within sentences."""
    values = np.asarray(differences)
    sizes, counts = np.unique(np.abs(values[values != 0]), return_counts=True)
    # Of the sentences that differ by as much, a binomial number keep their sign.
    kept = np.random.default_rng(0).binomial(counts, 0.5, size=(PERMUTATIONS, len(counts)))
    extreme = np.abs((2 * kept - counts) @ sizes) >= abs(values.sum())
    return float((extreme.sum() + 1) / (PERMUTATIONS + 1))


def holm(p_values: Sequence[float]) -> list[float]:
    """Corrected for their number, so that the chance of any false finding among them is at most the level chosen."""
    order = np.argsort(p_values, kind="stable")
    corrected = np.maximum.accumulate(np.asarray(p_values)[order] * np.arange(len(order), 0, -1)).clip(max=1)
    result: list[float] = corrected[np.argsort(order)].tolist()
    return result


def cohens_d(first: ArrayLike, second: ArrayLike) -> float:
    """The difference of the means in pooled standard deviations; NaN where that is undefined."""
    a, b = np.asarray(first, dtype=float), np.asarray(second, dtype=float)
    if min(len(a), len(b)) < 2:
        return math.nan
    pooled = math.sqrt((len(a) * a.var() + len(b) * b.var()) / (len(a) + len(b) - 2))
    return float((a.mean() - b.mean()) / pooled) if pooled > 1e-12 else math.nan


def effect_difference_interval(
    sentences: ArrayLike, gold: ArrayLike, first: ArrayLike, second: ArrayLike | None = None
) -> tuple[float, float]:
    """The 95% interval of one score's Cohen's d, less the other's if there is one. Each has an item for each pair."""
    _, owners = np.unique(np.asarray(sentences), return_inverse=True)
    count, is_gold = owners.max(initial=-1) + 1, np.asarray(gold, dtype=bool)
    if count < 2:
        return math.nan, math.nan
    times_drawn = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLES)

    def moments(values: NDArray[np.float64], group: NDArray[np.bool_]) -> list[NDArray[np.float64]]:
        """For each resample, the group's size, its mean, and its sum of squares about that mean."""
        size, total, squares = (times_drawn @ np.bincount(owners, group * values**power, count) for power in range(3))
        return [size, total / size, squares - total**2 / size]

    def effects(scores: ArrayLike) -> NDArray[np.float64]:
        values = np.asarray(scores, dtype=float)
        (n, mean, spread), (m, other_mean, other_spread) = moments(values, is_gold), moments(values, ~is_gold)
        return (mean - other_mean) / np.sqrt((spread + other_spread) / (n + m - 2))

    with np.errstate(divide="ignore", invalid="ignore"):
        differences = effects(first) - (0 if second is None else effects(second))
    defined = differences[np.isfinite(differences)]
    return interval(defined) if len(defined) else (math.nan, math.nan)
