"""Universal relations for a directed tree, by rules over its tags and its shape. They know no language's words."""

from collections.abc import Sequence

from deltaparse.treebank.text import Text

_NOMINAL = ("NOUN", "PROPN", "PRON", "NUM", "SYM", "X")
_BY_TAG = {"PUNCT": "punct", "CCONJ": "cc", "DET": "det", "SCONJ": "mark", "INTJ": "discourse", "ADV": "advmod"}


class _Tree:
    def __init__(self, tags: Sequence[str], heads: Sequence[int]) -> None:
        self.tags, self.heads = tags, heads
        self.dependents: list[list[int]] = [[] for _ in tags]
        for word, head in enumerate(heads):
            if head >= 0:
                self.dependents[head].append(word)

    def has(self, word: int, *tags: str) -> bool:
        return any(self.tags[each] in tags for each in self.dependents[word])

    def is_clause(self, word: int) -> bool:
        return self.tags[word] in ("VERB", "AUX") or self.has(word, "AUX")

    def arguments(self, head: int) -> list[int]:
        """The nominal dependents that have no adposition and are not conjuncts. A copula's stand beyond the copula."""
        bare = [
            word
            for word in self.dependents[head]
            if self.tags[word] in _NOMINAL and not self.has(word, "ADP", "CCONJ", "AUX")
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
        later = (each for each in self.dependents[head] if each > word and self.has(each, "CCONJ"))
        alike = any(self.tags[each] == self.tags[word] == self.tags[head] for each in later)
        return alike and not self.has(word, "ADP", "SCONJ", "PART")

    def _of_function_word(self, word: int, head: int) -> str:
        tag, of_verb = self.tags[word], self.tags[head] == "VERB"
        if tag == "AUX":
            later = any(self.tags[each] == "AUX" and word < each < head for each in self.dependents[head])
            return "aux" if of_verb or later else "cop"
        if tag == "ADP":
            return "case" if not of_verb else "compound" if head < word else "mark"
        if word and self.tags[word - 1] == "AUX":
            return "advmod"
        return "case" if self.tags[head] in _NOMINAL else "mark"

    def _of_clause(self, word: int, head: int) -> str:
        has_subject = any(each < word for each in self.arguments(word))
        if self.tags[head] in _NOMINAL and not self.is_clause(head):
            return "amod" if word < head and not self.dependents[word] else "acl"
        if self.has(word, "SCONJ") or word < head:
            return "advcl"
        return "ccomp" if has_subject else "xcomp"

    def _of_nominal(self, word: int, head: int) -> str:
        tag = self.tags[word]
        if self.is_clause(head) and word in (arguments := self.arguments(head)):
            subject = next((each for each in arguments if each < head), None)
            return "nsubj" if word == subject or self.tags[head] != "VERB" else "obj"
        if self.tags[head] not in _NOMINAL:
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
    tree = _Tree(text.tags, heads)
    return [tree.relation(word) for word in range(len(text))]
