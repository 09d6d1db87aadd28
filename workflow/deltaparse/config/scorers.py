"""The settings of each scoring method, with what it needs and roughly what it costs."""

from typing import Annotated, Any, ClassVar, Literal, get_args

from pydantic import Discriminator, Field, NonNegativeInt, PositiveInt, Tag

from deltaparse.config.base import Precision, Section
from deltaparse.config.training import LstmTraining, ProbeTraining, Word2VecTraining

Need = Literal["target", "proposal", "lexicon", "corpus", "trained"]
PIECES_PER_WORD = 1.25


class Scorer(Section):
    """Settings common to all methods."""

    # Raise a method's version whenever its numbers change: stored scores are reused until then.
    version: ClassVar[int] = 1
    module: ClassVar[str]
    sampled: ClassVar[bool] = False
    quantities: ClassVar[tuple[str, ...]] = ("score",)

    method: str
    """A built-in method, an entry point's name, or `module:function`."""
    target: str = "target"
    """The causal model: a key of `models`, a hub name or a folder."""
    proposal: str = "proposal"
    """The masked model: a key of `models`, a hub name or a folder."""
    window: PositiveInt | None = None
    """Score only pairs at most this many tokens apart, punctuation included."""
    subsample: PositiveInt | None = None
    """Score only this many of a dataset's sentences; tables say so."""
    precision: Precision | None = None
    """Overrides the top-level `precision`."""
    shards: PositiveInt | None = None
    """Overrides the top-level `shards`."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ()

    @property
    def public_method(self) -> str:
        """The method without the folder of a user's file."""
        return self.method.rpartition("/")[2]

    @property
    def roles(self) -> tuple[Need, ...]:
        """The pretrained models among the needs."""
        return tuple(need for need in self.needs if need in ("target", "proposal"))

    @property
    def batch_work(self) -> float:
        """The work in one batch on a CPU: a few seconds' worth."""
        return 12_000

    @property
    def stored(self) -> bool:
        """Whether scores are worth storing, rather than made again when they are read."""
        return bool(self.needs)

    @property
    def needs_tags(self) -> bool:
        return "lexicon" in self.needs

    @property
    def context_words(self) -> int:
        """How many words of the neighbouring sentences the method reads."""
        return 0

    def pairs(self, words: int) -> float:
        reach = min(self.window or words, max(words - 1, 0))
        return reach * words - reach * (reach + 1) / 2

    def tokens(self, words: int) -> dict[Need, float]:
        """Estimated tokens through each model for a sentence of `words` tokens."""
        length = words * PIECES_PER_WORD + 2 + self.context_words
        return {need: (self.pairs(words) + words) * length for need in self.roles}

    def work(self, words: int) -> float:
        """A relative cost, for filling batches and balancing shards."""
        return sum(self.tokens(words).values()) or float(words * words)

    def identity(self) -> dict[str, Any]:
        """The settings that can change a score. Models and trained weights count by their content instead."""
        operational = {"target", "proposal", "subsample", "shards", "precision", "training"}
        return self.model_dump(mode="json", exclude=operational) | {"version": self.version}

    def remarks(self) -> list[str]:
        """What a table must say about these settings, besides the models."""
        return [f"window {self.window}"] if self.window else []


class Baseline(Scorer):
    """Scores that need no model."""

    module = "baselines"
    method: Literal["adjacent", "distance"]


class Random(Scorer):
    """Independent uniform scores."""

    module = "baselines"
    sampled = True
    method: Literal["random"] = "random"


