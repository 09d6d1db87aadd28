"""`deltaparse profile`, with tiny models."""

import json
import re
import shutil

import pandas as pd
import pytest

import tiny
from deltaparse import score_pairs
from deltaparse.config.merging import merge, read_values
from deltaparse.files import project_file
from deltaparse.study import Study
from deltaparse.study.audit import audit
from deltaparse.study.config import Config
from deltaparse.study.explorer.gather import from_folder
from deltaparse.study.formats import read_sentences, read_trees
from deltaparse.study.profile import REFERENCE, words
from deltaparse.study.profile.settings import ProfileSettings
from deltaparse.study.profile.tidy import headline, read_tidy
from deltaparse.treebank.read import read
from helpers import run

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
        by_layer = map(uuas, read_trees(folder / f"{weights}.parquet").values())
        assert layers[column] == max(by_layer, key=lambda share: share.expected)
    gains = read_tidy(profiled / "profile.tsv").query("against == 'random weights'").groupby("model")["gain"]
    assert gains.max()["checkpoint-10"] == 0 < gains.max()["checkpoint-200"], "the first has the control's own seed"
    expected = score_pairs(PAIRS, model("gpt2"), resume=False).accuracy
    assert rows.loc[("pairs", "word frequency"), "accuracy"] == pytest.approx(expected, abs=1e-5)


@pytest.mark.slow
def test_the_document_has_each_part_and_says_why_one_is_left_out(profiled):
    text = text_of(profiled / "profile.pdf")
    for phrase in ("What it does not show", "Over training", "Each model against checkpoint-10", "a seeded sample"):
        assert phrase in text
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
    return ProfileSettings(Study(Config.of(merge(read_values(), {"profile": profile}))))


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
