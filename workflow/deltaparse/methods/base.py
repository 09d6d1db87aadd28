"""What every method has: settings that say what it needs and costs, and the scores that it returns."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, ClassVar, Literal, Self

import numpy as np
from pydantic import PositiveInt

from deltaparse.config.base import ROLES, Precision, Section, Shards
from deltaparse.methods.resources import Resources
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix, Text

Need = Literal["target", "proposal", "encoder", "lexicon", "corpus", "trained", "treebank", "heads"]
PIECES_PER_WORD = 1.25
# How many of a CPU's batches make one of a GPU's.
_GPU_BATCHES = 32


def seeded(quantity: str, seed: int) -> str:
    """The name of a quantity's matrix for one of several training seeds."""
    return f"{quantity}@{seed}" if seed else quantity


@dataclass
class Scores:
    """A sentence's n x n matrices over all its tokens, by quantity; NaN marks a cell that was not scored.

    `evidence["i,j"]` lists the substitutes for word i that moved word j most, with how far.
    """

    matrices: dict[str, Matrix]
    evidence: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    tags: list[str] | None = None
    """The scorer's own tag for each token, if it has a tagger."""
    relations: Matrix | None = None
    """[token, relation]: a score for each of `decode.labels.RELATIONS`, if the scorer labels arcs."""
    positive: tuple[str, ...] = ()
    """The quantities that are never below zero but for rounding. The others are signed, and on a log scale already."""

    def of_seed(self, seed: int) -> "Scores":
        """With one training seed's matrices under the plain names, where there are several."""
        matrices = {name: self.matrices.get(seeded(name, seed), matrix) for name, matrix in self.matrices.items()}
        return replace(self, matrices=matrices)

    @classmethod
    def blank(cls, text: Text, quantities: Iterable[str] = ("score",)) -> "Scores":
        return cls({name: np.full((len(text), len(text)), np.nan, dtype=np.float32) for name in quantities})

    def keep_within(self, window: int | None) -> None:
        """Mark the pairs that are more than `window` tokens apart as not scored."""
        for matrix in self.matrices.values():
            places = np.arange(len(matrix))
            matrix[np.abs(places[:, None] - places) > (window or len(matrix))] = np.nan

    def explain(self, i: int, j: int, substitutes: Sequence[str], effects: Matrix) -> None:
        strongest = np.argsort(-effects, kind="stable")[:3]
        self.evidence[f"{i},{j}"] = [(substitutes[index], round(float(effects[index]), 3)) for index in strongest]


class Scorer(Section):
    """Settings common to all methods."""

    # Raise a method's version whenever its numbers change: stored scores are reused until then.
    version: ClassVar[int] = 1
    trains_on_gpu: ClassVar[bool] = False
    sampled: ClassVar[bool] = False
    gives_tags: ClassVar[bool] = False
    may_leave_gaps: ClassVar[bool] = False
    quantities: ClassVar[tuple[str, ...]] = ("score",)
    # Those of the quantities that are never below zero but for rounding, such as a distance or a divergence.
    positive: ClassVar[tuple[str, ...]] = ()

    method: str
    """A built-in method, an entry point's name, or `module:function`."""
    target: str = "target"
    """The causal model: a key of `models`, a hub name or a folder."""
    proposal: str = "proposal"
    """The masked model: a key of `models`, a hub name or a folder."""
    window: PositiveInt | None = None
    """Score only pairs at most this many tokens apart, punctuation included. With 1, only neighbours are scored."""
    subsample: PositiveInt | None = None
    """Score only this many of a dataset's sentences; tables say so."""
    precision: Precision | None = None
    """Overrides the top-level `precision`."""
    shards: Shards | None = None
    """Overrides the top-level `shards`."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ()

    @property
    def public_method(self) -> str:
        """The method without the folder of a user's file."""
        return self.method.rpartition("/")[2]

    @property
    def roles(self) -> tuple[Need, ...]:
        """The pretrained models among the needs."""
        return tuple(need for need in self.needs if need in ROLES)

    @property
    def batch_work(self) -> float:
        """The work in one batch on a CPU: a few seconds' worth."""
        return 12_000

    def cache_megabytes(self, *, on_gpu: bool) -> float:
        """What the method keeps in the host's memory while it scores a batch, if that is much."""
        return 0

    def share_of_batch(self, text: Text, *, on_gpu: bool) -> float:
        """How much of a full batch this sentence is."""
        return self.work(len(text)) / (self.batch_work * (_GPU_BATCHES if on_gpu else 1))

    @property
    def stored(self) -> bool:
        """Whether scores are worth storing, rather than made again when they are read."""
        return bool(self.needs)

    @property
    def needs_tags(self) -> bool:
        return "lexicon" in self.needs

    @property
    def is_directed(self) -> bool:
        """Whether a cell is `[head, dependent]`, with the score for being the root on the diagonal."""
        return False

    @property
    def trains_on_gold_trees(self) -> bool:
        """Any other method's training sentences come without their heads."""
        return False

    @property
    def trained_seeds(self) -> int:
        """For how many separately trained models the scores have a matrix."""
        return 1

    @property
    def has_pos(self) -> bool:
        """Whether the POS constraint is on."""
        return bool(getattr(self, "pos", False))

    def with_pos(self, on: bool) -> Self:
        return self.model_copy(update={"pos": on}) if hasattr(self, "pos") else self

    @property
    def context_words(self) -> int:
        """How many words of the neighbouring sentences the method reads."""
        return 0

    def pairs(self, words: int) -> float:
        reach = min(self.window or words, max(words - 1, 0))
        return reach * words - reach * (reach + 1) / 2

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        """Estimated tokens through each model for a sentence of `words` words.

        `pieces_per_word` is all the sentence's pieces, those of punctuation too, over its words.
        """
        length = words * pieces_per_word + 2 + self.context_words
        return {need: (self.pairs(words) + words) * length for need in self.roles}

    def work(self, words: int) -> float:
        """A relative cost, for filling batches and balancing shards."""
        return sum(self.tokens(words).values()) or float(words * words)

    def identity(self) -> dict[str, Any]:
        """The settings that can change a score. Models and trained weights count by their content instead."""
        operational = {*ROLES, "subsample", "shards", "precision", "training", "directed"}
        return self.model_dump(mode="json", exclude=operational) | {"version": self.version}

    def recorded(self) -> dict[str, Any]:
        """The settings as a record holds them: with no path, and without those that only say where or how it runs."""
        settings = self.model_dump(mode="json", exclude={*ROLES, "shards", "precision", "directed", "retrain"})
        return settings | {"method": self.public_method}

    def fingerprint(self, resources: Resources) -> dict[str, str]:
        """Hashes of what a score rests on besides its settings and its needs."""
        return {}

    def describe(self) -> list[str]:
        """What a reader of a table must know about these settings, besides the models."""
        phrases = []
        if hasattr(self, "pos") and not self.has_pos:
            phrases.append("no POS constraint")
        if self.window:
            phrases.append(f"window {self.window}")
        return phrases

    def in_brief(self) -> list[str]:
        """The part of that which fits into a table's row."""
        return ["no POS"] if hasattr(self, "pos") and not self.has_pos else []

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        """Every job reads the settings of all methods, so torch must not be imported until this is called."""
        raise NotImplementedError

    def train(self, sentences: Sequence[Sentence], resources: Resources, weights: Path) -> dict[str, Any]:
        """For a method that needs "trained": write the weights, and return facts about them."""
        raise NotImplementedError
