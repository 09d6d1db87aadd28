"""Stored scores are reused until a method's version rises, so its numbers may change only with its version.

If this fails and the change is meant, raise the version or list a fault in study/runs/faults.py, and run
this file to add the new numbers.
"""

import json
import tempfile
from pathlib import Path

import numpy as np
import pytest

from deltaparse.methods import scorer_settings
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import score
from deltaparse.models.hub import locate
from deltaparse.study.runs.faults import FAULTS
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.text import Text
from helpers import RELEASED, RELEASES, released_project

STORED = Path(__file__).with_name("fingerprints.json")
# A capital, a word of several pieces, a clitic, and punctuation that is not ASCII.
TEXT = Text.of(
    ["The", "zebras", "’", "man", "did", "n't", "…"], ["DET", "NOUN", "PUNCT", "NOUN", "AUX", "PART", "PUNCT"]
)
# Fewer candidates than words, so that the draws and their weights count.
SCORERS = {
    "forward-cmi": {"method": "forward-cmi", "candidates": 3},
    "forward-cmi without pos": {"method": "forward-cmi", "candidates": 3, "pos": False, "window": 3},
    "sweep": {"method": "delta-energy", "candidates": 3},
    "sweep without pos": {"method": "delta-energy", "candidates": 3, "pos": False},
    "joint": {"method": "delta-energy", "estimator": "joint", "candidates": 33, "cells": 20, "pos": False, "window": 1},
    "guided": {
        "method": "delta-energy",
        "estimator": "guided",
        "candidates": 33,
        "cells": 9,
        "pos": False,
        "window": 1,
    },
    "mh": {
        "method": "delta-energy",
        "estimator": "mh",
        "samples": 6,
        "thinning": 2,
        "burn_in": 2,
        "tries": 3,
        "margin": 1,
    },
    "mh with no margin": {
        "method": "delta-energy",
        "estimator": "mh",
        "samples": 16,
        "thinning": 2,
        "burn_in": 70,
        "tries": 3,
    },
    "one-pass": {"method": "one-pass", "layers": [1, 2]},
    "causal pmi": {"method": "pmi", "causal": True},
    "masked-embedding": {"method": "masked-embedding", "layer": 1},
    "mlmbias": {"method": "mlmbias", "sweeps": 5, "reach": 3},
    **{
        name: {"method": name} for name in ("pmi", "perturbed-masking", "corpus-pmi", "word2vec", "pos-pmi", "lstm-pmi")
    },
}
WEIGHTS = {"word2vec": "word2vec", "pos-pmi": "ib-distilbert"}


def unpack(folder):
    for release in RELEASES:
        released_project(release, folder / release)
    return folder


def numbers(name, folder):
    """The method's version, and every cell of every quantity."""
    heads, folder = folder / "0.2.0/results/heads/one-pass.safetensors", folder / "0.1.0"
    settings, train = scorer_settings(SCORERS[name]), folder / "resources/demo-train.conllu"
    models = {"target": locate(str(folder / "causal")), "proposal": locate(str(folder / "masked"))}
    models["encoder"] = models["proposal"]
    files = {
        "corpus": train,
        "heads": heads,
        "trained": folder / f"results/trained/demo/{WEIGHTS.get(name)}.safetensors",
    }
    if name == "lstm-pmi":
        files["trained"] = RELEASED / "0.1.0/onlstm.safetensors"
    resources = Resources(0, models, Lexicon.build(read(train), ""), files, device_name="cpu")
    (scores,) = score([TEXT], settings, resources)
    cells = np.hstack([matrix.ravel() for matrix in scores.matrices.values()])
    # The stored scores of a sentence that a known fault touched are not reused either.
    possible = {n: fault for n, fault in enumerate(FAULTS[1:], 1) if fault.may_touch(TEXT, settings)}
    faults = [f" less fault {n}" for n, fault in possible.items() if fault.touches(TEXT, settings, resources)]
    return f"{settings.version}{''.join(faults)}", " ".join("_" if np.isnan(cell) else f"{cell:.5g}" for cell in cells)


@pytest.mark.parametrize("name", SCORERS)
def test_numbers_change_only_with_the_methods_version(once, name):
    version, found = numbers(name, once("released", unpack))
    expected = json.loads(STORED.read_text())[name][version]
    found, expected = (np.array(each.replace("_", "nan").split(), dtype=float) for each in (found, expected))
    # Scores are differences of float32 log probabilities, which processors round differently by up to about 1e-6.
    noise = max(1e-3 * np.nanmax(np.abs(expected)), 2e-6)
    assert found == pytest.approx(expected, rel=2e-3, abs=noise, nan_ok=True)
    assert np.nanmax(np.abs(expected)) > 5 * noise


if __name__ == "__main__":
    stored = json.loads(STORED.read_text())
    with tempfile.TemporaryDirectory() as scratch:
        for scorer in SCORERS:
            stored.setdefault(scorer, {}).setdefault(*numbers(scorer, unpack(Path(scratch))))
    STORED.write_text(json.dumps(stored, indent=1) + "\n")
