"""Forward CMI: how much the choice of word i tells about word j, given only what precedes j.

With K substitutes for i taken as equally likely, it is the mean KL divergence from each one's next-word
distribution at j to their average.
"""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from deltaparse.config.scorers import ForwardCmi
from deltaparse.models.head import ROWS
from deltaparse.models.kernels import Linear
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.scorers.candidates import gumbel_top_k, mean_proposals, word_class
from deltaparse.treebank.text import Text

# A tag (None for all words), and whether a space precedes the word.
Outcomes = tuple[str | None, bool]


def _by_frequency(resources: Resources, tag: str) -> tuple[list[str], Matrix]:
    counts = resources.lexicon.words(tag)
    return resources.once(("frequency", tag), lambda: (list(counts), np.log(list(counts.values()))))


def draw_candidates(slots: Sequence[tuple[Text, int]], settings: ForwardCmi, resources: Resources) -> list[list[str]]:
    """By frequency with the word's tag, or else from the masked model."""
    if settings.pos:
        pools = [_by_frequency(resources, (text.tags or ())[word]) for text, word in slots]
    else:
        classes = [word_class(resources, text, word, pos=False) for text, word in slots]
        inputs = resources.proposal.slots([(text, [word]) for text, word in slots])
        proposals = mean_proposals(
            resources, [[(ids, at) for at in places.values()] for ids, places in inputs], classes
        )
        pools = [(members.words, log_q) for members, log_q in zip(classes, proposals, strict=True)]
    return [
        [words[index] for index in gumbel_top_k(log_q, settings.candidates, resources.rng(text, word))[0]]
        for (text, word), (words, log_q) in zip(slots, pools, strict=True)
    ]


def outcomes_at(text: Text, word: int, settings: ForwardCmi) -> Outcomes:
    spaced = text.spaces[word] or text.substitute({word: "a"}).spaces[word]
    return (text.tags[word] if settings.pos and text.tags else None), spaced


def first_pieces(outcomes: Outcomes, resources: Resources) -> list[int]:
    (tag, spaced), aligner = outcomes, resources.target.aligner
    words = resources.lexicon.words(tag) if tag else aligner.whole_words.values()
    return sorted({pieces[0] for pieces in aligner.spell(list(words), spaced=spaced) if pieces}) or [0]


def _head(outcomes: Outcomes, resources: Resources) -> Linear:
    engine = resources.target
    return resources.once(
        ("outcomes", outcomes), lambda: engine.head.restricted(engine.tensor(first_pieces(outcomes, resources)))
    )


def _divergences(logits: Tensor) -> Tensor:
    """[pairs, candidates, outcomes] to each candidate's KL from the mean, [pairs, candidates]."""
    log_p = logits.log_softmax(-1)
    p = log_p.exp()
    log_p -= p.mean(1, keepdim=True).clamp_min_(1e-37).log_()
    return p.mul_(log_p).sum(-1)


def score(texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> list[Scores]:
    engine = resources.target
    partners: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, text in enumerate(texts):
        for i, j in text.pairs(settings.window):
            partners[number, i].append(j)
    candidates = draw_candidates([(texts[number], i) for number, i in partners], settings, resources)

    variants, lasts = [], []
    for ((number, i), later), words in zip(partners.items(), candidates, strict=True):
        seen = texts[number].crop(0, later[-1] + 1)
        variants += [seen.substitute({i: word}) for word in words]
        lasts += [later[-1]] * len(words)
    encoded = engine.encode(variants)
    states, paths = engine.states([each.ids[: each.spans[last][0]] for each, last in zip(encoded, lasts, strict=True)])

    # Pairs with the same outcomes and as many candidates go through the head together.
    groups: dict[tuple[Outcomes, int], list[tuple[int, int, int, list[str], list[int]]]] = defaultdict(list)
    kinds = [{j: outcomes_at(text, j, settings) for j in text.scored[1:]} for text in texts]
    first = 0
    for ((number, i), later), words in zip(partners.items(), candidates, strict=True):
        for j in later:
            nodes = [paths[k][encoded[k].spans[j][0] - 1] for k in range(first, first + len(words))]
            groups[kinds[number][j], len(words)].append((number, i, j, words, nodes))
        first += len(words)
    parts = []
    for (outcomes, count), members in groups.items():
        head = _head(outcomes, resources)
        for rows in engine.tensor([member[-1] for member in members]).split(max(ROWS // 2 // count, 1)):
            parts.append(_divergences(head(states[rows.flatten()]).unflatten(0, rows.shape)).flatten())
    effects = torch.cat(parts).clamp_min(0).cpu().numpy()

    results, first = [Scores.blank(text) for text in texts], 0
    for number, i, j, words, _ in (member for members in groups.values() for member in members):
        own = effects[first : first + len(words)]
        results[number].matrices["score"][i, j] = own.mean()
        results[number].explain(i, j, words, own)
        first += len(words)
    return results
