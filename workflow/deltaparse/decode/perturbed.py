"""Perturbed masking's own decoder: the one decoder that may be told the gold root."""

import math

import numpy as np

from deltaparse.decode.trees import Edge, Matrix, edges_of, eisner

# The gold root scores all its heads alike, so trees tie and the last bit decides. NumPy's own `exp` rounds that bit in
# one way with AVX-512 and in another without.
_exp = np.vectorize(math.exp, otypes=[float])
_LARGEST_EXPONENT = 700


def normalise(impact: Matrix, root: int | None, *, released: bool) -> Matrix:
    """[dependent, head] over node 0 and the words. The released code divides each entry by its *column's* row sum."""
    impact = impact.astype(np.float64)
    if root is not None:
        impact[root] = 0
        impact[root, 0] = 1
    powers = _exp(impact - max(impact.max() - _LARGEST_EXPONENT, 0))
    sums = powers.sum(1)
    result: Matrix = powers / (sums if released else sums[:, None])
    return result


def perturbed_tree(matrix: Matrix, root: int | None, *, released: bool) -> list[Edge]:
    """The diagonal of `matrix` holds node 0's row. Node 0 may take several words, which leaves a forest."""
    known = np.nan_to_num(matrix)
    if known.min() < 0:
        # Node 0 offers every word a score of 0, so signed scores, such as the control's, are lifted above that.
        known = np.where(np.eye(len(known), dtype=bool), 0, known - known.min() + 1)
    impact = np.zeros((len(matrix) + 1,) * 2)
    impact[0, 1:] = known.diagonal()
    impact[1:, 1:] = known - np.diag(known.diagonal())
    table = normalise(impact, None if root is None else root + 1, released=released)
    return edges_of(eisner(table[1:, 1:].T, table[1:, 0], one_root=False))
