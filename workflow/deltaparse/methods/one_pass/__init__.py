"""The one-pass parser: an encoder's first layers, and a small readout that is trained without trees."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import RuleTable
from deltaparse.methods.shipped import EncoderParser, Training
from deltaparse.treebank.text import Text


class CoTraining(Training):
    """Two views of a sentence learn from the rules, and then from each other."""

    seeds: PositiveInt = 1
    """Train this many pairs of views. All are scored in the same pass, and `Parser` uses the first."""
    rank: PositiveInt = 32
    """The size of the space in which the first view measures distances."""
    rounds: NonNegativeInt = 8
    """How often the views teach each other, for an epoch each time."""
    sharpness: PositiveFloat = 3
    """Multiplies a teacher's scores, so that it is surer of its best tree."""
    rate: PositiveFloat = 2e-3
    """AdamW's learning rate, which falls to 0 in each round."""
    batch: PositiveInt = 48
    """Sentences in a batch."""
    rules: RuleTable = Field(default_factory=RuleTable)
    """The rules that teach."""


class OnePass(EncoderParser):
    """Directed scores and tags from one pass of a frozen encoder."""

    method: Literal["one-pass"] = "one-pass"
    layers: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (6, 8)
    """A word's state is the mean of these layers. The attention of all layers up to the highest is read."""
    random_weights: bool = False
    """Replace the encoder's weights with random ones, to show what pretraining adds."""
    training: CoTraining | None = None
    """How the workflow trains the heads, or null for those that ship with the package."""

    @property
    def trained_seeds(self) -> int:
        return self.training.seeds if self.training else 1

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"seeds": self.trained_seeds}

    def states(self) -> dict[str, Any]:
        return self.model_dump(mode="json", include={"layers", "random_weights"})

    def describe(self) -> list[str]:
        phrases = ["random weights"] if self.random_weights else []
        numbers = " and ".join(map(str, self.layers))
        phrases.append(f"layers {numbers}" if len(self.layers) > 1 else f"layer {numbers}")
        phrases.append(f"heads trained on the tags of {self.training.named}" if self.training else "the shipped heads")
        return [*phrases, *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.one_pass.readout import score

        return score(texts, self, resources)
