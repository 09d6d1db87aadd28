"""Shares out work evenly: sentences among shards, and jobs among GPUs."""

import heapq
from collections.abc import Mapping, Sequence


def balance(costs: Mapping[str, float], shards: int) -> list[set[str]]:
    """Deal the dearest item that is left to the shard with least work. Shards may stay empty.

    >>> [sorted(shard) for shard in balance({"a": 3, "b": 2, "c": 1}, 2)]
    [['a'], ['b', 'c']]
    """
    dealt: list[set[str]] = [set() for _ in range(shards)]
    loads = [(0.0, shard) for shard in range(shards)]
    for key in sorted(costs, key=lambda key: (-costs[key], key)):
        load, shard = loads[0]
        dealt[shard].add(key)
        heapq.heapreplace(loads, (load + costs[key], shard))
    return dealt


def elapsed(durations: Sequence[float], workers: int) -> float:
    """How long some jobs take on this many workers, if the longest start first."""
    by_name = {str(number): duration for number, duration in enumerate(durations)}
    return max(sum(by_name[name] for name in dealt) for dealt in balance(by_name, workers))
