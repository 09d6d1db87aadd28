"""Sets the cheap estimators of delta-energy against the paper's sampler, from stored scores: `make estimators`.

The sampler's sentences are taken in their seeded order. The first, third, fifth and so on were open when `guided` was
designed, and the others are kept for reporting. Operations are those that `deltaparse cost` estimates.
"""

import sys
from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.stats import spearmanr

from deltaparse import read
from deltaparse.methods import scorer_settings
from deltaparse.models.sizes import parameters
from deltaparse.study.formats import read_scores
from deltaparse.treebank.select import sample_rank

SCORES = Path(__file__).resolve().parents[1] / "results/reference/scores/ewt-dev-10"
SAMPLER = "mh-gpt2"
CHEAP = ("delta-energy-gpt2", "joint-gpt2-24", "joint-gpt2", "joint-gpt2-256", "guided-gpt2")
MODELS = {"target": "openai-community/gpt2", "proposal": "google-bert/bert-base-cased"}
RESAMPLES = 2000


def stored(name):
    """A scorer's scores by sentence, and its settings."""
    rows, identity = read_scores(SCORES / name / "seed0.parquet")
    settings = {key: value for key, value in identity["settings"].items() if key != "version"}
    return rows, scorer_settings(settings)


def operations(scorer, sentences):
    tokens = (scorer.tokens(len(sentence.text.scored)) for sentence in sentences)
    return sum(2 * parameters(MODELS[role]) * count for each in tokens for role, count in each.items())


def pairs_of(sentence, ours, samplers, window):
    """A row for each pair: the estimate, the sampler's score, and whether the pair is a gold edge."""
    matrices = [rows[sentence.text.key].matrices["score"] for rows in (ours, samplers)]
    pairs = sentence.text.pairs(window)
    return np.array([[*(matrix[pair] for matrix in matrices), pair in sentence.edges] for pair in pairs])


def agreement(by_sentence):
    """Spearman's correlation over all pairs, and the ratio of the gold edges' mean scores."""
    ours, samplers, is_gold = np.vstack(by_sentence).T
    return spearmanr(ours, samplers).statistic, (ours @ is_gold) / (samplers @ is_gold)


def row_of(name, sentences):
    (ours, scorer), (samplers, sampler) = stored(name), stored(SAMPLER)
    by_sentence = [pairs_of(sentence, ours, samplers, sampler.window) for sentence in sentences]
    draws = np.random.default_rng(0).integers(len(sentences), size=(RESAMPLES, len(sentences)))
    resampled = [agreement([by_sentence[number] for number in draw]) for draw in draws]
    lows, highs = np.quantile(resampled, [0.025, 0.975], axis=0)

    row = {"scorer": name, "sentences": len(sentences), "pairs": sum(map(len, by_sentence))}
    for measure, value, low, high in zip(("spearman", "gold_ratio"), agreement(by_sentence), lows, highs, strict=True):
        row |= {measure: value, f"{measure}_low": low, f"{measure}_high": high}
    return row | {"share_of_operations": operations(scorer, sentences) / operations(sampler, sentences)}


def main(selected_sentences, output):
    sampled, _ = stored(SAMPLER)
    in_order = sorted(read(selected_sentences), key=lambda sentence: sample_rank(sentence, 0))
    halves, seen = {"choosing": [], "reporting": []}, set()
    for sentence, half in zip(in_order, cycle(halves.values())):
        if sentence.text.key not in sampled:
            break
        # A treebank repeats some sentences, and each counts only where it first stands.
        if sentence.text.key not in seen:
            half.append(sentence)
        seen.add(sentence.text.key)
    rows = [{"half": half} | row_of(name, sentences) for half, sentences in halves.items() for name in CHEAP]
    pd.DataFrame(rows).to_csv(output, sep="\t", index=False, float_format="%.4g")


if __name__ == "__main__":
    main(*sys.argv[1:])
