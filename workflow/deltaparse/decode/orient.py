"""Completes a tree for CoNLL-U: a root and heads for an undirected one, and universal relations by rule."""

from collections.abc import Sequence

from deltaparse.decode.constraints import Constraints, wrong_side
from deltaparse.decode.punctuation import attach
from deltaparse.treebank.text import Edge, Text


def _hang(root: int, neighbours: dict[int, list[int]]) -> dict[int, int]:
    heads, waiting = {root: -1}, [root]
    while waiting:
        head = waiting.pop()
        for word in neighbours[head]:
            if word not in heads:
                heads[word] = head
                waiting.append(word)
    return heads


def orient(text: Text, edges: Sequence[Edge], constraints: Constraints, root: int | None = None) -> list[int]:
    """Each token's head, with -1 for the root.

    The root is no leaf, and puts the fewest words against their side. Among those it is the first verb, or else
    the word with most edges. The other parts of a forest hang from it. Punctuation is then attached by UD's rules.
    """
    words = text.scored or (0,)
    tags = text.tags or ("",) * len(text)
    neighbours: dict[int, list[int]] = {word: [] for word in words}
    for i, j in edges:
        neighbours[i].append(j)
        neighbours[j].append(i)
    wrong = wrong_side(tags, constraints)

    def unfitness(word: int) -> tuple[bool, int, bool, int, int]:
        arcs = _hang(word, neighbours).items() if wrong.any() else ()
        against = sum(int(wrong[head, dependent]) for dependent, head in arcs if head >= 0)
        verb, leaf = tags[word] == "VERB", tags[word] in (*constraints.leaves, *constraints.halve)
        return leaf, against, not verb, 0 if verb else -len(neighbours[word]), word

    root = min(words, key=unfitness) if root is None else root
    heads = _hang(root, neighbours)
    for word in sorted(neighbours.keys() - heads.keys(), key=unfitness):
        if word not in heads:
            heads |= _hang(word, neighbours) | {word: root}
    heads |= attach(text, heads)
    return [heads[token] for token in range(len(text))]


NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "X")
_BY_TAG = {"PUNCT": "punct", "CCONJ": "cc", "DET": "det", "SCONJ": "mark", "INTJ": "discourse", "ADV": "advmod"}


class LabelledTree:
    def __init__(self, tags: Sequence[str], heads: Sequence[int]) -> None:
        self.tags, self.heads = tags, heads
        self.dependents: list[list[int]] = [[] for _ in tags]
        for word, head in enumerate(heads):
            if head >= 0:
                self.dependents[head].append(word)

    def has(self, word: int, *tags: str) -> bool:
        return any(self.tags[dependent] in tags for dependent in self.dependents[word])

    def is_clause(self, word: int) -> bool:
        return self.tags[word] in ("VERB", "AUX") or self.has(word, "AUX")

    def arguments(self, head: int) -> list[int]:
        """The nominal dependents that have no adposition and are not conjuncts. A copula's stand beyond the copula."""
        bare = [
            word
            for word in self.dependents[head]
            if self.tags[word] in NOMINAL and not self.has(word, "ADP", "CCONJ", "AUX")
        ]
        if self.tags[head] in ("VERB", "AUX", "ADJ"):
            return bare
        copulas = [word for word in self.dependents[head] if self.tags[word] == "AUX"]
        return [word for word in bare if any(word < copula < head or copula > head > word for copula in copulas)]

    def relation(self, word: int) -> str:
        tag, head = self.tags[word], self.heads[word]
        if head < 0:
            return "root"
        if tag in ("ADP", "AUX", "PART"):
            return self._of_function_word(word, head)
        if tag in _BY_TAG:
            return _BY_TAG[tag]
        if head < word and (self.has(word, "CCONJ") or self._is_listed(word, head)):
            return "conj"
        if self.is_clause(word):
            return self._of_clause(word, head)
        if tag == "ADJ":
            return "xcomp" if self.tags[head] == "VERB" else "amod"
        return self._of_nominal(word, head)

    def _is_listed(self, word: int, head: int) -> bool:
        """It stands between its head and the last conjunct, and has the tag of both."""
        later = (other for other in self.dependents[head] if other > word and self.has(other, "CCONJ"))
        alike = any(self.tags[other] == self.tags[word] == self.tags[head] for other in later)
        return alike and not self.has(word, "ADP", "SCONJ", "PART")

    def _of_function_word(self, word: int, head: int) -> str:
        tag, of_verb = self.tags[word], self.tags[head] == "VERB"
        if tag == "AUX":
            later = any(self.tags[other] == "AUX" and word < other < head for other in self.dependents[head])
            return "aux" if of_verb or later else "cop"
        if tag == "ADP":
            return "case" if not of_verb else "compound" if head < word else "mark"
        if word and self.tags[word - 1] == "AUX":
            return "advmod"
        return "case" if self.tags[head] in NOMINAL else "mark"

    def _of_clause(self, word: int, head: int) -> str:
        has_subject = any(argument < word for argument in self.arguments(word))
        if self.tags[head] in NOMINAL and not self.is_clause(head):
            return "amod" if word < head and not self.dependents[word] else "acl"
        if self.has(word, "SCONJ") or word < head:
            return "advcl"
        return "ccomp" if has_subject else "xcomp"

    def _of_nominal(self, word: int, head: int) -> str:
        tag = self.tags[word]
        if self.is_clause(head) and word in (arguments := self.arguments(head)):
            subject = next((argument for argument in arguments if argument < head), None)
            return "nsubj" if word == subject or self.tags[head] != "VERB" else "obj"
        if self.tags[head] not in NOMINAL:
            return "obl"
        if self.has(word, "ADP", "PART") or tag == "PRON":
            return "nmod"
        if tag == "NUM":
            return "nummod"
        if word < head:
            return "compound"
        if tag == self.tags[head] == "PROPN":
            return "flat"
        return "appos" if "PUNCT" in self.tags[head:word] else "nmod"


def relations(text: Text, heads: Sequence[int]) -> list[str] | None:
    """Each token's relation to its head, or None if the text has no tags."""
    if text.tags is None:
        return None
    tree = LabelledTree(text.tags, heads)
    return [tree.relation(word) for word in range(len(text))]
