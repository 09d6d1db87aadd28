"""Sequences as a trie in depth-first order, attention over a run of its nodes, and prefixes kept between calls."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from functools import cached_property
from itertools import count
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor
from transformers import AttentionInterface

from deltaparse.models.align import PAD, Integers
from deltaparse.models.device import send

Flags = NDArray[np.bool_]
BLOCK = 32
# CUDA's attention kernel copies a mask whose rows are of any other length.
_KEYS_ALIGNED_TO = 16
_NAME = "deltaparse_trie"


class Trie:
    """One node for each distinct prefix of the padded `rows`. `paths[k, t]` is the node of `rows[k, : t + 1]`.

    Nodes are numbered depth first, so the descendants of node a are exactly those from a up to `ends[a]`.
    """

    def __init__(self, rows: Integers) -> None:
        # As big-endian bytes, rows sort in the order of a depth-first walk.
        as_bytes = np.ascontiguousarray(rows - PAD, dtype=">u4").view(f"S{4 * rows.shape[1]}")
        order = as_bytes[:, 0].argsort()
        ordered = rows[order]
        real = ordered != PAD

        # A row has new nodes from the first place where it differs from the row before it.
        new = real.copy()
        new[1:] &= np.logical_or.accumulate(ordered[1:] != ordered[:-1], axis=1)
        nodes_so_far = new.cumsum().reshape(new.shape)
        latest = np.maximum.accumulate(nodes_so_far * new, axis=0) - 1
        self.paths = np.empty_like(rows)
        self.paths[order] = np.where(real, latest, PAD)

        first_row, self.depths = np.nonzero(new)
        self.owners = order[first_row]
        """For each node, a row that passes through it."""
        self.rows, self.tokens = rows, ordered[new]
        self.ends = np.zeros_like(self.tokens)
        np.maximum.at(self.ends, latest[real], np.repeat(nodes_so_far[:, -1], real.sum(1)))

    def __len__(self) -> int:
        return len(self.tokens)

    def ancestors(self, nodes: Integers) -> Integers:
        """[nodes, greatest depth], from the root down, padded."""
        depths = self.depths[nodes]
        whole_paths = self.paths[self.owners[nodes], : depths.max()]
        return np.where(np.arange(depths.max()) < depths[:, None], whole_paths, PAD)


@dataclass(frozen=True)
class Pack:
    """A run of nodes after the ancestors of its first, as one sequence of whole blocks. Known nodes are left out.

    In depth-first order a node's ancestors either lie between its block's first node and itself, or are ancestors of
    that first node. So each block attends to a short list of keys, and attention costs the same however long the pack.
    """

    tokens: Tensor  # [1, nodes]
    positions: Tensor  # [1, nodes]
    keys: Tensor  # [blocks * keys], as places among the nodes and then the recalled ones
    visible: Tensor  # [blocks, 1, BLOCK, keys]
    wanted: slice
    computed: Integers
    """The node of each token, but for the padding."""
    recalled: Integers
    """The known nodes that are attended to."""
    _biases: dict[torch.dtype, Tensor] = field(default_factory=dict)

    def bias(self, dtype: torch.dtype) -> Tensor:
        """`visible` as numbers to add to attention's logits. torch would make them again in every layer."""
        if dtype not in self._biases:
            self._biases[dtype] = torch.where(self.visible, 0.0, -torch.inf).to(dtype)
        return self._biases[dtype]

    @classmethod
    def of(cls, trie: Trie, run: Integers, known: Flags, device: torch.device) -> "Pack":
        """`run` has every node from its first to its last that is not known."""
        (above,) = trie.ancestors(run[:1])
        computed = np.concatenate([above[~known[above]], run])
        # Padding repeats the last node, and sees what that node sees.
        blocks = np.append(computed, run[-1:].repeat(-len(computed) % BLOCK)).reshape(-1, BLOCK)

        nearby = np.concatenate([above, np.arange(run[0], run[-1] + 1)])
        attended = nearby[np.searchsorted(computed, nearby) < np.searchsorted(computed, trie.ends[nearby])]
        keys, usable = _keys_of_blocks(trie, blocks, attended)
        is_recalled = known[attended]
        recalled = attended[is_recalled]
        places = np.where(is_recalled, blocks.size + is_recalled.cumsum(), (~is_recalled).cumsum()) - 1

        # A key is seen by its descendants, which follow it without a gap.
        first_to_see = attended[keys]
        last_to_see = np.where(usable, trie.ends[first_to_see] - 1, PAD)
        by_node = np.stack([blocks, trie.tokens[blocks], trie.depths[blocks]])
        by_key = np.stack([places[keys], first_to_see, last_to_see])
        nodes, tokens, depths = send(torch.from_numpy(by_node), device)
        indices, first, last = send(torch.from_numpy(by_key), device)
        nodes = nodes[:, None, :, None]
        visible = (first[:, None, None] <= nodes) & (nodes <= last[:, None, None])
        wanted = slice(len(computed) - len(run), len(computed))
        return cls(tokens.view(1, -1), depths.view(1, -1), indices.flatten(), visible, wanted, computed, recalled)


