"""CPMI: `C[i, j] = log p(word i | the rest) - log p(word i | the rest, with word j hidden)`.

A word of several pieces is scored by the chain rule. A causal model scores only j < i.
"""

from collections.abc import Callable, Sequence

import numpy as np

from deltaparse.methods.base import Scores
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.resources import Resources
from deltaparse.models.masked import MaskedEngine, Read
from deltaparse.treebank.text import Matrix, Text

# A sentence's number in the batch, the word predicted, and the word hidden (or None).
Question = tuple[int, int, int | None]


def chain_rule_reads(
    texts: Sequence[Text], window: int | None, engine: MaskedEngine
) -> dict[Question, list[tuple[Read, int]]]:
    """For each question, a read and the true piece for each piece of the word: earlier ones shown, the rest masked."""
    questions: dict[Question, list[tuple[Read, int]]] = {}
    for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
        pairs = text.pairs(window)
        for word, other in (*((i, None) for i in text.scored), *pairs, *(pair[::-1] for pair in pairs)):
            places, hidden = pieces.positions(word), () if other is None else pieces.positions(other)
            questions[number, word, other] = [
                ((engine.hide(pieces.ids, (*range(place, places.stop), *hidden)), place), pieces.ids[place])
                for place in places
            ]
    return questions


def differences(
    texts: Sequence[Text], sizes: dict[Question, int], values: Matrix, pool: Callable[[Matrix], float]
) -> list[Matrix]:
    """Pool each question's run of `values`, and subtract the hidden case from the informed one."""
    runs = np.split(values.astype(np.float64), np.cumsum(list(sizes.values()))[:-1])
    pooled = {question: pool(run) if len(run) else 0.0 for question, run in zip(sizes, runs, strict=True)}
    matrices = [Scores.blank(text).matrices["score"] for text in texts]
    for (number, word, other), value in pooled.items():
        if other is not None:
            matrices[number][word, other] = pooled[number, word, None] - value
    return matrices


def _masked(texts: Sequence[Text], settings: Pmi, resources: Resources) -> tuple[dict[Question, int], Matrix]:
    engine = resources.proposal
    questions = chain_rule_reads(texts, settings.window, engine)
    steps = [step for question in questions.values() for step in question]
    sizes = {question: len(run) for question, run in questions.items()}
    if not steps:
        return sizes, np.zeros(0)
    states, rows = engine.states([read for read, _ in steps])
    wanted = engine.tensor([(rows[read], piece) for read, piece in steps])
    return sizes, engine.output.log_probs(states, *wanted.unbind(1)).cpu().numpy()


def _causal(texts: Sequence[Text], settings: Pmi, resources: Resources) -> tuple[dict[Question, int], Matrix]:
    engine = resources.target
    sizes: dict[Question, int] = {}
    inputs, hidden, reads, targets = [], [], [], []
    for number, (text, pieces) in enumerate(zip(texts, engine.encode(texts), strict=True)):
        later: dict[int | None, list[int]] = {None: list(text.scored)}
        for j, i in text.pairs(settings.window):
            later.setdefault(j, []).append(i)
        for other, words in later.items():
            places = [place for word in words for place in pieces.positions(word)]
            sizes |= {(number, word, other): len(pieces.positions(word)) for word in words}
            inputs.append(pieces.ids[: max(places, default=0) + 1])
            hidden.append([] if other is None else [at for at in pieces.positions(other) if at < len(inputs[-1])])
            reads.append([place - 1 for place in places])
            targets += [pieces.ids[place] for place in places]
    if not targets:
        return sizes, np.zeros(0)
    states = engine.states_hiding(inputs, hidden, reads)
    every_state = engine.tensor(range(len(targets)))
    return sizes, engine.output.log_probs(states, every_state, engine.tensor(targets)).cpu().numpy()


def score(texts: Sequence[Text], settings: Pmi, resources: Resources) -> list[Scores]:
    sizes, values = (_causal if settings.causal else _masked)(texts, settings, resources)
    return [Scores({"score": matrix}) for matrix in differences(texts, sizes, values, np.sum)]
