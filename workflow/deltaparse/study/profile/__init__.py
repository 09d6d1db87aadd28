"""A profile's plan: which samples it takes, and what its results are called."""

from typing import Any

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.data import Dataset, Source, language_of_file
from deltaparse.decode.constraints import Constraints
from deltaparse.study.config import Profile

DATASET = "profile-sample"
REFERENCE = "resources/reference-profile.tsv"
EWT_TEST, EWT_TRAIN = (Source(ud="English-EWT", release="2.11", split=split) for split in ("test", "train"))
# The parts of a profile.
DIRECT, LAYERS, PAIRS = "direct", "layers", "pairs"
# What a model is set against.
NEAREST, RULES, RANDOM, FREQUENCY = "nearest words", "rules", "random weights", "word frequency"
CONTROLS = {DIRECT: NEAREST, LAYERS: RANDOM, PAIRS: FREQUENCY}
LEAVES = Constraints(leaves=FUNCTION_TAGS)

# Samples that a laptop gets through in minutes. The reference profile holds only for these.
_SENTENCES = {"subsample": 120, "min_words": 4, "max_words": 12}
_ITEMS = 15
# For so little text. These were chosen on EWT's dev file, with one layer of gpt2.
_TRAINING = {"max_tokens": 20, "rounds": 6, "batch": 24, "rate": 5e-3}
_TRAINING_SENTENCES, _FULL_TRAINING_SENTENCES = 300, 1000


def dataset(profile: Profile) -> Dataset:
    sources = {"source": profile.treebank} if profile.treebank else {"source": EWT_TEST, "train": EWT_TRAIN}
    return Dataset.model_validate({**sources, **({} if profile.full else _SENTENCES), "tables": False})


def language(profile: Profile) -> str:
    return profile.language or language_of_file(dataset(profile).source.file) or "en"


def suites(profile: Profile) -> tuple[str, ...]:
    if profile.pairs is not None:
        return profile.pairs
    return ("blimp",) if language(profile).partition("-")[0] in ("en", "eng") else ()


def items_of_each_suite(profile: Profile) -> int | None:
    return None if profile.full else _ITEMS


def training(profile: Profile) -> dict[str, Any]:
    """For `CoTraining`."""
    data = dataset(profile)
    source = data.train or data.source
    if profile.full:
        return {"texts": [{"source": source, "sentences": _FULL_TRAINING_SENTENCES}]}
    return {"texts": [{"source": source, "sentences": _TRAINING_SENTENCES}], **_TRAINING}
