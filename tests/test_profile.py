"""`deltaparse profile`, with tiny models."""

import json
import re
import shutil

import pandas as pd
import pytest
from filelock import FileLock

import tiny
from deltaparse import score_pairs
from deltaparse.config.merging import merge, read_values
from deltaparse.errors import ConfigError
from deltaparse.explorer.gather import from_folder
from deltaparse.files import project_file
from deltaparse.profile import REFERENCE, words
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.studies import plan_studies
from deltaparse.study.formats import read_sentences, read_trees
from deltaparse.study.runs.audit import audit
from deltaparse.treebank.read import read
from helpers import conllu, run

PAIRS = project_file("resources/pairs.tsv")
MODELS = {"checkpoint-10": "gpt2", "checkpoint-200": "bert", "no #attention": "mamba"}


def command(folder):
    models = [folder / "run" / name for name in MODELS]
    return "deltaparse", "profile", *models, "-o", folder / "out", "--treebank", tiny.DEMO, "--pairs", PAIRS


@pytest.fixture(scope="module")
def profiled(once, model):
    def build(folder):
        for name, kind in MODELS.items():
            shutil.copytree(model(kind), folder / "run" / name)
        assert f"start with {folder}/out/profile.pdf" in run(*command(folder)).stderr

    return once("a profile", build) / "out"


def text_of(pdf):
    return " ".join(run("pdftotext", pdf, "-").stdout.split())


