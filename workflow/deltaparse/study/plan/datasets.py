"""What a dataset gets when config gives only its source: a language, a training treebank, a lexicon and models."""

from collections.abc import Iterable
from functools import cache
from itertools import islice

from deltaparse.config.data import FEWEST_WORDS, Dataset, Model, Source
from deltaparse.errors import ConfigError, InputError, unknown
from deltaparse.files import resource_table
from deltaparse.methods.base import Scorer
from deltaparse.systems.catalogue import Catalogue
from deltaparse.treebank.language import identify, name_of
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.words import NO_LANGUAGE

_KINDS = {"target": "causal", "proposal": "masked", "encoder": "masked or causal"}
_PUD_SENTENCES = 1000
_FIRST_SENTENCES = 200
# For each masked model of config, the one that stands in for it in other languages.
_STAND_INS = {
    "proposal": "multilingual",
    "perturbed": "multilingual",
    "gibbs": "multilingual",
    "embedding": "encoder",
}


def pud(key: str, language: str, release: str, other_names: Iterable[str]) -> Source:
    """The PUD treebank of a language that config names under `key`. `other_names` would be valid there too."""
    repositories = [pin["repo"] for pin in resource_table("pins.tsv") if pin["repo"].endswith("-PUD")]
    known = [name.removeprefix("UD_").removesuffix("-PUD") for name in repositories]
    if language not in known:
        raise ConfigError(f"config: {key}: {unknown('language', language, [*known, *other_names])}")
    return Source(ud=f"{language}-PUD", release=release)


def sources_of(data: Dataset) -> dict[str, Source]:
    """The treebanks that a dataset names, by their keys."""
    named = {"source": data.source, "train": data.train, "lexicon": data.lexicon}
    return {key: source for key, source in named.items() if isinstance(source, Source)}


def has_lexicon(data: Dataset) -> bool:
    words = data.lexicon or data.train
    return words.available if isinstance(words, Source) else words == "held-out"


@cache
def _local_sentences(source: Source, most: int | None = None) -> list[Sentence]:
    """There are none if the treebank is not local, or is faulty, which its own job reports."""
    sentences = (sentence for file in source.local_files() for sentence in read_without_trees(file))
    try:
        return list(islice(sentences, most))
    except InputError:
        return []


def _scored_beside_a_lexicon(data: Dataset) -> int | None:
    """Half the sentences, if too few are left over from the selection to give a lexicon. None stands for all."""
    is_narrowed = bool(data.max_words or data.subsample)
    if is_narrowed and data.lexicon == "held-out":
        return None
    sentences = _local_sentences(data.source)
    if not sentences:
        is_whole_pud = data.source.repository.endswith("-PUD") and not is_narrowed
        return _PUD_SENTENCES // 2 if is_whole_pud else None
    eligible = sum(within(sentence, data.max_words, data.min_words) for sentence in sentences)
    selected = min(eligible, data.subsample or eligible)
    if 2 * selected <= len(sentences):
        return None
    return max(len(sentences) // 2, 1)


def language_of(data: Dataset) -> str | None:
    """The language as config or the file's name gives it, or else as the text of a local treebank shows it."""
    if data.language_code:
        return data.language_code
    sentences = _local_sentences(data.source, _FIRST_SENTENCES)
    return identify(" ".join(str(sentence.text) for sentence in sentences))


def _may_have_tags(source: Source) -> bool:
    start = _local_sentences(source, _FIRST_SENTENCES)
    return not start or any(sentence.text.tags for sentence in start)


def completed(data: Dataset) -> tuple[Dataset, int | None]:
    """The dataset with what config left out, and how many sentences a scorer that needs its lexicon may score."""
    train = data.train or data.source.own_training_split
    changes: dict[str, object] = {"train": train}
    if not data.language_code:
        changes["language"] = language_of(data)
    has_no_other_lexicon = not data.lexicon and not train and _may_have_tags(data.source)
    if data.lexicon != "held-out" and not has_no_other_lexicon:
        return data.model_copy(update=changes), None
    changes["lexicon"] = "held-out"
    return data.model_copy(update=changes), _scored_beside_a_lexicon(data)


def _source_in_words(source: Source) -> str:
    if source.ud:
        return f"the {source.split} file of UD {source.ud} {source.tag.removeprefix('r')}"
    parts = len(source.urls) or len(source.local_files())
    return source.file if parts < 2 else f"{source.file} ({parts} files)"


def in_words(data: Dataset) -> dict[str, str]:
    """What a document says of a dataset: its source, its language, its sentences' lengths and its lexicon."""
    code = data.language_code or NO_LANGUAGE
    lengths = f"of {data.min_words} to {data.max_words} words" if data.max_words else ""
    if not data.max_words and data.min_words > FEWEST_WORDS:
        lengths = f"of at least {data.min_words} words"
    words = data.lexicon or data.train
    lexicon = _source_in_words(words) if isinstance(words, Source) else "its other sentences"
    return {
        "source": _source_in_words(data.source),
        # A UD treebank whose code is not known has its language's name in its place.
        "language": "" if code == NO_LANGUAGE else name_of(code) if code.islower() else code,
        "lengths": lengths,
        "lexicon": lexicon if has_lexicon(data) else "",
    }


def _is_left_to_config(data: Dataset, reference: str, config: Catalogue) -> bool:
    """A model that a scorer or the dataset names itself is the user's choice, whatever it knows."""
    is_a_role = reference in ("target", *_STAND_INS) and reference in config.models
    return is_a_role and reference not in data.models


def model_for(data: Dataset, reference: str, config: Catalogue) -> Model:
    """The model that a scorer refers to, or a multilingual one if that is masked and cannot read the dataset."""
    model = config.model(reference, data)
    if _is_left_to_config(data, reference, config) and model.cannot_read(data.language_code):
        return config.models.get(_STAND_INS.get(reference, ""), model)
    return model


def _how_to_skip(scorer: str) -> str:
    return f"To leave {scorer} out, add\n    skip: [{scorer}]"


def require_models_of_its_language(dataset: str, data: Dataset, name: str, scorer: Scorer, config: Catalogue) -> None:
    """Refuse a scorer that is left with an English model for another language, and give the line to add."""
    for role in scorer.roles:
        reference = getattr(scorer, role)
        model = model_for(data, reference, config)
        if _is_left_to_config(data, reference, config) and model.cannot_read(data.language_code):
            raise ConfigError(
                f"config: datasets.{dataset} is in {data.language_code}, and {name} would read it with "
                f"{model.name}, which knows only English. "
                f"Under that dataset, name a {_KINDS[role]} model of its language:\n"
                f"    models: {{{reference}: NAME}}\n{_how_to_skip(name)}"
            )


def require_sentences_for_a_lexicon(dataset: str, data: Dataset, scorer: str) -> None:
    """Refuse a lexicon of the sentences that are not evaluated, if all are. Gives the line to add."""
    if data.lexicon == "held-out" and not (data.max_words or data.subsample):
        raise ConfigError(
            f"config: datasets.{dataset}: {scorer} needs a lexicon, and every sentence is evaluated. "
            "Under that dataset, name another treebank as `train`, or evaluate only some sentences:\n"
            f"    subsample: 200\n{_how_to_skip(scorer)}"
        )
