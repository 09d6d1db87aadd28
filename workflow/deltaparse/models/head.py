"""Output heads, run apart from the body: always in float32, and only on the states that are read."""

from collections.abc import Callable

import torch
from torch import Tensor

from deltaparse.models.kernels import Linear, linear

ROWS = 512
_VOCABULARY_BLOCK = 4096


class Head:
    """Any function from states [rows, width] to logits [rows, vocabulary]."""

    def __init__(self, logits: Callable[[Tensor], Tensor]) -> None:
        self._logits = logits
        self.rows_run = 0

    def logits(self, states: Tensor) -> Tensor:
        self.rows_run += len(states)
        return self._logits(states)

    def restricted(self, pieces: Tensor) -> Linear:
        """A function that gives the logits of `pieces` alone."""
        return lambda states: self.logits(states)[:, pieces]

    def log_probs(self, states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        """log p(pieces[k] | states[rows[k]]) for each k. Each state is normalised once, however often it is read."""
        result = states.new_zeros(len(rows))
        for start in range(0, len(states), ROWS):
            table = self.logits(states[start : start + ROWS]).log_softmax(-1)
            inside = (rows >= start) & (rows < start + len(table))
            result = torch.where(inside, table[(rows - start).clamp(0, len(table) - 1), pieces], result)
        return result


class LinearHead(Head):
    """A head that is one matrix, so that single rows of it can be used."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        self.weight, self.bias = weight, weight.new_zeros(len(weight)) if bias is None else bias
        self._blocks: list[Linear] = []
        self.restricted_products = 0
        super().__init__(lambda states: torch.cat([block(states) for block in self.blocks()], -1))

    def blocks(self) -> list[Linear]:
        """The matrix in slices whose logits stay in the processor's cache."""
        if not self._blocks:
            size = _VOCABULARY_BLOCK if self.weight.device.type == "cpu" else len(self.weight)
            self._blocks = list(map(linear, self.weight.split(size), self.bias.split(size)))
        return self._blocks

    def restricted(self, pieces: Tensor) -> Linear:
        layer = linear(self.weight[pieces], self.bias[pieces])

        def apply(states: Tensor) -> Tensor:
            self.restricted_products += len(states) * len(pieces)
            return layer(states)

        return apply

    def log_probs(self, states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        self.rows_run += len(states)
        normalisers = torch.cat(
            [
                torch.stack([_log_sum_exp(block(part)) for block in self.blocks()]).logsumexp(0)
                for part in states.split(ROWS if states.device.type == "cpu" else 8 * ROWS)
            ]
        )
        chosen = [
            torch.linalg.vecdot(states[row], self.weight[piece])
            for row, piece in zip(rows.split(2 * ROWS), pieces.split(2 * ROWS), strict=True)
        ]
        return torch.cat(chosen) + self.bias[pieces] - normalisers[rows]


def _log_sum_exp(logits: Tensor) -> Tensor:
    """By way of log_softmax, whose kernel is fused and twice as fast as logsumexp."""
    return logits[:, 0] - logits.log_softmax(-1)[:, 0]
