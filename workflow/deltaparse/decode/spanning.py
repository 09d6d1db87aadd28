"""Trees whose arcs may cross: the best one (Prim, or if directed Chu, Liu and Edmonds), and marginals (Kirchhoff).

Directed scores and results are laid out as in `projective`.
"""

import numpy as np

from deltaparse.decode.projective import Places
from deltaparse.treebank.text import Edge, Matrix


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


def edges_of(heads: list[int]) -> list[Edge]:
    return [(min(word, head), max(word, head)) for word, head in enumerate(heads) if head >= 0]


def _cycle(heads: Places) -> list[int]:
    """Any one cycle. Node 0 is the dummy root."""
    rooted = {0}
    for node in range(1, len(heads)):
        path: dict[int, int] = {}
        while node not in rooted and node not in path:
            path[node] = len(path)
            node = int(heads[node])
        if node in path:
            return list(path)[path[node] :]
        rooted.update(path)
    return []


def _arborescence(arcs: Matrix) -> Places:
    """Each node takes its best head. A cycle is contracted to one last node, and broken where the best arc enters."""
    heads: Places = arcs.argmax(0)
    if not (cycle := _cycle(heads)):
        return heads
    inside, outside = np.array(cycle), np.setdiff1d(np.arange(len(arcs)), cycle)
    entering = arcs[np.ix_(outside, inside)] - arcs[heads[inside], inside]
    leaving = arcs[np.ix_(inside, outside)]
    contracted = np.block([[arcs[np.ix_(outside, outside)], entering.max(1)[:, None]], [leaving.max(0), -np.inf]])

    *outer_heads, entry = _arborescence(contracted)
    for place, head in enumerate(outer_heads):
        heads[outside[place]] = outside[head] if head < len(outside) else inside[leaving[:, place].argmax()]
    heads[inside[entering[entry].argmax()]] = outside[entry]
    return heads


def _best_tree(scores: Matrix) -> Places:
    size = len(scores)
    arcs = np.full((size + 1, size + 1), -np.inf)
    # A root costs more than any choice of arcs can gain, so the best tree has only one.
    arcs[1:, 1:], arcs[0, 1:] = scores, scores.diagonal() - size * np.ptp(scores) - 1
    np.fill_diagonal(arcs, -np.inf)
    heads = _arborescence(arcs)[1:] - 1
    return np.where(heads < 0, np.arange(size), heads)


def best_heads(scores: Matrix) -> Places:
    return np.array([_best_tree(matrix) for matrix in scores])


def marginals(scores: Matrix) -> Matrix:
    """The determinant is taken by eliminating one word at a time, and the marginals are its derivatives.

    An inverse of the Laplacian would be shorter, but it subtracts, and fails when two words much prefer each other.
    Here every step adds, in log space: when a word is removed, each of its heads stands in for it by its share.
    """
    size = scores.shape[1]
    words = np.arange(size)
    # Row 0 has the roots, and row 1 + h the arcs from word h. Words are eliminated from the last.
    table = np.concatenate([scores[:, None, words, words], scores], 1)
    steps = []
    for word in reversed(range(1, size)):
        incoming, outgoing = table[:, : word + 1, word], table[:, word + 1, :word]
        # The root's arc is left out of the total, which counts only the trees with a single root.
        shares = incoming - np.logaddexp.reduce(incoming[:, 1:], 1, keepdims=True)
        detours = shares[:, :, None] + outgoing[:, None, :]
        table = np.logaddexp(table[:, : word + 1, :word], detours)
        steps.append((word, np.exp(detours - table), shares))

    use = np.zeros((len(scores), size + 1, size))
    use[:, 0, 0] = 1
    for word, by_detour, shares in reversed(steps):
        detoured = use[:, : word + 1, :word] * by_detour
        use[:, : word + 1, :word] -= detoured
        use[:, word + 1, :word] = detoured.sum(1)
        use[:, : word + 1, word] = detoured.sum(2)
        use[:, 1 : word + 1, word] += (1 - detoured.sum((1, 2)))[:, None] * np.exp(shares[:, 1:])
    use[:, words + 1, words] = use[:, 0]
    return use[:, 1:]
