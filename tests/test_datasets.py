"""A dataset needs only its source."""

import shutil

import pytest

from deltaparse.config.merging import merge, read_values
from deltaparse.errors import ConfigError
from deltaparse.studies import plan_studies
from deltaparse.study.formats import read_scores, read_sentences
from deltaparse.treebank.lexicon import Lexicon
from helpers import REPOSITORY, conllu, failure, make, pending, run, table, tiny_values
from tiny import DEMO, TRAIN

GERMAN = conllu(
    "Die/DET/2 Kinder/NOUN/3 spielen/VERB/0 heute/ADV/3 nicht/PART/3 draußen/ADV/3",
    "Wir/PRON/4 haben/AUX/4 nichts/PRON/4 gesehen/VERB/0",
)


def study_of(dataset, **more):
    return plan_studies(merge(read_values(), {"datasets": {"mine": dataset}, **more})).inventory


def ud(name, split):
    return {"source": {"ud": name, "release": "2.11", "split": split}}


@pytest.mark.parametrize(
    ("dataset", "train", "scored"),
    [
        (ud("Dutch-Alpino", "dev"), "train", None),
        (ud("German-GSD", "test"), "train", None),
        (ud("German-GSD", "train") | {"max_words": 10}, None, None),
        (ud("English-PUD", "test"), None, 500),
        ({"source": str(DEMO)}, None, 21),
        ({"source": str(DEMO), "max_words": 10}, None, 21),
        ({"source": str(DEMO), "subsample": 9}, None, None),
    ],
    ids=range(7),
)
def test_it_gets_its_own_training_split_or_else_a_held_out_lexicon(dataset, train, scored):
    study = study_of(dataset)
    data = study.datasets["mine"]
    assert (data.train and data.train.split, data.lexicon) == (train, None if train else "held-out")
    assert study.obstacle("mine", study.systems["delta-energy"]) is None
    assert (study.scorer("mine", "delta-energy").subsample, study.scorer("mine", "pmi").subsample) == (scored, None)


def test_a_download_of_unknown_size_stops_with_the_line_to_add():
    study = study_of({"source": "https://example.org/mine.conllu"})
    study.require_runnable("mine", "pmi")
    with pytest.raises(ConfigError, match=r"needs a lexicon.*\n    subsample: 200\n.*\n    skip: \[delta-energy\]"):
        study.require_runnable("mine", "delta-energy")


@pytest.mark.slow
def test_a_held_out_lexicon_has_no_sentence_that_is_scored_with_it(model, tmp_path):
    only = {"datasets": ["mine"], "systems": ["delta-energy", "adjacent"]}
    root = make(tiny_values(model, datasets={"mine": {"source": str(DEMO)}}, only=only), tmp_path, "table2")
    assert table(root, "table2").set_index("system")["sentences"][only["systems"]].tolist() == [21, 42]
    scored, _ = read_scores(root / "scores/mine/delta-energy/seed0.parquet")
    others = [each for each in read_sentences(root / "sentences/mine.conllu").values() if each.text.key not in scored]
    assert Lexicon.load(root / "lexicons/mine-held-out.json") == Lexicon.build(others, "")


@pytest.mark.parametrize("how", ["a UD treebank", "its text"])
def test_in_another_language_masked_models_are_multilingual_and_a_causal_one_is_asked_for(tmp_path, how):
    (local := tmp_path / "mine.conllu").write_text(GERMAN)
    dataset = ud("German-GSD", "dev") if how == "a UD treebank" else {"source": str(local)}

    def models(study, name):
        return [model.name.partition("/")[2] for model in study.models("mine", study.scorer("mine", name)).values()]

    study = study_of(dataset)
    for name in ("pmi", "perturbed-masking", "mlmbias"):
        assert models(study, name) == ["bert-base-multilingual-cased"]
        study.require_runnable("mine", name)
    assert models(study, "masked-embedding") == ["xlm-roberta-base"]
    with pytest.raises(ConfigError, match=r"is in de, .*gpt2-large.*\n    models: \{target: NAME\}"):
        study.require_runnable("mine", "delta-energy")

    chosen = study_of(dataset | {"models": {"target": "openai-community/gpt2", "gibbs": "google-bert/bert-base-cased"}})
    chosen.require_runnable("mine", "delta-energy")
    assert models(chosen, "mlmbias") == ["bert-base-cased"]
    study_of(dataset, models={"target": "dbmdz/german-gpt2"}).require_runnable("mine", "forward-cmi")


@pytest.mark.slow
def test_the_workflow_stops_for_that_before_any_job(model, tmp_path):
    (local := tmp_path / "mine.conllu").write_text(GERMAN)
    values = tiny_values(model, models={"target": "distilbert/distilgpt2"}, datasets={"mine": {"source": str(local)}})
    assert "models: {target: NAME}" in failure(values, tmp_path, "table4")
    assert not (tmp_path / "provenance").exists()


@pytest.mark.parametrize("key", ["train", "lexicon"])
def test_the_evaluated_file_is_known_by_its_content(tmp_path, key):
    copy = shutil.copyfile(DEMO, tmp_path / "another name.conllu")
    for same in (f"{DEMO.parent}/./{DEMO.name}", str(copy), [str(TRAIN), str(copy)]):
        with pytest.raises(ConfigError, match=f"{key} .*evaluated"):
            study_of({"source": str(DEMO), key: same})


@pytest.mark.slow
def test_only_some_systems_still_fill_every_table_that_they_can(model, tmp_path):
    def planned(*systems):
        return pending(tiny_values(model, only={"systems": systems}), tmp_path).keys()

    numbered = {f"{kind}{number}" for kind in ("table", "figure") for number in range(1, 6)}
    assert numbered <= planned("delta-energy", "perturbed-masking", "pmi", "adjacent")
    assert numbered & planned("pmi", "adjacent") == {"table1", "table2", "table4", "figure2", "figure3"}


@pytest.mark.slow
def test_an_empty_folder_gets_the_shipped_defaults_and_null_is_null_on_the_command_line(tmp_path):
    (config := tmp_path / "mine.yaml").write_text(
        f"datasets: {{mine: {{source: {DEMO}, max_words: 4}}}}\nonly: {{datasets: [mine], systems: [rules]}}"
    )
    options = ["--snakefile", REPOSITORY / "workflow/Snakefile", "--directory", tmp_path / "empty", "--cores", "1"]
    run("snakemake", "table2", *options, "--configfile", config, "--config", "datasets={mine: {max_words: null}}")
    assert table(tmp_path / "empty/results", "table2")["sentences"][0] == 42


@pytest.mark.slow
def test_a_model_that_cannot_be_had_is_found_before_any_job(model, tmp_path):
    values = tiny_values(model, models={"perturbed": "./nowhere"})
    assert "nowhere: not a model folder" in failure(values, tmp_path, "table2", "--keep-going")
    assert not (tmp_path / "provenance").exists()
    odd = shutil.copytree(model("bert"), tmp_path / "my<best>model")
    assert "reads <best> in" in failure(tiny_values(model, models={"perturbed": str(odd)}), tmp_path, "table2")
