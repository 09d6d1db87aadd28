"""Delta-energy, `E_P log p - E_Q log p`, by any of four estimators.

P is the joint distribution of two words given the rest, and Q the product of its marginals. The difference equals
KL(P||Q) + KL(Q||P). Conditional mutual information is the first term alone, and is stored as `cmi`.
"""

from collections.abc import Sequence
from functools import partial
from typing import Annotated, Any, Literal

from pydantic import Field, NonNegativeInt, PositiveInt

from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import equal_runs
from deltaparse.models import MOST_HOST_CACHE_BYTES
from deltaparse.treebank.text import Text

# The most chains in a batch. On a GPU, they are two halves that take turns.
CHAINS_ON_A_GPU, CHAINS_ON_A_CPU = 3072, 64
# A GPU's batch for another estimator is this many parts, so that the device waits only for the first to be prepared.
_PARTS_ON_A_GPU = 6
# How many of a word's likeliest substitutes `guided` shows to the masked model.
PARTNERS = 5
_CANDIDATES = {"mh": 24, "sweep": 24, "joint": 96, "guided": 384}
_GUIDED_ROUNDS = 3


class DeltaEnergy(Scorer):
    """The paper's score, and true CMI as the quantity `cmi`."""

    sampled = True
    quantities = positive = ("score", "cmi")
    method: Literal["delta-energy"] = "delta-energy"
    pos: bool = True
    """Limit substitutes to the lexicon's words for the gold tags."""
    estimator: Literal["mh", "sweep", "joint", "guided"] = "sweep"
    """`mh` is the paper's sampler. `sweep` substitutes one word at a time, `joint` also scores the likeliest pairs of
    substitutes in full, and `guided` searches for those pairs, which brings it nearest to the sampler."""
    candidates: Annotated[int, Field(ge=2)] | None = None
    """How many other words are tried in each word's place. Left null, it is 24 for `sweep`, 96 for `joint` and 384 for
    `guided`."""
    cells: PositiveInt = 144
    """How many pairs of substitutes `joint` scores in full, and `guided` in each of its three rounds. Up to 1,024
    pairs, all are."""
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
    """`mh`: tokens of the sentence that a chain sees on either side of its pair. The estimate reads them all."""
    # The default is left out of records, so that they equal those that were written before there was a choice.
    conventions: Literal["text", "authors"] = Field(default="text", exclude_if=lambda value: value == "text")
    """What the causal model reads. `text` is the sentence as written, after a beginning-of-text piece. `authors` is as
    in the paper's code: a text starts with what its tokenizer puts there, which for GPT-2 is nothing, and the estimate
    reads tokens joined by spaces. `mh`'s chain still reads the sentence as written; the other estimators have none."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target", "proposal", "lexicon") if self.pos else ("target", "proposal")

    def share_of_batch(self, text: Text, *, on_gpu: bool) -> float:
        """A chain's steps come one after another, so only many chains at once make large calls to a model."""
        if self.estimator != "mh":
            return super().share_of_batch(text, on_gpu=on_gpu)
        return len(text.pairs(self.window)) / (CHAINS_ON_A_GPU if on_gpu else CHAINS_ON_A_CPU)

    def cache_megabytes(self, *, on_gpu: bool) -> float:
        """Prefixes on a CPU. On a GPU, the probabilities that thousands of chains remember, or `guided`'s tables."""
        if on_gpu:
            return 5000 if self.estimator in ("mh", "guided") else 0
        return 0 if self.estimator == "sweep" else MOST_HOST_CACHE_BYTES / 1e6

    def estimate_reads_other_text(self, text: Text, i: int, j: int) -> bool:
        """For `mh`: whether the final estimate of this pair reads the sentence otherwise than its chain does."""
        is_cropped = i > self.margin or j + self.margin + 1 < len(text)
        return is_cropped or self.conventions == "authors"

    @property
    def steps(self) -> int:
        return self.burn_in + self.samples * self.thinning

    @property
    def draws(self) -> int:
        """The number of candidates."""
        return self.candidates or _CANDIDATES[self.estimator]

    @property
    def rounds(self) -> int:
        """In how many rounds the cells are chosen."""
        return _GUIDED_ROUNDS if self.estimator == "guided" else 1

    def cells_scored(self, cells: int) -> int:
        """How many cells `joint` or `guided` scores in a table of this many."""
        return cells if cells <= 1024 else min(self.rounds * self.cells, cells)

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        length, pairs = words * pieces_per_word + 2, self.pairs(words)
        if self.estimator == "mh":
            return self._tokens_of_chains(words, pieces_per_word)
        target = self.draws * words * length / 2
        if self.estimator != "sweep":
            # A cell costs what follows j, less what it shares with other cells. The share was fitted to counts.
            target += self.cells_scored(self.draws**2) * pairs * length * 0.25
        inputs_a_pair = 1 + 2 * PARTNERS if self.estimator == "guided" else 1
        return {"target": target, "proposal": (inputs_a_pair * pairs + words) * length}

    def _tokens_of_chains(self, words: int, pieces_per_word: float) -> dict[Need, float]:
        """A chain meets the same words again ever more often. The two power laws were fitted to counts on EWT dev."""
        updates = 2 * self.steps
        new_sentences, new_proposals = 3.1 * (updates * self.tries) ** 0.7, 2 * updates**0.6
        # Prefixes are kept, so a new sentence runs only from its second word on. Word j is second in several pairs.
        words_run = 0
        for j in range(words):
            pairs_ending_here = min(j, self.window or j)
            words_from_here = min(words - j, self.margin + 1)
            words_run += pairs_ending_here * words_from_here
        words_seen = min(words, 2 * self.margin + (self.window or words))
        return {
            "target": new_sentences * words_run * pieces_per_word,
            "proposal": new_proposals * self.pairs(words) * (words_seen * pieces_per_word + 2),
        }

    def identity(self) -> dict[str, Any]:
        chain = ("samples", "thinning", "burn_in", "tries", "shuffles", "margin")
        unused = {
            "mh": ("candidates", "cells"),
            "sweep": (*chain, "cells"),
        }.get(self.estimator, chain)
        settings = super().identity() | {"candidates": self.draws}
        return {key: value for key, value in settings.items() if key not in unused}

    def describe(self) -> list[str]:
        if self.estimator == "mh":
            phrases = [f"mh with {self.samples} samples"]
            phrases += [f"one every {self.thinning} steps", f"{self.tries} tries"]
        else:
            effort = f"{self.draws} candidates"
            if self.estimator != "sweep":
                effort += f" and {self.cells_scored(self.draws**2)} cells"
            phrases = [f"{self.estimator} with {effort}", "not the paper's sampler"]
        if self.conventions == "authors":
            phrases.append("the authors' conventions")
        return [*phrases, *super().describe()]

    def in_brief(self) -> list[str]:
        phrases = [f"{self.estimator} {self.samples if self.estimator == 'mh' else self.draws}"]
        if self.conventions == "authors":
            phrases.append("authors' conventions")
        return [*phrases, *super().in_brief()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.delta_energy import guided, joint, metropolis, sweep
        from deltaparse.models.turns import AT_ONCE, in_turns

        if self.estimator == "mh":
            estimate, count = metropolis.estimate, AT_ONCE
        else:
            by_name = {"sweep": sweep.estimate, "joint": joint.estimate, "guided": guided.estimate}
            estimate = by_name[self.estimator]
            count = _PARTS_ON_A_GPU
            texts = [text.in_ascii_punctuation() for text in texts]
            if self.conventions == "authors":
                resources = resources.with_target(resources.target.on_bare_tokens)
        device = resources.target.device
        if device.type != "cuda":
            return estimate(texts, self, resources)
        # Asking for the output layers loads the models, which must be done before any turn is taken.
        _ = resources.target.output, resources.proposal.output
        parts = equal_runs(texts, [self.share_of_batch(text, on_gpu=True) for text in texts], count)
        results = in_turns([partial(estimate, part, self, resources) for part in parts], device)
        return [scores for part in results for scores in part]
