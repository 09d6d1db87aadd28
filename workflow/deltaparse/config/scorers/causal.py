"""The methods that put other words into a causal model."""

from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from deltaparse.config.scorers.base import PIECES_PER_WORD, Need, Scorer


class ForwardCmi(Scorer):
    """What the choice of one word tells about a later one, given only what precedes the later one."""

    module = "forward_cmi"
    sampled = True
    method: Literal["forward-cmi"] = "forward-cmi"
    pos: bool = True
    """Take candidates and outcomes from the lexicon's words for the gold tags."""
    candidates: Annotated[int, Field(ge=2)] = 12
    """How many other words are tried in each word's place. With 12, "dog" in "The dog barked" is replaced by 12 nouns
    in turn. Time grows in proportion, and the scores get less noisy."""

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
    """How many other words are tried in each word's place. Left null, it is 24 for `sweep` and 96 for `joint`."""
    cells: PositiveInt = 144
    """`joint`: how many pairs of substitutes are scored in full. Up to 1,024 pairs, all are."""
    samples: Annotated[int, Field(ge=2)] = 128
    """`mh`: how many samples are kept for each pair of words."""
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