class ForwardCmi(Scorer):
    """What the choice of one word tells about a later one, given only what precedes the later one."""

    module = "forward_cmi"
    sampled = True
    method: Literal["forward-cmi"] = "forward-cmi"
    pos: bool = True
    """Take candidates and outcomes from the lexicon's words for the gold tags."""
    candidates: Annotated[int, Field(ge=2)] = 12
    """Substitutes a position."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target", "lexicon") if self.pos else ("target", "proposal")

    def tokens(self, words: int) -> dict[Need, float]:
        tokens: dict[Need, float] = {"target": self.candidates * self.pairs(words) * PIECES_PER_WORD}
        return tokens if self.pos else tokens | {"proposal": words * (words * PIECES_PER_WORD + 2)}

    def remarks(self) -> list[str]:
        return [f"{self.candidates} candidates", *([] if self.pos else ["no POS constraint"]), *super().remarks()]


class DeltaEnergy(Scorer):
    """The paper's score, and true CMI as the quantity `cmi`."""

    module = "delta_energy"
    sampled = True
    quantities = ("score", "cmi")
    method: Literal["delta-energy"] = "delta-energy"
    pos: bool = True
    """Limit substitutes to the lexicon's words for the gold tags."""
    estimator: Literal["mh", "sweep", "joint"] = "sweep"
    """The paper's sampler, single substitutions, or those with the likeliest pairs of words scored in full."""
    candidates: Annotated[int, Field(ge=2)] | None = None
    """Substitutes a position. Left null, it is 24 for `sweep` and 96 for `joint`."""
    cells: PositiveInt = 144
    """`joint`: how many pairs of substitutes are scored in full. Up to 1,024 pairs, all are."""
    samples: Annotated[int, Field(ge=2)] = 128
    """`mh`: samples a pair."""
    thinning: PositiveInt = 12
    """`mh`: steps between samples."""
    burn_in: NonNegativeInt = 256
    """`mh`: steps before sampling starts."""
    tries: PositiveInt = 16
    """`mh`: proposals at each update of a slot."""
    shuffles: PositiveInt = 4
    """`mh`: permutations of the samples that stand for the product of marginals."""
    margin: NonNegativeInt = 15
    """`mh`: tokens of the sentence kept on either side of the pair."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target", "proposal", "lexicon") if self.pos else ("target", "proposal")

    @property
    def batch_work(self) -> float:
        """A chain's steps come one after another, so only many chains at once make large batches."""
        return super().batch_work * (self.steps / 16 if self.estimator == "mh" else 1)

    @property
    def steps(self) -> int:
        return self.burn_in + self.samples * self.thinning

    @property
    def draws(self) -> int:
        """The number of candidates."""
        return self.candidates or (96 if self.estimator == "joint" else 24)

    def cells_scored(self, cells: int) -> int:
        """How many cells `joint` scores in a table of this many."""
        return cells if cells <= 1024 else min(self.cells, cells)

    def tokens(self, words: int) -> dict[Need, float]:
        length, pairs = words * PIECES_PER_WORD + 2, self.pairs(words)
        if self.estimator == "mh":
            # About half of the sentences proposed are new, and half of a new one follows its shared prefix.
            updates = 2 * self.steps * pairs
            return {"target": updates * self.tries * length / 4, "proposal": updates * length / 4}
        target = self.draws * words * length / 2
        if self.estimator == "joint":
            # A cell costs what follows j, which is under half of the sentence.
            target += self.cells_scored(self.draws**2) * pairs * length * 0.4
        return {"target": target, "proposal": (pairs + words) * length}

    def identity(self) -> dict[str, Any]:
        chain = ("samples", "thinning", "burn_in", "tries", "shuffles", "margin")
        unused = {"mh": ("candidates", "cells"), "sweep": (*chain, "cells"), "joint": chain}[self.estimator]
        settings = super().identity() | {"candidates": self.draws}
        return {key: value for key, value in settings.items() if key not in unused}

    def remarks(self) -> list[str]:
        cells = self.cells_scored(self.draws**2)
        how = {
            "mh": f"mh with {self.samples} samples, one every {self.thinning} steps, {self.tries} tries",
            "sweep": f"sweep with {self.draws} candidates, not the paper's sampler",
            "joint": f"joint with {self.draws} candidates and {cells} cells, not the paper's sampler",
        }
        return [how[self.estimator], *([] if self.pos else ["no POS constraint"]), *super().remarks()]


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


class PosPmi(ContextScorer):
    """CPMI between a word's tag, as a trained probe predicts it, and another word."""

    module = "pos_pmi"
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
    """Gibbs sweeps a pair of pieces; the first fifth is burn-in."""
    reach: PositiveInt = 9
    """Pairs of pieces further apart score 0."""

    @property
    def batch_work(self) -> float:
        """Few sentences at once, since each chain keeps every conditional that it has met."""
        return 125 * self.sweeps

    def tokens(self, words: int) -> dict[Need, float]:
        pieces = words * PIECES_PER_WORD
        return {"proposal": self.sweeps * pieces * min(self.reach, pieces / 2) * (pieces + 2)}

    def remarks(self) -> list[str]:
        return [f"{self.sweeps} sweeps", *super().remarks()]


class CorpusPmi(Scorer):
    """Context-free PMI from co-occurrence in the training sentences."""

    module = "corpus_pmi"
    method: Literal["corpus-pmi"] = "corpus-pmi"

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("corpus",)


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


class Custom(Scorer):
    """A user's own function."""

    module = "custom"
    sampled = True
    uses: tuple[Literal["target", "proposal", "lexicon", "corpus"], ...] = ()
    """What the function reads from its resources."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for the function."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return self.uses

    @property
    def stored(self) -> bool:
        return True


BUILT_IN: dict[str, type[Scorer]] = {
    method: kind
    for kind in (
        *(Baseline, Random, ForwardCmi, DeltaEnergy, Pmi, PosPmi, PerturbedMasking),
        *(MaskedEmbedding, MlmBias, CorpusPmi, Word2Vec, LstmPmi),
    )
    for method in get_args(kind.model_fields["method"].annotation)
}


def _kind(value: Any) -> str:
    method = value.get("method") if isinstance(value, dict) else getattr(value, "method", None)
    return f"<{BUILT_IN.get(str(method), Custom).__name__}>"


AnyScorer = Annotated[
    Annotated[Baseline, Tag("<Baseline>")]
    | Annotated[Random, Tag("<Random>")]
    | Annotated[ForwardCmi, Tag("<ForwardCmi>")]
    | Annotated[DeltaEnergy, Tag("<DeltaEnergy>")]
    | Annotated[Pmi, Tag("<Pmi>")]
    | Annotated[PosPmi, Tag("<PosPmi>")]
    | Annotated[PerturbedMasking, Tag("<PerturbedMasking>")]
    | Annotated[MaskedEmbedding, Tag("<MaskedEmbedding>")]
    | Annotated[MlmBias, Tag("<MlmBias>")]
    | Annotated[CorpusPmi, Tag("<CorpusPmi>")]
    | Annotated[Word2Vec, Tag("<Word2Vec>")]
    | Annotated[LstmPmi, Tag("<LstmPmi>")]
    | Annotated[Custom, Tag("<Custom>")],
    Discriminator(_kind),
]


def scorer_settings(value: dict[str, Any]) -> Scorer:
    return BUILT_IN.get(value["method"], Custom).model_validate(value)
