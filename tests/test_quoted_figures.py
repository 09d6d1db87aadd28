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
DEV, TEST, PUD, MEAN = "ewt-dev-10", "ewt-test-10", "pud-300", "mean of 20"
DELTA, SMALL, MASKING = "delta-energy", "delta-energy-gpt2", "perturbed-masking"
UUAS, GAIN = "uuas ci_low ci_high", "gain gain_low gain_high"
D, D_GAIN = "cohens_d ci_low ci_high", "d_gain d_gain_low d_gain_high"
FIRST, SECOND = "first first_low first_high", "second second_low second_high"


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


def the_papers_tables():
    def cited(system, datasets=(TEST, "pud")):
        return [published(dataset, system) for dataset in datasets]

    def beside_delta_energy(system):
        own = each(lambda dataset: accuracy(dataset, system, "uuas"), [TEST, PUD])
        return cited(system) + own + each(lambda dataset: against(dataset, system, DELTA), [TEST, PUD])

    def without(system, constraints):
        return stored("table3", "change change_low change_high", system=system, constraints=constraints)

    def decoders(dataset):
        return each(lambda system: stored("table5", UUAS, dataset=dataset, system=system), ["released", "corrected"])

    three, others = [DELTA, MASKING, "pmi"], [MASKING, "pmi", "adjacent"]
    sweeps = read_yaml(REPOSITORY / "config/cpu.yaml")["scorers"]["mlmbias"]["sweeps"]
    return {
        "the paper has opt-125m": [
            *each(lambda dataset: accuracy(dataset, "rules", "sentences"), [PUD, "pud"]),
            *each(lambda dataset: accuracy(dataset, "forward-cmi", "control_uuas"), [PUD, "pud"]),
        ],
        "Table 1: all three": [
            *(published(DEV, f"{system} d") for system in three),
            *each(lambda system: stored("table1", D, system=system), three),
        ],
        "Table 1: delta-energy": stored("effects", D_GAIN, system=DELTA, other=MASKING),
        "Table 2: its UUAS": stored("table2", f"published {UUAS}", system=DELTA) + stored("table2", UUAS, system=SMALL),
        "Table 2: it leads": [
            *(published(DEV, system) for system in others),
            *each(lambda system: stored("table2", UUAS, system=system), others),
            *stored("grid", UUAS, system=MASKING, constraints="paper"),
        ],
        "Table 3: each": [
            *without(DELTA, "paper-no-function"),
            *without(DELTA, "paper-no-adjacent"),
            *without("delta-energy-no-pos", "paper"),
            *stored("effects", GAIN, system=f"{SMALL}-no-pos", other=SMALL),
        ],
        "Table 4: its UUAS": cited(DELTA) + accuracy(TEST, DELTA) + accuracy(PUD, DELTA),
        "Table 4: perturbed": beside_delta_energy(MASKING),
        "Table 4: mlmbias": [*accuracy(TEST, "mlmbias", f"published {UUAS} sentences"), sweeps],
        "Table 4: DMV": beside_delta_energy("dmv"),
        "Table 4: LC-DMV": beside_delta_energy("lcdmv"),
        "Table 4: WSJ": cited(DELTA, ["wsj-10"]),
        "Table 5:": decoders(DEV) + decoders(PUD),
        "We do not know": [
            *cited("mlmbias", [TEST]),
            *stored("table2", UUAS, system="random"),
            *against(TEST, "mlmbias", "control: distance, none"),
            *cited("mlmbias", ["wsj-10", "pud"]),
        ],
        "It is not the decoder": stored("grid", "uuas", system="mlmbias", constraints="none"),
    }


def the_papers_figures():
    def at_length(name, columns, length, systems):
        return [length, *each(lambda system: stored(name, columns, system=system, length=length), systems)]

    effects = rows("figure2").pivot(index="length", columns="system", values="cohens_d")
    found = rows("figure3").pivot(index="length", columns="system", values="uuas")
    best = found.index[found.idxmax(axis="columns") == DELTA]
    behind_from = found.index[found[DELTA] >= found[MASKING]].max() + 1
    return {
        "Fig 2:": [*effects.index[effects[DELTA] > effects[MASKING]], *at_length("figure2", D, 2, [DELTA, MASKING])],
        "Fig 3: it is best": [best.min(), best.max(), *at_length("figure3", UUAS, 1, [DELTA, MASKING])],
        "Fig 3: it is worst": at_length("figure3", UUAS, behind_from, [DELTA, MASKING, "pmi"]),
        "Fig 4: it is better": stored("figure4", f"{FIRST} {SECOND}", relation="nsubj", first_system=DELTA),
        "Fig 4: it is worse": stored("figure4", f"{SECOND} {FIRST}", relation="cop", second_system=DELTA),
        "Fig 5: the function": stored("figure5", f"{FIRST} {SECOND}", relation="nsubj", panel="(c) function word"),
        "Fig 5: the POS": stored("figure5", f"{FIRST} {SECOND}", relation="ccomp", panel="(b) POS"),
    }


