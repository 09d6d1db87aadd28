"""Sets the estimated operations of four scorers against those counted, on short and on long sentences.

    python benchmarks/estimates.py TREEBANK LEXICON_TREEBANK [SCORER...]

The models are distilgpt2 and distilbert-base-cased. `mh` runs for seeded pairs of words, with the paper's whole chain
on short sentences and half of it on long ones. It all takes about an hour of one core.
"""

import random
import sys
from pathlib import Path

import numpy as np

from deltaparse import read
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.metropolis import estimate_pairs
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.models.hub import locate
from deltaparse.models.sizes import count_pieces, parameters
from deltaparse.treebank.lexicon import Lexicon

MODELS = {"target": "distilbert/distilgpt2", "proposal": "distilbert/distilbert-base-cased"}
# The fewest and the most words.
LENGTHS = {"short": (2, 10), "long": (18, 30)}
# With how many sentences of each length are scored, or for mh how many pairs.
SCORERS = {
    "forward-cmi": (ForwardCmi(), {"short": 100, "long": 10}),
    "mlmbias": (MlmBias(sweeps=15), {"short": 10, "long": 1}),
    "joint": (DeltaEnergy(estimator="joint", window=11), {"short": 8, "long": 1}),
    "mh": (DeltaEnergy(estimator="mh", window=11), {"short": 16, "long": 8}),
}


def estimated_and_counted(settings, texts, count, resources):
    """Operations for a sentence, or with mh for a pair."""
    sizes = {role: parameters(str(resources.models[role].folder)) for role in settings.roles}

    def estimate(some):
        operations = 0
        for role, size in sizes.items():
            pieces = count_pieces(MODELS[role], None, list(map(str, texts)))
            pieces_per_word = pieces / sum(len(text.scored) for text in texts)
            operations += sum(2 * size * settings.tokens(len(text.scored), pieces_per_word)[role] for text in some)
        return operations

    if getattr(settings, "estimator", None) == "mh":
        pairs = [(text, i, j) for text in texts for i, j in text.pairs(settings.window)]
        estimate_pairs(random.Random(0).sample(pairs, count), settings, resources)
        estimated = estimate(texts) / len(pairs)
    else:
        sample = random.Random(0).sample(texts, count)
        for text in sample:
            score([text], settings, resources)
        estimated = estimate(sample) / count
    return np.array([estimated, sum(2 * sizes[role] * getattr(resources, role).tokens_run for role in sizes) / count])


def main(treebank, lexicon, *names):
    everything = [sentence.text for sentence in read(Path(treebank))]
    models, words = {role: locate(name) for role, name in MODELS.items()}, Lexicon.build(read(Path(lexicon)), lexicon)
    print("scorer\tsentences\testimated GFLOP\tcounted GFLOP\tratio")
    for name in names or SCORERS:
        settings, counts = SCORERS[name]
        for kind, (fewest, most) in LENGTHS.items():
            texts = [text for text in everything if fewest <= len(text.scored) <= most]
            resources = Resources(models=models, words_by_tag=words)
            if (name, kind) == ("mh", "long"):
                settings = settings.model_copy(update={"samples": 64, "burn_in": 128})
            estimated, counted = estimated_and_counted(settings, texts, counts[kind], resources) / 1e9
            print(f"{name}\t{kind}\t{estimated:,.0f}\t{counted:,.0f}\t{estimated / counted:.2f}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
