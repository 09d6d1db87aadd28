"""The refined rules: the universal rules, with terms for phrases, case and each language's habits."""

from collections.abc import Sequence
from typing import Literal

from pydantic import Field, FiniteFloat

from deltaparse.config.base import Section
from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import Rules
from deltaparse.treebank.text import Text


class Refinements(Section):
    """Terms that are added to the rules. A language is head-final if it is verb-final and has postpositions.

    A noun is a NOUN or a PROPN. Case, finite verbs, participles and relative pronouns are read from FEATS.
    """

    genitive: FiniteFloat = 3
    """A genitive with no ADP depends on the nearest noun, on the side that the language prefers."""
    other_case: FiniteFloat = -1
    """A noun with no ADP, in another case than the genitive, depends on a noun whose case differs."""
    participle: FiniteFloat = 2
    """A participle with no AUX depends on a noun."""
    relative_clause: FiniteFloat = 3.5
    """A clause with a relative pronoun depends on an earlier noun or pronoun."""
    finite_root: FiniteFloat = 1.5
    """The root is a finite verb."""
    clause_root: FiniteFloat = 2
    """The root is a verb, or has an AUX."""
    non_finite_root: FiniteFloat = -4
    """The root is a verb with no AUX that is not finite, or it has a relative pronoun."""
    across_subordinator: FiniteFloat = -2
    """A word that is no clause has its head beyond a SCONJ or a relative pronoun."""
    verb_before_head: FiniteFloat = -1.5
    """A verb depends on a later verb or noun. Not in head-final languages."""
    verb_before_noun: FiniteFloat = 1.5
    """In a head-final language, a verb depends on one of the next two nouns, with no verb or punctuation between."""
    verb_after_verb: FiniteFloat = 1.5
    """In a verb-final language, a verb depends on an earlier verb."""
    after_noun: FiniteFloat = 2.5
    """In a verb-final language with prepositions, such as Persian, a content word depends on an earlier noun."""
    noun_before_noun: FiniteFloat = -2.5
    """A noun depends on a later noun, though it has a preposition, or though adjectives follow their nouns."""
    argument_of_noun: FiniteFloat = -1.5
    """In a head-final language that has few postpositions, a noun or a pronoun depends on a later noun."""
    last_of_compound: FiniteFloat = 3.5
    """In one that has many, a noun or a number depends on the last noun of its run."""
    next_noun: FiniteFloat = 1
    """A noun depends on the noun beside it, on the side where an adjective's noun stands."""
    inside_compound: FiniteFloat = -2
    """Where adjectives precede nouns, an ADJ, DET or ADP depends on a noun before a noun, neither a genitive."""
    name_chain: FiniteFloat = 1.5
    """A PROPN depends on the PROPN before it."""
    listed_noun: FiniteFloat = 1.5
    """A noun with no ADP, after a punctuation mark, depends on an earlier noun, with no verb between."""
    measure: FiniteFloat = 6
    """Where adjectives precede nouns, a noun with a NUM and no ADP depends on the ADJ or ADV after it: "days old"."""
    verbal_adposition: FiniteFloat = -1.5
    """A noun heads a phrase. It is multiplied by how much the phrase's adposition likes to stand beside verbs."""
    possessive: FiniteFloat = 1.5
    """A pronoun depends on a later noun. It is multiplied by how much that pronoun likes to stand before nouns."""
    adposition_of_pronoun: FiniteFloat = 2
    """An ADP depends on the pronoun beside it."""
    intensifier: FiniteFloat = 1.5
    """An ADV depends on the ADV, ADJ or NUM after it."""
    conjunction_of_verb: FiniteFloat = 1.5
    """A CCONJ depends on a verb."""


class RefinedRules(Rules):
    """The rules that teach the students, as a control for them."""

    method: Literal["refined-rules"] = "refined-rules"  # type: ignore[assignment]
    refinements: Refinements = Field(default_factory=Refinements)
    """The terms that are added."""

    def describe(self) -> list[str]:
        return [*super().describe(), "given the treebank's features"]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.rules.refined import score

        return score(texts, self, resources)
