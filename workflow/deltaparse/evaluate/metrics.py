"""Counts edges as the paper does: undirected, without the root arc, and without edges that touch punctuation."""

from collections import Counter
from collections.abc import Collection, Iterable
from dataclasses import dataclass, field

from deltaparse.treebank.sentence import Edge, Sentence
from deltaparse.treebank.text import Text


def length(text: Text, edge: Edge) -> int:
    """The distance in words, once punctuation is removed."""
    return text.punctuation[edge[0] : edge[1]].count(False)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


@dataclass
class Tally:
    """Running counts. `gold` and `found` are keyed by ("length", 2), ("relation", "obj") and the like."""

    sentences: int = 0
    edges: int = 0
    predicted: int = 0
    correct: int = 0
    gold: Counter[tuple[str, int | str]] = field(default_factory=Counter)
    found: Counter[tuple[str, int | str]] = field(default_factory=Counter)

    @classmethod
    def of(cls, trees: Iterable[tuple[Sentence, Collection[Edge]]]) -> "Tally":
        tally = cls()
        for sentence, edges in trees:
            tally.add(sentence, edges)
        return tally

    def add(self, sentence: Sentence, edges: Collection[Edge]) -> None:
        self.sentences += 1
        self.edges += len(sentence.edges)
        self.predicted += len(edges)
        for edge, relation in sentence.edges.items():
            keys: list[tuple[str, int | str]] = [("length", length(sentence.text, edge)), ("relation", relation)]
            self.gold.update(keys)
            if edge in edges:
                self.correct += 1
                self.found.update(keys)

    def breakdown(self, by: str) -> dict[int | str, dict[str, float]]:
        return {
            key[1]: {"edges": count, "correct": self.found[key], "uuas": self.found[key] / count}
            for key, count in sorted(item for item in self.gold.items() if item[0][0] == by)
        }
