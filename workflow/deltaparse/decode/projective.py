"""Eisner's chart for batches of directed scores: the best projective tree, and the probability of each arc.

Throughout, `scores[sentence, head, dependent]` has each word's score for being the root on its diagonal. A tree has one
root, and its probability is in proportion to the exponential of its total score.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray

from deltaparse.treebank.text import Edge, Matrix

Places = NDArray[np.intp]
# Joins the alternatives of [span, alternative, sentence], and gives each one's share of the result.
Choose = Callable[[Matrix], tuple[Matrix, Matrix]]
_NEVER = -1e30


def _all(values: Matrix) -> tuple[Matrix, Matrix]:
    highest = values.max(1, keepdims=True)
    weights = np.exp(values - highest)
    total = weights.sum(1, keepdims=True)
    return highest + np.log(total), weights / total


def _best(values: Matrix) -> tuple[Matrix, Matrix]:
    """Of equal alternatives, the first wins."""
    return values.max(1, keepdims=True), np.arange(values.shape[1])[:, None] == values.argmax(1, keepdims=True)


def _spans(size: int, width: int) -> tuple[Places, Places, Places]:
    """The left and right ends [span, 1] of the spans of one width, and the places [span, split] to split them after."""
    left = np.arange(size - width)[:, None]
    return left, left + width, left + np.arange(width)


def _directions(left: Places, right: Places, splits: Places) -> Iterator[tuple[Places, Places, Places]]:
    """For a head at either end: the head, the far end, and where its outermost dependent may be."""
    yield left, right, splits + 1
    yield right, left, splits


def _usage(by_sentence: Matrix, choose: Choose) -> Matrix:
    """How much of the result passes through each arc: an inside pass that notes every share, and an outside pass."""
    scores = np.ascontiguousarray(np.moveaxis(by_sentence, 0, -1))
    size = len(scores)
    words = np.arange(size)
    # Both charts are [head, far end, sentence]. An open span ends in its head's dependent; a complete one is done.
    complete, open_ = np.zeros(scores.shape), np.zeros(scores.shape)
    shares: list[Matrix] = []
    for width in range(1, size):
        left, right, splits = _spans(size, width)
        joined, share = choose(complete[left, splits] + complete[right, splits + 1])
        shares.append(share)
        for head, end, middles in _directions(left, right, splits):
            open_[head, end] = joined + scores[head, end]
            complete[head, end], share = choose(open_[head, middles] + complete[middles, end])
            shares.append(share)
    _, (roots,) = choose((scores[words, words] + complete[:, 0] + complete[:, -1])[None])

    complete_use, arc_use = np.zeros(scores.shape), np.zeros(scores.shape)
    complete_use[:, 0] = complete_use[:, -1] = roots
    for width in reversed(range(1, size)):
        left, right, splits = _spans(size, width)
        for head, end, middles in reversed(list(_directions(left, right, splits))):
            flow = complete_use[head, end] * shares.pop()
            arc_use[head, middles] += flow
            complete_use[middles, end] += flow
        flow = (arc_use[left, right] + arc_use[right, left]) * shares.pop()
        complete_use[left, splits] += flow
        complete_use[right, splits + 1] += flow
    arc_use[words, words] = roots
    return np.moveaxis(arc_use, -1, 0)


def padded(scores: Matrix, size: int) -> Matrix:
    """One sentence with more words, each of which can depend only on the one before. Its trees stay as they were."""
    result = np.full((size, size), _NEVER)
    result[: len(scores), : len(scores)] = scores
    added = np.arange(len(scores), size)
    result[added - 1, added] = 0
    return result


def marginals(scores: Matrix) -> Matrix:
    """The probability of each arc, and on the diagonal of each root."""
    return _usage(scores, _all)


def best_heads(scores: Matrix) -> Places:
    """[sentence, word]: the word's head in the best tree, where the root is its own head."""
    heads: Places = _usage(scores, _best).argmax(1)
    return heads


def eisner(arcs: Matrix, roots: Matrix, *, one_root: bool = True) -> list[int]:
    """One sentence's heads, with -1 for a root, where `arcs[h, d]` scores head h with dependent d."""
    if one_root:
        scores = arcs.copy()
        np.fill_diagonal(scores, roots)
        heads = best_heads(scores[None])[0]
        return [-1 if head == word else head for word, head in enumerate(heads.tolist())]
    # Several roots are the dependents of an extra first word, which alone can be the root.
    scores = np.full((len(arcs) + 1, len(arcs) + 1), -np.inf)
    scores[1:, 1:], scores[0, 1:] = arcs, roots
    np.fill_diagonal(scores, -np.inf)
    scores[0, 0] = 0
    return [head - 1 for head in best_heads(scores[None])[0, 1:].tolist()]


def crosses(edges: list[Edge]) -> bool:
    return any(a < c < b < d for a, b in edges for c, d in edges)
