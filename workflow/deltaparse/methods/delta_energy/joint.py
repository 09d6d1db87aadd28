"""Delta-energy from whole sentences: `sweep` finds where the mass is, and those pairs of words are scored in full.

A small table is scored whole, which is exact for its candidates. In a large one, the cells that are left keep
`sweep`'s value, corrected by what the scored cells show of its error in their row and column.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import log_sum_exp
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


def heaviest(log_weights: Matrix, count: int) -> Cells:
    """The cells with most mass under the joint distribution and the product of its marginals together."""
    joint = log_weights - log_sum_exp(log_weights)
    mass = np.logaddexp(joint, log_sum_exp(joint, 1) + log_sum_exp(joint, 0))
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


def tables(
    texts: Sequence[Text], draws: dict[sweep.Slot, sweep.Draw], settings: DeltaEnergy, resources: Resources
) -> Iterator[sweep.Table]:
    """For each sentence and pair, the log probability of the sentence with each two candidates in it."""
    # Up to its second word, a cell's sentence is one that the sweep has run.
    engine = resources.target
    swept_words = sum(len(draw.words) * len(texts[number]) for (number, _), draw in draws.items())
    prefixes = Prefixes(min(_SLOTS_A_WORD * swept_words, engine.room_for_prefixes()))
    swept = list(sweep.tables(texts, draws, settings.window, resources, prefixes))
    chosen = [heaviest(sweep.weighted(table, draws), settings.cells_scored(table[-1].size)) for table in swept]
    gaps = [Gaps(texts[n], (i, j), (draws[n, i].members, draws[n, j].members)) for n, i, j, _ in swept]

    counts = [len(rows) for rows, _ in chosen]
    owners = np.repeat(np.arange(len(gaps)), counts)
    firsts, seconds = np.hstack(chosen)
    exact = Fillings(gaps, engine, prefixes).log_probs(owners, firsts, seconds)
    for (number, i, j, table), cells, log_probs in zip(
        swept, chosen, np.split(exact, np.cumsum(counts)[:-1]), strict=True
    ):
        yield number, i, j, corrected(table, cells, log_probs)


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    draws = sweep.draw_candidates(texts, settings, resources)
    return sweep.to_scores(texts, draws, tables(texts, draws, settings, resources))
