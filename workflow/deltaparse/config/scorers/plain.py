"""The methods that need no pretrained model, and a user's own."""

from typing import Any, Literal

from pydantic import Field

from deltaparse.config.scorers.base import Need, Scorer


class Baseline(Scorer):
    """Scores that need no model."""

    module = "baselines"
    method: Literal["adjacent", "distance"]


class Random(Scorer):
    """Independent uniform scores."""

    module = "baselines"
    sampled = True
    method: Literal["random"] = "random"


class CorpusPmi(Scorer):
    """Context-free PMI from co-occurrence in the training sentences."""

    module = "corpus_pmi"
    method: Literal["corpus-pmi"] = "corpus-pmi"

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("corpus",)


class Custom(Scorer):
    """A user's own function."""

    module = "custom"
    sampled = True
    uses: tuple[Literal["target", "proposal", "lexicon", "corpus"], ...] = ()
    """What the function reads from its resources."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for the function."""
    directed: bool = False
    """The matrix is `[head, dependent]`, with each word's score for being the root on the diagonal."""

    @property
    def is_directed(self) -> bool:
        return self.directed

    @property
    def needs(self) -> tuple[Need, ...]:
        return self.uses

    @property
    def stored(self) -> bool:
        return True
