"""Forward CMI: how much the choice of word i tells about word j, given only what precedes j.

With K substitutes for i taken as equally likely, it is the mean KL divergence from each one's next-word
distribution at j to their average.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated, Literal

import numpy as np
from pydantic import Field

from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer, Scores
from deltaparse.methods.candidates import gumbel_top_k, mean_proposals, word_class
from deltaparse.methods.resources import Resources
from deltaparse.models import ROWS
from deltaparse.treebank.text import Matrix, Text

if TYPE_CHECKING:
    from torch import Tensor

    from deltaparse.models.device import Linear

# A tag (None for all words), and whether a space precedes the word.
Outcomes = tuple[str | None, bool]


class ForwardCmi(Scorer):
    """What the choice of one word tells about a later one, given only what precedes the later one."""

    sampled = True
    positive = ("score",)
    method: Literal["forward-cmi"] = "forward-cmi"
    pos: bool = True
    """Take candidates and outcomes from the lexicon's words for the gold tags."""
    candidates: Annotated[int, Field(ge=2)] = 12
    """How many other words are tried in each word's place. With 12, "dog" in "The dog barked" is replaced by 12 nouns
    in turn. Time grows in proportion, and the scores get less noisy."""

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("target", "lexicon") if self.pos else ("target", "proposal")

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        of_target = self.candidates * self.pairs(words) * pieces_per_word
        tokens: dict[Need, float] = {"target": of_target}
        return tokens if self.pos else tokens | {"proposal": words * (words * pieces_per_word + 2)}

    def describe(self) -> list[str]:
        return [f"{self.candidates} candidates", *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        return _score(texts, self, resources)


def _by_frequency(resources: Resources, tag: str) -> tuple[list[str], Matrix]:
    counts = resources.lexicon.words(tag)
    return resources.once(("frequency", tag), lambda: (list(counts), np.log(list(counts.values()))))


def candidate_pools(
    slots: Sequence[tuple[Text, int]], settings: ForwardCmi, resources: Resources
) -> list[tuple[list[str], Matrix]]:
    """Words and their log weights: by frequency with the word's tag, or else from the masked model."""
    if settings.pos:
        return [_by_frequency(resources, (text.tags or ())[word]) for text, word in slots]
    classes = [word_class(resources, text, word, pos=False) for text, word in slots]
    inputs = resources.proposal.slots([(text, [word]) for text, word in slots])
    reads = [[(ids, at) for at in places.values()] for ids, places in inputs]
    proposals = mean_proposals(resources, reads, classes)
    return [(members.words, log_q) for members, log_q in zip(classes, proposals, strict=True)]


def draw_candidates(slots: Sequence[tuple[Text, int]], settings: ForwardCmi, resources: Resources) -> list[list[str]]:
    pools = candidate_pools(slots, settings, resources)
    candidates = []
    for (text, word), (words, log_q) in zip(slots, pools, strict=True):
        drawn, _ = gumbel_top_k(log_q, settings.candidates, resources.rng(text, word))
        candidates.append([words[index] for index in drawn])
    return candidates


def outcomes_at(text: Text, word: int, settings: ForwardCmi) -> Outcomes:
    spaced = text.spaces[word] or text.substitute({word: "a"}).spaces[word]
    return (text.tags[word] if settings.pos and text.tags else None), spaced


def first_pieces(outcomes: Outcomes, resources: Resources) -> list[int]:
    (tag, spaced), aligner = outcomes, resources.target.aligner
    words = resources.lexicon.words(tag) if tag else aligner.whole_words.values()
    spelt = aligner.spell(list(words), spaced=spaced)
    return sorted({pieces[0] for pieces in spelt if pieces}) or [0]


def outcome_layer(outcomes: Outcomes, resources: Resources) -> Linear:
    engine = resources.target

    def make() -> Linear:
        pieces = engine.tensor(first_pieces(outcomes, resources))
        return engine.output.restricted(pieces)

    return resources.once(("outcomes", outcomes), make)


def _divergences(logits: Tensor) -> Tensor:
    """[pairs, candidates, outcomes] to each candidate's KL from the mean, [pairs, candidates]."""
    log_p = logits.log_softmax(-1)
    p = log_p.exp()
    log_p -= p.mean(1, keepdim=True).clamp_min_(1e-37).log_()
    return p.mul_(log_p).sum(-1)


@dataclass(frozen=True)
class _Question:
    """One pair of one sentence. `nodes` has, for each candidate at i, the trie node that predicts word j."""

    number: int
    i: int
    j: int
    candidates: list[str]
    nodes: list[int]


def _ask(texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> tuple[Tensor, list[_Question]]:
    """Run each sentence with each candidate in it, as far as that word's last partner."""
    partners: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        for i, j in text.pairs(settings.window):
            partners[number, i].append(j)
    first_words = [(texts[number], i) for number, i in partners]
    candidates = draw_candidates(first_words, settings, resources)
    slots = list(zip(partners.items(), candidates, strict=True))

    variants = []
    for ((number, i), later), words in slots:
        up_to_last_partner = texts[number].crop(0, later[-1] + 1)
        variants += [up_to_last_partner.substitute({i: word}) for word in words]
    encoded = resources.target.encode(variants)
    before_last_word = [pieces.ids[: pieces.spans[-1][0]] for pieces in encoded]
    states, paths = resources.target.states(before_last_word)

    questions, runs = [], zip(encoded, paths.tolist(), strict=True)
    for ((number, i), later), words in slots:
        own_runs = list(islice(runs, len(words)))
        for j in later:
            nodes = [path[pieces.spans[j][0] - 1] for pieces, path in own_runs]
            questions.append(_Question(number, i, j, words, nodes))
    return states, questions


def _score(texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> list[Scores]:
    import torch

    states, questions = _ask(texts, settings, resources)

    # Pairs with the same outcomes and as many candidates go through the output layer together.
    outcomes_by_word = []
    for text in texts:
        outcomes_by_word.append({j: outcomes_at(text, j, settings) for j in text.scored[1:]})
    groups: dict[tuple[Outcomes, int], list[_Question]] = defaultdict(list)
    for question in questions:
        outcomes = outcomes_by_word[question.number][question.j]
        groups[outcomes, len(question.candidates)].append(question)
    parts = []
    for (outcomes, count), group in groups.items():
        layer, pairs_at_once = outcome_layer(outcomes, resources), max(ROWS // 2 // count, 1)
        nodes = resources.target.tensor([question.nodes for question in group])  # [pairs, candidates]
        for rows in nodes.split(pairs_at_once):
            flat = layer(states[rows.flatten()])
            logits = flat.unflatten(0, rows.shape)  # [pairs, candidates, outcomes]
            parts.append(_divergences(logits).flatten())
    effects = torch.cat(parts).clamp_min(0).cpu().numpy()

    results, done = [Scores.blank(text) for text in texts], 0
    for question in chain.from_iterable(groups.values()):
        divergences = effects[done : done + len(question.candidates)]
        results[question.number].matrices["score"][question.i, question.j] = divergences.mean()
        results[question.number].explain(question.i, question.j, question.candidates, divergences)
        done += len(divergences)
    return results
