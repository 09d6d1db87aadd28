"""Trees from directed scores, in which `[head, dependent]` is an arc and the diagonal is the root."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from deltaparse.decode import projective, spanning
from deltaparse.decode.constraints import Constraints, tagged, wrong_side
from deltaparse.treebank.text import Matrix

CHARTS = {"projective": projective, "mst": spanning}
# A chart keeps a number for about each three words of a sentence, and this bounds them in one batch.
_TRIPLES_A_BATCH = 2_000_000
# Lengths are rounded up to a multiple of this, so that more sentences share a chart.
_LENGTH_STEP = 8


def in_batches(chart: Callable[[Matrix], Any], matrices: Sequence[Matrix]) -> list[Any]:
    """Run a chart on all the sentences of one length together. An empty matrix is returned as it is."""
    by_length: dict[int, list[int]] = defaultdict(list)
    for number, matrix in enumerate(matrices):
        if len(matrix):
            by_length[len(matrix)].append(number)
    results = list(matrices)
    for length, numbers in by_length.items():
        size = max(_TRIPLES_A_BATCH // length**3, 1)
        for batch in (numbers[start : start + size] for start in range(0, len(numbers), size)):
            for number, result in zip(batch, chart(np.stack([matrices[number] for number in batch])), strict=True):
                results[number] = result
    return results


def keeps_direction(constraints: Constraints) -> bool:
    """The paper's constraints and the other decoders are defined on symmetric scores alone."""
    return constraints.decoder in CHARTS and not (constraints.halve or constraints.adjacent or constraints.forest)


def constrained(scores: Matrix, tags: Sequence[str], constraints: Constraints) -> Matrix:
    """Finite scores whose best tree obeys `leaves`, then `sides`, and then has as few unscored arcs as it can."""
    unscored = np.isnan(scores)
    known = np.where(unscored, 0, scores)
    if len(scores) < 2 or not (unscored.any() or constraints.needs_tags):
        return known
    # Each penalty outweighs all that a tree could gain from the terms below it, and leaves no probability to speak of.
    size = len(scores)
    penalty = size * np.ptp(known) + 50
    leaves = tagged(tags, constraints.leaves)[:, None]
    faults = unscored + (size + 1) * (wrong_side(tags, constraints) + (size + 1) * leaves)
    result: Matrix = known - penalty * faults
    return result


def best_heads(matrices: Sequence[Matrix]) -> list[list[int]]:
    """For each sentence, its words' heads in the best projective tree, with -1 for the root."""
    finite = [constrained(matrix, (), Constraints()) for matrix in matrices]
    best = in_batches(projective.best_heads, _padded(finite))
    return [_marking_the_root(heads.ravel()[: len(matrix)]) for matrix, heads in zip(matrices, best, strict=True)]


def _padded(matrices: Sequence[Matrix]) -> list[Matrix]:
    return [projective.padded(matrix, len(matrix) + -len(matrix) % _LENGTH_STEP) for matrix in matrices]


def _marking_the_root(heads: Matrix) -> list[int]:
    """A chart makes the root its own head."""
    return [-1 if head == word else int(head) for word, head in enumerate(heads.tolist())]


def best_trees(matrices: Sequence[Matrix], decoder: str) -> list[tuple[list[int], list[float]]]:
    """For each sentence, its words' heads with -1 for the root, and the probability of each of those heads."""
    chart, trees = CHARTS[decoder], []
    sizes = [len(matrix) for matrix in matrices]
    if chart is projective:
        matrices = _padded(matrices)
    best = in_batches(chart.best_heads, matrices)
    marginals = in_batches(chart.marginals, matrices)
    for size, found, probabilities in zip(sizes, best, marginals, strict=True):
        heads = found.ravel()[:size].astype(int)
        chances = probabilities[heads, np.arange(size)].clip(0, 1)
        trees.append((_marking_the_root(heads), chances.tolist()))
    return trees
