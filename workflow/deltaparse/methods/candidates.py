"""Substitute words: the classes that they come from, and drawing them without replacement."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from deltaparse.methods.resources import Resources
from deltaparse.models import ROWS
from deltaparse.treebank.lexicon import fold
from deltaparse.treebank.text import Matrix, Text

if TYPE_CHECKING:
    from deltaparse.models.masked import Read


@dataclass(frozen=True, eq=False)
class WordClass:
    """Whole words of the masked model's vocabulary."""

    ids: NDArray[np.int64]
    words: list[str]


def word_class(resources: Resources, text: Text, position: int, *, pos: bool) -> WordClass:
    """The entries that the lexicon has with the word's tag. All entries without `pos`, or if it has none."""
    tag = text.tags[position] if pos and text.tags else None

    def build() -> WordClass:
        entries = resources.proposal.aligner.whole_words
        if tag:
            folded = resources.once("folded", lambda: {piece: fold(word) for piece, word in entries.items()})
            allowed = set(map(fold, resources.lexicon.words(tag)))
            entries = {piece: word for piece, word in entries.items() if folded[piece] in allowed} or entries
        return WordClass(np.array(list(entries)), list(entries.values()))

    return resources.once(("class", tag), build)


def gumbel_top_k(log_q: Matrix, count: int, rng: np.random.Generator) -> tuple[NDArray[np.intp], Matrix]:
    """Draw `count` indices without replacement, with the logs of weights that make sums over them unbiased."""
    if len(log_q) <= count:
        return np.arange(len(log_q)), np.zeros(len(log_q))
    keys = log_q + rng.gumbel(size=len(log_q))
    top = np.argpartition(-keys, count)
    drawn, threshold = np.sort(top[:count]), keys[top[count]]
    return drawn, -np.log(-np.expm1(-np.exp(np.minimum(log_q[drawn] - threshold, 50))))


def mean_proposals(
    resources: Resources, groups: Sequence[Sequence["Read"]], classes: Sequence[WordClass]
) -> list[Matrix]:
    """For each group of reads, the log of the masked model's mean distribution there, over the group's class."""
    import torch

    from deltaparse.models.turns import fetch

    engine = resources.proposal
    states, rows = engine.states([read for group in groups for read in group])
    step = max(ROWS // max(map(len, groups)), 1)
    proposals = []
    for start in range(0, len(groups), step):
        part = groups[start : start + step]
        table = engine.output.logits(states[engine.tensor([rows[read] for group in part for read in group])]).softmax(
            -1
        )
        means = fetch(torch.stack([block.mean(0) for block in table.split([len(group) for group in part])]))
        for mean, members in zip(means, classes[start : start + step], strict=True):
            proposals.append(np.log(mean[members.ids].astype(np.float64) + 1e-300))
    return proposals


def log_sum_exp(values: Matrix, axis: int | None = None) -> Matrix:
    """Keeps the summed axis. SciPy's takes ten times as long on tables this small."""
    peak = values.max(axis, keepdims=True)
    result: Matrix = peak + np.log(np.exp(values - peak).sum(axis, keepdims=True))
    return result
