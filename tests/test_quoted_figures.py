"""The figures in the README and docs/results.md, against the committed results.

A claim has some words that only one passage of the page has, and the values of all that passage's figures, in order.
"""

from functools import cache
from itertools import takewhile

import pandas as pd
import pytest

from deltaparse.config.reading import read_yaml
from deltaparse.files import project_file, published
from deltaparse.profile import NEAREST, RANDOM
from deltaparse.profile import REFERENCE as REFERENCE_PROFILE
from deltaparse.profile.tidy import headline as profile_headline
from deltaparse.profile.tidy import read_tidy
from helpers import REPOSITORY, table
from quoted import figures, passage_with, passages, printed_like

REFERENCE = REPOSITORY / "results/reference"
DEV, TEST, MEAN = "ewt-dev-10", "ewt-test-10", "mean of 20"
UNSEEN = "mean of 6 unseen"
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
    return rows("languages").query("language not in (@MEAN, @UNSEEN, @DEV, @TEST)")


def language_count():
    return languages()["language"].nunique()


def not_ahead(system, control, measure="uuas"):
    figures = languages().pivot(index="language", columns="system", values=measure)
    return figures.index[figures[system] <= figures[control]].tolist()


def measured(name, index):
    """A table that a benchmark wrote."""
    return pd.read_csv(REPOSITORY / f"results/{name}.tsv", sep="\t", index_col=index)


def speeds():
    return measured("speed", "parser")["tokens_a_second"]


def readme():
    def headline(system, constraints, datasets=(TEST, "pud", "languages-mean")):
        keys = {"system": system, "constraints": constraints}
        return each(lambda dataset: stored("summary", "uuas uas", dataset=dataset, **keys), datasets)

    count, unseen = language_count(), len(measured("adaptation", "language"))
    ahead = [count - len(not_ahead("student", control)) for control in ("rules", "refined-rules")]
    systems = ("student", "student-small", "one-pass", "refined-rules", "supervised")
    return {
        "| UUAS / UAS": [count],
        **{f"| `{system}`": headline(system, "projective") for system in systems},
        "| `rules`": headline("rules", "rules"),
        "| `best`": headline("best", "best", [TEST, "pud"]),
        "| `delta-energy`": headline(DELTA, "paper", [TEST]),
        "tokens a second": [*ahead, *speeds().iloc[[1, 0, -1]]],
        "not in their training text": [
            *(count, unseen),
            *each(lambda system: in_language(UNSEEN, system, "uuas uas"), systems[:2]),
        ],
    }


def twenty_languages():
    def headline(system):
        return in_language(MEAN, system, "uuas") + in_language("English", system, "uuas")

    count, raw = language_count(), measured("raw-text", "language").drop("Thai")
    return {
        "trained without trees, finds": [headline("student")[0], count, headline("student")[1]],
        "Our best rules over": headline("refined-rules"),
        "Pretraining is what": in_language(MEAN, "random-encoder", "uuas"),
        "has a mean LAS": [
            *each(lambda system: in_language(MEAN, system, "las"), ["student", "supervised"]),
            *in_language("Korean", "student", "tag_accuracy"),
        ],
        "Sentence F1 is": [
            *(raw["sentences"].mean(), raw["sentences"].min(), raw["words"]["English"], raw["words"].min()),
            *(raw["uas"]["English"], raw["uas"].mean()),
        ],
    }


def correcting():
    bands, adapted = measured("calibration", "up_to"), measured("adaptation", "language")
    return {
        "measures both of these": [(bands["probability"] - bands["right"]).abs().max()],
        "In each unseen language": [
            *adapted[["corrected", "tested", "las_before", "las_after"]].mean(),
            (adapted["las_after"] - adapted["las_before"]).min(),
        ],
    }


def what_the_scores_add():
    ours, control = accuracy(TEST, DELTA, "uuas control_uuas")
    gains = against(TEST, DELTA, "control: distance, paper") + against(TEST, "best", "rules")
    return {"constraints alone give": [control / ours, *gains]}


def the_papers_gaps():
    def change(columns, system, other):
        return stored("effects", columns, system=system, other=other)

    def candidates(system):
        (run_with,) = stored("ladder", "run_with", system=system)
        return int(run_with.split()[-1])

    return {
        "changes one thing at a time": stored("table1", "cohens_d published_d", system=DELTA),
        "a third of the gap": change(f"sentences {D_GAIN}", "joint-large", DELTA) + change(D_GAIN, "joint-gpt2", SMALL),
        "larger models do not help": change(D_GAIN, DELTA, SMALL),
        "tokens joined by spaces": change(D_GAIN, f"{SMALL}-authors", SMALL),
        "Dropping the POS constraint": change(f"{D_GAIN} {GAIN}", "joint-gpt2-no-pos", "joint-gpt2"),
        "best still fails": [
            *change(f"d {D_GAIN}", "joint-large", MASKING),
            *change(f"sentences {D_GAIN}", "joint-large", "joint-large-float32"),
        ],
        "UUAS hardly moves": [
            *change("sentences", "joint-gpt2-256", "joint-gpt2"),
            candidates("joint-gpt2"),
            *(candidates("joint-gpt2-24"), *change(D_GAIN, "joint-gpt2-24", "joint-gpt2")),
            *(candidates("joint-gpt2-256"), *change(D_GAIN, "joint-gpt2-256", "joint-gpt2")),
            *change(f"d {D_GAIN}", "joint-gpt2-256", MASKING),
        ],
        "too few to decide": change(f"sentences {D_GAIN}", "mh-gpt2", "joint-gpt2"),
        "takes absolute values": [
            *stored("table2", "uuas published", system="pmi"),
            *each(lambda system: change(GAIN, system, "pmi"), ["pmi-signed", "pmi-large", "pmi-large-signed"]),
        ],
        "what random trees get": [
            published(TEST, "mlmbias"),
            *stored("table2", "uuas", system="random"),
            *stored("grid", "uuas", system="mlmbias", constraints="none"),
        ],
    }


