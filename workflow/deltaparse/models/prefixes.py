"""What the causal model computed for prefixes that will come again, kept from one call to the next."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor

from deltaparse.models.align import PAD, Integers
from deltaparse.models.device import send
from deltaparse.models.trie import Flags, Pack, Trie

_BYTES = 2**30
_STATES = "states"


def room_for_prefixes(config: Any, device: torch.device) -> int:
    """How many fit in a gigabyte, or in a quarter of the memory that is free on a CUDA device."""
    budget = torch.cuda.mem_get_info(device)[0] // 4 if device.type == "cuda" else _BYTES
    shape = config.get_text_config()
    vectors = 2 * shape.num_hidden_layers + 1  # each layer's key and value, and the final state
    return int(budget // (vectors * shape.hidden_size * torch.float32.itemsize))


def _fingerprints(trie: Trie) -> NDArray[np.uint64]:
    """64 bits for each node: the sum of its prefix's pieces, each times a random odd number for its place."""
    multipliers = np.random.PCG64(0).random_raw(trie.rows.shape[1]) | np.uint64(1)
    sums = ((trie.rows - PAD).astype(np.uint64) * multipliers).cumsum(1)
    fingerprints: NDArray[np.uint64] = sums[trie.owners, trie.depths]
    return fingerprints


class Prefixes:
    """A prefix's fingerprint picks its slot, which is its row in every table. A newcomer takes the slot over."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.log_probs = np.zeros(capacity)
        """Of each prefix's last piece."""
        self.tables: dict[Hashable, Tensor] = {}
        self._holders = np.zeros(capacity, dtype=np.uint64)

    def table(self, name: Hashable, like: Tensor) -> Tensor:
        if name not in self.tables:
            self.tables[name] = like.new_empty((self.capacity, *like.shape[1:]))
        return self.tables[name]

    def recall(self, trie: Trie, lengths: Integers) -> "Recall":
        """Find the nodes that are known, and give slots to new ones among the first `lengths[k]` of each row k."""
        if not self.capacity:
            return Recall.nothing(trie)
        fingerprints = _fingerprints(trie)
        homes = (fingerprints >> np.uint64(32)).astype(np.int64) % self.capacity
        known = self._holders[homes] == fingerprints

        worth_keeping = (trie.paths != PAD) & (np.arange(trie.paths.shape[1]) < lengths[:, None])
        wanted = trie.paths[worth_keeping]
        self._holders[homes[wanted]] = fingerprints[wanted]
        # This call reads the known nodes' slots, so they may not be taken over.
        self._holders[homes[known]] = fingerprints[known]
        return Recall(self, np.where(self._holders[homes] == fingerprints, homes, PAD), known)


@dataclass(frozen=True)
class Recall:
    """For each node of one trie, its slot or PAD, and whether an earlier call has filled that slot."""

    prefixes: Prefixes
    slots: Integers
    known: Flags

    @classmethod
    def nothing(cls, trie: Trie) -> "Recall":
        return cls(Prefixes(0), np.full(len(trie), PAD), np.zeros(len(trie), dtype=bool))

    @cached_property
    def new(self) -> Integers:
        """The nodes that must run."""
        return np.flatnonzero(~self.known)

    def _exchange(
        self, computed: Integers, recalled: Integers, device: torch.device
    ) -> Callable[[Hashable, Tensor], Tensor]:
        """A function that keeps rows of the `computed` nodes in a table, and appends the `recalled` nodes' rows."""
        kept = np.flatnonzero(self.slots[computed] != PAD)
        if not len(kept) and not len(recalled):
            return lambda _, rows: rows
        indices = (kept, self.slots[computed[kept]], self.slots[recalled])
        kept_rows, written, read = (send(torch.from_numpy(each), device) for each in indices)

        @torch.inference_mode()
        def exchange(name: Hashable, rows: Tensor) -> Tensor:
            table = self.prefixes.table(name, rows)
            table.index_copy_(0, written, rows.index_select(0, kept_rows))
            return torch.cat([rows, table.index_select(0, read)])

        return exchange

    def for_attention(self, pack: Pack) -> Callable[[Tensor], Tensor]:
        """Attention calls it on each layer's keys and values, always in one order, which names their tables."""
        exchange, calls = self._exchange(pack.computed, pack.recalled, pack.tokens.device), count()
        return lambda rows: exchange(next(calls), rows)

    def states(self, packs: list[Tensor], nodes: Integers) -> tuple[Tensor, Integers]:
        """The new nodes' final states, then those of the known ones among `nodes`; and the row of each of `nodes`."""
        computed = torch.cat(packs) if packs else self.prefixes.tables[_STATES][:0]
        recalled = np.unique(nodes[self.known[nodes]])
        rows = np.empty_like(self.slots)
        rows[np.hstack([self.new, recalled])] = np.arange(len(self.new) + len(recalled))
        return self._exchange(self.new, recalled, computed.device)(_STATES, computed), rows[nodes]

    def with_known_log_probs(self, by_node: NDArray[np.float64]) -> NDArray[np.float64]:
        """The log probability of every node's piece, from an array that has those of the new nodes."""
        kept = (self.slots != PAD) & ~self.known
        self.prefixes.log_probs[self.slots[kept]] = by_node[kept]
        whole = by_node.copy()
        whole[self.known] = self.prefixes.log_probs[self.slots[self.known]]
        return whole
