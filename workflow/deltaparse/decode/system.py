"""A system's way from its stored matrices to one matrix, and from a symmetric one on to a tree."""

from collections.abc import Collection, Sequence

import numpy as np

from deltaparse.config.decoding import Constraints, Symmetrisation, System
from deltaparse.decode.problem import Problem
from deltaparse.decode.registry import DECODERS
from deltaparse.decode.trees import Edge, Matrix
from deltaparse.treebank.text import Text


def symmetrise(matrix: Matrix, how: Symmetrisation) -> Matrix:
    """A direction that was not scored takes no part, and a pair with neither stays NaN."""
    upper = np.triu(np.ones(matrix.shape, dtype=bool))
    result: Matrix
    if how == "sum":
        result = np.where(np.isnan(matrix) | np.isnan(matrix.T), np.fmax(matrix, matrix.T), matrix + matrix.T)
    elif how == "none":
        result = np.fmax(matrix, matrix.T)
    else:
        result = np.where(upper if how == "triu" else ~upper, matrix, matrix.T)
    np.fill_diagonal(result, np.nan)
    return result


def standardise(matrix: Matrix) -> Matrix:
    """Logs with mean 0 and variance 1 over the sentence's pairs. Signed scores are on a log scale already."""
    if np.isnan(matrix).all():
        return matrix
    logs = matrix if np.nanmin(matrix) < 0 else np.log(matrix + 1e-6)
    result: Matrix = (logs - np.nanmean(logs)) / max(float(np.nanstd(logs)), 1e-6)
    return result


def combine(text: Text, matrices: Sequence[Matrix], system: System, directed: Collection[str] = ()) -> Matrix:
    """The system's scores over the words that are not punctuation; `matrices` follow `system.scores`.

    The `directed` scorers' matrices are added as they are, and they alone score the root, on the diagonal.
    """
    places = np.arange(len(text.scored))
    total = system.distance * np.log(np.maximum(np.abs(places[:, None] - places), 1))
    for term, stored in zip(system.scores, matrices, strict=True):
        matrix: Matrix = stored[np.ix_(text.scored, text.scored)].astype(np.float64)
        if term.scorer not in directed:
            matrix = symmetrise(np.abs(matrix) if system.absolute else matrix, system.symmetrise)
            matrix = standardise(matrix) if system.standardise else matrix
        if directed:
            np.fill_diagonal(matrix, np.nan_to_num(matrix.diagonal()))
        total = total + term.weight * matrix
    result: Matrix = total
    return result


def decode(
    text: Text, matrices: Sequence[Matrix], system: System, constraints: Constraints, gold_root: int | None = None
) -> tuple[Matrix, list[Edge]]:
    """The combined scores, and the tree's edges i < j as positions among all the tokens."""
    words, weights = text.scored, combine(text, matrices, system)
    if len(words) < 2:
        return weights, []
    root = words.index(gold_root) if constraints.gold_root and gold_root in words else None
    problem = Problem(weights, matrices[0][np.ix_(words, words)], text.scored_tags, words, constraints, root)
    return weights, sorted((words[i], words[j]) for i, j in DECODERS[constraints.decoder](problem))
