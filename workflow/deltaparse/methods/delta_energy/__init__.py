"""Delta-energy, `E_P log p - E_Q log p`, by any of three estimators.

P is the joint distribution of two words given the rest, and Q the product of its marginals. The difference equals
KL(P||Q) + KL(Q||P). Conditional mutual information is the first term alone, and is stored as `cmi`.
"""

from collections.abc import Sequence
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Text


class DeltaEnergy(Scorer):
    """The paper's score, and true CMI as the quantity `cmi`."""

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
    # The default is left out of records, so that they equal those that were written before there was a choice.
    conventions: Literal["text", "authors"] = Field(default="text", exclude_if=lambda value: value == "text")
    """What the causal model reads. `text` is the sentence as written, after a beginning-of-text piece. `authors` is as
    in the paper's code: tokens joined by spaces, with nothing before them."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target", "proposal", "lexicon") if self.pos else ("target", "proposal")

    @property
    def batch_work(self) -> float:
        """A chain's steps come one after another, so only many chains at once make large batches."""
        return super().batch_work * (self.steps**0.7 / 8 if self.estimator == "mh" else 1)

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
            return self._tokens_of_chains(words, length)
        target = self.draws * words * length / 2
        if self.estimator == "joint":
            # A cell costs what follows j, less what it shares with other cells. The share was fitted to counts.
            target += self.cells_scored(self.draws**2) * pairs * length * 0.25
        return {"target": target, "proposal": (pairs + words) * length}

    def _tokens_of_chains(self, words: int, length: float) -> dict[Need, float]:
        """A chain meets the same words again ever more often. The two power laws were fitted to counts on EWT dev."""
        updates = 2 * self.steps
        new_sentences, new_proposals = 3.1 * (updates * self.tries) ** 0.7, 2 * updates**0.6
        # Prefixes are kept, so a new sentence runs only from its second word on. Word j is second in several pairs.
        words_run = sum(min(j, self.window or j) * min(words - j, self.margin + 1) for j in range(words))
        context = min(length, (2 * self.margin + (self.window or words)) * PIECES_PER_WORD)
        return {
            "target": new_sentences * words_run * PIECES_PER_WORD,
            "proposal": new_proposals * self.pairs(words) * context,
        }

    def identity(self) -> dict[str, Any]:
        chain = ("samples", "thinning", "burn_in", "tries", "shuffles", "margin")
        unused = {"mh": ("candidates", "cells"), "sweep": (*chain, "cells"), "joint": chain}[self.estimator]
        settings = super().identity() | {"candidates": self.draws}
        return {key: value for key, value in settings.items() if key not in unused}

    def describe(self) -> list[str]:
        if self.estimator == "mh":
            phrases = [f"mh with {self.samples} samples", f"one every {self.thinning} steps", f"{self.tries} tries"]
        else:
            cells = f" and {self.cells_scored(self.draws**2)} cells" if self.estimator == "joint" else ""
            phrases = [f"{self.estimator} with {self.draws} candidates{cells}", "not the paper's sampler"]
        if self.conventions == "authors":
            phrases.append("the authors' conventions")
        return [*phrases, *super().describe()]

    def in_brief(self) -> list[str]:
        phrases = [f"{self.estimator} {self.samples if self.estimator == 'mh' else self.draws}"]
        if self.conventions == "authors":
            phrases.append("authors' conventions")
        return [*phrases, *super().in_brief()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.delta_energy import joint, metropolis, sweep

        if self.conventions == "authors":
            resources = resources.with_target(resources.target.on_bare_tokens)
        estimators = {"mh": metropolis.estimate, "sweep": sweep.estimate, "joint": joint.estimate}
        return estimators[self.estimator]([text.in_ascii_punctuation() for text in texts], self, resources)
