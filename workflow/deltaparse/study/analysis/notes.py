"""The one place where a result's facts become prose."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import pandas as pd

from deltaparse.methods import scorer_settings
from deltaparse.study import Facts
from deltaparse.systems import language_mismatch

METHOD = (
    "UUAS pools undirected edges, without the root arc and punctuation. "
    "Brackets hold 95% bootstrap intervals over sentences. "
    "A control links the nearest words under the same constraints, with no language model."
)
OVER_SEEDS = (
    "UUAS is the share of gold edges found, and UAS the share of words with the right head, both without "
    "punctuation. Figures are means over any training seeds, with 95% bootstrap intervals over sentences."
)


def listed(names: Iterable[str]) -> str:
    """Distinct names as a phrase.

    >>> listed(["a", "b", "a", "c"])
    'a, b and c'
    """
    *first, last = dict.fromkeys(names)
    return f"{', '.join(first)} and {last}" if first else last


def in_prose(title: str) -> str:
    """A title as it stands within a sentence: `Delta-energy` loses its capital, and `PMI` does not."""
    return title[0].lower() + title[1:] if title[1:2].islower() else title


def precision_phrases(precisions: Sequence[str]) -> list[str]:
    """The precisions in which a scorer ran. float32 goes without saying."""
    words = ["half precision" if name == "half" else name for name in precisions if name != "float32"]
    return [f"{phrase} for some sentences" for phrase in words] if len(precisions) > 1 else words


def _scorer_phrases(scorer: Facts) -> list[str]:
    settings = scorer_settings(scorer["settings"]).describe()
    precision = precision_phrases(scorer["precisions"]) if scorer["models"] else []
    return [*scorer["models"], *settings, *precision]


def _training_phrase(facts: Facts) -> str:
    """How a grammar, or the parser on a model's layer, was trained."""
    treebank = facts["trained_on"]
    if facts["trained_up_to"]:
        return f"trained on the tags of {treebank}, sentences of up to {facts['trained_up_to']} words"
    amount = f"up to {facts['trained_sample']} sentences of " if facts["trained_sample"] else ""
    training = f"heads trained on the tags of {amount}{treebank}"
    return ", ".join([training, *precision_phrases(facts["precisions"])])


def _system_phrases(facts: Facts) -> list[str]:
    phrases = []
    if facts["prior"]:
        phrases.append("with the rules as a prior")
    if facts["suits"]:
        phrases.append(language_mismatch(facts["suits"], facts["language_code"]))
    if facts["retag"]:
        phrases.append("with its own tags")
    if facts["trained_on"]:
        phrases.append(_training_phrase(facts))
    if facts["gold_root"]:
        phrases.append("the decoder is given the gold root")
    return phrases


def models_and_settings(facts: Facts) -> str:
    """How a result was made, in full. One of an earlier release has only its `wording`."""
    if facts["wording"]:
        return str(facts["wording"])
    parts = []
    for scorer in facts["scorers"]:
        if details := ", ".join(_scorer_phrases(scorer)):
            parts.append(details if len(facts["scorers"]) == 1 else f"{scorer['name']} ({details})")
    return "; ".join([*parts, *_system_phrases(facts)])


def short_name(model: str) -> str:
    """A model's name without its publisher."""
    return model.rpartition("/")[2]


def in_brief(facts: Facts) -> str:
    """What fits beside a result in a table: each scorer's main model and effort, and any help from gold trees."""
    phrases = [facts["wording"]]
    for scorer in facts["scorers"]:
        phrases += map(short_name, scorer["models"][:1])
        phrases += scorer_settings(scorer["settings"]).in_brief()
        if scorer["models"] and "int8" in scorer["precisions"]:
            phrases.append("int8")
    if facts["gold_root"] and not facts["not_run"]:
        phrases.append("gold root")
    return ", ".join(filter(None, phrases))


def is_a_sample(facts: Facts) -> bool:
    """Whether a result has only some of its dataset's sentences."""
    return bool(0 < facts["sentences"] < facts["dataset_sentences"])


def called(facts: Facts) -> str:
    """A result's title with what it ran with, which tells apart those that share a title."""
    details = [in_brief(facts)]
    if is_a_sample(facts):
        details.append(f"{facts['sentences']} sentences")
    said = ", ".join(filter(None, details))
    return f"{facts['title']} ({said})" if said else str(facts["title"])


def legend(results: Iterable[Facts]) -> dict[str, str]:
    """What a figure calls each result, by its label."""
    return {facts["label"]: called(facts) for facts in results}


def sample(facts: Facts) -> str:
    """The result's sample of a treebank, whether its scorer or its dataset took it. Empty if there is none."""
    count = facts["sentences"]
    is_whole = count != facts["subsample"] and count == facts["dataset_sentences"]
    if facts["not_run"] or not count or is_whole:
        return ""
    limit = f" of up to {facts['max_words']} words" if facts["max_words"] else ""
    return f"seeded subsample of {count} sentences{limit}"


def note(facts: Facts) -> str:
    """For the column `note` of a TSV file."""
    if facts["not_run"]:
        return f"not run: {facts['not_run']}"
    return "; ".join(filter(None, [models_and_settings(facts), sample(facts)]))


def scope(results: Sequence[Facts]) -> str:
    """The results' dataset and its size."""
    ran = next((facts for facts in results if not facts["not_run"]), None)
    if ran is None:
        return results[0]["dataset"] if results else "no dataset"
    count = ran["dataset_sentences"]
    size = f"a subsample of {count}" if ran["subsample"] == count else count
    return f"{ran['dataset']} ({size} sentences)"


def samples(results: Iterable[Facts]) -> list[str]:
    """A sentence for each size of sample that some of the results have."""
    by_size = defaultdict(list)
    for facts in filter(is_a_sample, results):
        by_size[facts["sentences"]].append(facts["label"])
    return [f"A sample of {size} sentences stands for {listed(labels)}." for size, labels in by_size.items()]


def supervision(results: Iterable[Facts]) -> list[str]:
    """A sentence that names the results whose scorers were trained on gold trees, if any were."""
    labels = []
    for facts in results:
        if any(scorer_settings(scorer["settings"]).trains_on_gold_trees for scorer in facts["scorers"]):
            labels.append(facts["label"])
    return [f"Gold trees were used to train {listed(labels)}."] if labels else []


def citation(results: Iterable[Facts], source: str) -> list[str]:
    """A sentence that credits the published figures beside these results, if there are any."""
    if any(pd.notna(facts["published"]) for facts in results):
        return [f"Published figures are cited from {source}."]
    return []


def length_limits(results: Iterable[Facts]) -> list[str]:
    limits = sorted({facts["max_words"] for facts in results if facts["max_words"]})
    if not limits:
        return []
    words = " or ".join(map(str, limits))
    return [f"Sentences have up to {words} words, so they are easier than the study's."]
