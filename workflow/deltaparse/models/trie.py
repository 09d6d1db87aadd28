"""Sequences as a trie in depth-first order, and attention over a run of its nodes."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass
from typing import Any

import numpy as np
import torch
from torch import Tensor
from transformers import AttentionInterface

from deltaparse.models.align import Ids
from deltaparse.models.device import send

BLOCK = 32
_NAME = "deltaparse_trie"


class Trie:
    """One node for each distinct prefix. `paths[k][t]` is the node of `sequences[k][: t + 1]`.

    Nodes are numbered depth first, so the descendants of node a are exactly those from a up to `ends[a]`.
    """

    def __init__(self, sequences: Sequence[Ids]) -> None:
        tokens: list[int] = []
        depths: list[int] = []
        ends: list[int] = []
        self.parents: list[int] = []
        self.paths: list[list[int]] = [[] for _ in sequences]
        path: list[int] = []
        previous: Ids = ()
        for index in sorted(range(len(sequences)), key=sequences.__getitem__):
            sequence, shared = sequences[index], 0
            for ours, theirs in zip(sequence, previous, strict=False):
                if ours != theirs:
                    break
                shared += 1
            for node in path[shared:]:
                ends[node] = len(tokens)
            path = path[:shared]
            for depth in range(shared, len(sequence)):
                self.parents.append(path[-1] if path else -1)
                path.append(len(tokens))
                tokens.append(sequence[depth])
                depths.append(depth)
                ends.append(0)
            self.paths[index], previous = path, sequence
        for node in path:
            ends[node] = len(tokens)
        self.tokens, self.depths, self.ends = (np.array(column, dtype=np.int64) for column in (tokens, depths, ends))

    def __len__(self) -> int:
        return len(self.tokens)

    def ancestors(self, node: int) -> list[int]:
        found = []
        while (node := self.parents[node]) >= 0:
            found.append(node)
        return found[::-1]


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
        above = trie.ancestors(start)
        real = np.array([*above, *range(start, stop)])
        blocks = np.pad(real, (0, -len(real) % BLOCK), mode="edge").reshape(-1, BLOCK)
        inherited = [np.searchsorted(real, trie.ancestors(first)) for first in blocks[:, 0].tolist()]
        keys = np.full((len(blocks), BLOCK + max(map(len, inherited))), -1)
        keys[:, :BLOCK] = np.arange(blocks.size).reshape(blocks.shape)
        for row, positions in zip(keys, inherited, strict=True):
            row[BLOCK : BLOCK + len(positions)] = positions
        usable = (keys >= 0) & (keys < len(real))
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
