"""How near the estimators of delta-energy come to the exact value and to one another, on real sentences and models."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import product
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from deltaparse.bench import Setting
from deltaparse.bench.meters import operations
from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import InputError
from deltaparse.evaluate import bootstrap_interval
from deltaparse.methods.candidates import word_class
from deltaparse.methods.delta_energy import DeltaEnergy, joint, metropolis, sweep
from deltaparse.methods.delta_energy.metropolis import Pair
from deltaparse.methods.delta_energy.sweep import dependence
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import batches, score
from deltaparse.progress import log
from deltaparse.report.render import Table, number
from deltaparse.systems import System, Term
from deltaparse.systems.trees import decode
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix

SMALL_CLASS = 10
PAPER = DeltaEnergy(estimator="mh")
_FAST = (DeltaEnergy(estimator="joint"), DeltaEnergy(estimator="sweep"))
# `guided` aims at the sampler's score and not at the exact one, so it is set against the sampler alone.
_AGAINST_THE_SAMPLER = (DeltaEnergy(estimator="guided"), *_FAST)
_CLOSED = (*FUNCTION_TAGS, "PRON")
_OPEN = ("ADJ", "ADV", "NOUN", "PROPN", "VERB")


def exact_table(pair: Pair, firsts: Sequence[str], seconds: Sequence[str], resources: Resources) -> Matrix:
    """The log probability of the whole sentence with each two words in it."""
    (text, i, j), engine = pair, resources.target
    encoded = engine.encode([text.substitute({i: a, j: b}) for a, b in product(firsts, seconds)])
    totals, _ = engine.log_probs([pieces.ids for pieces in encoded])
    return np.array([total[-1] for total in totals]).reshape(len(firsts), len(seconds))


def _of_one_pair(pair: Pair, settings: DeltaEnergy, resources: Resources) -> tuple[float, float]:
    """Delta-energy and CMI by a fast estimator, without the cost of the sentence's other pairs."""
    text, i, j = pair
    alone = replace(text, punctuation=tuple(at not in (i, j) for at in range(len(text))))
    everywhere = sweep.draw_candidates([text], settings, resources)
    draws = {(0, word): everywhere[0, word] for word in (i, j)}
    if settings.estimator == "joint":
        (table,) = joint.tables([alone], draws, settings, resources)
    else:
        (table,) = sweep.tables([alone], draws, None, resources)
    found = dependence(sweep.weighted(table, draws))
    return found.delta_energy, found.cmi


def _small_classes(pairs: Sequence[Pair], resources: Resources) -> Iterator[dict[str, Any]]:
    commonest = {}
    for tag, words in resources.lexicon.counts.items():
        commonest[tag] = dict(Counter(words).most_common(SMALL_CLASS))
    resources = replace(resources, words_by_tag=Lexicon(commonest))
    log.info("sampling %d pairs of small classes with the paper's chain", len(pairs))
    by_the_sampler = metropolis.estimate_pairs(pairs, PAPER, resources)
    for pair, sampled in zip(pairs, by_the_sampler, strict=True):
        firsts, seconds = (word_class(resources, pair[0], at, pos=True).words for at in pair[1:])
        exact = dependence(exact_table(pair, firsts, seconds, resources))
        estimates = {"mh": sampled}
        estimates |= {fast.estimator: _of_one_pair(pair, fast, resources) for fast in _FAST}
        for name, (delta_energy, cmi) in estimates.items():
            row = {"part": "small classes", "estimator": name, "against": "exact"}
            values = {"estimate": delta_energy, "exact": exact.delta_energy}
            yield row | {"quantity": "delta-energy"} | values
            yield row | {"quantity": "cmi", "estimate": cmi, "exact": exact.cmi}


def _operations(resources: Resources) -> float:
    return sum(operations(resources.target)) + sum(operations(resources.proposal))


def _open_classes(pairs: Sequence[Pair], resources: Resources) -> Iterator[dict[str, Any]]:
    """No exact value can be had, so the measure is `mh`, and the bar is its agreement with itself."""
    log.info("sampling %d pairs of open classes with the paper's chain, twice", len(pairs))
    before = _operations(resources)
    estimates = {}
    for seed in (0, 1):
        found = metropolis.estimate_pairs(pairs, PAPER, resources.with_seed(seed))
        estimates[f"mh, seed {seed}"] = [value for value, _ in found]
    costs = dict.fromkeys(estimates, (_operations(resources) - before) / len(pairs) / 2)
    for settings in _AGAINST_THE_SAMPLER:
        values, spent = [], 0.0
        for text, i, j in pairs:
            before = _operations(resources)
            values.append(float(score([text], settings, resources)[0].matrices["score"][i, j]))
            spent += (_operations(resources) - before) / len(text.pairs())
        estimates[settings.estimator], costs[settings.estimator] = values, spent / len(pairs)
    chains = "mh, seed 0", "mh, seed 1"
    cheaper = [settings.estimator for settings in _AGAINST_THE_SAMPLER]
    comparisons = [(chains[1], chains[0]), *product(cheaper, chains)]
    for name, against in comparisons:
        row: dict[str, Any] = {"part": "open classes", "estimator": name, "against": against}
        row["quantity"] = "delta-energy"
        for value, other in zip(estimates[name], estimates[against], strict=True):
            yield row | {"estimate": value, "exact": other, "gigaflops": costs[name] / 1e9}


