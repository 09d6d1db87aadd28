"""What a language's tag sequences say about its word order. No head is read."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from itertools import groupby, pairwise

import numpy as np

from deltaparse.treebank.text import Text

LEFT, RIGHT = -1, 1
# As if a tag had also been seen this often with no preference, so that a rare one gets a weak side.
_NEUTRAL_SIGHTINGS = 5
# German has .6 and is not verb-final in main clauses. Japanese, Korean and Turkish have .8.
_VERB_FINAL_SHARE = 2 / 3


@dataclass(frozen=True)
class WordOrder:
    """The default says nothing, for a language that is not known."""

    sides: Mapping[str, float] = field(default_factory=dict)
    """Where a tag's head lies, from `LEFT` through 0 for no preference to `RIGHT`."""
    verb_final: bool = False
    modified_noun: int = 0
    """On which side of an adjective its noun stands."""

    @classmethod
    def learn(cls, texts: Iterable[Text]) -> "WordOrder":
        """A tag that opens stretches between punctuation marks more than it closes them has its head to the right."""
        opens, closes, last_words = Counter[str](), Counter[str](), Counter[str]()
        neighbours = Counter[tuple[str, str]]()
        for tags in (text.tags for text in texts if text.tags):
            neighbours.update(pairwise(tags))
            for is_mark, run in groupby(tags, key=lambda tag: tag == "PUNCT"):
                if not is_mark:
                    stretch = list(run)
                    opens[stretch[0]] += 1
                    closes[stretch[-1]] += 1
            content = [tag for tag in tags if tag in ("NOUN", "PROPN", "VERB")]
            if "VERB" in content and len(set(content)) > 1:
                last_words[content[-1]] += 1
        sides = {
            tag: (opens[tag] - closes[tag]) / (seen + _NEUTRAL_SIGHTINGS) for tag, seen in (opens + closes).items()
        }
        verb_final = last_words["VERB"] > _VERB_FINAL_SHARE * last_words.total()
        return cls(sides, verb_final, int(np.sign(neighbours["ADJ", "NOUN"] - neighbours["NOUN", "ADJ"])))
