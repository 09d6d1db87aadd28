"""The methods whose weights the workflow trains."""

from typing import Literal

from pydantic import Field

from deltaparse.config.scorers.base import Need, Scorer
from deltaparse.config.scorers.masked import ContextScorer
from deltaparse.config.training import LstmTraining, ProbeTraining, Word2VecTraining


class PosPmi(ContextScorer):
    """CPMI between a word's tag, as a trained probe predicts it, and another word."""

    module = "pos_pmi"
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

    def remarks(self) -> list[str]:
        return [f"{self.training.probe} probe, supervised with gold tags", *super().remarks()]


class Word2Vec(Scorer):
    """One word's input vector times the other's output vector."""

    module = "word2vec"
    method: Literal["word2vec"] = "word2vec"
    training: Word2VecTraining = Field(default_factory=Word2VecTraining)
    """The skip-gram model."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("trained",)

    def remarks(self) -> list[str]:
        return [f"{self.training.size} dimensions, trained on the training split alone", *super().remarks()]


class LstmPmi(Scorer):
    """CPMI from a recurrent language model that the workflow trains."""

    module = "lstm_pmi"
    trains_on_gpu = True
    method: Literal["lstm-pmi"] = "lstm-pmi"
    training: LstmTraining = Field(default_factory=LstmTraining)
    """The language model."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("trained",)

    def remarks(self) -> list[str]:
        net = self.training
        size = f"{net.layers} layers of {net.hidden} units, at most {net.epochs} epochs"
        supervised = ["supervised with distances from gold dependency brackets"] if net.cell == "onlstm-syd" else []
        return [size, *supervised, *super().remarks()]
