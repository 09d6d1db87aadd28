"""Gives an undirected tree a root, and attaches what it leaves out, so that it can be written as CoNLL-U."""

from collections.abc import Sequence

from deltaparse.config.decoding import Constraints
from deltaparse.decode.constraints import wrong_side
from deltaparse.decode.trees import Edge
from deltaparse.treebank.text import Text


def _hang(root: int, neighbours: dict[int, list[int]]) -> dict[int, int]:
    heads, waiting = {root: -1}, [root]
    while waiting:
        head = waiting.pop()
        for word in neighbours[head]:
            if word not in heads:
                heads[word] = head
                waiting.append(word)
    return heads


def orient(text: Text, edges: Sequence[Edge], constraints: Constraints, root: int | None = None) -> list[int]:
    """Each token's head, with -1 for the root.

    The root is no leaf, and puts the fewest words against their side. Among those it is the first verb, or else
    the word with most edges. The other parts of a forest hang from it. Punctuation attaches to the word before it,
    and at either end of the sentence to the root.
    """
    words = text.scored or (0,)
    tags = text.tags or ("",) * len(text)
    neighbours: dict[int, list[int]] = {word: [] for word in words}
    for i, j in edges:
        neighbours[i].append(j)
        neighbours[j].append(i)
    wrong = wrong_side(tags, constraints)

    def unfitness(word: int) -> tuple[bool, int, bool, int, int]:
        arcs = _hang(word, neighbours).items() if wrong.any() else ()
        against = sum(int(wrong[head, dependent]) for dependent, head in arcs if head >= 0)
        verb, leaf = tags[word] == "VERB", tags[word] in (*constraints.leaves, *constraints.halve)
        return leaf, against, not verb, 0 if verb else -len(neighbours[word]), word

    root = min(words, key=unfitness) if root is None else root
    heads = _hang(root, neighbours)
    for word in sorted(neighbours.keys() - heads.keys(), key=unfitness):
        if word not in heads:
            heads |= _hang(word, neighbours) | {word: root}
    previous = root
    for token in range(len(text)):
        if token in neighbours:
            previous = token
        else:
            heads[token] = previous if token < words[-1] else root
    return [heads[token] for token in range(len(text))]
