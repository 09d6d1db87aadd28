"""A model's output layer, run apart from the body: in float32, and only on the states that are read."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from deltaparse.models import ROWS
from deltaparse.models.device import Linear, linear, tf32_products

_VOCABULARY_BLOCK = 4096


class OutputLayer:
    """Any function from states [rows, width] to logits [rows, vocabulary]."""

    def __init__(self, logits: Callable[[Tensor], Tensor]) -> None:
        self._logits = logits
        self.rows_run = 0
        self.tf32 = False
        self.most_rows = 8 * ROWS
        """How many states may go through at once."""

    def allow_tf32(self, allowed: bool) -> None:
        """Let a GPU multiply with float16's 11 significant bits and float32's range, on its tensor cores."""
        self.tf32 = allowed

    def logits(self, states: Tensor) -> Tensor:
        self.rows_run += len(states)
        with tf32_products(self.tf32):
            return self._logits(states)

    def restricted(self, pieces: Tensor) -> Linear:
        """A function that gives the logits of `pieces` alone."""
        return lambda states: self.logits(states)[:, pieces]

    def log_probs(self, states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        """log p(pieces[k] | states[rows[k]]) for each k. Each state is normalised once, however often it is read."""
        result = states.new_zeros(len(rows))
        height = min(self.most_rows, ROWS)
        for start in range(0, len(states), height):
            table = self.logits(states[start : start + height]).log_softmax(-1)
            inside = (rows >= start) & (rows < start + len(table))
            result = torch.where(inside, table[(rows - start).clamp(0, len(table) - 1), pieces], result)
        return result


class LinearOutput(OutputLayer):
    """An output layer that is one matrix, so that single rows of it can be used."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, weight.new_zeros(len(weight)) if bias is None else bias
        self._blocks: list[Linear] = []
        self._block_size = _VOCABULARY_BLOCK if weight.device.type == "cpu" else len(weight)
        self.restricted_products = 0
        super().__init__(lambda states: torch.cat([block(states) for block in self.blocks()], -1))

    def allow_tf32(self, allowed: bool) -> None:
        """GPT-2's logits share an offset near -100, which would use up the bits. No softmax misses the mean row."""
        super().allow_tf32(allowed)
        if allowed:
            self.weight, self._blocks = self.weight - self.weight.mean(0), []

    def blocks(self) -> list[Linear]:
        """The matrix in slices whose logits stay in the processor's cache."""
        if not self._blocks:
            self._blocks = list(map(linear, self.weight.split(self._block_size), self.bias.split(self._block_size)))
        return self._blocks

    def restricted(self, pieces: Tensor) -> Linear:
        layer = linear(self.weight[pieces], self.bias[pieces])

        def apply(states: Tensor) -> Tensor:
            self.restricted_products += len(states) * len(pieces)
            with tf32_products(self.tf32):
                return layer(states)

        return apply

    def log_probs(self, states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        """The logits come a tile at a time: some states by one block. Each tile gives up those that are asked for."""
        self.rows_run += len(states)
        blocks, height = self.blocks(), min(self.most_rows, ROWS) if states.device.type == "cpu" else self.most_rows
        parts = states.split(height)
        tiles = rows // height * len(blocks) + pieces // self._block_size
        counts = torch.bincount(tiles, minlength=len(parts) * len(blocks))
        asked_by_tile = iter(tiles.argsort().split(counts.tolist()))
        tile_rows, tile_columns = rows % height, pieces % self._block_size

        chosen, normalisers = states.new_zeros(len(rows)), []
        for part in parts:
            by_block = []
            for block in blocks:
                with tf32_products(self.tf32):
                    logits = block(part)
                asked = next(asked_by_tile)
                chosen[asked] = logits[tile_rows[asked], tile_columns[asked]]
                by_block.append(_log_sum_exp(logits))
            normalisers.append(torch.stack(by_block).logsumexp(0))
        return chosen - torch.cat(normalisers)[rows]


def stock_output(model: Any, body_output: Any, ids: Tensor) -> OutputLayer:
    """Whatever the model does after its body: it is called on `ids` with a body that just returns the states."""

    def logits(states: Tensor) -> Tensor:
        model.base_model.forward = lambda *_, **__: replace(body_output, last_hidden_state=states[None])
        try:
            with torch.inference_mode():
                result: Tensor = model(input_ids=ids).logits[0]
        finally:
            del model.base_model.forward
        return result

    return OutputLayer(logits)


def _log_sum_exp(logits: Tensor) -> Tensor:
    """By way of log_softmax, whose kernel is fused and twice as fast as logsumexp."""
    return logits[:, 0] - logits.log_softmax(-1)[:, 0]
