"""How near `sweep` and `mh` come to delta-energy computed exactly, on real sentences and models."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from deltaparse.bench.setting import Setting
from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.decoding import Constraints, System, Term
from deltaparse.config.scorers import DeltaEnergy
from deltaparse.decode.system import decode
from deltaparse.evaluate.statistics import bootstrap_interval
from deltaparse.progress import log
from deltaparse.report.render import Table
from deltaparse.scorers import metropolis, sweep
from deltaparse.scorers.base import Matrix, Resources, batches, score
from deltaparse.scorers.candidates import word_class
from deltaparse.scorers.joint import dependence
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text

Pair = tuple[Text, int, int]
SMALL_CLASS = 10
OPEN_CANDIDATES = 12
_CLOSED = (*FUNCTION_TAGS, "PRON")
_OPEN = ("ADJ", "ADV", "NOUN", "PROPN", "VERB")


def exact_table(pair: Pair, firsts: Sequence[str], seconds: Sequence[str], resources: Resources) -> Matrix:
    """The log probability of the whole sentence with each two words in it."""
    (text, i, j), engine = pair, resources.target
    encoded = engine.encode([text.substitute({i: a, j: b}) for a, b in product(firsts, seconds)])
    totals, _ = engine.log_probs([pieces.ids for pieces in encoded])
    return np.array([total[-1] for total in totals]).reshape(len(firsts), len(seconds))


def _swept(pair: Pair, count: int, resources: Resources) -> tuple[list[list[str]], Matrix, Matrix]:
    """The candidates of one pair, their log weights, and sweep's table for them."""
    text, i, j = pair
    alone = Text(text.words, text.spaces, tuple(at not in (i, j) for at in range(len(text))), text.tags)
    draws = sweep.draw_candidates([text], DeltaEnergy(candidates=count), resources)
    first, second = draws[0, i], draws[0, j]
    ((*_, table),) = sweep.tables([alone], {(0, i): first, (0, j): second}, None, resources)
    return [first.words, second.words], first.log_weights[:, None] + second.log_weights, table


def _small_classes(pairs: Sequence[Pair], resources: Resources) -> Iterator[dict[str, Any]]:
    commonest = {tag: dict(Counter(words).most_common(SMALL_CLASS)) for tag, words in resources.lexicon.counts.items()}
    resources = replace(resources, words_by_tag=Lexicon(commonest))
    log.info("sampling %d pairs of small classes with the paper's chain", len(pairs))
    sampled = metropolis.estimate_pairs(pairs, DeltaEnergy(estimator="mh"), resources)
    for pair, (delta_energy, cmi) in zip(pairs, sampled, strict=True):
        firsts, seconds = (word_class(resources, pair[0], at, pos=True).words for at in pair[1:])
        exact = dependence(exact_table(pair, firsts, seconds, resources))
        estimates = {"mh": (delta_energy, cmi)}
        for name, count in (("sweep, 24 candidates", 24), ("sweep, whole classes", max(len(firsts), len(seconds)))):
            _, weights, table = _swept(pair, count, resources)
            found = dependence(table + weights)
            estimates[name] = found.delta_energy, found.cmi
        for name, values in estimates.items():
            for quantity, value, truth in zip(
                ("delta-energy", "cmi"), values, (exact.delta_energy, exact.cmi), strict=True
            ):
                yield {
                    "part": "small classes",
                    "estimator": name,
                    "quantity": quantity,
                    "estimate": value,
                    "exact": truth,
                }


def _open_classes(pairs: Sequence[Pair], resources: Resources) -> Iterator[dict[str, Any]]:
    log.info("enumerating the candidates of %d pairs of open classes", len(pairs))
    for pair in pairs:
        (firsts, seconds), weights, table = _swept(pair, OPEN_CANDIDATES, resources)
        value, truth = (
            dependence(each + weights).delta_energy for each in (table, exact_table(pair, firsts, seconds, resources))
        )
        name = f"sweep, {OPEN_CANDIDATES} candidates"
        yield {"part": "open classes", "estimator": name, "quantity": "delta-energy", "estimate": value, "exact": truth}


def _accuracy(sentences: Sequence[Sentence], count: int, resources: Resources) -> dict[str, Any]:
    log.info("parsing with %d candidates", count)
    settings, system = DeltaEnergy(candidates=count), System(scores=(Term(scorer="sweep"),))
    rules, counts = Constraints(leaves=FUNCTION_TAGS), []
    for batch in batches(sentences, settings, resources, lambda sentence: sentence.text):
        for sentence, scores in zip(batch, score([each.text for each in batch], settings, resources), strict=True):
            _, edges = decode(sentence.text, [scores.matrices["score"]], system, rules)
            counts.append((len(sentence.edges.keys() & edges), len(sentence.edges)))
    correct, total = np.array(counts).T
    low, high = bootstrap_interval(correct, total)
    row = {"part": "accuracy", "estimator": f"sweep, {count} candidates", "quantity": "uuas"}
    return row | {"estimate": correct.sum() / max(total.sum(), 1), "ci_low": low, "ci_high": high}


def compare(setting: Setting, pairs: int, sentences: int) -> Table:
    resources = setting.resources
    every = [(each.text.in_ascii_punctuation(), i, j) for each in setting.sentences for i, j in each.text.pairs()]
    every = [every[index] for index in np.random.default_rng(0).permutation(len(every))]
    small, large = (
        [(text, i, j) for text, i, j in every if text.tags and text.tags[i] in tags and text.tags[j] in tags]
        for tags in (_CLOSED, _OPEN)
    )
    sample = setting.sample(sentences)
    estimates = pd.DataFrame([*_small_classes(small[:pairs], resources), *_open_classes(large[:pairs], resources)])
    accuracies = [_accuracy(sample, count, resources) for count in (4, 8, 16, 24, 48)]

    rows = [["part", "estimator", "quantity", "n", "Spearman with exact", "median ratio to exact", "UUAS"]]
    for labels, group in estimates.groupby(["part", "estimator", "quantity"], sort=False):
        rank, ratio = spearmanr(group["estimate"], group["exact"])[0], (group["estimate"] / group["exact"]).median()
        rows.append([*map(str, labels), f"{len(group)} pairs", f"{rank:.2f}", f"{ratio:.2f}", ""])
    for row in accuracies:
        shown = f"{row['estimate']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]"
        rows.append([row["part"], row["estimator"], "delta-energy", f"{len(sample)} sentences", "", "", shown])
    notes = [
        f"Seeded pairs and sentences of {setting.name}; {setting}.",
        f"Small classes: function words and pronouns, with the {SMALL_CLASS} commonest words of each tag in all their "
        "spellings. Every combination is scored for the exact value, and mh runs the paper's whole chain.",
        "Open classes: exact means the full joint table over sweep's own candidates and weights.",
        "Accuracy is with function words as leaves, and has its 95% bootstrap interval.",
    ]
    return Table("Fidelity of the estimators", pd.concat([estimates, pd.DataFrame(accuracies)]), rows, notes)