def _accuracy(sentences: Sequence[Sentence], count: int, resources: Resources) -> dict[str, Any]:
    log.info("parsing with %d candidates", count)
    settings, system = DeltaEnergy(candidates=count), System(scores=(Term(scorer="sweep"),))
    constraints, counts = Constraints(leaves=FUNCTION_TAGS), []
    for batch in batches(sentences, settings, resources, lambda sentence: sentence.text):
        texts = [sentence.text for sentence in batch]
        for sentence, scores in zip(batch, score(texts, settings, resources), strict=True):
            _, edges = decode(sentence.text, [scores.matrices["score"]], system, constraints)
            counts.append((len(sentence.edges.keys() & edges), len(sentence.edges)))
    correct, total = np.array(counts).T
    low, high = bootstrap_interval(correct, total)
    row = {"part": "accuracy", "estimator": f"sweep, {count} candidates", "quantity": "uuas"}
    return row | {"estimate": correct.sum() / max(total.sum(), 1), "ci_low": low, "ci_high": high}


def _seeded_pairs(sentences: Sequence[Sentence], tags: Sequence[str], count: int, max_words: int) -> list[Pair]:
    short = [sentence for sentence in sentences if within(sentence, max_words)]
    texts = [sentence.text.in_ascii_punctuation() for sentence in short]
    every = [(text, i, j) for text in texts for i, j in text.pairs()]
    shuffled = (every[index] for index in np.random.default_rng(0).permutation(len(every)))
    pairs = []
    for text, i, j in shuffled:
        if text.tags and text.tags[i] in tags and text.tags[j] in tags:
            pairs.append((text, i, j))
    if not pairs:
        raise InputError(f"no sentence of up to {max_words} words has two words tagged {', '.join(tags)}")
    return pairs[:count]


def _agreement(group: pd.DataFrame) -> list[str]:
    ours, theirs = group["estimate"], group["exact"]
    return [
        f"{spearmanr(ours, theirs)[0]:.2f}",
        f"{(ours / theirs).median():.2f}",
        f"{(ours - theirs).abs().median():.3f}",
        number(group["gigaflops"].mean(), ",.0f"),
    ]


def compare(setting: Setting, pairs: int, sentences: int, max_words: int = 10) -> Table:
    resources, sample = setting.resources, setting.sample(sentences)
    small = _seeded_pairs(setting.sentences, _CLOSED, pairs, max_words)
    large = _seeded_pairs(setting.sentences, _OPEN, pairs, max_words)
    estimates = pd.DataFrame([*_small_classes(small, resources), *_open_classes(large, resources)])
    accuracies = [_accuracy(sample, count, resources) for count in (4, 8, 16, 24, 48)]

    keys = ["part", "estimator", "against", "quantity"]
    rows = [[*keys, "n", "Spearman", "median ratio", "median difference", "GFLOP a pair", "UUAS"]]
    for labels, group in estimates.groupby(keys, sort=False):
        rows.append([*map(str, labels), f"{len(group)} pairs", *_agreement(group), ""])
    for row in accuracies:
        shown = f"{row['estimate']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}]"
        names = [row["part"], row["estimator"], "", "delta-energy"]
        rows.append([*names, f"{len(sample)} sentences", *[""] * 4, shown])
    notes = [
        f"Seeded sentences of {setting.name}, and pairs from those of up to {max_words} words; {setting}.",
        f"Small classes: function words and pronouns, with the {SMALL_CLASS} commonest words of each tag in all their "
        "spellings. Every combination is scored for the exact value. mh always runs the paper's whole chain.",
        "Open classes have no exact value, so the TSV file's column `exact` holds that of the chain under `against`. "
        "The other estimators score whole sentences, whose cost is shared among their pairs.",
        "Accuracy is with function words as leaves, and has its 95% bootstrap interval.",
    ]
    data = pd.concat([estimates, pd.DataFrame(accuracies)])
    return Table("Fidelity of the estimators", data, rows, notes)
