"""Zhang and Hashimoto's (2021) estimate of CMI: a Gibbs chain for each pair of word pieces.

    M[a, b] = mean_t [ log p_t(x_t) - log mean_s p_s(x_t) ]

x_t is the piece drawn at a in sweep t, and p_t the distribution that it was drawn from. The chains of a batch
advance together, and no input goes through the model twice.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field, PositiveInt

from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.candidates import log_sum_exp
from deltaparse.methods.resources import Resources
from deltaparse.models import ROWS
from deltaparse.progress import progress
from deltaparse.treebank.text import Matrix, Text

if TYPE_CHECKING:
    from torch import Tensor

    from deltaparse.models.align import Ids, Pieces
    from deltaparse.models.masked import MaskedEngine, Read


ADJACENT_BONUS = 1e-4


class MlmBias(Scorer):
    """Zhang and Hashimoto's Gibbs estimate of CMI, and their `conditional-pmi` from the same chains."""

    sampled = True
    quantities = ("score", "conditional-pmi")
    positive = ("score",)
    method: Literal["mlmbias"] = "mlmbias"
    sweeps: Annotated[int, Field(ge=2)] = 2000
    """How often each pair of word pieces is drawn again in its Gibbs chain. The first fifth is thrown away as burn-
    in."""
    reach: PositiveInt = 9
    """Two word pieces that are further apart than this get a score of 0."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("proposal",)

    @property
    def batch_work(self) -> float:
        """Few sentences at once, since each chain keeps every conditional that it has met."""
        return 125 * self.sweeps

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        pieces = words * pieces_per_word
        return {"proposal": self.sweeps * pieces * min(self.reach, pieces / 2) * (pieces + 2)}

    def describe(self) -> list[str]:
        return [f"{self.sweeps} sweeps", *super().describe()]

    def in_brief(self) -> list[str]:
        return [f"{self.sweeps} sweeps"]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        return _run_chains(texts, self, resources)


@dataclass(eq=False)
class Side:
    """One position of a chain. `history` has, for each sweep, the other position's piece and the piece drawn."""

    ids: Ids
    place: int
    other: int
    rng: np.random.Generator
    history: list[tuple[int, int]] = field(default_factory=list)
    # A distribution is too large to keep, so all the draws that it may be asked for are made when it is new.
    draws: dict[int, Matrix] = field(default_factory=dict)

    def read(self, given: int, mask: int) -> Read:
        ids = list(self.ids)
        ids[self.place], ids[self.other] = mask, given
        return tuple(ids), self.place


class Conditionals:
    """The model's state for each read, computed once."""

    def __init__(self, engine: MaskedEngine) -> None:
        self.engine = engine
        self._states: dict[Read, Tensor] = {}

    def states(self, reads: Sequence[Read]) -> Tensor:
        import torch

        if new := [read for read in reads if read not in self._states]:
            states, rows = self.engine.states(new)
            self._states |= dict(zip(rows, states, strict=True))
        return torch.stack([self._states[read] for read in reads])


def _step(sides: Sequence[Side], givens: Sequence[int], left: int, model: Conditionals) -> list[int]:
    """Draw a piece at each side. `left` counts the sweeps to come, this one included."""
    import torch

    engine = model.engine
    together = zip(sides, givens, strict=True)
    if new := [(side, given) for side, given in together if given not in side.draws]:
        states = model.states([side.read(given, engine.mask) for side, given in new])
        numbers = np.stack([side.rng.random(left, dtype=np.float32) for side, _ in new])
        uniform = torch.from_numpy(numbers).to(engine.device)
        drawn = []
        for part, points in zip(states.split(ROWS), uniform.split(ROWS), strict=True):
            cumulative = engine.output.logits(part).softmax(-1).cumsum(-1)
            scaled = points * cumulative[:, -1:]
            drawn.append(torch.searchsorted(cumulative, scaled, out_int32=True))
        for (side, given), row in zip(new, torch.cat(drawn).cpu().numpy(), strict=True):
            side.draws[given] = row
    for side, given in zip(sides, givens, strict=True):
        side.history.append((given, int(side.draws[given][left - 1])))
    return [side.history[-1][1] for side in sides]


