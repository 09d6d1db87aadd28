"""Systems and constraints: everything that happens after scoring, and so never reruns a model."""

from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, TypeAdapter, model_validator

from deltaparse.config.base import Quoted, Section, Tag
from deltaparse.config.scorers.rules import RuleTable
from deltaparse.config.training import GrammarTraining

Symmetrisation = Literal["sum", "triu", "tril", "none"]


class Constraints(Section):
    """A decoder, and what it must respect."""

    decoder: str = "mst"
    """`mst` (any tree), `projective`, or perturbed masking's `perturbed-released` or `perturbed-corrected`."""
    leaves: tuple[Tag, ...] = ()
    """Words with these tags, such as `[DET, ADP]`, take no dependents. The best such tree is found exactly."""
    sides: dict[Tag, Literal["left", "right"] | None] = Field(default_factory=dict)
    """On which side a tag's head must lie, wherever that is possible. `{DET: right}` makes determiners attach
    rightward."""
    halve: tuple[Tag, ...] = ()
    """The paper's function-word constraint: halve these words' scores until they are leaves."""
    adjacent: PositiveFloat | None = None
    """The threshold of the paper's adjacent-connect constraint."""
    forest: bool = False
    """As in the paper's code, a score of zero is no edge, so that the result may be a forest."""
    gold_root: bool = False
    """Give perturbed masking's decoder the gold root, as its released code does. Tables flag it."""
    projective: bool | None = None
    """Another way to choose between `mst` and `projective`. It overrides `decoder`."""
    softmax: Literal["released", "corrected"] | None = None
    """Another way to choose one of perturbed masking's decoders. It overrides `decoder`."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        """`projective` and `softmax` become `decoder`, which is all that the code reads."""
        if not isinstance(value, dict):
            return value
        decoder = str(value.get("decoder", "mst"))
        if value.get("softmax"):
            decoder = f"perturbed-{value['softmax']}"
        elif "softmax" in value and decoder.startswith("perturbed-"):
            decoder = "mst"
        if value.get("projective") is not None and decoder in ("mst", "projective"):
            decoder = "projective" if TypeAdapter(bool).validate_python(value["projective"]) else "mst"
        return value | {"decoder": decoder}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        perturbed = self.decoder.startswith("perturbed-")
        if self.gold_root and not perturbed:
            raise ValueError("gold_root is for perturbed masking's decoder alone: set decoder too")
        if perturbed and (self.leaves or self.sides or self.halve or self.adjacent or self.forest):
            raise ValueError("perturbed masking's decoder takes no other constraint")
        inner = sorted(tag for tag, side in self.sides.items() if side and tag not in self.leaves)
        if inner and self.decoder == "mst":
            raise ValueError(f"sides: {inner[0]} is not a leaf, so its side needs projective decoding")
        return self

    @property
    def needs_tags(self) -> bool:
        return bool(self.leaves or self.halve or any(self.sides.values()))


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
    """Take logs of each matrix and scale them to unit variance within the sentence, before adding."""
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
        if not self.language or language in (None, self.language):
            return None
        own = {"en": "English"}.get(self.language, self.language)
        return (
            f"its models and sides are for {own}, and the text's language is {language}; one-pass is for any language"
        )

    @model_validator(mode="after")
    def _one_source(self) -> Self:
        if bool(self.scores) == bool(self.grammar):
            raise ValueError("give either scores or grammar")
        return self
