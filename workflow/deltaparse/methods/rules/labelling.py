"""The refined rules' relations. Where the rules cannot tell, they name several, the likeliest first."""

from collections.abc import Sequence

import numpy as np

from deltaparse.decode.constraints import Constraints
from deltaparse.decode.labels import RELATIONS
from deltaparse.decode.orient import NOMINAL, LabelledTree, orient
from deltaparse.decode.spanning import edges_of
from deltaparse.methods.rules.habits import NOUNS, Habits
from deltaparse.treebank.text import Matrix, Text

Choices = tuple[str, ...]
_SUBJECT_CASES, _OBJECT_CASES = ("Nom", "Erg"), ("Acc", "Par", "Gen")


class _RefinedTree(LabelledTree):
    def __init__(self, text: Text, heads: Sequence[int], habits: Habits) -> None:
        super().__init__(text.tags or (), heads)
        self.habits = habits
        self.cases, self.forms, self.kinds = map(text.feature, ("Case", "VerbForm", "PronType"))
        self.reflexive, self.polarity = map(text.feature, ("Reflex", "Polarity"))

    def choices(self, word: int) -> Choices:
        plain, tag, head = self.relation(word), self.tags[word], self.heads[word]
        # An adjective that is the root is a predicate, with a copula or without.
        if plain in ("nsubj", "obj", "obl") and (
            self.is_clause(head) or (self.tags[head], self.heads[head]) == ("ADJ", -1)
        ):
            return self._of_argument(word, head)
        if plain in ("acl", "amod", "advcl", "ccomp", "xcomp") and self.is_clause(word):
            return self._of_dependent_clause(word, head, plain)
        if plain in ("compound", "nmod", "flat", "nummod") and tag in NOMINAL:
            return self._of_modifier(word, head, plain)
        if plain == "conj" and tag in NOUNS and not self.has(word, "CCONJ"):
            return "conj", "appos"
        if plain == "appos":
            return ("conj", "appos") if tag == self.tags[head] else ("appos", "conj")
        if plain == "compound" and tag == "ADP" and self.habits.has_postpositions:
            return "case", "mark"
        if tag == "PART":
            return self._of_particle(word, head, plain)
        if tag == "ADJ" and plain == "xcomp":
            return ("advmod", "xcomp", "advcl", "compound") if word < head else ("xcomp", "advmod")
        return (plain,)

    def _of_argument(self, word: int, head: int) -> Choices:
        case, habits = self.cases[word], self.habits
        if self.reflexive[word] and self.tags[word] == "PRON" and not self.dependents[word]:
            return "expl", "obj", "iobj"
        if habits.is_head_final and not case:
            # The roles are marked by particles or endings that no tag tells apart.
            is_marked = self.has(word, "ADP")
            if is_marked:
                return "obl", "nsubj", "obj"
            return self.relation(word), "nsubj", "obj", "obl", "compound"
        if word not in self.arguments(head):
            return ("obl",)
        if case == "Dat":
            return "iobj", "obl"
        if case and case not in (*_SUBJECT_CASES, *_OBJECT_CASES):
            return ("obl",)
        core_cases = "", *_SUBJECT_CASES, *_OBJECT_CASES
        core = [other for other in self.arguments(head) if self.cases[other] in core_cases]
        subject = self._subject(head, core)
        if word == subject:
            precedes_its_verb = self.habits.order.verb_final and self.tags[head] == "VERB"
            may_be_object = precedes_its_verb and self.tags[word] != "PRON"
            return ("nsubj", "obj", "compound") if may_be_object and len(core) == 1 else ("nsubj",)
        if self.tags[head] != "VERB":
            return ("obl",)
        if subject is None and not case and word > head and self._may_have_subject_after(head):
            return "obj", "nsubj"
        return self._of_object(word, head, [other for other in core if other != subject])

    def _may_have_subject_after(self, verb: int) -> bool:
        """A conjunct shares its subject with its head, and an infinitive has none."""
        return self.forms[verb] in ("Fin", "") and not self.has(verb, "CCONJ", "PART")

    def _subject(self, head: int, core: list[int]) -> int | None:
        """The nearest one before the predicate that can be, or in a verb-final language the first. Case comes first."""
        possible = [word for word in core if self.cases[word] not in _OBJECT_CASES]
        auxiliaries = [word for word in self.dependents[head] if self.tags[word] == "AUX"]
        copulas = [] if self.tags[head] == "VERB" else auxiliaries
        before = [word for word in possible if word < min([head, *copulas])]
        if before:
            takes_the_first = self.habits.order.verb_final or "Rel" in self.kinds[before[-1]]
            return before[0] if takes_the_first else before[-1]
        for word in possible:
            case_shows_it = self.cases[word] and self.habits.marks_nouns_as_objects
            if self.tags[head] != "VERB" or case_shows_it:
                return word
        return None

    def _of_object(self, word: int, head: int, others: list[int]) -> Choices:
        nouns = [other for other in others if self.tags[other] in NOUNS]
        by_case = [other for other in nouns if self.cases[other] in _OBJECT_CASES]
        after = [other for other in others if other > head]
        if by_case:
            return ("obj",) if word == by_case[0] else ("obl", "iobj", "nsubj")
        if self.habits.order.verb_final:
            return ("obj", "compound") if word == others[-1] else ("obl", "obj")
        if word < head:
            return ("obj", "iobj", "expl") if self.tags[word] == "PRON" and not after else ("obl",)
        roles = ["obj"]
        if len(after) > 1:
            second = after[1]
            is_a_noun_phrase = self.tags[second] == "NOUN" and self.has(second, "DET", "PRON")
            if is_a_noun_phrase and "PUNCT" not in self.tags[head:second]:
                roles = ["iobj", "obj"]
        return (dict(zip(after, roles, strict=False)).get(word, "obl"),)

    def _of_dependent_clause(self, word: int, head: int, plain: str) -> Choices:
        has_subject = any(argument < word for argument in self.arguments(word))
        if plain in ("acl", "amod"):
            return ("acl",) if self.habits.is_head_final else (plain,)
        if word < head:
            return "advcl", "ccomp", "xcomp", "csubj"
        start = min([word, *self.dependents[word]])
        between = self.tags[head + 1 : start]
        follows_at_once = all(tag in ("PUNCT", "ADV", "PRON", "PART") for tag in between)
        if self.has(word, "SCONJ", "ADP") and not follows_at_once:
            return ("advcl",)
        if self.has(word, "SCONJ"):
            return ("xcomp", "advcl") if self.forms[word] == "Inf" else ("ccomp", "advcl")
        if "PUNCT" in self.tags[head:start] and (has_subject or self.forms[word] in ("Fin", "")):
            return ("ccomp", "parataxis") if follows_at_once else ("conj", "parataxis", "advcl")
        if has_subject or self.forms[word] == "Fin":
            return ("ccomp",) if follows_at_once else ("ccomp", "advcl", "parataxis")
        return ("xcomp",) if follows_at_once else ("advcl", "xcomp")

    def _of_modifier(self, word: int, head: int, plain: str) -> Choices:
        tag = self.tags[word]
        if self.cases[word] == "Gen" and tag != "NUM" and not tag == self.tags[head] == "PROPN":
            return ("nmod",)
        if plain == "nummod" and word > head:
            return "nummod", "nmod"
        if plain == "nmod" and word > head and tag != "PRON" and not self.has(word, "ADP", "PART"):
            return ("nmod", "appos", "flat") if tag == "PROPN" else ("nmod", "compound", "appos")
        lacks_postpositions = not self.habits.has_many_postpositions
        if plain == "compound" and lacks_postpositions and self.habits.is_head_final:
            return "nmod", "compound"
        return (plain,)

    def _of_particle(self, word: int, head: int, plain: str) -> Choices:
        if self.polarity[word] == "Neg":
            return ("advmod",)
        if word < head and self.forms[head] != "Inf" and plain != "advmod":
            return "advmod", "mark"
        return (plain,)


def relation_choices(text: Text, heads: Sequence[int], habits: Habits) -> list[Choices]:
    """For each token. `heads` are those of the words that are not punctuation, among those words."""
    words = text.scored
    edges = [(words[i], words[j]) for i, j in edges_of(list(heads))]
    root = words[heads.index(-1)] if words else None
    tree = _RefinedTree(text, orient(text, edges, Constraints(), root), habits)
    return [tree.choices(token) for token in range(len(text))]


def relation_scores(text: Text, heads: Sequence[int], habits: Habits) -> Matrix:
    """[token, relation]. Below its choices, a word has those that are right most often."""
    scores = np.zeros((len(text), len(RELATIONS)), dtype=np.float32)
    for row, choices in zip(scores, relation_choices(text, heads, habits), strict=True):
        ranked = dict.fromkeys([*choices, "obl", "nmod", "dep"])
        row[[RELATIONS.index(relation) for relation in ranked]] = np.arange(len(ranked), 0, -1)
    return scores
