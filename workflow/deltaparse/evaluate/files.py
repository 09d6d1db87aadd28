"""Compares a file of predicted trees with a file of gold ones, a sentence at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.evaluate.align import Passage, matched_words, passages
from deltaparse.evaluate.metrics import Tally, length, ratio
from deltaparse.evaluate.statistics import bootstrap_interval
from deltaparse.treebank.lines import display_name
from deltaparse.treebank.read import read
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import UPOS, Edge, Sentence

_CONLL18 = ("tokens", "sentences", "words", "upos", "uas", "las")


@dataclass(frozen=True)
class Guess:
    """What was predicted for a gold sentence, in its own words."""

    gold: Sentence
    heads: list[int | None]
    """None where the word, or its predicted head, has no counterpart in this sentence."""
    relations: list[str | None]

    @property
    def edges(self) -> set[Edge]:
        scored = set(self.gold.text.scored)
        arcs = ((word, head) for word, head in enumerate(self.heads) if head is not None)
        return {(min(arc), max(arc)) for arc in arcs if scored.issuperset(arc)}


class Evaluation:
    """Running counts over one predicted file."""

    def __init__(self, gold: str | Path, predicted: str | Path, max_words: int | None = None) -> None:
        self._files, self._max_words = (gold, predicted), max_words
        self._tally, self._by_sentence = Tally(), list[tuple[int, int]]()
        self._totals, self._directed = Counter[Any](), Counter[Any]()

    def _is_wanted(self, sentence: Sentence) -> bool:
        return self._max_words is None or within(sentence, self._max_words)

    def guesses(self) -> Iterator[Guess]:
        """Counts each sentence as it is handed on. The predicted file may lack those that have no edge to evaluate."""

        def may_be_missing(sentence: Sentence) -> bool:
            return not self._is_wanted(sentence) or len(sentence.text.scored) < 2

        gold_file, predicted = self._files
        for gold, guess in passages(read(gold_file), read(predicted), may_be_missing, display_name(predicted)):
            wanted = list(filter(self._is_wanted, gold.sentences))
            self._totals["without gold"] += sum(sentence.heads is None for sentence in wanted)
            if any(sentence.heads for sentence in wanted):
                for each in self._align(gold, guess):
                    if each.gold.heads and self._is_wanted(each.gold):
                        self._count(each)
                        yield each

    def _align(self, gold: Passage, guess: Passage) -> Iterator[Guess]:
        for sentence in guess.sentences:
            if sentence.heads is None:
                raise InputError(f"{sentence.origin}: no predicted tree, since every head is _")
        to_gold = matched_words(gold, guess)
        heads: list[int | None] = [None] * len(gold.words)
        relations: list[str | None] = [None] * len(gold.words)
        right = Counter({"words": len(to_gold)})
        for at, word in enumerate(guess.words):
            head = to_gold.get(word.head or 0) if word.head != -1 else -1
            if at not in to_gold or head is None:
                self._totals["stray edges"] += word.head != -1 and not word.sentence.text.punctuation[word.place]
            if at in to_gold:
                own = gold.words[place := to_gold[at]]
                heads[place], relations[place] = head, word.sentence.relation(word.place)
                right["upos"] += word.sentence.word_rows[word.place][UPOS] == own.sentence.word_rows[own.place][UPOS]
                right["uas"] += (attached := head == own.head)
                right["las"] += attached and relations[place] == own.sentence.relation(own.place)
        self._count_conll18(gold, guess, right)
        for _, run in groupby(range(len(gold.words)), key=lambda at: at - gold.words[at].place):
            places = list(run)
            local = {-1: -1} | {at: at - places[0] for at in places}
            own_heads = [None if heads[at] is None else local.get(heads[at] or 0) for at in places]
            yield Guess(gold.words[places[0]].sentence, own_heads, [relations[at] for at in places])

    def _count_conll18(self, gold: Passage, guess: Passage, right: Counter[str]) -> None:
        spans = {"tokens": (gold.tokens, guess.tokens), "sentences": (gold.sentence_spans, guess.sentence_spans)}
        for name in _CONLL18:
            ours, theirs = spans.get(name, (gold.words, guess.words))
            self._totals[name, "gold"] += len(ours)
            self._totals[name, "predicted"] += len(theirs)
            self._totals[name, "right"] += len(set(ours) & set(theirs)) if name in spans else right[name]

    def _count(self, guess: Guess) -> None:
        gold, edges = guess.gold, guess.edges
        self._tally.add(gold, edges)
        self._by_sentence.append((len(edges & gold.edges.keys()), len(gold.edges)))
        for word in gold.text.scored:
            head, relation = (gold.heads or ())[word], gold.relation(word)
            attached = guess.heads[word] == head
            distance = 0 if head < 0 else max(length(gold.text, (min(word, head), max(word, head))), 1)
            for group in (("all", ""), ("length", distance), ("relation", relation)):
                self._directed[*group, "words"] += 1
                self._directed[*group, "uas"] += attached
                self._directed[*group, "las"] += attached and guess.relations[word] == relation

    def _attachment(self, by: str) -> dict[int | str, dict[str, float]]:
        counts = self._directed
        sizes = {key: count for (kind, key, measure), count in counts.items() if (kind, measure) == (by, "words")}
        return {
            key: {"words": size} | {measure: counts[by, key, measure] / size for measure in ("uas", "las")}
            for key, size in sorted(sizes.items())
        }

    def _conll18(self, name: str) -> dict[str, float | None]:
        right, gold, predicted = (self._totals[name, part] for part in ("right", "gold", "predicted"))
        return {
            "precision": ratio(right, predicted),
            "recall": ratio(right, gold),
            "f1": ratio(2 * right, gold + predicted),
        }

    def summary(self) -> dict[str, Any]:
        """Once `guesses` has run to its end."""
        tally, unannotated = self._tally, self._totals["without gold"]
        if not tally.edges:
            cause = "no gold trees, since every head is _" if unannotated else "no sentence with an edge to evaluate"
            raise InputError(f"{display_name(self._files[0])}: {cause}")
        low, high = bootstrap_interval(*zip(*self._by_sentence, strict=True))
        overall, by_length = self._attachment("all")[""], self._attachment("length")
        predicted = tally.predicted + self._totals["stray edges"]
        return {
            "sentences": tally.sentences,
            "edges": tally.edges,
            "correct": tally.correct,
            "uuas": tally.correct / tally.edges,
            "ci_low": low,
            "ci_high": high,
            "predicted": predicted,
            "precision": ratio(tally.correct, predicted),
            "uas": overall["uas"],
            "las": overall["las"],
            "root_accuracy": by_length.pop(0, {}).get("uas"),
            "without_gold": unannotated,
            "by_length": tally.breakdown("length"),
            "by_relation": tally.breakdown("relation"),
            "directed_by_length": by_length,
            "directed_by_relation": self._attachment("relation"),
            "conll18": {name: self._conll18(name) for name in _CONLL18},
        }


def evaluate_files(gold: str | Path, predicted: str | Path, max_words: int | None = None) -> dict[str, Any]:
    """UUAS with its 95% interval, UAS, LAS and their breakdowns, without punctuation; and the CoNLL 2018 measures."""
    evaluation = Evaluation(gold, predicted, max_words)
    for _ in evaluation.guesses():
        pass
    return evaluation.summary()
