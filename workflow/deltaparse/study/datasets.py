"""What a dataset gets when config gives only its source: a language, a training treebank, a lexicon and models."""

from functools import cache
from itertools import islice

from deltaparse.config.data import Dataset, Model, Source
from deltaparse.errors import InputError
from deltaparse.systems.catalogue import Catalogue
from deltaparse.treebank.language import identify
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import Sentence

KINDS = {"target": "causal", "proposal": "masked", "encoder": "masked or causal"}
_PUD_SENTENCES = 1000
_FIRST_SENTENCES = 200
# For each masked model of config, the one that stands in for it in other languages.
_STAND_INS = {"proposal": "multilingual", "perturbed": "multilingual", "gibbs": "multilingual", "embedding": "encoder"}


@cache
def _local_sentences(source: Source, most: int | None = None) -> list[Sentence]:
    """There are none if the treebank is not local, or is faulty, which its own job reports."""
    sentences = (sentence for file in source.local_files() for sentence in read_without_trees(file))
    try:
        return list(islice(sentences, most))
    except InputError:
        return []


def _scored_beside_a_lexicon(data: Dataset, *, was_asked_for: bool) -> int | None:
    """Half the selected sentences, if too few others are left over to give a lexicon. None stands for all."""
    is_narrowed = bool(data.max_words or data.subsample)
    if is_narrowed and was_asked_for:
        return None
    if not (sentences := _local_sentences(data.source)):
        is_whole_pud = data.source.repository.endswith("-PUD") and not is_narrowed
        return _PUD_SENTENCES // 2 if is_whole_pud else None
    eligible = sum(within(sentence, data.max_words, data.min_words) for sentence in sentences)
    selected = min(eligible, data.subsample or eligible)
    return None if 2 * selected <= len(sentences) else max(len(sentences) // 2, 1)


def language_of(data: Dataset) -> str | None:
    """As config or the file's name gives it, or else as the text of a local treebank shows it."""
    if data.language_code:
        return data.language_code
    return identify(" ".join(str(sentence.text) for sentence in _local_sentences(data.source, _FIRST_SENTENCES)))


def completed(data: Dataset) -> tuple[Dataset, int | None]:
    """The dataset with what config left out, and how many sentences a scorer that needs its lexicon may score."""
    changes: dict[str, object] = {} if data.language_code else {"language": language_of(data)}
    start = [] if data.train else _local_sentences(data.source, _FIRST_SENTENCES)
    train = changes["train"] = data.train or data.source.own_training_split
    may_have_tags = not start or any(sentence.text.tags for sentence in start)
    is_held_out = data.lexicon == "held-out" or (not data.lexicon and not train and may_have_tags)
    if not is_held_out:
        return data.model_copy(update=changes), None
    scored = _scored_beside_a_lexicon(data, was_asked_for=bool(data.lexicon))
    return data.model_copy(update=changes | {"lexicon": "held-out"}), scored


def _is_left_to_config(data: Dataset, reference: str, config: Catalogue) -> bool:
    """A model that a scorer or the dataset names itself is the user's choice, whatever it knows."""
    return reference in ("target", *_STAND_INS) and reference in config.models and reference not in data.models


def model_for(data: Dataset, reference: str, config: Catalogue) -> Model:
    """The model that a scorer refers to, or a multilingual one if that is masked and cannot read the dataset."""
    model = config.model(reference, data)
    if _is_left_to_config(data, reference, config) and model.cannot_read(data.language_code):
        return config.models.get(_STAND_INS.get(reference, ""), model)
    return model


def is_for_english_alone(data: Dataset, reference: str, config: Catalogue) -> bool:
    """Whether the dataset is left with an English model for this reference, though it is in another language."""
    model = model_for(data, reference, config)
    return _is_left_to_config(data, reference, config) and model.cannot_read(data.language_code)
