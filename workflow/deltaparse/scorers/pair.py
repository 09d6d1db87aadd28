"""Forward CMI for one pair of words, with its standard error, or exactly where the substitutes can be listed."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import entr, softmax

from deltaparse.config.scorers import ForwardCmi
from deltaparse.scorers.base import Matrix, Resources
from deltaparse.scorers.forward_cmi import candidate_pools, outcome_head, outcomes_at
from deltaparse.treebank.text import Text


@dataclass(frozen=True)
class Dependence:
    """In nats."""

    score: float
    se: float
    substitutes: int
    """How many different ones were run."""


def _distributions(
    text: Text, i: int, j: int, words: Sequence[str], outcomes: Sequence[str], settings: ForwardCmi, held: Resources
) -> Matrix:
    """[substitute, outcome]: the model's distribution at j. Listed outcomes count with all their pieces."""
    engine, start = held.target, text.crop(0, j + 1)
    if outcomes:
        filled = engine.encode([start.substitute({i: word, j: outcome}) for word in words for outcome in outcomes])
        totals = [each[-1] for each in engine.log_probs([pieces.ids for pieces in filled])[0]]
        logits = np.reshape(totals, (len(words), len(outcomes)))
    else:
        encoded = engine.encode([start.substitute({i: word}) for word in words])
        states, paths = engine.states([pieces.ids[: pieces.spans[j][0]] for pieces in encoded])
        nodes = engine.tensor([path[pieces.spans[j][0] - 1] for pieces, path in zip(encoded, paths, strict=True)])
        logits = outcome_head(outcomes_at(text, j, settings), held)(states[nodes]).cpu().numpy()
    probabilities: Matrix = softmax(logits.astype(np.float64), axis=1)
    return probabilities


def information(distributions: Matrix, weights: Matrix) -> float:
    """The mutual information between a row, drawn by `weights`, and a column drawn from that row."""
    return max(float(entr(weights @ distributions).sum() - weights @ entr(distributions).sum(1)), 0)


def jackknifed(distributions: Matrix, times: Matrix) -> tuple[float, float]:
    """`information` and its standard error, from rows that were drawn `times` times.

    A sample's own value is too low, since each row is part of the mean that it is compared with. Leaving each draw out
    in turn measures that bias along with the error.
    """
    total, entropies = times.sum(), entr(distributions).sum(1)
    others = (times @ distributions - distributions).clip(min=0) / (total - 1)
    without = entr(others).sum(1) - (times @ entropies - entropies) / (total - 1)
    mean = times @ without / total
    corrected = total * information(distributions, times / total) - (total - 1) * mean
    return float(corrected), float(np.sqrt((total - 1) / total * times @ (without - mean) ** 2))


def dependence(
    text: Text,
    i: int,
    j: int,
    settings: ForwardCmi,
    resources: Resources,
    substitutes: Sequence[str] = (),
    outcomes: Sequence[str] = (),
) -> Dependence:
    """Listed substitutes are equally likely. Others count by their frequency, and are drawn if there are too many."""
    words, log_q = (
        (substitutes, np.zeros(len(substitutes)))
        if substitutes
        else candidate_pools([(text, i)], settings, resources)[0]
    )
    weights = softmax(log_q)
    if substitutes or len(words) <= settings.candidates:
        exact = information(_distributions(text, i, j, words, outcomes, settings, resources), weights)
        return Dependence(exact, 0, len(words))
    times = resources.rng(text, i, j).multinomial(settings.candidates, weights)
    drawn = np.flatnonzero(times)
    distributions = _distributions(text, i, j, [words[at] for at in drawn.tolist()], outcomes, settings, resources)
    return Dependence(*jackknifed(distributions, times[drawn].astype(float)), len(drawn))
