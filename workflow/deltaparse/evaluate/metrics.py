"""Counts edges as the paper does: undirected, without the root arc, and without edges that touch punctuation."""

from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from operator import eq
from typing import NamedTuple

from deltaparse.treebank.sentence import Edge, Sentence
from deltaparse.treebank.text import Text


def length(text: Text, edge: Edge) -> int:
    """The distance in words, once punctuation is removed."""
    return text.punctuation[edge[0] : edge[1]].count(False)


def ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


class Counts(NamedTuple):
    """How much of one sentence a system got right. Edges and words leave punctuation out, and tags do not."""

    edges: int
    right_edges: int
    words: int
    right_heads: int
    right_relations: int
    tagged: int
    right_tags: int

    @classmethod
    def of(
        cls,
        gold: Sentence,
        edges: Iterable[Edge],
        heads: Sequence[int],
        relations: Sequence[str] | None = None,
        tags: Sequence[str] | None = None,
    ) -> "Counts":
        """A relation is right only where the head is. `tags` are the system's own, if it made any."""
        words, gold_tags = gold.text.scored if heads and gold.heads else (), gold.text.tags if tags else None
        attached = [word for word in words if gold.heads and heads[word] == gold.heads[word]]
        return cls(
            edges=len(gold.edges),
            right_edges=sum(edge in gold.edges for edge in edges),
            words=len(words),
            right_heads=len(attached),
            right_relations=sum(relations[word] == gold.relation(word) for word in attached) if relations else 0,
            tagged=len(gold_tags or ()),
            right_tags=sum(map(eq, gold_tags or (), tags or ())),
        )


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
