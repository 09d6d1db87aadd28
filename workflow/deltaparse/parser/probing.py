"""`probe`: forward CMI for marked pairs of words, with standard errors."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.special import entr, softmax

from deltaparse.methods.forward_cmi import ForwardCmi, candidate_pools, outcome_layer, outcomes_at
from deltaparse.methods.resources import Resources
from deltaparse.models import ROWS
from deltaparse.models.align import Ids
from deltaparse.parser.items import Item
from deltaparse.parser.probed import Probed
from deltaparse.progress import progress
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.text import UNSPACED, Matrix, Text


@dataclass(frozen=True)
class Measured:
    """In nats."""

    score: float
    se: float
    substitutes: int
    """How many different ones were run."""


def _log_probs_of_ending(sequences: Sequence[Ids], resources: Resources) -> Matrix:
    """That no letter or digit comes next. Without it, `yawn` would count all of `yawns`."""
    engine = resources.target
    endings = resources.once("endings", lambda: engine.tensor(engine.aligner.word_endings))
    states, paths = engine.states(sequences)
    last_nodes = [path[len(ids) - 1] for ids, path in zip(sequences, paths, strict=True)]
    last = states[engine.tensor(last_nodes)]
    tables = (engine.output.logits(part).log_softmax(-1) for part in last.split(ROWS))
    masses = [table[:, endings].logsumexp(-1).cpu().numpy() for table in tables]
    return np.concatenate(masses)


def _distributions(
    text: Text,
    i: int,
    j: int,
    words: Sequence[str],
    outcomes: Sequence[str],
    settings: ForwardCmi,
    resources: Resources,
) -> Matrix:
    """[substitute, outcome]: the model's distribution at j. Listed outcomes count with all their pieces."""
    engine, start = resources.target, text.crop(0, j + 1)
    if outcomes:
        variants = [start.substitute({i: word, j: last}) for word in words for last in outcomes]
        sequences = [pieces.ids for pieces in engine.encode(variants)]
        running_totals, _ = engine.log_probs(sequences)
        totals = [running[-1] for running in running_totals]
        logits = np.reshape(totals, (len(words), len(outcomes)))
        if not any(re.match(f"[{UNSPACED}]", outcome[-1]) for outcome in outcomes):
            logits += _log_probs_of_ending(sequences, resources).reshape(logits.shape)
    else:
        encoded = engine.encode([start.substitute({i: word}) for word in words])
        prefixes = [pieces.ids[: pieces.spans[j][0]] for pieces in encoded]
        states, paths = engine.states(prefixes)
        nodes = [path[len(prefix) - 1] for prefix, path in zip(prefixes, paths, strict=True)]
        layer = outcome_layer(outcomes_at(text, j, settings), resources)
        logits = layer(states[engine.tensor(nodes)]).cpu().numpy()
    probabilities: Matrix = softmax(logits.astype(np.float64), axis=1)
    return probabilities


def information(distributions: Matrix, weights: Matrix) -> float:
    """The mutual information between a row, drawn by `weights`, and a column drawn from that row."""
    of_the_mean = entr(weights @ distributions).sum()
    mean_of_rows = weights @ entr(distributions).sum(1)
    return max(float(of_the_mean - mean_of_rows), 0)


def jackknifed(distributions: Matrix, times: Matrix) -> tuple[float, float]:
    """`information` and its standard error, from rows that were drawn `times` times.

    A sample's own value is too low, since each row is part of the mean that it is compared with. Leaving each draw out
    in turn measures that bias along with the error.
    """
    total, entropies = times.sum(), entr(distributions).sum(1)
    others = (times @ distributions - distributions).clip(min=0) / (total - 1)
    without = entr(others).sum(1) - (times @ entropies - entropies) / (total - 1)
    mean = times @ without / total
    corrected = total * information(distributions, times / total) - (total - 1) * mean
    return float(corrected), float(np.sqrt((total - 1) / total * times @ (without - mean) ** 2))


def measure(
    text: Text,
    i: int,
    j: int,
    settings: ForwardCmi,
    resources: Resources,
    substitutes: Sequence[str] = (),
    outcomes: Sequence[str] = (),
) -> Measured:
    """Listed substitutes are equally likely. Others count by their frequency, and are drawn if there are too many."""
    log_q: Matrix
    if substitutes:
        words, log_q = substitutes, np.zeros(len(substitutes))
    else:
        words, log_q = candidate_pools([(text, i)], settings, resources)[0]
    weights = softmax(log_q)
    if substitutes or len(words) <= settings.candidates:
        distributions = _distributions(text, i, j, words, outcomes, settings, resources)
        return Measured(information(distributions, weights), 0, len(words))
    times = resources.rng(text, i, j).multinomial(settings.candidates, weights)
    drawn = np.flatnonzero(times)
    drawn_words = [words[at] for at in drawn.tolist()]
    distributions = _distributions(text, i, j, drawn_words, outcomes, settings, resources)
    return Measured(*jackknifed(distributions, times[drawn].astype(float)), len(drawn))


def _commonest_tag(word: str, lexicon: Lexicon) -> str:
    """Or one that the lexicon lacks, which then stands for all its words."""
    seen = {}
    for tag, counts in lexicon.counts.items():
        seen[tag] = counts.get(word, 0) + counts.get(word.lower(), 0)
    return max(seen, key=lambda tag: seen[tag]) if any(seen.values()) else "any word"


def _item_row(item: Item, text: Text, settings: ForwardCmi, resources: Resources) -> dict[str, Any]:
    i, j = item.first, item.second
    if settings.pos and text.tags is None:
        tags = [_commonest_tag(word, resources.lexicon) for word in text.words]
        text = replace(text, tags=tuple(tags))
    found = measure(text, i, j, settings, resources, item.substitutes, item.outcomes)
    first_class, second_class = "the masked model's", "any word"
    if settings.pos and text.tags:
        first_class, second_class = text.tags[i], text.tags[j]
    drawn = f"{first_class} ({found.substitutes} different)"
    return {
        "item": item.item,
        "condition": item.condition,
        "sentence": item.marked,
        "first": text.words[i],
        "second": text.words[j],
        "score": found.score,
        "se": found.se,
        "substitutes": ", ".join(item.substitutes) or drawn,
        "outcomes": ", ".join(item.outcomes) or second_class,
    }


def probe(items: Sequence[Item], texts: Sequence[Text], settings: ForwardCmi, resources: Resources) -> Probed:
    """`texts` are the items' own, with a tagger's tags if there is one."""
    for item, text in zip(items, texts, strict=True):
        resources.target.check(text.crop(0, item.second + 1), item.sentence.origin)
    rows, bar = [], progress("probing", len(items))
    for item, text in zip(items, texts, strict=True):
        rows.append(_item_row(item, text, settings, resources))
        bar.update(1)
    return Probed.of(rows, resources.target.name, settings.candidates)