@pytest.mark.slow
def test_the_figures_are_those_of_the_trees_and_of_pairs(profiled, model):
    rows = headline(read_tidy(profiled / "profile.tsv")).query("model == 'checkpoint-10'")
    rows = rows.set_index(["part", "against"])
    gold = read_sentences(profiled / "sentences/profile-sample.conllu")

    def uuas(trees):
        right = sum(edge in gold[number].edges for number, tree in trees[0].items() for edge in tree.edges)
        return pytest.approx(right / sum(len(sentence.edges) for sentence in gold.values()), abs=1e-5)

    (folder,) = profiled.glob("profiles/checkpoint-10-*")
    assert rows.loc[("direct", "rules"), "accuracy"] == uuas(read_trees(folder / "direct.parquet")["leaves"])
    layers = rows.loc["layers", "random weights"]
    for column, weights in (("accuracy", "trained"), ("against_accuracy", "random")):
        by_layer, chosen = read_trees(folder / f"{weights}.parquet").values(), {}
        for fold in range(5):

            def right_elsewhere(trees, fold=fold):
                return sum(len(gold[n].edges.keys() & tree.edges) for n, tree in trees[0].items() if n % 5 != fold)

            chosen |= {n: tree for n, tree in max(by_layer, key=right_elsewhere)[0].items() if n % 5 == fold}
        assert layers[column] == uuas({0: chosen})
    gains = read_tidy(profiled / "profile.tsv").query("against == 'random weights'").groupby("model")["gain"]
    assert gains.max()["checkpoint-10"] == 0 < gains.max()["checkpoint-200"], "the first has the control's own seed"
    expected = score_pairs(PAIRS, model("gpt2"), resume=False).accuracy
    assert rows.loc[("pairs", "word frequency"), "accuracy"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_the_document_has_each_part_and_says_why_one_is_left_out(profiled):
    text = text_of(profiled / "profile.pdf")
    for phrase in ("What it does not show", "Over training", "Each model against checkpoint-10", "a seeded sample"):
        assert phrase in text
    assert "demo-test.conllu, in English" in " ".join(
        run("pdftotext", "-l", "1", profiled / "profile.pdf", "-").stdout.split()
    )
    assert "left out: no #attention (a mamba model) does not give attention" in text
    assert "takes in the evaluated sentences" in text and "Among other models" not in text
    assert set(pd.read_csv(profiled / "figures/profile-training.tsv", sep="\t")["step"]) == {10, 200}
    assert not audit(profiled / "profile.pdf").problems
    assert all(sentence.heads is None for sentence in read(profiled / "tagged/profile.conllu"))


@pytest.mark.slow
def test_a_profile_is_not_made_twice_and_can_be_explored_and_rebuilt(profiled, tmp_path):
    assert "Nothing to be done" in run(*command(profiled.parent)).stderr
    (shown,), _ = from_folder(profiled, {})
    assert {"checkpoint-10", "rules", "nearest words"} <= shown.views.keys()
    assert list(shown.views["checkpoint-10, layers with trained weights"].trees) == ["layer0", "layer1", "layer2"]
    run("deltaparse", "archive", profiled, tmp_path / "archive")
    run("deltaparse", "rebuild", tmp_path / "archive", tmp_path / "again")
    assert text_of(tmp_path / "again/profile.pdf") == text_of(profiled / "profile.pdf")


def test_bad_pairs_stop_a_profile_before_it_starts(tmp_path):
    (path := tmp_path / "suite.json").write_text(json.dumps({"items": []}))
    done = run("deltaparse", "profile", "./absent", "-o", tmp_path / "out", "--pairs", path, check=False)
    assert "suite.json: predictions" in done.stderr and not (tmp_path / "out").exists()


def settings_of(**profile):
    return plan_studies(merge(read_values(), {"profile": profile})).profile


def test_revisions_make_a_curve_and_only_the_default_samples_meet_the_reference():
    settings = settings_of(models=["a/b@step1000", "a/b@step2", "a/c@main"])
    assert settings.steps == {"a/b at step1000": ("a/b", 1000), "a/b at step2": ("a/b", 2)} and settings.reference
    for change in ({"full": True}, {"pairs": ["syntaxgym"]}, {"treebank": str(tiny.DEMO)}, {"language": "de"}):
        assert not settings_of(models=["a/b"], **change).reference


def test_the_reference_has_eight_models_and_its_words_follow_its_intervals():
    rows = read_tidy(project_file(REFERENCE))
    assert rows["model"].nunique() >= 8 and rows["accuracy"].notna().all()
    gpt2 = rows.query("model == 'openai-community/gpt2'")

    def said(**interval):
        return " ".join(words.about_model(gpt2.assign(**interval)))

    assert "more than the" in said() and "more than" not in said(gain_low=-0.2, gain_high=-0.1)
    assert not re.search("more than|less than", said(gain_low=-0.1, gain_high=0.1))


def test_a_profiles_data_are_of_one_language(tmp_path):
    def data(**given):
        samples = settings_of(models=["a/b"], **given).samples
        return samples["language"], samples["treebank"], samples["suites"]

    (trees := tmp_path / "trees.conllu").write_text(conllu("Wir/PRON/3 haben/AUX/3 gewartet/VERB/0 und/X/3 nichts/X/3"))
    (pairs := tmp_path / "pairs.tsv").write_text("good\tbad\nLes enfants sont partis.\tLes enfants est partis.\n")
    assert data() == ("en", "en_ewt-ud-test.conllu", ["blimp"])
    assert data(language="fin") == ("fi", "fi_pud-ud-test.conllu", [])
    assert data(treebank=str(trees)) == ("de", "trees.conllu", [])
    assert data(pairs=[str(pairs)]) == ("fr", "fr_pud-ud-test.conllu", ["pairs.tsv"])
    with pytest.raises(ConfigError, match=r"no treebank of Welsh .*--treebank"):
        data(language="cy")
    with pytest.raises(ConfigError, match="is of German, and its minimal pairs seem to be in English"):
        data(treebank=str(trees), pairs=["blimp"])


@pytest.mark.slow
def test_a_copied_folder_resumes_after_a_kill_and_holds_only_the_new_profile(profiled, tmp_path):
    folder = shutil.copytree(profiled, tmp_path / "copy")
    # As a killed Snakemake leaves them.
    (locks := folder / "logs/.snakemake/locks").mkdir(exist_ok=True)
    (locks / "0.output.lock").write_text(f"{folder}/profile.pdf\n")
    names = ["=1+1", "@a"]
    rows = [f"{name}\tThe dog is in the house.\tThe dog are in the house." for name in names]
    (pairs := tmp_path / "mine.tsv").write_text("\n".join(["suite\tgood\tbad", *rows]))
    arguments = profiled.parent / "run/checkpoint-10", "-o", folder, "--treebank", tiny.DEMO, "--pairs", pairs
    with FileLock(folder / "logs/profile.lock"):
        assert "another run is using" in run("deltaparse", "profile", *arguments, check=False).stderr
    run("deltaparse", "profile", *arguments)

    assert not [*folder.rglob("profile-differences.t*"), *folder.rglob("profile-training.p*")]
    (shown,), _ = from_folder(folder, {})
    assert "checkpoint-10" in shown.views and "checkpoint-200" not in shown.views
    text = text_of(folder / "profile.pdf")
    assert all(name in text and f"'{name}" not in text for name in names)


@pytest.mark.slow
def test_a_model_that_lacks_the_script_gets_no_verdict(model, tmp_path):
    sentences = [f"Кот/NOUN/2 спит/VERB/0 {word}/ADV/2 дома/ADV/2" for word in ("тут", "там", "всегда", "давно")]
    (trees := tmp_path / "trees.conllu").write_text(conllu(*sentences))
    (pairs := tmp_path / "pairs.tsv").write_text("good\tbad\nКот спит.\tКот спят.\n")
    options = "--treebank", trees, "--pairs", pairs, "--language", "ru"
    run("deltaparse", "profile", model("bert"), "-o", tmp_path / "out", *options)
    rows = headline(read_tidy(tmp_path / "out/profile.tsv"))
    assert rows["accuracy"].isna().all() and rows["note"].str.contains("unknown to the model").all()
