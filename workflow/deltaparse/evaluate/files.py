"""Compares a file of predicted trees with a file of gold ones, a sentence at a time."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import groupby
from pathlib import Path
from typing import Any, NamedTuple

from deltaparse.errors import InputError
from deltaparse.evaluate import bootstrap_interval, cautious_interval, length, ratio
from deltaparse.evaluate.align import Passage, matched_words, passages
from deltaparse.evaluate.matching import matched, needs_matching
from deltaparse.treebank.lines import STDIN, display_name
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
    tags: list[str | None]

    @property
    def edges(self) -> set[Edge]:
        scored = set(self.gold.text.scored)
        arcs = ((word, head) for word, head in enumerate(self.heads) if head is not None)
        return {(min(arc), max(arc)) for arc in arcs if scored.issuperset(arc)}


def _reader(file: str | Path) -> Callable[[], Iterator[Sentence]]:
    """Gives the file's sentences each time that it is called. Those of a pipe are kept in memory."""
    if str(file) == STDIN or Path(file).is_fifo():
        sentences = list(read(file))
        return lambda: iter(sentences)
    return lambda: read(file)


class Attachments(NamedTuple):
    """A sentence's words that are not punctuation: all, those with the right head, and with its relation too."""

    words: int
    uas: int
    las: int


