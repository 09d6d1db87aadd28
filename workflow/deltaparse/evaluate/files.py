"""Compares a file of predicted trees with a file of gold ones, a sentence at a time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.evaluate import bootstrap_interval, length, ratio
from deltaparse.evaluate.align import Passage, matched_words, passages
from deltaparse.treebank.lines import display_name
from deltaparse.treebank.read import read
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import DEPREL, UPOS, Sentence, main_relation
from deltaparse.treebank.text import Edge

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
        self._by_sentence: list[tuple[int, int]] = []
        self._totals = Counter[Any]()
        # These two are keyed by a kind of group, a group and a measure, such as ("length", 2, "edges").
        self._undirected, self._directed = Counter[Any](), Counter[Any]()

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
                for aligned in self._align(gold, guess):
                    if aligned.gold.heads and self._is_wanted(aligned.gold):
                        self._count(aligned)
                        yield aligned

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
                gold_word = gold.words[place := to_gold[at]]
                heads[place], relations[place] = head, word.sentence.word_rows[word.place][DEPREL]
                right["upos"] += (
                    word.sentence.word_rows[word.place][UPOS] == gold_word.sentence.word_rows[gold_word.place][UPOS]
                )
                right["uas"] += (attached := head == gold_word.head)
                relation = gold_word.sentence.relation(gold_word.place)
                right["las"] += attached and word.sentence.relation(word.place) == relation
        self._count_conll18(gold, guess, right)
        for _, run in groupby(range(len(gold.words)), key=lambda at: at - gold.words[at].place):
            places = list(run)
            local = {-1: -1} | {at: at - places[0] for at in places}
            own_heads = [None if heads[at] is None else local.get(heads[at] or 0) for at in places]
            yield Guess(gold.words[places[0]].sentence, own_heads, [relations[at] for at in places])

    def _count_conll18(self, gold: Passage, guess: Passage, right: Counter[str]) -> None:
        spans = {"tokens": (gold.tokens, guess.tokens), "sentences": (gold.sentence_spans, guess.sentence_spans)}
        if gold.text != guess.text:
            # One sentence has the same words in both, but only one file writes some of them as a contraction.
            spans = {"tokens": (gold.token_words(), guess.token_words()), "sentences": (gold.sentence_spans,) * 2}
        for name in _CONLL18:
            ours, theirs = spans.get(name, (gold.words, guess.words))
            self._totals[name, "gold"] += len(ours)
            self._totals[name, "predicted"] += len(theirs)
            self._totals[name, "right"] += len(set(ours) & set(theirs)) if name in spans else right[name]

    def _count(self, guess: Guess) -> None:
        gold, edges = guess.gold, guess.edges
        self._totals["predicted"] += len(edges)
        for edge, relation in gold.edges.items():
            for group in (("length", length(gold.text, edge)), ("relation", relation)):
                self._undirected[*group, "edges"] += 1
                self._undirected[*group, "correct"] += edge in edges
        self._by_sentence.append((len(edges & gold.edges.keys()), len(gold.edges)))
        for word in gold.text.scored:
            head, relation = (gold.heads or ())[word], gold.relation(word)
            attached = guess.heads[word] == head
            distance = 0 if head < 0 else max(length(gold.text, (min(word, head), max(word, head))), 1)
            for group in (("all", ""), ("length", distance), ("relation", relation)):
                self._directed[*group, "words"] += 1
                self._directed[*group, "uas"] += attached
                self._directed[*group, "las"] += attached and main_relation(guess.relations[word] or "") == relation

    def _breakdown(self, by: str) -> dict[int | str, dict[str, float]]:
        found = {}
        for group in sorted({group for kind, group, _ in self._undirected if kind == by}):
            edges, correct = self._undirected[by, group, "edges"], self._undirected[by, group, "correct"]
            found[group] = {"edges": edges, "correct": correct, "uuas": correct / edges}
        return found

    def _attachment(self, by: str) -> dict[int | str, dict[str, float]]:
        found = {}
        for group in sorted({group for kind, group, _ in self._directed if kind == by}):
            words, uas, las = (self._directed[by, group, measure] for measure in ("words", "uas", "las"))
            found[group] = {"words": words, "uas": uas / words, "las": las / words}
        return found

    def _conll18(self, name: str) -> dict[str, float | None]:
        right, gold, predicted = (self._totals[name, part] for part in ("right", "gold", "predicted"))
        return {
            "precision": ratio(right, predicted),
            "recall": ratio(right, gold),
            "f1": ratio(2 * right, gold + predicted),
        }

    def summary(self) -> dict[str, Any]:
        """Once `guesses` has run to its end."""
        unannotated = self._totals["without gold"]
        correct, edges = (sum(counts[place] for counts in self._by_sentence) for place in (0, 1))
        if not edges:
            cause = "no gold trees, since every head is _" if unannotated else "no sentence with an edge to evaluate"
            raise InputError(f"{display_name(self._files[0])}: {cause}")
        low, high = bootstrap_interval(*zip(*self._by_sentence, strict=True))
        overall, by_length = self._attachment("all")[""], self._attachment("length")
        predicted = self._totals["predicted"] + self._totals["stray edges"]
        return {
            "sentences": len(self._by_sentence),
            "edges": edges,
            "correct": correct,
            "uuas": correct / edges,
            "ci_low": low,
            "ci_high": high,
            "predicted": predicted,
            "precision": ratio(correct, predicted),
            "uas": overall["uas"],
            "las": overall["las"],
            "root_accuracy": by_length.pop(0, {}).get("uas"),
            "without_gold": unannotated,
            "by_length": self._breakdown("length"),
            "by_relation": self._breakdown("relation"),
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