def _keys_of_blocks(trie: Trie, blocks: Integers, attended: Integers) -> tuple[Integers, Flags]:
    """Each block's keys as indices into `attended`, and which of them are real and not padding."""
    first, last = np.searchsorted(attended, blocks[:, :1]), np.searchsorted(attended, blocks[:, -1:])
    ancestors = trie.ancestors(blocks[:, 0])
    most_between = int((last - first).max()) + 1
    padding = -(most_between + ancestors.shape[1]) % _KEYS_ALIGNED_TO
    between = first + np.arange(most_between + padding)
    usable = np.hstack([between <= last, ancestors != PAD])
    keys = np.hstack([between, np.searchsorted(attended, ancestors)])
    return np.where(usable, keys, 0), usable


# Given a layer's keys and values for a pack's tokens, it appends those of the recalled nodes.
Extend = Callable[[Tensor], Tensor]
_pack: ContextVar[tuple[Pack, Extend]] = ContextVar("pack")


def _attend(_: Any, query: Tensor, key: Tensor, value: Tensor, *__: Any, **options: Any) -> tuple[Tensor, None]:
    """An attention function for transformers: [1, heads, nodes, size] in, [1, nodes, heads, size] out."""
    pack, extend = _pack.get()
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise NotImplementedError("attention with soft caps or sinks")

    # A layer's keys and values are kept and gathered together, which halves the operations.
    together = torch.cat([key[0].transpose(0, 1).to(value.dtype), value[0].transpose(0, 1)], -1)
    gathered = extend(together).index_select(0, pack.keys)  # [blocks * keys, key heads, 2 sizes]
    if (group := query.shape[1] // key.shape[1]) > 1:
        # torch could share the heads itself, but with a mask only its slowest kernel does so.
        gathered = gathered.repeat_interleave(group, 1)
    by_block = torch.unflatten(gathered, 0, (len(pack.visible), -1)).transpose(1, 2)
    keys, values = by_block.split([key.shape[-1], value.shape[-1]], -1)
    queries = query[0].unflatten(1, (-1, BLOCK)).transpose(0, 1)
    mixed = torch.nn.functional.scaled_dot_product_attention(
        queries, keys, values, attn_mask=pack.bias(value.dtype), scale=options.get("scaling")
    )
    return mixed.transpose(1, 2).flatten(0, 1)[None], None


AttentionInterface.register(_NAME, _attend)


@contextmanager
def trie_attention(config: Any) -> Iterator[None]:
    """While this lasts, the model of `config` attends along a trie. The switch is too slow to make for each pack."""
    ordinary, config._attn_implementation = config._attn_implementation, _NAME
    try:
        yield
    finally:
        config._attn_implementation = ordinary


@contextmanager
def attending_to(pack: Pack, extend: Extend) -> Iterator[None]:
    """Tells `trie_attention` which pack is running."""
    token = _pack.set((pack, extend))
    try:
        yield
    finally:
        _pack.reset(token)


_STATES = "states"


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
        kept_rows, written, read = (send(torch.from_numpy(index), device) for index in indices)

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
