"""What a run found, in a few plain sentences for the first page of its document."""

from collections.abc import Mapping, Sequence

import pandas as pd

from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED, is_by_the_sampler
from deltaparse.study.analysis.evidence import Wording
from deltaparse.study.analysis.layout import Row, with_interval
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import Result

_PAPERS_MODELS = ["gpt2-large", "bert-large-cased"]


def _capital(sentence: str) -> str:
    return sentence[0].upper() + sentence[1:]


def on_the_data(data: Mapping[str, str], results: Sequence[Facts], others: Sequence[str]) -> str:
    """`data` describes the main dataset, `results` are those on it, and `others` are the other datasets that ran."""
    first = results[0]
    count = first["dataset_sentences"]
    size = f"a seeded sample of {count:,}" if first["subsample"] == count else f"the {count:,}"
    selection = " ".join(filter(None, [size, data["language"], "sentences", data["lengths"]]))
    sentence = f"This run is on {selection} in {data['source']}, here called {first['dataset']}"
    has_published_figures = pd.notna([facts["published"] for facts in results]).any()
    if first["cite"] != first["dataset"] and has_published_figures:
        sentence += f", which stand in for the paper's {first['cite']}"
    if data["lexicon"] and any(facts["pos"] for facts in results):
        sentence += f", with a lexicon from {data['lexicon']}"
    if others:
        sentence += f"; Table 4 adds {notes.listed(others)}"
    return f"{sentence}."


def _models_of(facts: Facts) -> list[str]:
    return [notes.short_name(model) for scorer in facts["scorers"] for model in scorer["models"]]


def on_the_models(results: Sequence[Facts], *, is_other_data: bool) -> str:
    """The models of the main systems. The first is the one that the paper is about."""
    parts = []
    for facts in results:
        if models := _models_of(facts):
            parts.append(f"{notes.in_prose(facts['title'])} uses {notes.listed(models)}")
        if models and facts["label"] == "delta-energy" and not is_other_data:
            stand_in = f" in place of the paper's {notes.listed(_PAPERS_MODELS)}"
            parts[-1] += ", as in the paper" if models == _PAPERS_MODELS else stand_in
    return _capital("; ".join(parts) + ".") if parts else ""


def on_the_sampler(main: Facts, sampled: Facts | None) -> str:
    """Whether the paper's sampler made the `main` result, or a `sampled` one beside it."""
    of_scorers = [scorer["settings"] for scorer in main["scorers"]]
    settings = [values for values in of_scorers if "estimator" in values]
    if not settings:
        return ""
    if is_by_the_sampler(main):
        chain = f"{settings[0]['samples']} samples for each pair of words"
        return f"The paper's sampler made its scores for {main['sentences']:,} sentences, with {chain}."
    cheaper = f"{settings[0]['estimator']}, a cheaper estimate"
    if sampled is None:
        return f"The paper's sampler did not make these scores: they come from {cheaper}."
    extent = f"on only {sampled['sentences']:,} sentences, with {notes.listed(_models_of(sampled))}"
    return f"The paper's sampler ran {extent}, so the other figures come from {cheaper}."


def on_the_verdicts(claims: pd.DataFrame, wording: Wording) -> str:
    """`claims` has the paper's rows of the table of verdicts."""
    verdicts = claims["verdict"].value_counts()
    if verdicts.empty:
        return ""
    names = REPRODUCED, NOT_REPRODUCED, UNDECIDED
    tally = notes.listed(f"{verdicts.get(name, 0)} {wording.word_for(name)}" for name in names)
    return f"Of the paper's {len(claims)} claims, this run tests {verdicts.sum()}: {tally}."


def on_the_control(row: Row) -> str:
    """From a system's row of `accuracy`."""
    if pd.isna(row["control_uuas"]) or not row["uuas"]:
        return ""
    name = notes.in_prose(row["title"])
    share = f"{row['control_uuas'] / row['uuas']:.0%} of the {row['uuas']:.3f} of {name}"
    return (
        f"With no language model, linking the nearest words under the same constraints gets {row['control_uuas']:.3f}, "
        f"which is {share}; the scores add {with_interval(row, 'gain')}."
    )


def on_equal_terms(grid: Sequence[Result], main: str) -> str:
    """Which of the grid's systems leads under most constraint sets, and how clearly it is ahead of `main`."""
    by_set: dict[str, dict[str, pd.DataFrame]] = {}
    titles = {facts["label"]: notes.in_prose(facts["title"]) for facts, _ in grid}
    for facts, counts in grid:
        by_set.setdefault(facts["constraints"], {})[facts["label"]] = counts
    with_main = {name: systems for name, systems in by_set.items() if main in systems}
    by_set = {name: systems for name, systems in with_main.items() if len(systems) > 1}
    if not by_set:
        return ""

    leaders, is_clear = [], []
    for systems in by_set.values():
        rivals = {label: counts for label, counts in systems.items() if label != main}
        gains = {label: paired(counts, systems[main]) for label, counts in rivals.items()}
        best = max(gains, key=lambda label: gains[label]["gain"])
        leaders.append(best if gains[best]["gain"] > 0 else main)
        is_clear.append(gains[best]["gain_low"] > 0 or gains[best]["gain_high"] < 0)
    leader = max(leaders, key=leaders.count)
    clear = sum(is_so for label, is_so in zip(leaders, is_clear, strict=True) if label == leader)
    behind = "the next" if leader == main else titles[main]
    return (
        f"When {notes.listed(titles.values())} all get the same constraints, {titles[leader]} leads under "
        f"{leaders.count(leader)} of {len(by_set)} sets of them, and is clearly ahead of {behind} under {clear}."
    )


def on_the_best(systems: pd.DataFrame) -> str:
    """The most accurate system that ran on every sentence, beside the rules that use no model."""
    whole = systems[systems["sentences"] == systems["sentences"].max()].dropna(subset="uuas")
    if whole.empty:
        return ""
    best = whole.nlargest(1, "uuas").iloc[0]
    sentence = f"The highest UUAS in Table 2 is {best['uuas']:.3f}, for “{best['title']}”"
    rules = whole[whole["system"] == "rules"]
    if best["system"] == "rules":
        sentence += ", which use no language model"
    elif len(rules):
        by_rules = rules["uuas"].iloc[0]
        sentence += f", and rules over gold tags get {by_rules:.3f} with no language model"
    return f"{sentence}."
