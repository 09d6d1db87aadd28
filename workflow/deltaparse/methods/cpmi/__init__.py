"""The methods of the CPMI study (Hoover et al. 2021): contextual pointwise mutual information, and its baselines."""

import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat, PositiveInt, model_validator

from deltaparse.config.base import Section
from deltaparse.methods.base import Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text

Rate = Annotated[float, Field(ge=0, lt=1)]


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


class ContextScorer(Scorer):
    """A method that may read the neighbouring sentences."""

    context: NonNegativeInt = 0
    """Add neighbouring sentences until the input has this many words."""

    @property
    def context_words(self) -> int:
        return self.context

    def describe(self) -> list[str]:
        return [*([f"context {self.context}"] if self.context else []), *super().describe()]


class Pmi(ContextScorer):
    """Contextual pointwise mutual information (CPMI)."""

    method: Literal["pmi"] = "pmi"
    causal: bool = False
    """Use the causal model, hiding words from its attention."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target",) if self.causal else ("proposal",)

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.cpmi.pmi import score

        return score(texts, self, resources)


class PosPmi(ContextScorer):
    """CPMI between a word's tag, as a trained probe predicts it, and another word."""

    trains_on_gpu = True
    sampled = True
    quantities = ("score", "released")
    method: Literal["pos-pmi"] = "pos-pmi"
    training: ProbeTraining = Field(default_factory=ProbeTraining)
    """The probe."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("proposal", "trained")

    @property
    def needs_tags(self) -> bool:
        return True

    def describe(self) -> list[str]:
        return [f"{self.training.probe} probe, supervised with gold tags", *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.cpmi.probe import score

        return score(texts, self, resources)

    def train(self, sentences: Sequence[Sentence], resources: Resources, weights: Path) -> dict[str, Any]:
        from deltaparse.methods.cpmi.probe import train

        return train(sentences, self.training, resources.seed, resources.proposal, weights)


class Word2Vec(Scorer):
    """One word's input vector times the other's output vector."""

    method: Literal["word2vec"] = "word2vec"
    training: Word2VecTraining = Field(default_factory=Word2VecTraining)
    """The skip-gram model."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("trained",)

    def describe(self) -> list[str]:
        return [f"{self.training.size} dimensions, trained on the training split alone", *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.cpmi.word2vec import score

        return score(texts, self, resources)

    def train(self, sentences: Sequence[Sentence], resources: Resources, weights: Path) -> dict[str, Any]:
        from deltaparse.methods.cpmi.word2vec import train

        return train(sentences, self.training, resources.seed, weights)


class LstmPmi(Scorer):
    """CPMI from a recurrent language model that the workflow trains."""

    trains_on_gpu = True
    method: Literal["lstm-pmi"] = "lstm-pmi"
    training: LstmTraining = Field(default_factory=LstmTraining)
    """The language model."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("trained",)

    @property
    def trains_on_gold_trees(self) -> bool:
        return self.training.cell == "onlstm-syd"

    def describe(self) -> list[str]:
        net = self.training
        size = f"{net.layers} layers of {net.hidden} units, at most {net.epochs} epochs"
        supervised = ["supervised with distances from gold dependency brackets"] if self.trains_on_gold_trees else []
        return [size, *supervised, *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.cpmi.lstm import score

        return score(texts, self, resources)

    def train(self, sentences: Sequence[Sentence], resources: Resources, weights: Path) -> dict[str, Any]:
        from deltaparse.methods.cpmi.train_lstm import train

        return train(sentences, self.training, resources.seed, resources.device, weights)


def plain_words(text: Text) -> list[str]:
    """Lower case, without punctuation, and with N for each run of digits."""
    return [re.sub(r"\d+", "N", text.words[word].lower()) for word in text.scored]
