"""A model's output layer, run apart from the body: in float32, and only on the states that are read."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import torch
from torch import Tensor

from deltaparse.models import ROWS
from deltaparse.models.device import Linear, linear, tf32_products

# On a CPU, the logits of this many states for this many pieces stay in the processor's cache.
_ROWS_IN_CACHE, _VOCABULARY_BLOCK = 256, 4096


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
            result = _read_from(table, rows - start, pieces, result)
        return result

    def log_probs_and_mass(
        self, states: Tensor, rows: Tensor, pieces: Tensor, members: Tensor
    ) -> tuple[Tensor, Tensor]:
        """As `log_probs`, and for each state the log probability that the next piece is one of `members`.

        `states` is [states, width], and the second result [states]. It is 0 if there are no members.
        """
        if not len(members):
            return self.log_probs(states, rows, pieces), states.new_zeros(len(states))
        found = states.new_zeros(len(rows))
        masses = []
        height = min(self.most_rows, _ROWS_IN_CACHE)
        for start in range(0, len(states), height):
            table = self.logits(states[start : start + height]).log_softmax(-1)
            found = _read_from(table, rows - start, pieces, found)
            # A tokenizer may know more pieces than its model.
            known_pieces = max(table.shape[1], int(members.max()) + 1)
            is_member = table.new_zeros(known_pieces).index_fill_(0, members, 1)
            masses.append(table.exp_() @ is_member[: table.shape[1]])
        return found, torch.cat(masses).clamp(min=torch.finfo(states.dtype).tiny).log()


class LinearOutput(OutputLayer):
    """An output layer that is one matrix, so that single rows of it can be used."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, weight.new_zeros(len(weight)) if bias is None else bias
        self._blocks: list[Linear] = []
        self._block_size = _VOCABULARY_BLOCK if weight.device.type == "cpu" else len(weight)
        self._rounded_normalisers: Linear | None = None
        self.restricted_products = 0
        super().__init__(lambda states: torch.cat([block(states) for block in self.blocks()], -1))

    def allow_tf32(self, allowed: bool) -> None:
        """GPT-2's logits share an offset near -100, which would use up the bits. No softmax misses the mean row."""
        super().allow_tf32(allowed)
        if allowed:
            self.weight, self._blocks = self.weight - self.weight.mean(0), []

    def _slices(self) -> Iterator[tuple[Tensor, Tensor]]:
        """The weights and the biases of each block of the vocabulary."""
        weights, biases = self.weight.split(self._block_size), self.bias.split(self._block_size)
        return zip(weights, biases, strict=True)

    def blocks(self) -> list[Linear]:
        """The matrix in slices whose logits stay in the processor's cache."""
        if not self._blocks:
            self._blocks = [linear(weight, bias) for weight, bias in self._slices()]
        return self._blocks

    def restricted(self, pieces: Tensor) -> Linear:
        layer = linear(self.weight[pieces], self.bias[pieces])

        def apply(states: Tensor) -> Tensor:
            self.restricted_products += len(states) * len(pieces)
            with tf32_products(self.tf32):
                return layer(states)

        return apply

    def normalise_in_int8(self, typical: Tensor) -> None:
        """On a CPU, sum over the vocabulary in int8. The logits of the pieces that are asked for stay float32.

        A few of a state's dimensions are far larger than the rest, and would use up the bits. So each dimension is
        first standardised by its values in `typical` states [rows, width], and the matrix makes up for that.
        """
        centre, spread = typical.mean(0), typical.std(0).clamp(min=1e-6)
        mean_row = self.weight.mean(0)
        blocks = []
        for weight, bias in self._slices():
            centred = weight - mean_row
            blocks.append(linear(centred * spread, bias + centred @ centre, torch.int8))

        def normalisers(states: Tensor) -> Tensor:
            return _log_sum_exp(blocks, (states - centre) / spread) + states @ mean_row

        self._rounded_normalisers = normalisers

    def _normalisers(self, states: Tensor) -> Tensor:
        if self._rounded_normalisers:
            return self._rounded_normalisers(states)
        with tf32_products(self.tf32):
            return _log_sum_exp(self.blocks(), states)

    def log_probs(self, states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        """Each logit that is asked for is one product of two vectors, so the host need not wait to sort them."""
        self.rows_run += len(states)
        height = self.most_rows
        if states.device.type == "cpu":
            height = min(height, _ROWS_IN_CACHE)
        normalisers = torch.cat([self._normalisers(part) for part in states.split(height)])
        products = []
        parts = zip(rows.split(4 * height), pieces.split(4 * height), strict=True)
        for some_rows, some_pieces in parts:
            products.append((states[some_rows] * self.weight[some_pieces]).sum(1))
        return torch.cat(products) + self.bias[pieces] - normalisers[rows]


def stock_output(model: Any, body_output: Any, ids: Tensor) -> OutputLayer:
    """Whatever the model does after its body: it is called on `ids` with a body that just returns the states."""

    def logits(states: Tensor) -> Tensor:
        given = replace(body_output, last_hidden_state=states[None])
        model.base_model.forward = lambda *_, **__: given
        try:
            with torch.inference_mode():
                result: Tensor = model(input_ids=ids).logits[0]
        finally:
            del model.base_model.forward
        return result

    return OutputLayer(logits)


def _read_from(table: Tensor, rows: Tensor, pieces: Tensor, otherwise: Tensor) -> Tensor:
    """`table[rows[k], pieces[k]]` for each k, or `otherwise[k]` where the table has no such row."""
    inside = (rows >= 0) & (rows < len(table))
    return torch.where(inside, table[rows.clamp(0, len(table) - 1), pieces], otherwise)


def _log_sum_exp(blocks: Sequence[Linear], states: Tensor) -> Tensor:
    """Of each state's logits in all the blocks. It goes by log_softmax, whose kernel is twice as fast as logsumexp."""
    by_block = []
    for block in blocks:
        logits = block(states)
        by_block.append(logits[:, 0] - logits.log_softmax(-1)[:, 0])
    return by_block[0] if len(blocks) == 1 else torch.stack(by_block).logsumexp(0)
