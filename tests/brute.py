"""Trees by enumeration."""

from functools import cache
from itertools import product


def _rooted(heads):
    for word in range(len(heads)):
        for _ in heads:
            word = heads[word] if word >= 0 else word
        if word >= 0:
            return False
    return True


def is_projective(heads):
    spans = [sorted((word, head)) for word, head in enumerate(heads)]
    return not any(a < c < b < d for a, b in spans for c, d in spans)


@cache
def trees(size, *, projective=False, one_root=True):
    """Head lists, with -1 for a root."""
    options = [[head for head in range(-1, size) if head != word] for word in range(size)]
    candidates = (heads for heads in product(*options) if heads.count(-1) == 1 or not one_root)
    return [heads for heads in candidates if _rooted(heads) and (not projective or is_projective(heads))]


def undirected(heads):
    return sorted((min(word, head), max(word, head)) for word, head in enumerate(heads) if head >= 0)
