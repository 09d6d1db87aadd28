"""The promises to users: what each release stored still opens, and the last one's project still runs."""

import shutil

import pandas as pd
import pytest

from deltaparse import Parser, read
from deltaparse.cli.project import init
from deltaparse.config.merging import workflow_values
from deltaparse.config.reading import read_yaml
from deltaparse.methods.dmv.grammar import Grammar
from deltaparse.stored import load_weights
from deltaparse.studies import plan_studies
from deltaparse.study.formats import read_scores, read_trees
from deltaparse.study.runs.compat import todays_records
from deltaparse.study.runs.journal import Journal
from deltaparse.treebank.lexicon import Lexicon
from helpers import RELEASES, released_project, run

CONFIG = ["--configfile", "config/demo.yaml", "config/small.yaml"]


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def project(release, tmp_path):
    return released_project(release, tmp_path / "project")


def test_its_files_open(project):
    root = project / "results"
    sentences = list(read(root / "sentences/demo.conllu"))
    rows, identity = read_scores(root / "scores/demo/delta-energy/seed0.parquet")
    assert set(rows) == {sentence.text.key for sentence in sentences} and len(rows) == 8
    saved, _ = Journal(root / "cache", identity).read(rows)
    assert all(saved[key].matrices["cmi"].tobytes() == rows[key].matrices["cmi"].tobytes() for key in rows)
    assert all(
        row.evidence for row in read_scores(root / "scores/demo/delta-energy/seed0.evidence.parquet")[0].values()
    )
    assert any("cat" in Lexicon.load(path).words("NOUN") for path in root.glob("lexicons/*.json"))
    for name, kind in (("word2vec", "word2vec"), ("ib-distilbert", "probe"), ("onlstm-syd", "lstm")):
        assert load_weights(root / f"trained/demo/{name}.safetensors", kind)[0]
    grammar = next(root.glob("grammars/*/lcdmv.json"))
    assert Grammar.load(grammar).root.exp().sum() == pytest.approx(1, abs=1e-4)
    trees = read_trees(root / "trees/demo/lcdmv.parquet")["leaves-projective"][0]
    parses = Parser(system="lcdmv", trained=grammar).parse_all(sentences)
    assert [parse.edges for parse in parses] == [sorted(tree.edges) for tree in trees.values()]


@pytest.mark.slow
def test_its_results_pass_their_audit_and_are_shared_and_rebuilt(project):
    def deltaparse(*arguments):
        return run("deltaparse", *arguments, cwd=project)

    assert "audit passed" in deltaparse("audit", "results/tables/summary.tsv").stdout
    deltaparse("explore", "results", "--system", "best", "-o", "tree.svg")
    deltaparse("crate", "results", "crate.zip")
    assert not deltaparse("reuse", "results", "new").stderr.startswith("deltaparse: 0 ")
    assert "has the numbers of" in deltaparse("rebuild", "results", "rebuilt").stderr
    assert len(list(project.glob("rebuilt/*/*.tsv"))) == len(list(project.glob("results/*/*.tsv"))) > 20


@pytest.mark.parametrize(
    ("stored", "decoder"), [({"projective": True}, "projective"), ({"softmax": "released"}, "perturbed-released")]
)
def test_a_record_that_chose_its_decoder_by_a_flag_is_read(stored, decoder):
    settings = {"variants": {"mine": {"constraints": stored}}}
    record = {"name": "trees/a/b", "step": "decode", "script": "decode.py", "settings": settings}
    variants = todays_records([record], str)["trees/a/b"]["settings"]["variants"]
    assert variants["mine"]["constraints"] == {"decoder": decoder}


def moved_to_a_new_project(old, new):
    """The step that the manual gives for a project of release 0.1.0 or 0.2.0."""
    init(new)
    for name in ("results", "causal", "masked"):
        shutil.copytree(old / name, new / name)
    own = (old / "config/small.yaml").read_text()
    # Those releases had no students, which would now be trained.
    (new / "config/small.yaml").write_text(own.replace("scorers:\n", "scorers:\n  student:\n  supervised:\n", 1))
    return new