class Evaluation:
    """Running counts over one predicted file."""

    def __init__(self, gold: str | Path, predicted: str | Path, max_words: int | None = None) -> None:
        self._files, self._max_words = (gold, predicted), max_words
        self._by_sentence: list[tuple[int, int]] = []
        self.attachments: dict[str, Attachments] = {}
        """For each gold sentence that has been counted, by its file and line."""
        self._totals = Counter[Any]()
        # These two are keyed by a kind of group, a group and a measure, such as ("length", 2, "edges").
        self._undirected, self._directed = Counter[Any](), Counter[Any]()

    def _is_wanted(self, sentence: Sentence) -> bool:
        return self._max_words is None or within(sentence, self._max_words)

    def _may_be_missing(self, sentence: Sentence) -> bool:
        return not self._is_wanted(sentence) or len(sentence.text.scored) < 2

    def _passages(self) -> Iterator[tuple[Passage, Passage]]:
        """Files with the same text are streamed. Of a longer draft, only the corrected sentences are taken."""
        name = display_name(self._files[1])
        gold, predicted = map(_reader, self._files)
        guesses = predicted()
        if needs_matching(gold(), predicted()):
            draft = list(guesses)
            covered = matched(list(gold()), draft, self._may_be_missing, name)
            distinct = {sentence.origin for sentence in covered}
            self._totals["not covered"] = len(draft) - len(distinct)
            guesses = iter(covered)
        return passages(gold(), guesses, self._may_be_missing, name)

    def guesses(self) -> Iterator[Guess]:
        """Counts each sentence as it is handed on. The predicted file may lack those that have no edge to evaluate."""
        for gold, guess in self._passages():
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
        tags: list[str | None] = [None] * len(gold.words)
        right = Counter({"words": len(to_gold)})
        for at, word in enumerate(guess.words):
            head = to_gold.get(word.head or 0) if word.head != -1 else -1
            if at not in to_gold or head is None:
                is_punctuation = word.sentence.text.punctuation[word.place]
                self._totals["stray edges"] += word.head != -1 and not is_punctuation
            if at not in to_gold:
                continue
            place = to_gold[at]
            gold_word = gold.words[place]
            row = word.sentence.word_rows[word.place]
            heads[place], relations[place], tags[place] = head, row[DEPREL], row[UPOS]
            is_attached = head == gold_word.head
            gold_relation = gold_word.sentence.relation(gold_word.place)
            has_its_relation = word.sentence.relation(word.place) == gold_relation
            right["upos"] += row[UPOS] == gold_word.sentence.word_rows[gold_word.place][UPOS]
            right["uas"] += is_attached
            right["las"] += is_attached and has_its_relation
        self._count_conll18(gold, guess, right)
        for _, run in groupby(range(len(gold.words)), key=lambda at: at - gold.words[at].place):
            places = list(run)
            local = {-1: -1} | {at: at - places[0] for at in places}
            own_heads = [None if heads[at] is None else local.get(heads[at] or 0) for at in places]
            stretch = slice(places[0], places[-1] + 1)
            sentence = gold.words[places[0]].sentence
            yield Guess(sentence, own_heads, relations[stretch], tags[stretch])

    def _count_conll18(self, gold: Passage, guess: Passage, right: Counter[str]) -> None:
        spans = {"tokens": (gold.tokens, guess.tokens)}
        spans["sentences"] = gold.sentence_spans, guess.sentence_spans
        if gold.text != guess.text:
            # One sentence has the same words in both, but only one file writes some of them as a contraction.
            spans["tokens"] = gold.token_words(), guess.token_words()
            spans["sentences"] = gold.sentence_spans, gold.sentence_spans
        for name in _CONLL18:
            ours, theirs = spans.get(name, (gold.words, guess.words))
            self._totals[name, "gold"] += len(ours)
            self._totals[name, "predicted"] += len(theirs)
            in_both = len(set(ours) & set(theirs)) if name in spans else right[name]
            self._totals[name, "right"] += in_both

    def _count(self, guess: Guess) -> None:
        gold, edges = guess.gold, guess.edges
        self._totals["predicted"] += len(edges)
        for edge, relation in gold.edges.items():
            for group in (("length", length(gold.text, edge)), ("relation", relation)):
                self._undirected[*group, "edges"] += 1
                self._undirected[*group, "correct"] += edge in edges
        self._by_sentence.append((len(edges & gold.edges.keys()), len(gold.edges)))
        right_heads = right_relations = 0
        for word in gold.text.scored:
            head, relation = (gold.heads or ())[word], gold.relation(word)
            is_attached = guess.heads[word] == head
            is_labelled = is_attached and main_relation(guess.relations[word] or "") == relation
            ends = min(word, head), max(word, head)
            distance = 0 if head < 0 else max(length(gold.text, ends), 1)
            for group in (("all", ""), ("length", distance), ("relation", relation)):
                self._directed[*group, "words"] += 1
                self._directed[*group, "uas"] += is_attached
                self._directed[*group, "las"] += is_labelled
            right_heads += is_attached
            right_relations += is_labelled
        words = len(gold.text.scored)
        self.attachments[gold.origin] = Attachments(words, right_heads, right_relations)

    def _breakdown(self, by: str) -> dict[int | str, dict[str, float]]:
        found = {}
        for group in sorted({group for kind, group, _ in self._undirected if kind == by}):
            edges = self._undirected[by, group, "edges"]
            correct = self._undirected[by, group, "correct"]
            found[group] = {"edges": edges, "correct": correct, "uuas": correct / edges}
        return found

    def _attachment(self, by: str) -> dict[int | str, dict[str, float]]:
        found = {}
        for group in sorted({group for kind, group, _ in self._directed if kind == by}):
            words = self._directed[by, group, "words"]
            uas, las = self._directed[by, group, "uas"], self._directed[by, group, "las"]
            found[group] = {"words": words, "uas": uas / words, "las": las / words}
        return found

    def _conll18(self, name: str) -> dict[str, float | None]:
        right = self._totals[name, "right"]
        gold, predicted = self._totals[name, "gold"], self._totals[name, "predicted"]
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
            cause = "no sentence with an edge to evaluate"
            if unannotated:
                cause = "no gold trees, since every head is _"
            raise InputError(f"{display_name(self._files[0])}: {cause}")
        low, high = bootstrap_interval(*zip(*self._by_sentence, strict=True))
        overall, by_length = self._attachment("all")[""], self._attachment("length")
        predicted = self._totals["predicted"] + self._totals["stray edges"]
        words, right_heads, right_relations = zip(*self.attachments.values(), strict=True)
        uas_low, uas_high = cautious_interval(right_heads, words)
        las_low, las_high = cautious_interval(right_relations, words)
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
            "uas_low": uas_low,
            "uas_high": uas_high,
            "las": overall["las"],
            "las_low": las_low,
            "las_high": las_high,
            "root_accuracy": by_length.pop(0, {}).get("uas"),
            "without_gold": unannotated,
            "not_covered": self._totals["not covered"],
            "by_length": self._breakdown("length"),
            "by_relation": self._breakdown("relation"),
            "directed_by_length": by_length,
            "directed_by_relation": self._attachment("relation"),
            "conll18": {name: self._conll18(name) for name in _CONLL18},
        }


def evaluate_files(gold: str | Path, predicted: str | Path, max_words: int | None = None) -> dict[str, Any]:
    """UUAS, UAS and LAS with 95% intervals and breakdowns, without punctuation; and the CoNLL 2018 measures.

    The gold file may have only some of the predicted sentences. `not_covered` counts the others.
    """
    evaluation = Evaluation(gold, predicted, max_words)
    for _ in evaluation.guesses():
        pass
    return evaluation.summary()
