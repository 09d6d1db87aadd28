"""The one place where a result's facts become prose."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence

import pandas as pd

from deltaparse.methods import scorer_settings
from deltaparse.study import Facts
from deltaparse.systems import language_mismatch

METHOD = (
    "UUAS pools undirected edges, without the root arc and punctuation. In brackets: the 95% bootstrap interval over "
    "sentences. A control links the nearest words under the same constraints and decoder, with no language model."
)
TEST = "The gain and p compare a system with its control on the system's own sentences, by a paired permutation test."
PAPER = "the delta-energy paper (gpt2-large and bert-large-cased, opt-125m on PUD, sampled by mh)"
CPMI_STUDY = "Hoover et al. (2021)"
CPMI_CONTROL = "With no constraints, the control is the adjacent baseline."


def precision_phrases(precisions: Sequence[str]) -> list[str]:
    """float32 goes without saying."""
    words = ["half precision" if name == "half" else name for name in precisions if name != "float32"]
    return [f"{phrase} for some sentences" for phrase in words] if len(precisions) > 1 else words


def _scorer_phrases(scorer: Facts) -> list[str]:
    settings = scorer_settings(scorer["settings"]).describe()
    precision = precision_phrases(scorer["precisions"]) if scorer["models"] else []
    return [*scorer["models"], *settings, *precision]


def _system_phrases(facts: Facts) -> list[str]:
    phrases = []
    if facts["prior"]:
        phrases.append("with the rules as a prior")
    if facts["suits"]:
        phrases.append(language_mismatch(facts["suits"], facts["language_code"]))
    if facts["retag"]:
        phrases.append("with its own tags")
    if facts["trained_up_to"]:
        phrases.append(
            f"trained on the tags of {facts['trained_on']}, sentences of up to {facts['trained_up_to']} words"
        )
    elif facts["trained_on"]:
        amount = f"up to {facts['trained_sample']} sentences of " if facts["trained_sample"] else ""
        training = f"heads trained on the tags of {amount}{facts['trained_on']}"
        phrases.append(", ".join([training, *precision_phrases(facts["precisions"])]))
    if facts["gold_root"]:
        phrases.append("the decoder is given the gold root")
    return phrases


def models_and_settings(facts: Facts) -> str:
    """A result of an earlier release has only its `wording`."""
    if facts["wording"]:
        return str(facts["wording"])
    parts = []
    for scorer in facts["scorers"]:
        if details := ", ".join(_scorer_phrases(scorer)):
            parts.append(details if len(facts["scorers"]) == 1 else f"{scorer['name']} ({details})")
    return "; ".join([*parts, *_system_phrases(facts)])


def in_brief(facts: Facts) -> str:
    """What fits beside a result in a table: each scorer's main model and effort, and any help from gold trees."""
    phrases = [facts["wording"]]
    for scorer in facts["scorers"]:
        phrases += [model.rpartition("/")[2] for model in scorer["models"][:1]]
        phrases += scorer_settings(scorer["settings"]).in_brief()
        if scorer["models"] and "int8" in scorer["precisions"]:
            phrases.append("int8")
    if facts["gold_root"] and not facts["not_run"]:
        phrases.append("gold root")
    return ", ".join(filter(None, phrases))


def called(facts: Facts) -> str:
    """Tells apart results that share a title."""
    details = in_brief(facts)
    return f"{facts['title']} ({details})" if details else str(facts["title"])


def run_with(results: Iterable[Facts]) -> list[str]:
    """For a figure's caption: each result in brief, with its sample."""
    details = ((facts["title"], ", ".join(filter(None, [in_brief(facts), sample(facts)]))) for facts in results)
    return list(dict.fromkeys(f"{title}: {words}." for title, words in details if words))


def legend(results: Sequence[Facts]) -> dict[str, str]:
    """What a figure calls each result, by its label."""
    titles = list({facts["label"]: facts["title"] for facts in results}.values())
    return {facts["label"]: called(facts) if titles.count(facts["title"]) > 1 else facts["title"] for facts in results}


