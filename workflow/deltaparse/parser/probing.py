"""Measures the items of an experiment."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from deltaparse.config.scorers import ForwardCmi
from deltaparse.parser.items import Item
from deltaparse.progress import progress
from deltaparse.report.probed import Probed
from deltaparse.scorers.base import Resources
from deltaparse.scorers.pair import dependence
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.text import Text


def _commonest_tag(word: str, lexicon: Lexicon) -> str:
    """Or one that the lexicon lacks, which then stands for all its words."""
    seen = {tag: words.get(word, 0) + words.get(word.lower(), 0) for tag, words in lexicon.counts.items()}
    return max(seen, key=lambda tag: seen[tag]) if any(seen.values()) else "any word"


def _row(item: Item, text: Text, settings: ForwardCmi, resources: Resources) -> dict[str, Any]:
    i, j = item.first, item.second
    if settings.pos and text.tags is None:
        text = replace(text, tags=tuple(_commonest_tag(word, resources.lexicon) for word in text.words))
    found = dependence(text, i, j, settings, resources, item.substitutes, item.outcomes)
    classes = (text.tags[i], text.tags[j]) if settings.pos and text.tags else ("the masked model's", "any word")
    return {
        **{"item": item.item, "condition": item.condition, "sentence": item.marked},
        **{"first": text.words[i], "second": text.words[j], "score": found.score, "se": found.se},
        "substitutes": ", ".join(item.substitutes) or f"{classes[0]} ({found.substitutes} different)",
        "outcomes": ", ".join(item.outcomes) or classes[1],
    }


def probe(items: Sequence[Item], texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> Probed:
    """`texts` are the items' own, with a tagger's tags if there is one."""
    for item, text in zip(items, texts, strict=True):
        resources.target.check(text.crop(0, item.second + 1), item.sentence.origin)
    rows, bar = [], progress("probing", len(items))
    for item, text in zip(items, texts, strict=True):
        rows.append(_row(item, text, settings, resources))
        bar.update(1)
    return Probed.of(rows, resources.target.name, settings.candidates)