def the_cpmi_study():
    cpu = read_yaml(REPOSITORY / "config/cpu.yaml")
    abroad = rows("cpmi-languages").query("system == 'mbert-sample'")
    return {
        "The study used WSJ": [
            *(*stored("cpmi-models", "sentences", system="bert-base"), cpu["datasets"]["ewt-dev"]["max_words"]),
            *(abroad["sentences"].max(), cpu["cpmi"]["max_words"]),
        ]
    }


def the_profiles():
    main = profile_headline(read_tidy(project_file(REFERENCE_PROFILE)))
    straight, from_layers = (main.loc[main["against"] == control, "accuracy"] for control in (NEAREST, RANDOM))
    blimp = measured("blimp", "paradigm")
    paradigms = blimp.drop("all")
    is_inside = paradigms["published"].between(paradigms["ci_low"], paradigms["ci_high"])
    return {
        "range from": [straight.min(), straight.max(), from_layers.min(), from_layers.max()],
        "On BLiMP": [
            paradigms["items"].max(),
            *blimp.loc["all", ["accuracy", "ci_low", "ci_high", "published"]],
            *(is_inside.sum(), len(paradigms)),
        ],
    }


def speed():
    pairs, parsers = measured("pairs-speed", "library"), measured("speed", "parser")
    labels = ["`student-small` |", "`student` |", "`one-pass` |", "forward CMI with", "spaCy's `en"]
    return {
        **{f"| {label}": [rate] for label, rate in zip(labels, speeds().drop("one-pass, float32"), strict=True)},
        "GB of memory": [parsers["peak_gb"]["student-small, int8"]],
        "as fast as minicons": [pairs["times_ours"]["minicons"].min(), pairs["pairs"].max()],
    }


def the_hosts_time():
    times = measured("host", "scorer")
    sampler = times.loc["mh"]
    return {
        "| microseconds for each chain": list(sampler["host_microseconds"]),
        "| chains in a step": list(sampler["chains_a_step"]),
        "| device operations in a step": list(sampler["launches_a_step"]),
        "| waits for the device": list(sampler["waits_a_step"]),
        "milliseconds a pair": list(times.loc["joint", "host_microseconds"] / 1000)[::-1],
    }


SECTIONS = {
    "README.md": [readme],
    "docs/results.md": [
        twenty_languages,
        correcting,
        what_the_scores_add,
        the_papers_gaps,
        the_cpmi_study,
        the_profiles,
        speed,
        the_hosts_time,
    ],
}
# The size of a download.
UNMEASURED = ("The output is CoNLL-U",)
# From here on, the figures are those that a benchmark printed, and no file holds them.
PRINTED = "### Cost of each scorer"


@pytest.mark.parametrize(("page", "section"), [(page, section) for page in SECTIONS for section in SECTIONS[page]])
def test_the_figures_are_the_committed_ones(page, section):
    for words, values in section().items():
        quoted = figures(passage_with(page, words))
        assert len(quoted) == len(values), words
        assert quoted == list(map(printed_like, quoted, values)), words


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_no_figure_is_left_unchecked(page):
    checked = {passage_with(page, words) for section in SECTIONS[page] for words in section()}
    stored_ones = takewhile(lambda passage: passage != PRINTED, passages(page))
    others = [passage for passage in stored_ones if passage not in checked and not passage.startswith(UNMEASURED)]
    assert [passage for passage in others if figures(passage)] == []


def test_the_student_beats_the_rules_where_the_docs_say():
    assert languages().query("system == 'student'")["gain_low"].min() > 0
    assert not_ahead("student", "rules", "uas") == ["Hindi", "Japanese"]
    assert (
        not_ahead("student", "refined-rules") == not_ahead("student", "refined-rules", "uas") == ["Hindi", "Japanese"]
    )


def test_figures_are_told_from_names():
    passage = "In Table 2, `top-3` on EWT-DEV-10 with gpt2 gains -0.02 [-0.05, +0.01] on [1,020](a.md#4) of 38%."
    assert figures(passage) == ["-0.02", "-0.05", "+0.01", "1,020", "38%"]
