"""The data of a profile: its language, its treebank and minimal pairs, and the samples that it takes of them."""

from contextlib import suppress
from functools import cache
from typing import Any

from deltaparse.config.data import Dataset, Source, language_of_file
from deltaparse.errors import ConfigError, InputError
from deltaparse.files import resource_table
from deltaparse.pairs.sources import pins_of
from deltaparse.study.config import Profile
from deltaparse.study.plan.datasets import language_of
from deltaparse.treebank.language import name_of, shortest_code
from deltaparse.treebank.words import NO_LANGUAGE

_EWT_TEST = Source(ud="English-EWT", release="2.11", split="test")
_EWT_TRAIN = Source(ud="English-EWT", release="2.11", split="train")

# Samples that a laptop gets through in minutes. The reference profile holds only for these.
_SENTENCES = {"subsample": 120, "min_words": 4, "max_words": 12}
_ITEMS = 15
# For so little text. These were chosen on EWT's dev file, with one layer of gpt2.
_TRAINING = {"max_tokens": 20, "rounds": 6, "batch": 24, "rate": 5e-3}
_TRAINING_SENTENCES, _FULL_TRAINING_SENTENCES = 300, 1000


@cache
def _languages_of_pairs(pairs: tuple[str, ...]) -> set[str]:
    """The languages of some sets of minimal pairs, as far as they are known. The public sets are English."""
    from deltaparse.pairs.suites import read_items

    own = [name for name in pairs if not pins_of(name)]
    found = {"en"} if len(own) < len(pairs) else set()
    # A faulty file is for its own job to report.
    with suppress(InputError):
        found |= {item.language or item.identified for item in read_items(own)}
    return set(map(shortest_code, found - {""}))


def language(profile: Profile) -> str:
    """The language of all the profile's data. With nothing to go by, it is English."""
    if profile.language:
        return shortest_code(profile.language)
    if profile.treebank:
        return language_of(Dataset(source=profile.treebank)) or NO_LANGUAGE
    of_pairs = _languages_of_pairs(profile.pairs or ())
    return min(of_pairs) if len(of_pairs) == 1 else "en"


def _pud_treebank(code: str) -> Source:
    for pin in resource_table("pins.tsv"):
        if pin["repo"].endswith("-PUD") and language_of_file(pin["file"]) == code:
            return Source(ud=pin["repo"].removeprefix("UD_"), release=pin["tag"].removeprefix("r"))
    raise ConfigError(f"no treebank of {name_of(code)} comes with a profile; give one as --treebank FILE")


def dataset(profile: Profile) -> Dataset:
    """The sentences on which trees are measured."""
    if profile.treebank:
        sources = {"source": profile.treebank}
    elif language(profile) == "en":
        sources = {"source": _EWT_TEST, "train": _EWT_TRAIN}
    else:
        sources = {"source": _pud_treebank(language(profile))}
    selection = {} if profile.full else _SENTENCES
    return Dataset.model_validate({**sources, **selection, "tables": False})


def suites(profile: Profile) -> tuple[str, ...]:
    """The names, files or folders of the minimal pairs."""
    if profile.pairs is not None:
        return profile.pairs
    return ("blimp",) if language(profile) == "en" else ()


def require_one_language(profile: Profile) -> None:
    ours = language(profile)
    of_pairs = _languages_of_pairs(profile.pairs or ())
    if ours != NO_LANGUAGE and of_pairs and ours not in of_pairs:
        raise ConfigError(
            f"the profile is of {name_of(ours)}, and its minimal pairs seem to be in {name_of(min(of_pairs))}. "
            "Give data of one language, or name the pairs' language in a column `lang`"
        )


def items_of_each_suite(profile: Profile) -> int | None:
    """None stands for all."""
    return None if profile.full else _ITEMS


def training(profile: Profile) -> dict[str, Any]:
    """The settings of `CoTraining` for the parser on each layer."""
    data = dataset(profile)
    source = data.train or data.source
    if profile.full:
        return {"texts": [{"source": source, "sentences": _FULL_TRAINING_SENTENCES}]}
    return {"texts": [{"source": source, "sentences": _TRAINING_SENTENCES}], **_TRAINING}