def _estimates(side: Side, burn_in: int, model: Conditionals) -> tuple[float, float]:
    """Mutual information, and the pointwise term at the sentence's own pieces."""
    engine, kept = model.engine, side.history[burn_in:]
    counts = Counter(given for given, _ in kept)
    own_given, own_piece = side.ids[side.other], side.ids[side.place]
    # The table has a row for each piece that was given, those of the chain first, and a column for each one drawn.
    rows = {given: row for row, given in enumerate(dict.fromkeys([*counts, own_given]))}
    drawn = dict.fromkeys([own_piece, *(piece for _, piece in kept)])
    columns = {piece: column for column, piece in enumerate(drawn)}
    logits = engine.output.logits(model.states([side.read(given, engine.mask) for given in rows]))
    of_drawn = logits.log_softmax(-1)[:, engine.tensor(list(columns))]
    conditional = of_drawn.cpu().numpy().astype(np.float64)

    log_shares = np.log(list(counts.values())) - np.log(len(kept))
    marginal = log_sum_exp(conditional[: len(counts)] + log_shares[:, None], 0)
    pmi = conditional - marginal
    information = np.mean([pmi[rows[given], columns[piece]] for given, piece in kept])
    return float(information), pmi[rows[own_given], columns[own_piece]]


def _by_word(text: Text, pieces: Pieces, by_piece: Matrix, window: int | None) -> Matrix:
    """`W[i, j] = log mean_a max_b exp M[a, b]` over the pieces a of i and b of j."""
    matrix = Scores.blank(text).matrices["score"]
    for pair in text.pairs(window):
        for i, j in (pair, pair[::-1]):
            block = by_piece[slice(*pieces.spans[i]), slice(*pieces.spans[j])]
            pooled = log_sum_exp(block.max(1)).item() - np.log(len(block)) if block.size else 0
            matrix[i, j] = pooled + ADJACENT_BONUS if j == i + 1 else pooled
    return matrix


def _run_chains(texts: Sequence[Text], settings: MlmBias, resources: Resources) -> list[Scores]:
    model = Conditionals(resources.proposal)
    encoded = model.engine.encode(texts)
    owners, firsts, seconds = [], [], []
    for number, (text, pieces) in enumerate(zip(texts, encoded, strict=True)):
        pairs = text.pairs(settings.window)
        of_pieces = {(a, b) for i, j in pairs for a in pieces.positions(i) for b in pieces.positions(j)}
        for a, b in sorted(of_pieces):
            if 0 < b - a <= settings.reach:
                owners.append(number)
                firsts.append(Side(pieces.ids, a, b, resources.rng(text, a, b)))
                seconds.append(Side(pieces.ids, b, a, resources.rng(text, b, a)))
    current = [model.engine.mask] * len(owners)
    bar = progress(f"sampling {len(owners)} pairs of pieces", settings.sweeps, interval=60)
    for left in range(settings.sweeps, 0, -1):
        current = _step(seconds, _step(firsts, current, left, model), left, model)
        bar.update()
    tables = [np.zeros((2, len(pieces.ids), len(pieces.ids))) for pieces in encoded]
    for number, side in zip(owners * 2, firsts + seconds, strict=True):
        tables[number][:, side.place, side.other] = _estimates(side, settings.sweeps // 5, model)
    return [
        Scores(
            {
                "score": _by_word(text, pieces, np.maximum(table[0], 0), settings.window),
                "conditional-pmi": _by_word(text, pieces, table[1], settings.window),
            }
        )
        for text, pieces, table in zip(texts, encoded, tables, strict=True)
    ]
