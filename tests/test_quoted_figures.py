"""Every figure in the README and docs/results.md, against the committed results.

A claim has some words that only one passage of the page has, and the values of all that passage's figures, in order.
"""

from functools import cache

import pandas as pd
import pytest

from deltaparse.config.reading import read_yaml
from deltaparse.files import published
from helpers import REPOSITORY, table
from quoted import figures, passage_with, passages, printed_like

REFERENCE = REPOSITORY / "results/reference"
DEV, TEST, MEAN = "ewt-dev-10", "ewt-test-10", "mean of 20"
DELTA, SMALL, MASKING = "delta-energy", "delta-energy-gpt2", "perturbed-masking"
UUAS, GAIN = "uuas ci_low ci_high", "gain gain_low gain_high"
D_GAIN = "d_gain d_gain_low d_gain_high"


@cache
def rows(name):
    return table(REFERENCE, name, "tables" if (REFERENCE / f"tables/{name}.tsv").exists() else "figures")


def stored(name, columns, **keys):
    """These columns of the one row of a committed table that has these keys."""
    (row,) = (row for row in rows(name).to_dict("records") if row.items() >= keys.items())
    return [row[column] for column in columns.split()]


def each(function, arguments):
    return [value for argument in arguments for value in function(argument)]


def accuracy(dataset, system, columns=UUAS):
    return stored("table4", columns, dataset=dataset, system=system)


def against(dataset, system, other, columns=GAIN):
    return stored("comparisons", columns, dataset=dataset, system=system, other=other)


def in_language(language, system, columns):
    return stored("languages", columns, language=language, system=system)


def languages():
    return rows("languages").query("language not in (@MEAN, @DEV, @TEST)")


def language_count():
    return languages()["language"].nunique()


def not_ahead_of_rules(system):
    return languages().query("system == @system and gain_low <= 0")["language"].tolist()


def readme():
    def headline(system, constraints, datasets=(TEST, "pud", "languages-mean")):
        keys = {"system": system, "constraints": constraints}
        return each(lambda dataset: stored("summary", "uuas uas", dataset=dataset, **keys), datasets)

    count = language_count()
    speed = figures(passage_with("docs/performance.md", "| `one-pass`, int8"))
    return {
        "The figures below": [*in_language("Thai", "rules", "sentences"), count],
        "| UUAS / UAS": [count],
        "| `one-pass`, given": headline("one-pass", "projective"),
        "| `one-pass-own-tags`": headline("one-pass-own-tags", "projective"),
        "| `rules`": headline("rules", "rules"),
        "| `best`": headline("best", "best", [TEST, "pud"]),
        "| `delta-energy`": headline(DELTA, "paper", [TEST]),
        "tokens a second": [*map(float, speed), count - len(not_ahead_of_rules("one-pass")), count],
    }


def twenty_languages():
    def best_layer(model):
        own = rows("layers").query("system == @model")
        return own.loc[own["uuas"].idxmax(), ["uuas", "layer"]]

    def headline(system):
        return in_language(MEAN, system, "uuas") + in_language("English", system, "uuas")

    count, embeddings = language_count(), rows("layers").query("layer == 0")["uuas"]
    encoders = ["FacebookAI/xlm-roberta-base", "google-bert/bert-base-cased", "openai-community/gpt2"]
    raw = pd.read_csv(REPOSITORY / "results/raw-text.tsv", sep="\t")
    means = {
        f"| `{system}` | 0": in_language(MEAN, system, f"{UUAS} uas las")
        for system in ("one-pass", "one-pass-own-tags", "rules", "random-encoder")
    }
    return {
        "A pretrained encoder with": [headline("one-pass")[0], count, headline("one-pass")[1]],
        "A page of rules over": headline("rules"),
        "three training seeds": [rows("languages").query("system.str.startswith('one-pass')")["seed_sd"].max()],
        "| mean of": [count],
        **means,
        "| `adjacent` |": in_language(MEAN, "adjacent", f"{UUAS} uas"),
        "in every language but": in_language("Japanese", "one-pass", "gain"),
        "the tagger is right": each(
            lambda language: in_language(language, "one-pass-own-tags", "tag_accuracy"), ["Hindi", "Thai", MEAN]
        ),
        "their middle layers": [
            *each(best_layer, encoders),
            *(embeddings.min(), embeddings.max()),
            *stored("layers", "uuas", system="rules"),
        ],
        **{f"| {row.language} |": [row.sentences, row.words, row.uas] for row in raw.itertuples()},
    }


