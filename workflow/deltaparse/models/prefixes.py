"""What the causal model computed for prefixes that will come again, kept from one call to the next."""

from collections import OrderedDict
from collections.abc import Callable, Hashable
from dataclasses import dataclass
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


def _spellings(trie: Trie, nodes: Integers) -> list[bytes]:
    """Each node's prefix as bytes. Padding becomes zeros, which numpy strips, so the rows' width leaves no trace."""
    rows = trie.rows[trie.owners[nodes]] - PAD
    rows[np.arange(rows.shape[1]) > trie.depths[nodes, None]] = 0
    spellings: list[bytes] = rows.astype(np.uint32).view(f"S{4 * rows.shape[1]}")[:, 0].tolist()
    return spellings


class Prefixes:
    """Each prefix has a slot, which is its row in every table. The one that was used longest ago makes room."""

    def __init__(self, capacity: int) -> None:
        self.capacity = capacity
        self.log_probs = np.zeros(capacity)
        """Of each prefix's last piece."""
        self._slots: OrderedDict[bytes, int] = OrderedDict()
        self.tables: dict[Hashable, Tensor] = {}

    def table(self, name: Hashable, like: Tensor) -> Tensor:
        if name not in self.tables:
            self.tables[name] = like.new_empty((self.capacity, *like.shape[1:]))
        return self.tables[name]

    def recall(self, trie: Trie, lengths: Integers) -> "Recall":
        """Look for the first `lengths[k]` nodes of each row k, and give slots to those that are new."""
        wanted = np.zeros(len(trie), dtype=bool)
        wanted[trie.paths[(trie.paths != PAD) & (np.arange(trie.paths.shape[1]) < lengths[:, None])]] = True
        nodes = np.flatnonzero(wanted)
        spellings = _spellings(trie, nodes)
        found = np.array([self._find(spelling) for spelling in spellings], dtype=np.int64)

        slots = np.full(len(trie), PAD)
        slots[nodes] = found
        known = slots != PAD
        # No prefix that was just found may lose its slot, and short prefixes are the likeliest to come again.
        new = np.flatnonzero(found == PAD)
        admitted = new[trie.depths[nodes[new]].argsort(kind="stable")][: self.capacity - known.sum()]
        slots[nodes[admitted]] = [self._admit(spellings[index]) for index in admitted.tolist()]
        return Recall(self, slots, known)

    def _find(self, spelling: bytes) -> int:
        slot = self._slots.get(spelling, PAD)
        if slot != PAD:
            self._slots.move_to_end(spelling)
        return slot

    def _admit(self, spelling: bytes) -> int:
        slot = len(self._slots) if len(self._slots) < self.capacity else self._slots.popitem(last=False)[1]
        self._slots[spelling] = slot
        return slot


@dataclass(frozen=True)
class Recall:
    """For each node of one trie, its slot or PAD, and whether an earlier call has filled that slot."""

    prefixes: Prefixes
    slots: Integers
    known: Flags

    @classmethod
    def nothing(cls, trie: Trie) -> "Recall":
        return cls(Prefixes(0), np.full(len(trie), PAD), np.zeros(len(trie), dtype=bool))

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

    def with_known_states(self, packs: list[Tensor]) -> Tensor:
        """The final states of all the nodes, from those of the new ones."""
        new, known = np.flatnonzero(~self.known), np.flatnonzero(self.known)
        states = torch.cat(packs) if packs else self.prefixes.tables[_STATES][:0]
        joined = self._exchange(new, known, states.device)(_STATES, states)
        if not len(known):
            return joined
        return joined[send(torch.from_numpy(np.hstack([new, known]).argsort()), states.device)]

    def with_known_log_probs(self, by_node: NDArray[np.float64]) -> NDArray[np.float64]:
        """The log probability of every node's piece, from an array that has those of the new nodes."""
        kept = (self.slots != PAD) & ~self.known
        self.prefixes.log_probs[self.slots[kept]] = by_node[kept]
        whole = by_node.copy()
        whole[self.known] = self.prefixes.log_probs[self.slots[self.known]]
        return whole
