"""The settings of everything that the workflow trains."""

from typing import Annotated, Literal, Self

from pydantic import Field, NonNegativeFloat, PositiveFloat, PositiveInt, model_validator

from deltaparse.config.base import FUNCTION_TAGS, Section, Tag

Rate = Annotated[float, Field(ge=0, lt=1)]


class GrammarTraining(Section):
    """A featurised DMV; with `depth`, an LC-DMV."""

    depth: PositiveInt | None = None
    """The bound D on left-corner depth during training."""
    chunk: PositiveInt = 3
    """Centre-embedded chunks of at most this many words (xi) add no depth."""
    leaves: tuple[Tag, ...] = FUNCTION_TAGS
    """Tags that take no dependents during training."""
    max_words: PositiveInt = 15
    """The longest training sentence."""
    iterations: PositiveInt = 100
    """L-BFGS iterations."""
    l2: NonNegativeFloat = 10
    """The penalty is half of this times the squared weights."""


class Word2VecTraining(Section):
    """Skip-gram with negative sampling."""

    size: PositiveInt = 300
    """Dimensions of a vector."""
    window: PositiveInt = 5
    """Context words on either side."""
    epochs: PositiveInt = 20
    """Passes over the corpus."""
    min_count: PositiveInt = 2
    """Rarer words are unknown."""


class ProbeTraining(Section):
    """A tag probe on a masked model's frozen last layer."""

    probe: Literal["linear", "bottleneck"] = "linear"
    """One affine layer, or that after an information bottleneck."""
    beta: NonNegativeFloat = 1e-5
    """The weight of the bottleneck's KL term."""
    epochs: PositiveInt = 40
    """The most passes over the sentences."""
    sentences: PositiveInt | None = None
    """Train on a seeded subsample of this size."""


class LstmTraining(Section):
    """A recurrent language model with tied embeddings. The defaults are the CPMI study's."""

    cell: Literal["lstm", "onlstm", "onlstm-syd"] = "lstm"
    """Plain, with ordered neurons, or with ordered neurons and supervised syntactic distances."""
    embedding: PositiveInt = 400
    """Size of the embeddings and of the last layer."""
    hidden: PositiveInt = 1150
    """Size of the other layers."""
    layers: PositiveInt = 3
    """Recurrent layers."""
    chunk: PositiveInt = 10
    """Units under one entry of a master gate."""
    vocabulary: PositiveInt = 10000
    """The most frequent words kept."""
    epochs: PositiveInt = 1000
    """The most passes over the corpus."""
    patience: PositiveInt = 20
    """Stop after this many epochs without a better held-out perplexity."""
    batch: PositiveInt = 20
    """How many sentences one training step reads."""
    optimiser: Literal["sgd", "adam"] = "sgd"
    """`sgd` turns into averaged SGD after five epochs without a gain."""
    rate: PositiveFloat = 30
    """The learning rate."""
    dropout: Rate = 0.45
    """Dropout on outputs and recurrent weights; the other rates keep the study's proportion to it."""
    sentences: PositiveInt | None = None
    """Train on a seeded subsample of this size."""

    @model_validator(mode="after")
    def _whole_chunks(self) -> Self:
        if self.cell != "lstm" and (self.embedding % self.chunk or self.hidden % self.chunk):
            raise ValueError(f"embedding and hidden must be multiples of chunk ({self.chunk})")
        return self
