"""The methods that hide words from a model."""

from typing import Annotated, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from deltaparse.config.scorers.base import PIECES_PER_WORD, Need, Scorer


class MaskedScorer(Scorer):
    """A method that reads a masked model."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("proposal",)


class ContextScorer(MaskedScorer):
    """A method that may read the neighbouring sentences."""

    context: NonNegativeInt = 0
    """Add neighbouring sentences until the input has this many words."""

    @property
    def context_words(self) -> int:
        return self.context

    def remarks(self) -> list[str]:
        return [*([f"context {self.context}"] if self.context else []), *super().remarks()]


class Pmi(ContextScorer):
    """Contextual pointwise mutual information (CPMI)."""

    module = "pmi"
    method: Literal["pmi"] = "pmi"
    causal: bool = False
    """Use the causal model, hiding words from its attention."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target",) if self.causal else ("proposal",)


class PerturbedMasking(MaskedScorer):
    """How far a masked word's vector moves when a second word is masked too."""

    module = "perturbed_masking"
    method: Literal["perturbed-masking"] = "perturbed-masking"


class MaskedEmbedding(MaskedScorer):
    """How far a word's vector moves when another word is masked: one input a word."""

    module = "masked_embedding"
    method: Literal["masked-embedding"] = "masked-embedding"
    layer: int = -1
    """The layer whose vectors are compared; 0 is the embeddings and -1 the last."""

    def tokens(self, words: int) -> dict[Need, float]:
        return {"proposal": (words + 1) * (words * PIECES_PER_WORD + 2)}

    def remarks(self) -> list[str]:
        return [f"layer {self.layer}", *super().remarks()]


class MlmBias(MaskedScorer):
    """Zhang and Hashimoto's Gibbs estimate of CMI, and their `conditional-pmi` from the same chains."""

    module = "mlmbias"
    sampled = True
    quantities = ("score", "conditional-pmi")
    method: Literal["mlmbias"] = "mlmbias"
    sweeps: Annotated[int, Field(ge=2)] = 2000
    """How often each pair of word pieces is drawn again in its Gibbs chain. The first fifth is thrown away as burn-
    in."""
    reach: PositiveInt = 9
    """Two word pieces that are further apart than this get a score of 0."""

    @property
    def batch_work(self) -> float:
        """Few sentences at once, since each chain keeps every conditional that it has met."""
        return 125 * self.sweeps

    def tokens(self, words: int) -> dict[Need, float]:
        pieces = words * PIECES_PER_WORD
        return {"proposal": self.sweeps * pieces * min(self.reach, pieces / 2) * (pieces + 2)}

    def remarks(self) -> list[str]:
        return [f"{self.sweeps} sweeps", *super().remarks()]
