"""Chooses relations by their scores, among those that the UD validator allows at level 3."""

from collections.abc import Sequence
from functools import cache

import numpy as np

from deltaparse.config.base import UPOS
from deltaparse.decode.constraints import Mask
from deltaparse.treebank.text import Matrix

RELATIONS = (
    "acl", "advcl", "advmod", "amod", "appos", "aux", "case", "cc", "ccomp", "clf", "compound", "conj", "cop", "csubj",
    "dep", "det", "discourse", "dislocated", "expl", "fixed", "flat", "goeswith", "iobj", "list", "mark", "nmod",
    "nsubj", "nummod", "obj", "obl", "orphan", "parataxis", "punct", "reparandum", "root", "vocative", "xcomp",
)  # fmt: skip


def _but(*tags: str) -> tuple[str, ...]:
    return tuple(tag for tag in UPOS if tag not in tags)


# A relation that is not listed may have any tag. `goeswith` needs changes to other columns.
_TAGS = {
    "advmod": ("ADV", "ADJ", "CCONJ", "DET", "PART", "SYM"),
    "aux": ("AUX",),
    "case": _but("PROPN", "ADJ", "PRON", "DET", "NUM", "AUX"),
    "cc": _but("NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "VERB", "AUX", "INTJ"),
    "cop": ("AUX", "PRON", "DET", "SYM"),
    "det": ("DET", "PRON"),
    "expl": ("PRON", "DET", "PART"),
    "fixed": _but("PROPN"),
    "goeswith": (),
    "mark": _but("NOUN", "PROPN", "ADJ", "PRON", "DET", "NUM", "AUX", "INTJ"),
    "nummod": ("NUM", "NOUN", "SYM"),
    "punct": (),
    "root": (),
}
_FITS: dict[str, Mask] = {tag: np.array([tag in _TAGS.get(relation, UPOS) for relation in RELATIONS]) for tag in UPOS}
_RIGHTWARD = np.isin(RELATIONS, ("appos", "conj", "fixed", "flat"))
# The only dependents that a function word may have.
_ANY_WORDS = {"conj", "punct", "reparandum"}
_UNDER = {
    **dict.fromkeys(("case", "clf", "mark"), _ANY_WORDS | {"advmod", "cc", "fixed", "obl"}),
    **dict.fromkeys(("aux", "cop"), _ANY_WORDS | {"cc", "fixed"}),
    "cc": _ANY_WORDS | {"fixed"},
    "det": _ANY_WORDS | {"advmod", "case", "cc", "clf", "compound", "det", "discourse", "fixed", "flat", "obl"},
    "fixed": _ANY_WORDS,
}
_SUBJECTS, _OBJECTS = ("nsubj", "csubj"), ("obj",)
_NOUNS = ("NOUN", "PROPN", "PRON")
# In log probability. It was chosen on dev trees.
_OPEN_TO_OBJECT = 3


@cache
def _among(relations: tuple[str, ...]) -> Mask:
    return np.isin(RELATIONS, relations)


class _Choices:
    """Each token has its best relation, until that is forbidden."""

    def __init__(self, scores: Matrix) -> None:
        self.scores = scores
        self.chosen = [RELATIONS[index] for index in scores.argmax(1).tolist()]

    def _without(self, word: int, relations: Sequence[str]) -> Matrix:
        return np.where(_among(tuple(relations)), -np.inf, self.scores[word])

    def forbid(self, word: int, relations: Sequence[str]) -> None:
        self.scores[word] = self._without(word, relations)
        self.chosen[word] = RELATIONS[self.scores[word].argmax()]

    def keep_one(self, words: Sequence[int], relations: Sequence[str]) -> bool:
        """Leave the relation to the word that would lose most without it. Says whether anything changed."""
        rivals = [word for word in words if self.chosen[word] in relations]
        if len(rivals) < 2:
            return False
        rivals.sort(key=lambda word: self.scores[word].max() - self._without(word, relations).max())
        for word in rivals[:-1]:
            self.forbid(word, relations)
        return True

    def pair_objects(self, first: int, second: int) -> None:
        """Each word was scored alone, and so was not told that the other is there, as in "gave us a kite"."""
        wanted = {first: "iobj", second: "obj"}
        losses = []
        for word, name in wanted.items():
            scores = self.scores[word]
            losses.append(scores.max() - scores[RELATIONS.index(name)])
        if self.chosen[first] == "obj" and max(losses) < _OPEN_TO_OBJECT:
            for word, name in wanted.items():
                self.forbid(word, [other for other in RELATIONS if other not in (name, "dep")])

    def settle(self, head_tag: str, words: Sequence[int]) -> None:
        """Make the dependents of one head agree with each other and with it."""
        changed = True
        while changed:
            changed = self.keep_one(words, _SUBJECTS) | self.keep_one(words, _OBJECTS)
            relations = {self.chosen[word] for word in words}
            unfit = ["fixed"] if head_tag == "PROPN" else []
            if head_tag in _NOUNS and relations.isdisjoint(("cop", *_SUBJECTS)):
                unfit.append("obl")
            for word in words:
                if self.chosen[word] in unfit:
                    self.forbid(word, unfit)
                    changed = True


def best_relations(tags: Sequence[str], heads: Sequence[int], scores: Matrix) -> list[str]:
    """`scores` is [token, relation]. A word's dependents are settled first, since they limit what it can be."""
    allowed = np.array([_FITS[tag] for tag in tags])
    allowed[np.array(heads) > np.arange(len(heads))] &= ~_RIGHTWARD
    choices = _Choices(np.where(allowed, scores, -np.inf))
    dependents: list[list[int]] = [[] for _ in tags]
    for word, head in enumerate(heads):
        if head >= 0 and tags[word] != "PUNCT":
            dependents[head].append(word)
    top_down = [heads.index(-1)]
    for word in top_down:
        top_down += dependents[word]
    for head in reversed(top_down):
        if words := dependents[head]:
            chosen = choices.chosen
            after = (word for word in words if word > head and chosen[word] in ("obj", "obl"))
            bare = [word for word in after if all(chosen[own] != "case" for own in dependents[word])]
            if len(bare) > 1 and tags[bare[1]] == "NOUN":
                choices.pair_objects(*bare[:2])
            choices.settle(tags[head], words)
            below = {choices.chosen[word] for word in words}
            unfit = [relation for relation, under in _UNDER.items() if not below <= under]
            choices.forbid(head, unfit)
    by_word = zip(tags, choices.chosen, strict=True)
    relations = ["punct" if tag == "PUNCT" else relation for tag, relation in by_word]
    return ["root" if head < 0 else name for head, name in zip(heads, relations, strict=True)]
