"""Syntactic distances for ON-LSTM-SYD, from dependency brackets in place of constituency trees."""

from collections.abc import Sequence
from itertools import pairwise


def syntactic_distances(heads: Sequence[int], words: Sequence[int]) -> list[int]:
    """For each of `words`, the height of its lowest common ancestor with the one before; the first gets the most.

    Each head makes a bracket of itself and its dependents' brackets, binarised to the right.
    """
    members = {head: sorted([head, *(w for w, h in enumerate(heads) if h == head)]) for head in range(len(heads))}
    # heights[head][member] is that of the node which joins the member to all that follows it in the bracket.
    heights: dict[int, dict[int, int]] = {}

    def measure(head: int) -> int:
        heights[head], height = {}, -1
        for member in reversed(members[head]):
            own = 0 if member == head else measure(member)
            height = heights[head][member] = own if height < 0 else max(own, height) + 1
        return height

    def route(word: int) -> dict[int, int]:
        """The word and its ancestors, each with the member of its bracket that holds the word."""
        steps = {word: word}
        while heads[word] >= 0:
            steps[heads[word]], word = word, heads[word]
        return steps

    measure(heads.index(-1))
    distances = []
    for first, second in pairwise(map(route, words)):
        head = next(ancestor for ancestor in first if ancestor in second)
        distances.append(heights[head][min(first[head], second[head])])
    return [max(distances, default=0) + 1, *distances]
