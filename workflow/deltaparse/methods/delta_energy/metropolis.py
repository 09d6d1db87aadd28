"""Delta-energy from the samples of the paper's chains, which are saved as they go."""

import time
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

import numpy as np

from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import word_class
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.chains import Sampler, Sentences, Walk
from deltaparse.methods.delta_energy.fillings import Gaps
from deltaparse.methods.delta_energy.sweep import dependence, with_marginals
from deltaparse.methods.resources import Resources
from deltaparse.methods.unfinished import Unfinished
from deltaparse.models.align import Integers
from deltaparse.treebank.text import Matrix, Text

# A sentence, and two positions in it.
Pair = tuple[Text, int, int]
# Delta-energy and CMI.
Estimate = tuple[float, float]
SECONDS_BETWEEN_SAVES = 120
_TABLES_A_CALL = 16


def whole_gaps(pair: Pair, settings: DeltaEnergy, resources: Resources) -> Gaps:
    text, i, j = pair
    first, second = (word_class(resources, text, word, pos=settings.pos) for word in (i, j))
    return Gaps(text, (i, j), (first, second))


def cropped_gaps(pair: Pair, settings: DeltaEnergy, resources: Resources) -> Gaps:
    """What a chain sees of its sentence."""
    text, i, j = pair
    start = max(i - settings.margin, 0)
    near = text.crop(start, j + settings.margin + 1)
    return replace(whole_gaps(pair, settings, resources), text=near, words=(i - start, j - start))


def sampler_of(pairs: Sequence[Pair], settings: DeltaEnergy, resources: Resources) -> Sampler:
    gaps = [cropped_gaps(pair, settings, resources) for pair in pairs]
    target = resources.target
    if settings.conventions == "authors":
        target = target.with_own_opening
    return Sampler(gaps, settings, target, resources.proposal)


def _from_table(table: Matrix, cells: Integers, shuffles: int, rng: np.random.Generator) -> Estimate:
    """`table` has the log probabilities of all the words that one chain sampled, and `cells` [2, samples] its samples.

    Delta-energy is the paper's estimate. For CMI, the samples give the marginals and the table gives the interaction:
    it is the CMI of the one joint distribution that has both.
    """
    if 1 in table.shape:
        # A word that never changed depends on nothing. Rounding must not hide that: a score of zero is no edge.
        return 0, 0
    shuffled = np.hstack([rng.permuted(cells, axis=1) for _ in range(shuffles)])
    row_counts, column_counts = (np.bincount(side).astype(float) for side in cells)
    difference = table[tuple(cells)].mean() - table[tuple(shuffled)].mean()
    return abs(float(difference)), dependence(with_marginals(table, row_counts, column_counts)).cmi


def _tables(sentences: Sentences, samples: Integers) -> Iterator[tuple[Matrix, Integers]]:
    """For each chain: the log probability of each first word that it sampled with each second word, and its cells."""
    for start in range(0, len(samples), _TABLES_A_CALL):
        grids, cells = [], []
        for chain, states in enumerate(samples[start : start + _TABLES_A_CALL], start):
            firsts, rows = np.unique(states[:, 0], return_inverse=True)
            seconds, columns = np.unique(states[:, 1], return_inverse=True)
            grid = np.stack(np.broadcast_arrays(chain, firsts[:, None], seconds))
            grids.append(grid)  # [3, firsts, seconds]
            cells.append(np.stack([rows, columns]))
        log_probs = sentences.log_probs(*np.hstack([grid.reshape(3, -1) for grid in grids]))
        ends = list(accumulate(grid[0].size for grid in grids))
        by_chain = np.split(log_probs, ends[:-1])
        for grid, values, own_cells in zip(grids, by_chain, cells, strict=True):
            yield values.reshape(grid.shape[1:]), own_cells


class _Saver:
    """Puts saved chains into a walk, and saves the walk every few minutes. Its chains are the pairs of `texts`."""

    def __init__(self, store: Unfinished, texts: Sequence[Text], settings: DeltaEnergy, walk: Walk) -> None:
        self._store, self._walk, self._steps = store, walk, settings.steps
        ends = list(accumulate(len(text.pairs(settings.window)) for text in texts))
        self._chains = list(zip(texts, map(slice, [0, *ends], ends), strict=False))
        self._saved_at = time.monotonic()
        self._has_saved = False
        for text, chains in self._chains:
            for name, values in (store.load(text) or {}).items():
                getattr(walk, name)[chains] = values

    def after_step(self) -> None:
        is_due = time.monotonic() - self._saved_at >= SECONDS_BETWEEN_SAVES
        # The estimates that follow the last step of a long chain take minutes too.
        if is_due or (self._has_saved and self._walk.steps.min() == self._steps):
            for text, chains in self._chains:
                its_walk = {name: values[chains] for name, values in vars(self._walk).items()}
                self._store.save(text, its_walk)
            self._saved_at = time.monotonic()
            self._has_saved = True


def estimate_pairs(
    pairs: Sequence[Pair], settings: DeltaEnergy, resources: Resources, saved_as: Sequence[Text] = ()
) -> list[Estimate]:
    """Delta-energy and CMI of each pair. With `saved_as`, the pairs are all those of these sentences, in order.

    As in the authors' code, a chain sees only the words near its pair, and the estimate reads the whole sentence.
    """
    sampler = sampler_of(pairs, settings, resources)
    rngs = [resources.rng(*pair) for pair in pairs]
    if saved_as and resources.unfinished:
        saver = _Saver(resources.unfinished, saved_as, settings, sampler.walk)
        samples = sampler.sample(rngs, saver.after_step)
    else:
        samples = sampler.sample(rngs)

    if any(settings.estimate_reads_other_text(*pair) for pair in pairs):
        del sampler  # frees its memory on the device
        target = resources.target
        if settings.conventions == "authors":
            target = target.on_bare_tokens
        sentences = Sentences([whole_gaps(pair, settings, resources) for pair in pairs], target)
    else:
        sentences = sampler.sentences
    tables = zip(_tables(sentences, samples), rngs, strict=True)
    return [_from_table(table, cells, settings.shuffles, rng) for (table, cells), rng in tables]


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    pairs = []
    for text in texts:
        as_read = text.in_ascii_punctuation()
        pairs += [(as_read, i, j) for i, j in text.pairs(settings.window)]
    found = iter(estimate_pairs(pairs, settings, resources, saved_as=texts))
    results = [Scores.blank(text, settings.quantities) for text in texts]
    for text, result in zip(texts, results, strict=True):
        for pair in text.pairs(settings.window):
            result.matrices["score"][pair], result.matrices["cmi"][pair] = next(found)
    return results