@pytest.mark.slow
def test_a_run_over_its_results_scores_and_trains_nothing_and_gives_the_same_tables(release, project, tmp_path):
    def content(path):
        """A score file that is gathered again may gain a seal, or a newer version."""
        return pd.read_parquet(path).to_json(double_precision=15) if path.suffix == ".parquet" else path.read_bytes()

    def costly():
        trained = ("trained", "grammars", "heads", "layers")
        folders = ("cache", "scores", "models", *trained, *(f"provenance/{name}" for name in trained))
        return {path: content(path) for folder in folders for path in (project / "results" / folder).rglob("*.*")}

    if release == "0.3.0":
        targets, names = ["all", "cpmi", "languages"], "*"
    else:
        # The test above rebuilds all of these releases' tables. Here every costly file is asked for, and one table.
        project = moved_to_a_new_project(project, tmp_path / "new")
        patterns = ("scores/*/*/seed0.parquet", "trained/*/*.json", "grammars/*/*", "heads/*.safetensors", "layers/*/*")
        stored = [path for pattern in patterns for path in project.glob(f"results/{pattern}")]
        targets, names = ["table2", *(path.relative_to(project) for path in stored)], "table2"
    before = costly()
    tables = {path: pd.read_csv(path, sep="\t") for path in project.glob(f"results/*/{names}.tsv")}
    (project / "results/tables/table2.tsv").unlink()
    done = run("snakemake", *targets, "--cores", "2", "--scheduler", "greedy", *CONFIG, cwd=project)
    assert "sentences to score" not in done.stderr
    assert costly() == before
    for path, old in tables.items():
        new = pd.read_csv(path, sep="\t")
        if path.stem == "claims":  # Our own variants are no claims any more, and one that did not run has no verdict.
            both = new.dropna(subset="verdict").merge(old, on="claim")
            assert len(both) > 15 and list(both["verdict_x"]) == list(both["verdict_y"])
            continue
        if "system" in old and release != "0.3.0":  # A new project has systems that those releases lacked.
            keys = [key for key in ("dataset", "system", "constraints", "other") if key in old]
            new = new.merge(old[keys].drop_duplicates())
            old, new = (rows.sort_values(keys, kind="stable", ignore_index=True) for rows in (old, new))
        if path.stem != "settings":  # It has prose, and no figure.
            pd.testing.assert_frame_equal(new[old.columns], old, obj=path.name)
    assert "audit passed" in run("deltaparse", "audit", project / "results/tables/table2.tsv").stdout


def test_the_last_releases_configs_plan_what_todays_do(tmp_path):
    def planned(folder, name):
        plans = plan_studies(workflow_values(read_yaml(folder / "config.yaml"), read_yaml(folder / name)))
        rows = plans.paper.table3 + plans.paper.table4 + plans.cpmi.models + plans.cpmi.by_language
        rows = [row | {"title": ""} for row in rows]  # A project's own config keeps its own titles.
        inventory = plans.inventory
        scorers = {
            (dataset, scorer): inventory.scorer(dataset, scorer)
            for dataset in inventory.datasets.keys() - set(plans.languages.small.values())
            for scorer in old_scorers & set(inventory.scorer_names)
        }
        systems = {name: system for name, system in inventory.systems.items() if "transfer" not in name}
        return rows, scorers, systems, inventory.constraints, plans.languages.count_files()

    old = released_project("0.3.0", tmp_path / "old") / "config"
    old_scorers = set(read_yaml(old / "config.yaml")["scorers"])
    init(tmp_path / "new")
    for name in ("cpu.yaml", "demo.yaml", "multilingual.yaml", "sampler.yaml"):
        assert planned(old, name) == planned(tmp_path / "new/config", name), name


def test_a_new_project_has_no_rules_of_its_own(tmp_path):
    init(tmp_path)
    assert not list(tmp_path.rglob("*.smk")) and len((tmp_path / "workflow/Snakefile").read_text().splitlines()) < 6
