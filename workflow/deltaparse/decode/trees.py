"""The best spanning tree (Prim) and the best projective tree (Eisner)."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Matrix = NDArray[np.floating[Any]]
Edge = tuple[int, int]


def prim(weights: Matrix) -> list[Edge]:
    """The maximum spanning tree of a symmetric matrix, as edges i < j."""
    size = len(weights)
    if size < 2:
        return []
    outside = np.arange(size) > 0
    best, source = weights[0].copy(), np.zeros(size, dtype=int)
    edges = []
    for _ in range(size - 1):
        word = int(np.where(outside, best, -np.inf).argmax())
        edges.append((min(word, int(source[word])), max(word, int(source[word]))))
        outside[word] = False
        closer = weights[word] > best
        best[closer], source[closer] = weights[word, closer], word
    return edges


def eisner(arcs: Matrix, roots: Matrix, *, one_root: bool = True) -> list[int]:
    """The heads (-1 for a root) of the best projective tree, where `arcs[h, d]` scores head h with dependent d."""
    size = len(arcs) + 1
    scores = np.full((size, size), -np.inf)
    scores[1:, 1:], scores[0, 1:] = arcs, roots
    # Charts are indexed [head, far end]. Node 0 is the dummy root.
    complete, open_ = np.zeros((size, size)), np.zeros((size, size))
    complete_split, open_split = np.zeros((size, size), dtype=int), np.zeros((size, size), dtype=int)
    for width in range(1, size):
        left = np.arange(size - width)
        right, splits = left + width, left[:, None] + np.arange(width)
        joined = complete[left[:, None], splits] + complete[right[:, None], splits + 1]
        if one_root:
            joined[0, 1:] = -np.inf
        for head, end, middles in ((left, right, splits + 1), (right, left, splits)):
            open_[head, end] = joined.max(1) + scores[head, end]
            open_split[head, end] = left + joined.argmax(1)
            extended = open_[head[:, None], middles] + complete[middles, end[:, None]]
            complete[head, end] = extended.max(1)
            complete_split[head, end] = middles[:, 0] + extended.argmax(1)
    heads, spans = [-1] * (size - 1), [(0, size - 1)]
    while spans:
        top, far = spans.pop()
        if top != far:
            child = int(complete_split[top, far])
            heads[child - 1], split = top - 1, int(open_split[top, child])
            spans += [(child, far), (min(top, child), split), (max(top, child), split + 1)]
    return heads


def crosses(edges: list[Edge]) -> bool:
    return any(a < c < b < d for a, b in edges for c, d in edges)


def edges_of(heads: list[int]) -> list[Edge]:
    return [(min(word, head), max(word, head)) for word, head in enumerate(heads) if head >= 0]