def what_the_scores_add():
    def over_rules(dataset):
        directed = accuracy(dataset, "best", "uas") + accuracy(dataset, "rules", "uas las")
        return against(dataset, "best", "rules", f"uuas other_uuas {GAIN}") + directed

    def over_its_control(system):
        (constraints,) = accuracy(TEST, system, "constraints")
        gain = against(TEST, system, f"control: distance, {constraints}")
        return accuracy(TEST, system, f"{UUAS} control_uuas") + gain

    ours, control = accuracy(TEST, DELTA, "uuas control_uuas")
    return {
        **{f"| `{dataset}`": over_rules(dataset) for dataset in (DEV, TEST, "pud")},
        "add nothing measurable": against(TEST, "forward-cmi", "rules"),
        "| on EWT-TEST-10": accuracy(TEST, DELTA, "sentences"),
        **{f"| `{system}`,": over_its_control(system) for system in (DELTA, SMALL, "cmi", MASKING, "forward-cmi")},
        "| `best` | 0": over_its_control("best"),
        "This control gives": [
            control / ours,
            *each(lambda system: against(DEV, system, "control: distance, paper"), [DELTA, SMALL]),
            *stored("grid", UUAS, system="random", constraints="best"),
        ],
    }


def the_papers_gaps():
    def change(columns, system, other):
        return stored("effects", columns, system=system, other=other)

    return {
        "Our Cohen's d for": stored("table1", "cohens_d published_d", system=DELTA),
        "a quarter of the gap": change(D_GAIN, "joint-gpt2", SMALL),
        "larger models widen": change(D_GAIN, DELTA, SMALL),
        "Both together are": change(f"sentences {D_GAIN}", "joint-large", MASKING),
        "signed or absolute": [
            *stored("table2", "uuas published", system="pmi"),
            *each(lambda system: change(GAIN, system, "pmi"), ["pmi-signed", "pmi-large", "pmi-large-signed"]),
        ],
        "what random trees get": [
            published(TEST, "mlmbias"),
            *stored("table2", UUAS, system="random"),
            *against(TEST, "mlmbias", "control: distance, none"),
            *(published(dataset, "mlmbias") for dataset in ("wsj-10", "pud")),
        ],
        "It is not the decoder": stored("grid", "uuas", system="mlmbias", constraints="none"),
    }


def the_cpmi_study():
    cpu, lstms = read_yaml(REPOSITORY / "config/cpu.yaml"), ["lstm", "onlstm", "onlstm-syd"]
    abroad = rows("cpmi-languages").query("system == 'mbert-sample' and sign == 'signed' and decoder == 'projective'")
    trained = rows("cpmi-training").set_index("model")
    return {
        "The study used WSJ": [
            *(*in_language("Thai", "rules", "sentences"), len(abroad)),
            *(*stored("cpmi-models", "sentences", system="bert-base"), cpu["datasets"]["ewt-dev"]["max_words"]),
            *(abroad["sentences"].max(), cpu["cpmi"]["max_words"]),
        ],
        "held-out perplexities": [
            *(trained["held_out"][lstms].min(), trained["held_out"][lstms].max(), trained["baseline"]["lstm"]),
            *trained["held_out"][["pos-bert-base", "ib-bert-base"]],
            trained["baseline"]["pos-bert-base"],
        ],
    }


SECTIONS = {
    "README.md": [readme],
    "docs/results.md": [twenty_languages, what_the_scores_add, the_papers_gaps, the_cpmi_study],
}
# test_cost.py checks these rows of the README against dry runs.
COSTS = ("| `--configfile", "| nothing |")


@pytest.mark.parametrize(("page", "section"), [(page, section) for page in SECTIONS for section in SECTIONS[page]])
def test_the_figures_are_the_committed_ones(page, section):
    for words, values in section().items():
        quoted = figures(passage_with(page, words))
        assert len(quoted) == len(values), words
        assert quoted == list(map(printed_like, quoted, values)), words


@pytest.mark.parametrize("page", SECTIONS)
def test_no_figure_is_left_unchecked(page):
    checked = {passage_with(page, words) for section in SECTIONS[page] for words in section()}
    others = [passage for passage in passages(page) if passage not in checked and not passage.startswith(COSTS)]
    assert [passage for passage in others if figures(passage)] == []


def test_one_pass_beats_the_rules_where_the_docs_say():
    assert not_ahead_of_rules("one-pass") == ["Japanese"]
    assert not_ahead_of_rules("one-pass-own-tags") == ["Hindi", "Japanese"]


def test_figures_are_told_from_names():
    passage = "In Table 2, `top-3` on EWT-DEV-10 with gpt2 gains -0.02 [-0.05, +0.01] on [1,020](a.md#4) of 38%."
    assert figures(passage) == ["-0.02", "-0.05", "+0.01", "1,020", "38%"]
