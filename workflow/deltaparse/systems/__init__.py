"""A system is scores, a way to combine them, and constraints. It makes trees, and never runs a model again."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_validator

from deltaparse.config.base import Quoted, Section
from deltaparse.methods.dmv import GrammarTraining
from deltaparse.methods.rules import RuleTable

Symmetrisation = Literal["sum", "triu", "tril", "none"]


class Term(Section):
    """One stored matrix. `name` is short for `{scorer: name}`."""

    scorer: str
    """A key of `scorers`."""
    quantity: str = "score"
    """Which of the scorer's matrices, such as `cmi`."""
    weight: float = 1
    """Its weight in the sum."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        return {"scorer": value} if isinstance(value, str) else value


class Prior(Section):
    """The universal rules, added to directed scores, without the terms that favour near words or need a word order."""

    weight: PositiveFloat = 0.4
    """Multiplies the rules' scores."""
    rules: RuleTable = Field(default_factory=RuleTable)
    """The rules."""


def language_mismatch(suits: str, given: str) -> str:
    name = {"en": "English"}.get(suits, suits)
    return f"its models and sides are for {name}, and the text's language is {given}; student is for any language"


class System(Section):
    """Scores, how they are combined, and constraints; or else a grammar."""

    scores: tuple[Term, ...] = ()
    """The matrices to add up."""
    absolute: bool = False
    """Take absolute values before symmetrising."""
    symmetrise: Symmetrisation = "sum"
    """How the two scores of a pair, i to j and j to i, become one. `sum` adds them, `none` takes the higher, and `triu`
    and `tril` keep the upper or the lower triangle of the matrix."""
    standardise: bool = False
    """Scale each matrix to unit variance within the sentence, before adding. Scores that cannot be negative, such as
    delta-energy, have their logs taken first. PMI and your own methods' scores are taken as they are."""
    distance: float = 0
    """Add this multiple of log distance; a positive one offsets a bias toward near words."""
    prior: Prior | None = None
    """Add the rules to the sum, which needs directed scores and tags."""
    retag: bool = False
    """Ignore the given tags, and use those of a scorer that has a tagger."""
    language: Quoted | None = None
    """The code of the one language that its models and sides suit. Using it on another gives a warning."""
    constraints: str = "none"
    """A key of `constraints`. For a grammar, it sets only those of the control."""
    tables: tuple[Literal["table1", "table2", "table4", "grid"], ...] = ("table1", "table2", "table4", "grid")
    """The tables that list the system."""
    grammar: GrammarTraining | None = None
    """Train a DMV on tags and parse with it, instead of reading scores."""

    @classmethod
    def of(cls, scorer: str, **options: Any) -> Self:
        return cls(scores=(Term(scorer=scorer),), **options)

    @property
    def scorers(self) -> list[str]:
        return list(dict.fromkeys(term.scorer for term in self.scores))

    def mismatch(self, language: str | None) -> str | None:
        """What to tell someone who uses the system on this language."""
        if not self.language or not language or language == self.language:
            return None
        return language_mismatch(self.language, language)

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.scores) == bool(self.grammar):
            raise ValueError("give either scores or grammar")
        return self
