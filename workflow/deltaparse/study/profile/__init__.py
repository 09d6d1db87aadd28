"""A profile's plan: which samples it takes, and what its results are called."""

from contextlib import suppress
from functools import cache
from typing import Any

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.data import Dataset, Source, language_of_file
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError, InputError
from deltaparse.files import resource_table
from deltaparse.pairs.sources import pins_of
from deltaparse.study.config import Profile
from deltaparse.study.datasets import language_of
from deltaparse.treebank.language import name_of, shortest_code
from deltaparse.treebank.words import NO_LANGUAGE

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


def _only_language_of(pairs: tuple[str, ...]) -> str | None:
    languages = languages_of_pairs(pairs)
    return next(iter(languages)) if len(languages) == 1 else None


@cache
def languages_of_pairs(pairs: tuple[str, ...]) -> set[str]:
    """As far as they are known. The public sets are English."""
    from deltaparse.pairs.suites import read_items

    own = [name for name in pairs if not pins_of(name)]
    found = {"en"} if len(own) < len(pairs) else set()
    # A faulty file is for its own job to report.
    with suppress(InputError):
        found |= {item.language or item.identified for item in read_items(own)}
    return set(map(shortest_code, found - {""}))


def language(profile: Profile) -> str:
    """That of all the profile's data. With nothing to go by, it is English."""
    if profile.language:
        return shortest_code(profile.language)
    if profile.treebank:
        return language_of(Dataset(source=profile.treebank)) or NO_LANGUAGE
    return _only_language_of(profile.pairs or ()) or "en"


def _public_treebank(code: str) -> Source:
    """The language's PUD treebank."""
    for pin in resource_table("pins.tsv"):
        if pin["repo"].endswith("-PUD") and language_of_file(pin["file"]) == code:
            return Source(ud=pin["repo"].removeprefix("UD_"), release=pin["tag"].removeprefix("r"))
    raise ConfigError(f"no treebank of {name_of(code)} comes with a profile; give one as --treebank FILE")


def dataset(profile: Profile) -> Dataset:
    if profile.treebank:
        sources = {"source": profile.treebank}
    elif language(profile) == "en":
        sources = {"source": EWT_TEST, "train": EWT_TRAIN}
    else:
        sources = {"source": _public_treebank(language(profile))}
    return Dataset.model_validate({**sources, **({} if profile.full else _SENTENCES), "tables": False})


def suites(profile: Profile) -> tuple[str, ...]:
    if profile.pairs is not None:
        return profile.pairs
    return ("blimp",) if language(profile) == "en" else ()


def require_one_language(profile: Profile) -> None:
    ours, of_pairs = language(profile), languages_of_pairs(profile.pairs or ())
    if ours != NO_LANGUAGE and of_pairs and ours not in of_pairs:
        raise ConfigError(
            f"the profile is of {name_of(ours)}, and its minimal pairs seem to be in {name_of(min(of_pairs))}. Give "
            "data of one language, or name the pairs' language in a column `lang`"
        )


def items_of_each_suite(profile: Profile) -> int | None:
    return None if profile.full else _ITEMS


def training(profile: Profile) -> dict[str, Any]:
    """For `CoTraining`."""
    data = dataset(profile)
    source = data.train or data.source
    if profile.full:
        return {"texts": [{"source": source, "sentences": _FULL_TRAINING_SENTENCES}]}
    return {"texts": [{"source": source, "sentences": _TRAINING_SENTENCES}], **_TRAINING}
