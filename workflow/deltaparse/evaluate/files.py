"""Compares a file of predicted trees with a file of gold ones."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.evaluate.metrics import Tally, ratio
from deltaparse.evaluate.statistics import bootstrap_interval
from deltaparse.treebank.lines import display_name
from deltaparse.treebank.read import read
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import Sentence


def _difference(gold: Sentence, predicted: Sentence) -> str:
    for number, (ours, theirs) in enumerate(zip(gold.composed_forms, predicted.composed_forms, strict=False), 1):
        if ours != theirs:
            return f"word {number} is {ours!r} in the first and {theirs!r} in the second"
    return f"the first has {len(gold.forms)} words and the second {len(predicted.forms)}"


def _line_up(
    gold: Iterable[Sentence], predicted: Iterator[Sentence], max_words: int | None, name: str
) -> Iterator[tuple[Sentence, Sentence]]:
    """The predicted file may lack the sentences that are not evaluated."""
    guess = next(predicted, None)
    for sentence in gold:
        wanted = max_words is None or within(sentence, max_words)
        if guess is not None and guess.composed_forms == sentence.composed_forms:
            if wanted:
                yield sentence, guess
            guess = next(predicted, None)
        elif wanted and len(sentence.text.scored) >= 2:
            if guess is None:
                raise InputError(f"{name} ends early: it has no sentence for {sentence.origin}")
            raise InputError(f"{sentence.origin} and {guess.origin} do not line up: {_difference(sentence, guess)}")
    if guess is not None:
        raise InputError(f"{guess.origin}: the gold file has ended, and has no such sentence")


def evaluate_files(gold: str | Path, predicted: str | Path, max_words: int | None = None) -> dict[str, Any]:
    """UUAS with its 95% interval, precision, UAS, and UUAS by length and relation. Gold tags mark punctuation."""
    tally, counts, words, attached, unannotated = Tally(), [], 0, 0, 0
    for sentence, guess in _line_up(read(gold), read(predicted), max_words, display_name(predicted)):
        if sentence.heads is None:
            unannotated += 1
            continue
        if guess.heads is None:
            raise InputError(f"{guess.origin}: no predicted tree, since every head is _")
        scored = sentence.text.scored
        edges = {(min(w, guess.heads[w]), max(w, guess.heads[w])) for w in scored if guess.heads[w] in scored}
        tally.add(sentence, edges)
        counts.append((len(edges & sentence.edges.keys()), len(sentence.edges)))
        words += len(scored)
        attached += sum(guess.heads[word] == sentence.heads[word] for word in scored)
    if not tally.edges:
        cause = "no gold trees, since every head is _" if unannotated else "no sentence with an edge to evaluate"
        raise InputError(f"{display_name(gold)}: {cause}")
    low, high = bootstrap_interval(*zip(*counts, strict=True))
    return {
        "sentences": tally.sentences,
        "edges": tally.edges,
        "correct": tally.correct,
        "uuas": tally.correct / tally.edges,
        "ci_low": low,
        "ci_high": high,
        "predicted": tally.predicted,
        "precision": ratio(tally.correct, tally.predicted),
        "uas": ratio(attached, words),
        "without_gold": unannotated,
        "by_length": tally.breakdown("length"),
        "by_relation": tally.breakdown("relation"),
    }