def sample(facts: Facts) -> str:
    count = facts["sentences"]
    if facts["not_run"] or not count or (count != facts["subsample"] and count == facts["dataset_sentences"]):
        return ""
    limit = f" of up to {facts['max_words']} words" if facts["max_words"] else ""
    return f"seeded subsample of {count} sentences{limit}"


def note(facts: Facts) -> str:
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


def _where(datasets: Collection[str], everywhere: Collection[str]) -> str:
    others = [dataset for dataset in everywhere if dataset not in datasets]
    if not others:
        return ""
    return f", except on {', '.join(others)}" if len(others) < len(datasets) else f" on {', '.join(datasets)}"


def _said_once(results: Sequence[Facts], describe: Callable[[Facts], str]) -> list[str]:
    """Each description after the systems that share it, and after the datasets unless it holds on them all."""
    sharing: dict[str, list[str]] = defaultdict(list)
    for label in dict.fromkeys(facts["label"] for facts in results):
        described = [(facts["dataset"], describe(facts)) for facts in results if facts["label"] == label]
        everywhere = dict.fromkeys(dataset for dataset, _ in described)
        for wording in dict.fromkeys(wording for _, wording in described if wording):
            datasets = [dataset for dataset in everywhere if (dataset, wording) in described]
            sharing[f"{_where(datasets, everywhere)}: {wording}."].append(label)
    return [", ".join(labels) + statement for statement, labels in sharing.items()]


def caveats(results: Iterable[Facts]) -> list[str]:
    """The systems' models and settings, and then their subsamples."""
    ran = [facts for facts in results if not facts["not_run"]]
    return _said_once(ran, models_and_settings) + _said_once(ran, sample)


def is_cited(facts: Facts) -> bool:
    return bool(pd.notna(facts["published"]))


def citation(results: Iterable[Facts], source: str = PAPER) -> list[str]:
    datasets = ", ".join(dict.fromkeys(facts["cite"] for facts in results if is_cited(facts)))
    if not datasets:
        return []
    return [f"Published figures are cited from {source}, for all of {datasets}. They were not computed here."]


def length_limits(results: Iterable[Facts]) -> list[str]:
    limits = " or ".join(map(str, sorted({facts["max_words"] for facts in results if facts["max_words"]})))
    return [f"Limited to sentences of up to {limits} words, which are easier than the study's."] if limits else []


OVER_SEEDS = (
    "UUAS is the share of undirected gold edges found, and UAS the share of words with the right head, both without "
    "punctuation. Where there are several training seeds, each figure is their mean. Intervals are 95% bootstrap "
    "intervals over sentences. Treebanks of one size are resampled together, since PUD's are translations of one text."
)


def on_languages(data: pd.DataFrame, unseen: Sequence[str] = ()) -> list[str]:
    """From the rows of `accuracy.over_seeds`."""
    described = data[data["uuas"].notna() & (data["note"] != "")].drop_duplicates(["system", "note"])
    lines = [f"{row['system']}: {row['note']}." for row in described.to_dict("records")]
    if unseen:
        lines.append(f"The unseen languages are in no system's training text: {', '.join(unseen)}.")
    if partial := ", ".join(data["language"][data["is_sample"].eq(True)].unique()):
        lines.append(f"Not the whole treebank, but its shorter sentences or a sample: {partial}.")
    return lines


def _value(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)


def on_comparison(results: Sequence[Facts], differences: Mapping[str, Mapping[str, list[object]]]) -> list[str]:
    """`differences` has, for each dataset, the settings that differ, with each system's value."""
    lines = ["Differences in UUAS are paired, on the sentences that both have, with 95% bootstrap intervals."]
    for dataset, settings in differences.items():
        if len(set(settings.get("method", ()))) > 1:
            lines.append(f"On {dataset} they are different methods: {' / '.join(map(_value, settings['method']))}.")
            continue
        listed = "; ".join(f"{key} ({' / '.join(map(_value, values))})" for key, values in settings.items())
        lines.append(f"On {dataset} they differ in: {listed or 'nothing'}. All other settings are the same.")
    for facts in results:
        if facts["not_run"]:
            lines.append(f"{facts['label']} was not run on {facts['dataset']}: {facts['not_run']}.")
    return [*lines, *caveats(results)]