def the_gap():
    ours, theirs = stored("table1", "cohens_d published_d", system=DELTA)
    changes, columns = ["joint-gpt2", DELTA], f"sentences d other_d {D_GAIN} {GAIN}"
    return {
        "Our Cohen's d for": [ours, theirs],
        **{f"| `{system}` |": stored("effects", columns, system=system, other=SMALL) for system in changes},
        "a quarter of the gap": [theirs - ours, *stored("effects", D_GAIN, system="joint-gpt2", other=MASKING)],
    }


def the_cpmi_study():
    def cited(*models):
        return [published("wsj-22", f"{model} signed projective") for model in models]

    def ours(columns, *models):
        return each(lambda model: stored("cpmi-models", columns, system=model), models)

    def adjacent_arcs(system):
        return stored("cpmi-lengths", "share ci_low ci_high", system=system, length=1)

    cpu = read_yaml(REPOSITORY / "config/cpu.yaml")
    berts, lstms = ["bert-base", "bert-large", "distilbert"], ["lstm", "onlstm", "onlstm-syd"]
    pretrained = [*berts, "bart-base", "roberta", "mbert", "gpt2"]
    pairs = rows("cpmi-agreement").query("system != other")
    pairs = pairs[pairs["system"].isin(pretrained) & pairs["other"].isin(pretrained)].sort_values("shared_edges")
    abroad = rows("cpmi-languages").query("system == 'mbert-sample' and sign == 'signed' and decoder == 'projective'")
    not_run, trained = cited("xlm", "xlnet-base", "xlnet-large"), rows("cpmi-training").set_index("model")
    return {
        "The study used WSJ": [
            *(*in_language("Thai", "rules", "sentences"), len(abroad)),
            *(*ours("sentences", "bert-base"), cpu["datasets"]["ewt-dev"]["max_words"]),
            *(abroad["sentences"].max(), cpu["cpmi"]["max_words"]),
        ],
        "no better than adjacent": cited("adjacent", *berts) + ours("uuas", "adjacent") + ours(GAIN, *berts),
        "They beat Word2Vec": cited("word2vec", "random") + ours(UUAS, "word2vec", "random", "bert-base"),
        "| BART large": cited("bart-large") + ours(GAIN, "bart-base"),
        "XLM and XLNet": [min(not_run), max(not_run)],
        "| Other languages": [sum(abroad["gain_low"] > 0), sum(abroad["gain_high"] < 0)],
        "Syntax-aware LSTMs": cited(*lstms) + ours(UUAS, *lstms),
        "CPMI between tags": cited("ib-bert-base") + ours(f"{UUAS} {GAIN}", "ib-bert-base (released pooling)"),
        "too many adjacent arcs": [
            *(published("wsj-22", f"{system} share of length 1") for system in ("gold", "bert")),
            *each(adjacent_arcs, ["gold", "bert-base", "gpt2"]),
        ],
        "Models disagree": pairs.iloc[[0, -1]][["shared_edges", "ci_low", "ci_high"]].to_numpy().ravel(),
        "No relation is found": [
            *stored("cpmi-relations", UUAS, system="bert-base", relation="compound"),
            *stored("cpmi-relations", "uuas", system="adjacent", relation="compound"),
            *each(lambda name: stored("cpmi-relations", GAIN, system="bert-base", relation=name), ["obj", "obl"]),
        ],
        "held-out perplexities": [
            *(trained["held_out"][lstms].min(), trained["held_out"][lstms].max(), trained["baseline"]["lstm"]),
            *trained["held_out"][["pos-bert-base", "ib-bert-base"]],
            trained["baseline"]["pos-bert-base"],
        ],
    }


SECTIONS = {
    "README.md": [readme],
    "docs/results.md": [
        *(twenty_languages, what_the_scores_add),
        *(the_papers_tables, the_papers_figures, the_gap, the_cpmi_study),
    ],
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
