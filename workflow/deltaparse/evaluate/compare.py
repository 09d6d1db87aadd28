"""Two systems on the same sentences: the paired difference in UUAS, overall and by kind of edge."""

import heapq
from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.errors import InputError
from deltaparse.evaluate import RESAMPLES, holm, interval, length, paired_test
from deltaparse.evaluate.files import Evaluation, Guess
from deltaparse.files import rereadable
from deltaparse.treebank.lines import STDIN
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Edge

# Longer edges are counted with these, so that no test rests on a handful.
LONGEST = 10
# A sentence's gold edges of one kind, and how many of them each system found.
Outcome = tuple[int, int, int]
Group = tuple[str, int | str]


def paired_measures(outcomes: Counter[Outcome]) -> dict[str, Any]:
    """Sentences with the same counts are resampled as one kind, so the time does not grow with their number."""
    kinds, times = np.array(list(outcomes)), np.array(list(outcomes.values()))
    edges, first, second = (times @ kinds).tolist()
    generator = np.random.default_rng(0)
    drawn = generator.multinomial(times.sum(), times / times.sum(), RESAMPLES) @ kinds
    shares = drawn[:, 1:] / drawn[:, :1]
    found = {"edges": edges, "uuas_a": first / edges, "uuas_b": second / edges}
    found["difference"] = (first - second) / edges
    found["ci_low"], found["ci_high"] = interval(shares[:, 0] - shares[:, 1])
    (found["a_low"], found["a_high"]), (found["b_low"], found["b_high"]) = map(interval, shares.T)
    return found | {"p": paired_test(np.repeat(kinds[:, 1] - kinds[:, 2], times))}


class Comparison:
    """Streams. Differences are the first system's score less the second's."""

    def __init__(self, listed: int = 10, longest: int | None = LONGEST) -> None:
        self.sentences, self._listed, self._longest = 0, listed, longest
        self._outcomes: dict[Group, Counter[Outcome]] = defaultdict(Counter)
        self._furthest: list[tuple[int, int, dict[str, Any]]] = []

    @classmethod
    def of(cls, trees: Iterable[tuple[Sentence, Collection[Edge], Collection[Edge]]], **options: Any) -> "Comparison":
        comparison = cls(**options)
        for sentence in trees:
            comparison.add(*sentence)
        return comparison

    def add(self, gold: Sentence, first: Collection[Edge], second: Collection[Edge]) -> None:
        self.sentences += 1
        counts: dict[Group, Outcome] = {}
        for edge, relation in gold.edges.items():
            distance = length(gold.text, edge)
            groups: list[Group] = [
                ("all", ""),
                ("relation", relation),
                ("length", min(distance, self._longest or distance)),
            ]
            for group in groups:
                edges, ours, theirs = counts.get(group, (0, 0, 0))
                counts[group] = edges + 1, ours + (edge in first), theirs + (edge in second)
        for group, outcome in counts.items():
            self._outcomes[group][outcome] += 1
        edges, ours, theirs = counts.get(("all", ""), (0, 0, 0))
        if ours != theirs:
            name = gold.comment("sent_id") or gold.origin
            about = {"sentence": name, "text": str(gold.text), "edges": edges}
            about |= {"correct_a": ours, "correct_b": theirs}
            heapq.heappush(self._furthest, (abs(ours - theirs), -self.sentences, about))
            if len(self._furthest) > self._listed:
                heapq.heappop(self._furthest)

    def by(self, kind: str) -> dict[int | str, dict[str, Any]]:
        groups = sorted(key for own_kind, key in self._outcomes if own_kind == kind)
        return {key: paired_measures(self._outcomes[kind, key]) for key in groups}

    def summary(self) -> dict[str, Any]:
        """`p_corrected` is by Holm's method, over all the relations and lengths together."""
        if not self._outcomes:
            raise InputError("the two systems share no sentence that has a gold edge")
        parts = {f"by_{kind}": self.by(kind) for kind in ("relation", "length")}
        tests = [row for part in parts.values() for row in part.values()]
        for row, corrected in zip(tests, holm([row["p"] for row in tests]), strict=True):
            row["p_corrected"] = corrected
        furthest = [about for *_, about in sorted(self._furthest, reverse=True)]
        return {"sentences": self.sentences, **self.by("all")[""], **parts, "most_different": furthest}


def _with_edges(evaluation: Evaluation) -> Iterator[Guess]:
    """Those that neither file may lack."""
    return (guess for guess in evaluation.guesses() if len(guess.gold.text.scored) > 1)


def _attachment_test(first: Evaluation, second: Evaluation, measure: str) -> dict[str, float]:
    """The paired difference in "uas" or "las", once both files have been read to their ends."""
    outcomes = Counter[Outcome]()
    for origin, ours in first.attachments.items():
        if ours.words and (theirs := second.attachments.get(origin)):
            outcomes[ours.words, getattr(ours, measure), getattr(theirs, measure)] += 1
    found = paired_measures(outcomes)
    return {key: found[key] for key in ("difference", "ci_low", "ci_high", "p")}


def compare_files(
    gold: str | Path, first: str | Path, second: str | Path, max_words: int | None = None, listed: int = 10
) -> dict[str, Any]:
    """`a` and `b` are what `evaluate_files` gives for each file.

    `uas` and `las` have the paired differences in those measures, and the rest is the difference in UUAS.
    """
    if str(gold) == STDIN or str(first) == str(second) == STDIN:
        raise InputError("the gold trees must be a file, and only one of the others can come on standard input")
    gold = rereadable(gold)
    ours, theirs = (Evaluation(gold, predicted, max_words) for predicted in (first, second))
    both = zip(_with_edges(ours), _with_edges(theirs), strict=True)
    comparison = Comparison.of(((a.gold, a.edges, b.edges) for a, b in both), listed=listed)
    scores = {"a": ours.summary(), "b": theirs.summary()}
    tests = {measure: _attachment_test(ours, theirs, measure) for measure in ("uas", "las")}
    return comparison.summary() | scores | tests
