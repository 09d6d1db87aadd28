"""What the settings of every scoring method have: its needs, and roughly what it costs."""

from typing import Any, ClassVar, Literal, Self

from pydantic import PositiveInt

from deltaparse.config.base import Precision, Section, Shards

Need = Literal["target", "proposal", "encoder", "lexicon", "corpus", "trained", "treebank", "heads"]
ROLES = ("target", "proposal", "encoder")
PIECES_PER_WORD = 1.25


class Scorer(Section):
    """Settings common to all methods."""

    # Raise a method's version whenever its numbers change: stored scores are reused until then.
    version: ClassVar[int] = 1
    # The module of `deltaparse.scorers` that has the method's `score`, and its `train` if it needs "trained".
    module: ClassVar[str]
    trains_on_gpu: ClassVar[bool] = False
    sampled: ClassVar[bool] = False
    gives_tags: ClassVar[bool] = False
    quantities: ClassVar[tuple[str, ...]] = ("score",)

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

    def tokens(self, words: int) -> dict[Need, float]:
        """Estimated tokens through each model for a sentence of `words` tokens."""
        length = words * PIECES_PER_WORD + 2 + self.context_words
        return {need: (self.pairs(words) + words) * length for need in self.roles}

    def work(self, words: int) -> float:
        """A relative cost, for filling batches and balancing shards."""
        return sum(self.tokens(words).values()) or float(words * words)

    def identity(self) -> dict[str, Any]:
        """The settings that can change a score. Models and trained weights count by their content instead."""
        operational = {*ROLES, "subsample", "shards", "precision", "training", "directed"}
        return self.model_dump(mode="json", exclude=operational) | {"version": self.version}

    def remarks(self) -> list[str]:
        """What a table must say about these settings, besides the models."""
        return [f"window {self.window}"] if self.window else []
