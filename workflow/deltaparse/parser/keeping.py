"""Keeps the heads and relations that a sentence already has, while the rest of it is decoded."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from deltaparse.decode.constraints import Constraints
from deltaparse.decode.labels import RELATIONS
from deltaparse.errors import InputError
from deltaparse.methods.base import Scores
from deltaparse.systems import System
from deltaparse.systems.trees import Tree, as_given, to_trees
from deltaparse.treebank.sentence import DEPREL, Sentence, main_relation
from deltaparse.treebank.text import Matrix, Text

# More than any tree could gain from all its other arcs.
_PENALTY = 1e5
_ROLES = {"nsubj": "nsubj", "csubj": "nsubj", "obj": "obj"}


@dataclass(frozen=True)
class Kept:
    """By token. The root's head is -1."""

    heads: dict[int, int]
    relations: dict[int, str]

    @classmethod
    def of(cls, sentence: Sentence) -> "Kept":
        rows, heads = list(enumerate(sentence.word_rows)), dict(sentence.given_heads)
        for token, _ in rows:
            if sentence.relation(token) == "root":
                heads.setdefault(token, -1)
        if list(heads.values()).count(-1) > 1:
            raise InputError(f"{sentence.origin}: two words are marked as the root")
        # A head that is given outweighs the relation `root`.
        relations = {}
        for token, row in rows:
            if main_relation(row[DEPREL]) not in ("_", "root") and heads.get(token) != -1:
                relations[token] = row[DEPREL]
        return cls(heads, relations)

    def for_decoding(self, text: Text) -> Text:
        """Punctuation is left out of the tree, unless it is the root or something hangs from it."""
        needed = {token if head < 0 else head for token, head in self.heads.items()}
        left_out = (mark and token not in needed for token, mark in enumerate(text.punctuation))
        return replace(text, punctuation=tuple(left_out))

    def favoured(self, scores: Scores) -> Scores:
        size = len(next(iter(scores.matrices.values())))
        penalties = np.zeros((size, size))
        for token in self.relations:
            penalties[token, token] = _PENALTY
        for token, head in self.heads.items():
            penalties[:, token] = _PENALTY
            penalties[token if head < 0 else head, token] = 0
        matrices: dict[str, Matrix] = {
            name: np.nan_to_num(matrix) - penalties for name, matrix in scores.matrices.items()
        }
        labels = None if scores.relations is None else scores.relations.copy()
        for token, name in self.relations.items():
            if labels is not None and main_relation(name) in RELATIONS:
                labels[token, RELATIONS.index(main_relation(name))] = _PENALTY
        return replace(scores, matrices=matrices, relations=labels)

    def is_in(self, tree: Tree, text: Text) -> bool:
        of_words = {token: head for token, head in self.heads.items() if not text.punctuation[token]}
        return all((tree.heads or [])[token] == head for token, head in of_words.items())

    def _make_way(self, relations: list[str], heads: Sequence[int], tags: Sequence[str]) -> None:
        """A head has one subject and one object. A word whose place a kept word has taken gets the other, if it can."""
        for token, head in enumerate(heads):
            role = _ROLES.get(main_relation(relations[token]))
            if token in self.relations or not role:
                continue
            dependents = [other for other, its_head in enumerate(heads) if its_head == head]
            others = [other for other in dependents if other != token]
            roles = {other: _ROLES.get(main_relation(relations[other])) for other in others}
            if any(roles[other] == role for other in others if other in self.relations):
                free = "obj" if role == "nsubj" else "nsubj"
                can_have_it = tags[head] == "VERB" and free not in roles.values()
                relations[token] = free if can_have_it else "dep"

    def written_into(self, tree: Tree) -> Tree:
        """Adds what the decoder does not choose: the heads of punctuation, and relations as they were spelt."""
        heads = [self.heads.get(token, head) for token, head in enumerate(tree.heads or ())]
        if not tree.relations:
            return replace(tree, heads=heads)
        relations = list(tree.relations)
        for token, name in self.relations.items():
            if heads[token] >= 0:
                relations[token] = name
        if tree.tags:
            self._make_way(relations, heads, tree.tags)
        return replace(tree, heads=heads, relations=relations)


def around_kept_heads(
    sentences: Sequence[Sentence],
    system: System,
    constraints: Constraints,
    scores: Mapping[str, Sequence[Scores]],
    directed: Sequence[str],
) -> list[Tree]:
    """Where the given arcs cross, or break another of the system's constraints, any tree is allowed."""
    trees = []
    for number, sentence in enumerate(sentences):
        kept = Kept.of(sentence)
        text = kept.for_decoding(sentence.text)
        own = {}
        for name, rows in scores.items():
            own[name] = [kept.favoured(rows[number]) if name in directed else rows[number]]
        (tree,) = to_trees([text], system, constraints, own, directed=directed)
        if not kept.is_in(tree, text):
            (tree,) = to_trees([text], system, Constraints(), own, directed=directed)
        trees.append(kept.written_into(as_given(tree, sentence.text, text)))
    return trees
