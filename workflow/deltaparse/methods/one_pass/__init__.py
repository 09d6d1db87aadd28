"""The one-pass parser: an encoder's first layers, and a small readout that is trained without trees.

Config, paths and records call the readout `heads`.
"""

from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt

from deltaparse.config.base import Section
from deltaparse.config.data import Model, Source, slug
from deltaparse.files import project_file
from deltaparse.hashes import sha256
from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import RuleTable
from deltaparse.stored import read_document
from deltaparse.treebank.text import Text

SHIPPED_READOUT, SHIPPED_RECORD = "resources/one-pass.safetensors", "resources/one-pass.json"


class TrainingText(Section):
    """A tagged treebank in one language. Its heads are never read, and may be missing."""

    source: Source
    """The treebank."""
    sentences: PositiveInt | None = None
    """Use a seeded sample of this many sentences. Each takes about 100 KB of memory."""


class CoTraining(Section):
    """Two views of a sentence learn from the rules, and then from each other."""

    texts: Annotated[tuple[TrainingText, ...], Field(min_length=1)]
    """What to train on."""
    max_tokens: PositiveInt = 40
    """Leave out longer sentences."""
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

    def recorded(self) -> dict[str, Any]:
        """With each treebank named as a record may name it."""
        settings = self.model_dump(mode="json")
        for text, dumped in zip(self.texts, settings["texts"], strict=True):
            if not text.source.ud:
                dumped["source"] = {"path": text.source.file}
        return settings


@cache
def _shipped_record() -> dict[str, Any]:
    return read_document(project_file(SHIPPED_RECORD), "deltaparse-provenance", 1)


class OnePass(Scorer):
    """Directed scores and tags from one pass of an encoder."""

    gives_tags = True
    method: Literal["one-pass"] = "one-pass"
    encoder: str = "encoder"
    """A masked or a causal model: a key of `models`, a hub name or a folder."""
    layers: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (6, 8)
    """A word's state is the mean of these layers. The attention of all layers up to the highest is read."""
    random_weights: bool = False
    """Replace the encoder's weights with random ones, to show what pretraining adds."""
    training: CoTraining | None = None
    """How the workflow trains the heads, or null for those that ship with the package."""
    retrain: bool = False
    """Train even if the package's heads were made with just these settings. With any others, training runs anyway."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("encoder", "heads") if self.training and self.retrain else ("encoder",)

    @property
    def is_directed(self) -> bool:
        return True

    @property
    def batch_work(self) -> float:
        return 8_000

    @property
    def trained_seeds(self) -> int:
        return self.training.seeds if self.training else 1

    def tokens(self, words: int) -> dict[Need, float]:
        return {"encoder": words * PIECES_PER_WORD + 2}

    def identity(self) -> dict[str, Any]:
        settings = {key: value for key, value in super().identity().items() if key != "retrain"}
        return settings | {"seeds": self.trained_seeds}

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {"training": self.training and self.training.recorded()}

    def recipe(self) -> dict[str, Any]:
        """What the heads depend on, besides the encoder and the seed."""
        return self.model_dump(mode="json", include={"layers", "random_weights"}) | {
            "training": self.training and self.training.recorded()
        }

    def has_shipped_readout(self, encoder: Model, seed: int) -> bool:
        record = _shipped_record()
        same_encoder = (
            record["inputs"]["encoder"]["path"] == f"models/{slug(encoder.name)}.json" and not encoder.revision
        )
        return same_encoder and (self.recipe(), seed) == (record["settings"]["scorer"], record["settings"]["seed"])

    def fingerprint(self, resources: Resources) -> dict[str, str]:
        return {"heads": sha256(readout_file(resources))}

    def describe(self) -> list[str]:
        phrases = ["random weights"] if self.random_weights else []
        numbers = " and ".join(map(str, self.layers))
        phrases.append(f"layers {numbers}" if len(self.layers) > 1 else f"layer {numbers}")
        if self.training:
            texts = self.training.texts
            named = texts[0].source.file if len(texts) == 1 else f"{len(texts)} treebanks"
            phrases.append(f"heads trained on the tags of {named}")
        else:
            phrases.append("the shipped heads")
        return [*phrases, *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.one_pass.readout import score

        return score(texts, self, resources)


def readout_file(resources: Resources) -> Path:
    """The one-pass parser's heads: those that were given, or else the package's."""
    return resources.files.get("heads") or project_file(SHIPPED_READOUT)
