"""The students: encoders that are fine-tuned on the trees of the one-pass parser and the refined rules."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, PositiveFloat, PositiveInt

from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import RuleTable
from deltaparse.methods.rules.refinements import Refinements
from deltaparse.methods.shipped import EncoderParser, Training
from deltaparse.treebank.text import Text


class Teaching(Training):
    """The teacher parses the texts, given their tags and features, and the student learns its trees and those tags."""

    teacher: str | None = "one-pass"
    """A one-pass scorer. With null, the student learns the gold trees instead, and tables flag it as supervised."""
    rules: RuleTable = Field(default_factory=RuleTable)
    """The rules that are added to the teacher's scores."""
    refinements: Refinements = Field(default_factory=Refinements)
    """The terms that are added to those rules."""
    rules_weight: PositiveFloat = 0.6
    """Multiplies the rules' scores."""
    sharpness: PositiveFloat = 2
    """Multiplies the teacher's scores, so that it is surer of its best tree."""
    units: PositiveInt | None = None
    """Keep only this many units of each feed-forward layer, for speed: those that vary most on the texts."""
    tuned_layers: PositiveInt = 3
    """How many of the last layers learn. The embeddings never do."""
    epochs: PositiveInt = 1
    """How often the student reads the texts."""
    rate: PositiveFloat = 2e-4
    """AdamW's learning rate in the encoder. It rises for a twentieth of the steps, and then falls to 0."""
    batch: PositiveInt = 500
    """Pieces in a batch."""
    # Their defaults are left out of records, so that those equal the ones written before these settings were.
    masking: Annotated[float, Field(ge=0, lt=1)] = Field(default=0, exclude_if=lambda share: not share)
    """The share of words that are masked in training, so that the student learns to do without a word that it does not
    know."""
    bfloat16: bool = Field(default=False, exclude_if=lambda is_on: not is_on)
    """Tune in bfloat16, which is faster, on a machine that has it."""


class Student(EncoderParser):
    """Directed scores, tags and relations from a fine-tuned encoder. It needs no tags and no rules when it parses."""

    method: Literal["student"] = "student"
    depth: PositiveInt = 8
    """How many of the encoder's layers are kept."""
    training: Teaching | None = None
    """How the workflow trains it, or null for weights that ship with the package."""
    shipped: Literal["student", "student-small", "transfer"] = "student"
    """Which of the package's weights those are."""

    @property
    def shipped_name(self) -> str:
        return self.shipped

    @property
    def batch_work(self) -> float:
        return 16_000

    @property
    def trains_on_gold_trees(self) -> bool:
        return not self.training.teacher if self.training else self.shipped == "transfer"

    def states(self) -> dict[str, Any]:
        return {"depth": self.depth}

    def describe(self) -> list[str]:
        if not self.training:
            how = "SUPERVISED: the shipped weights" if self.trains_on_gold_trees else "the shipped weights"
        elif self.training.teacher:
            how = f"fine-tuned on the tags of {self.training.named} and on the trees that {self.training.teacher} gives"
        else:
            how = f"SUPERVISED: fine-tuned on the gold trees of {self.training.named}"
        return [f"{self.depth} layers", how, *super().describe()]

    def in_brief(self) -> list[str]:
        return ["supervised"] if self.trains_on_gold_trees else []

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.student.network import score

        return score(texts, self, resources)
