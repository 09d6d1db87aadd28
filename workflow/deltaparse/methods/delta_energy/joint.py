"""Delta-energy from whole sentences: `sweep` finds where the mass is, and those pairs of words are scored in full.

A small table is scored whole, which is exact for its candidates. In a large one, the cells that are left keep
`sweep`'s value, corrected by what the scored cells show of its error in their row and column.
"""

from collections.abc import Iterator, Sequence
from math import ceil

import numpy as np
from scipy.special import softmax

from deltaparse.methods.base import Scores
from deltaparse.methods.delta_energy import DeltaEnergy, sweep
from deltaparse.methods.delta_energy.fillings import Fillings, Gaps
from deltaparse.methods.resources import Resources
from deltaparse.models.align import Integers
from deltaparse.models.trie import Prefixes
from deltaparse.treebank.text import Matrix, Text

# Rows and columns.
Cells = tuple[Integers, ...]
_FITTING_ROUNDS = 20
# With this much room, few prefixes take over another's slot.
_SLOTS_A_WORD = 8


def heaviest(log_weights: Matrix, count: int, taken: Cells = ()) -> Cells:
    """The cells with most mass under the joint distribution and the product of its marginals together, but `taken`."""
    mass = softmax(log_weights)
    mass += np.outer(mass.sum(1), mass.sum(0))
    if taken:
        mass[taken] = -np.inf
    return np.unravel_index(np.argpartition(-mass.ravel(), count - 1)[:count], mass.shape)


def corrected(swept: Matrix, cells: Cells, exact: Matrix) -> Matrix:
    """`exact` in its cells. Elsewhere, `swept` plus a fit of its error as a constant, a row's and a column's term.

    Each term is shrunk as if by one more cell with no error, so a row or column with few scored cells moves little.
    """
    (rows, columns), (height, width) = cells, swept.shape
    errors = exact - swept[cells]
    residuals, by_column = errors - errors.mean(), np.zeros(width)
    row_counts, column_counts = np.bincount(rows, minlength=height), np.bincount(columns, minlength=width)
    for _ in range(_FITTING_ROUNDS):
        by_row = np.bincount(rows, residuals - by_column[columns], height) / (row_counts + 1)
        by_column = np.bincount(columns, residuals - by_row[rows], width) / (column_counts + 1)
    table: Matrix = swept + errors.mean() + by_row[:, None] + by_column
    table[cells] = exact
    return table


class _Correction:
    """One pair's table, which improves as more of its cells are scored."""

    def __init__(self, swept: sweep.Table) -> None:
        self._swept = swept
        self.table = swept
        self._cells: Cells = (np.zeros(0, dtype=np.int64),) * 2
        self._exact = np.zeros(0)

    def next_cells(self, draws: dict[sweep.Slot, sweep.Draw], total: int) -> Cells:
        """Those to score, so that `total` will have been."""
        return heaviest(sweep.weighted(self.table, draws), total - len(self._exact), self._cells)

    def learn(self, cells: Cells, log_probs: Matrix) -> None:
        self._cells = tuple(np.append(old, new) for old, new in zip(self._cells, cells, strict=True))
        self._exact = np.append(self._exact, log_probs)
        number, i, j, swept = self._swept
        self.table = number, i, j, corrected(swept, self._cells, self._exact)


def tables(
    texts: Sequence[Text], draws: dict[sweep.Slot, sweep.Draw], settings: DeltaEnergy, resources: Resources
) -> Iterator[sweep.Table]:
    """For each sentence and pair, the log probability of the sentence with each two candidates in it.

    If the settings have several rounds, each chooses its cells by the table as the earlier ones have corrected it.
    """
    # Up to its second word, a cell's sentence is one that the sweep has run.
    engine = resources.target
    swept_words = sum(len(draw.words) * len(texts[number]) for (number, _), draw in draws.items())
    prefixes = Prefixes(min(_SLOTS_A_WORD * swept_words, engine.room_for_prefixes()))
    swept = list(sweep.tables(texts, draws, settings.window, resources, prefixes))
    gaps = [Gaps(texts[n], (i, j), (draws[n, i].members, draws[n, j].members)) for n, i, j, _ in swept]
    fillings = Fillings(gaps, engine, prefixes)
    budgets = [settings.cells_scored(table[-1].size) for table in swept]
    corrections = list(map(_Correction, swept))

    for done in range(1, settings.rounds + 1):
        totals = [ceil(budget * done / settings.rounds) for budget in budgets]
        chosen = [each.next_cells(draws, total) for each, total in zip(corrections, totals, strict=True)]
        counts = [len(rows) for rows, _ in chosen]
        if not any(counts):
            continue
        owners = np.repeat(np.arange(len(gaps)), counts)
        firsts, seconds = np.hstack(chosen)
        by_pair = np.split(fillings.log_probs(owners, firsts, seconds), np.cumsum(counts)[:-1])
        for correction, cells, log_probs in zip(corrections, chosen, by_pair, strict=True):
            correction.learn(cells, log_probs)
    return (correction.table for correction in corrections)


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    draws = sweep.draw_candidates(texts, settings, resources)
    return sweep.to_scores(texts, draws, tables(texts, draws, settings, resources))
