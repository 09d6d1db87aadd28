"""Sequences as a trie in depth-first order, and attention over a run of its nodes."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

from deltaparse.models.align import PAD, Integers
from deltaparse.models.device import send

BLOCK = 32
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
    """A run of nodes after the ancestors of its first, as one sequence of whole blocks.

    In depth-first order a node's ancestors are either in its own block or are ancestors of the block's first node.
    So each block attends to a short list of keys, and attention costs the same however long the pack is.
    """

    tokens: Tensor  # [1, nodes]
    depths: Tensor  # [1, nodes]
    keys: Tensor  # [blocks, keys]
    visible: Tensor  # [blocks, 1, BLOCK, keys]
    wanted: slice

    @classmethod
    def of(cls, trie: Trie, start: int, stop: int, device: torch.device) -> "Pack":
        (above,) = trie.ancestors(np.array([start]))
        real = np.concatenate([above, np.arange(start, stop)])
        blocks = np.pad(real, (0, -len(real) % BLOCK), mode="edge").reshape(-1, BLOCK)
        # Keys are positions in the pack: a block's own, and then those of its first node's ancestors.
        own = np.arange(blocks.size).reshape(blocks.shape)
        ancestors = trie.ancestors(blocks[:, 0])
        inherited = np.where(ancestors == PAD, PAD, np.searchsorted(real, ancestors))
        keys = np.hstack([own, inherited])
        usable = (keys != PAD) & (keys < len(real))
        keys[~usable] = 0
        key, query = real[keys][:, None, :], blocks[:, :, None]
        visible = usable[:, None, :] & (key <= query) & (query < trie.ends[key])
        # Padding repeats the last node; in that node's own block it sees what the node sees.
        arrays = (trie.tokens[blocks].reshape(1, -1), trie.depths[blocks].reshape(1, -1), keys, visible[:, None])
        tokens, depths, indices, mask = (send(torch.from_numpy(array), device) for array in arrays)
        return cls(tokens, depths, indices, mask, slice(len(above), len(real)))


_pack: ContextVar[Pack] = ContextVar("pack")


def _attend(_: Any, query: Tensor, key: Tensor, value: Tensor, *__: Any, **options: Any) -> tuple[Tensor, None]:
    """An attention function for transformers: [1, heads, nodes, size] in, [1, nodes, heads, size] out."""
    pack = _pack.get()
    if options.get("softcap") is not None or options.get("s_aux") is not None:
        raise NotImplementedError("attention with soft caps or sinks")
    visible = pack.visible
    if window := options.get("sliding_window"):
        depths = pack.depths[0]
        visible = visible & (depths.view(-1, 1, BLOCK, 1) - depths[pack.keys][:, None, None, :] < window)

    def gathered(states: Tensor) -> Tensor:
        rows = states[0].transpose(0, 1).index_select(0, pack.keys.flatten())
        return torch.unflatten(rows, 0, pack.keys.shape).transpose(1, 2)

    mixed = torch.nn.functional.scaled_dot_product_attention(
        query[0].unflatten(1, (-1, BLOCK)).transpose(0, 1),
        gathered(key),
        gathered(value),
        attn_mask=visible,
        scale=options.get("scaling"),
        enable_gqa=key.shape[1] != query.shape[1],
    )
    return mixed.transpose(1, 2).flatten(0, 1)[None], None


AttentionInterface.register(_NAME, _attend)


@contextmanager
def attending_to(pack: Pack, config: Any) -> Iterator[None]:
    """While this lasts, the model of `config` attends along the trie."""
    ordinary, token = config._attn_implementation, _pack.set(pack)
    config._attn_implementation = _NAME
    try:
        yield
    finally:
        config._attn_implementation = ordinary
        _pack.reset(token)
