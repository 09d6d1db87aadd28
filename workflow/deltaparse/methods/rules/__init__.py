"""The universal rules, a directed scorer with no model."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal

import yaml
from pydantic import Field, FiniteFloat

from deltaparse.config.base import UPOS, Section, Tag
from deltaparse.files import project_file
from deltaparse.methods.base import Need, Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Text


class ArcRule(Section):
    """A score for arcs between these tags."""

    heads: tuple[Tag, ...]
    """The head has one of these tags."""
    dependents: tuple[Tag, ...] = Field(default_factory=lambda: UPOS)
    """The dependent has one of these. Left out, it may have any."""
    score: FiniteFloat
    """Added to the arc's score."""


class SecondOrder(Section):
    """Terms that depend on a word's own dependents. Each is multiplied by the probability that it applies."""

    copular: FiniteFloat = 0
    """A word that has an AUX and is no verb takes this share of what a verb scores more, as a head and as the root."""
    marked_root: FiniteFloat = 0
    """The root has an ADP and no AUX, or is a verb with a SCONJ or a PART, or has a CCONJ past the second word."""
    later_root: FiniteFloat = 0
    """For each of up to two clauses before the root that have no SCONJ, PART or CCONJ. Not in verb-final languages."""
    conjunct_before_head: FiniteFloat = 0
    """A word with a CCONJ has its head to its right."""
    conjunct_of_another_tag: FiniteFloat = 0
    """A word with a CCONJ has a head of another tag."""
    clause_before_head: FiniteFloat = 0
    """A clause with no SCONJ or PART has a later clause as its head. Not in verb-final languages."""
    across_adposition: FiniteFloat = 0
    """A word with an ADP heads a noun that has none, on the side where the ADP is."""
    noun_over_verb: FiniteFloat = 0
    """A NOUN or PROPN heads a VERB. It is added with these terms, so that it does not sway their probabilities."""


@cache
def _shipped() -> dict[str, Any]:
    table: dict[str, Any] = yaml.safe_load(project_file("resources/rules.yaml").read_bytes())
    return table


class RuleTable(Section):
    """A key that is left out comes from `resources/rules.yaml`."""

    arcs: tuple[ArcRule, ...] = Field(default_factory=tuple)
    """Scores by the tags of the head and the dependent."""
    roots: dict[Tag, FiniteFloat] = Field(default_factory=dict)
    """Scores for being the root, by tag."""
    distance: FiniteFloat = Field(default_factory=float)
    """The multiple of the log of an arc's length in words."""
    across_punctuation: FiniteFloat = Field(default_factory=float)
    """The score of an arc that passes over punctuation."""
    across_verb: FiniteFloat = Field(default_factory=float)
    """The score of an arc that passes over a verb, unless its dependent is one."""
    name: FiniteFloat = Field(default_factory=float)
    """The score of an arc from the first of a run of PROPN to another of them."""
    verb_final: FiniteFloat = Field(default_factory=float)
    """In a verb-final language, the score of an arc from a head on the left to a word that is no function word."""
    adjective_side: FiniteFloat = Field(default_factory=float)
    """The score of an arc from a noun to an adjective on the side where the language's adjectives seldom stand."""
    compound_side: FiniteFloat = Field(default_factory=float)
    """The same for an arc within a run of nouns, unless both are PROPN."""
    wrong_side: FiniteFloat = Field(default_factory=float)
    """The score of an arc whose head is on the other side than `sides` gives its dependent."""
    sides: dict[Tag, Literal["left", "right", "learnt"]] = Field(default_factory=dict)
    """Where a tag's head lies. `learnt` reads it from the treebank, and scales `wrong_side` by how clear it is."""
    second_order: SecondOrder | None = Field(default_factory=SecondOrder)
    """Terms for coordination, subordination and copulas, or null for none."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        return _shipped() | value if isinstance(value, dict) else value


class Rules(Scorer):
    """Directed scores from tags alone: the control for any system that is given tags."""

    method: Literal["rules"] = "rules"
    table: RuleTable = Field(default_factory=RuleTable)
    """The rules."""

    @property
    def needs(self) -> tuple[Need, ...]:
        table = self.table
        by_order = table.verb_final, table.adjective_side, table.compound_side, "learnt" in table.sides.values()
        return ("treebank",) if any(by_order) else ()

    @property
    def batch_work(self) -> float:
        """About a thousand sentences, because only those of one length share a chart."""
        return 500_000

    @property
    def stored(self) -> bool:
        return False

    @property
    def needs_tags(self) -> bool:
        return True

    @property
    def is_directed(self) -> bool:
        return True

    def describe(self) -> list[str]:
        phrases = ["no language model"]
        if self.table != RuleTable():
            phrases.append("not the shipped table")
        if self.needs:
            phrases.append("word order from the tags of the dataset's whole treebank")
        return [*phrases, *super().describe()]

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        from deltaparse.methods.rules.rulebook import score

        return score(texts, self, resources)
