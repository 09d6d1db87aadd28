"""The settings of the built-in methods. They stand apart from the methods, so that reading config needs no torch."""

from deltaparse.config.scorers.base import Need, Scorer
from deltaparse.config.scorers.causal import DeltaEnergy, ForwardCmi
from deltaparse.config.scorers.masked import MaskedEmbedding, MlmBias, PerturbedMasking, Pmi
from deltaparse.config.scorers.one_pass import OnePass
from deltaparse.config.scorers.plain import Baseline, CorpusPmi, Custom, Random
from deltaparse.config.scorers.rules import Rules
from deltaparse.config.scorers.trained import LstmPmi, PosPmi, Word2Vec

__all__ = [
    "Baseline", "CorpusPmi", "Custom", "DeltaEnergy", "ForwardCmi", "LstmPmi", "MaskedEmbedding", "MlmBias",
    "Need", "OnePass", "PerturbedMasking", "Pmi", "PosPmi", "Random", "Rules", "Scorer", "Word2Vec",
]  # fmt: skip
