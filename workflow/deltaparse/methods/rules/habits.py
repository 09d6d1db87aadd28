"""What the refined rules learn about a language from its words, tags and features. No head is read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.special import logit

from deltaparse.methods.rules.rulebook import LEFT, RIGHT, WordOrder
from deltaparse.treebank.text import Text

NOUNS = ("NOUN", "PROPN")
# A word in lower case, and its tag.
Word = tuple[str, str]
# An ADP opens a sentence at a third of its usual rate in English, and next to never if it is a postposition.
_OPENING_RATE = 0.2
# A fifth of Japanese words are postpositions, and a fiftieth of Turkish ones.
_MANY_POSTPOSITIONS = 0.1
_NEUTRAL_SIGHTINGS, _STRONGEST_LIKING = 5, 2


def _likings(texts: list[Text], tags: tuple[str, ...], side: int, neighbours: tuple[str, ...]) -> dict[Word, float]:
    """For each word with these tags: its log odds of having such a neighbour on this side, less those of its tag."""
    seen, beside = Counter[Word | str](), Counter[Word | str]()
    for text in texts:
        framed = ("PUNCT", *(text.tags or ()), "PUNCT")
        for place, (form, tag) in enumerate(zip(text.words, framed[1:-1], strict=True), 1):
            if tag in tags:
                for key in ((form.lower(), tag), tag):
                    seen[key] += 1
                    beside[key] += framed[place + side] in neighbours
    likings = {}
    for word in (key for key in seen if isinstance(key, tuple)):
        usual = (beside[word[1]] + 1) / (seen[word[1]] + 2)
        own = (beside[word] + _NEUTRAL_SIGHTINGS * usual) / (seen[word] + _NEUTRAL_SIGHTINGS)
        likings[word] = float(np.clip(logit(own) - logit(usual), -_STRONGEST_LIKING, _STRONGEST_LIKING))
    return likings


def _side_of_possessed(texts: list[Text]) -> int:
    """Whether a genitive more often has a noun after it or before it."""
    lead = 0
    for text in texts:
        framed = ("PUNCT", *(text.tags or ()), "PUNCT")
        for word, case in enumerate(text.feature("Case")):
            before, tag, after = framed[word : word + 3]
            if case == "Gen" and tag in NOUNS and before != "ADP":
                lead += (after in NOUNS) - (before in NOUNS)
    return RIGHT if lead > 0 else LEFT


@dataclass(frozen=True)
class Habits:
    """The default says nothing, for a language that is not known."""

    order: WordOrder = field(default_factory=WordOrder)
    has_postpositions: bool = False
    has_many_postpositions: bool = False
    possessed_noun: int = LEFT
    """On which side of a genitive its noun stands."""
    marks_nouns_as_objects: bool = False
    """Whether nouns have an accusative, so that a nominative one is a subject."""
    beside_verbs: Mapping[Word, float] = field(default_factory=dict)
    """How much an adposition likes a verb, an adverb or a break on the side that is away from its noun."""
    before_nouns: Mapping[Word, float] = field(default_factory=dict)
    """How much a pronoun likes a noun after it."""

    @property
    def is_head_final(self) -> bool:
        return self.order.verb_final and self.has_postpositions

    @classmethod
    def learn(cls, given: Iterable[Text]) -> "Habits":
        texts = [text for text in given if text.tags and text.scored]
        if not texts:
            return cls()
        order, tags = WordOrder.learn(texts), Counter(tag for text in texts for tag in text.scored_tags)
        adpositions = tags["ADP"] / tags.total()
        opening = np.mean([text.scored_tags[0] == "ADP" for text in texts])
        postpositions = bool(opening <= _OPENING_RATE * adpositions)
        if order.verb_final and postpositions:
            sides = {**order.sides, "ADP": LEFT, "AUX": LEFT, "PART": LEFT}
            order = replace(order, sides=sides, modified_noun=RIGHT)
            beside_verbs = _likings(texts, ("ADP", "PART"), RIGHT, ("VERB", "ADV", "PUNCT"))
        else:
            beside_verbs = _likings(texts, ("ADP",), LEFT, ("VERB", "ADV", "PUNCT"))
        cases = Counter(
            case
            for text in texts
            for case, tag in zip(text.feature("Case"), text.tags or (), strict=True)
            if tag in NOUNS
        )
        return cls(
            order=order,
            has_postpositions=postpositions,
            has_many_postpositions=postpositions and adpositions > _MANY_POSTPOSITIONS,
            possessed_noun=_side_of_possessed(texts),
            marks_nouns_as_objects=cases["Acc"] + cases["Par"] > 0,
            beside_verbs=beside_verbs,
            before_nouns=_likings(texts, ("PRON",), RIGHT, NOUNS),
        )
