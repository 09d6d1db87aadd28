"""The promises to users: what release 0.1.0 offered still works, and what it stored still opens."""

import json
import re
import tarfile

import pandas as pd
import pytest

from deltaparse import Parser, read
from deltaparse.grammar.dmv import Grammar
from deltaparse.store.journal import Journal
from deltaparse.store.scores import read_scores
from deltaparse.store.trees import read_trees
from deltaparse.training.weights import load_weights
from deltaparse.treebank.lexicon import Lexicon
from helpers import RELEASED, run
from interface import interface

CONFIG = ["--configfile", "config/demo.yaml", "config/small.yaml"]
TARGETS = [
    *("all", "cpmi", "grid", "comparisons", "summary", "explorer"),
    *(f"{kind}{number}" for kind in ("table", "figure") for number in range(1, 6)),
    *(f"cpmi-{name}" for name in ("models", "variants", "training", "languages", "lengths", "relations", "agreement")),
]


@pytest.fixture
def project(tmp_path):
    """Today's workflow, with that release's configs and results."""
    run("deltaparse", "init", tmp_path)
    with tarfile.open(RELEASED / "project.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    return tmp_path


def test_its_names_flags_and_keys_remain():
    old, new = json.loads((RELEASED / "interface.json").read_text()), interface()
    for name, arguments in old["python"].items():
        now = {argument: (kind, default) for argument, kind, default in new["python"][name]}
        positional = [argument for argument, kind, _ in arguments if kind != "KEYWORD_ONLY"]
        assert list(now)[: len(positional)] == positional, name
        for argument, kind, default in arguments:
            kind_now, default_now = now.pop(argument)
            assert kind_now == kind and default in ("required", default_now), (name, argument)
        assert "required" not in [default for _, default in now.values()], name
    del old["commands"]["cost"]  # It hands its arguments to Snakemake, and is run below.
    for part in ("commands", "config"):
        for name, keys in old[part].items():
            assert set(keys) <= set(new[part][name]), name


@pytest.mark.parametrize("config", ["config", "cpu", "demo", "multilingual"])
def test_its_configs_make_its_targets(project, config):
    files = ["results/trees/ewt-test-10/best.parquet", "results/scores/ewt-dev-10/pmi/seed0.parquet"]
    targets = TARGETS if config == "demo" else TARGETS + files
    done = run("snakemake", *targets, "-n", "--quiet", "rules", "--configfile", f"config/{config}.yaml", cwd=project)
    assert all(re.search(rf"(?m)^{rule} +\d", done.stdout) for rule in ("score", "train_model", "train_grammar"))


def test_its_cost_command(project, tmp_path_factory):
    flags = ["--configfile", project / "config/cpu.yaml", "--configfile", project / "config/multilingual.yaml"]
    for folder in (project, tmp_path_factory.mktemp("no project")):
        table = run("deltaparse", "cost", *flags, "table2", cwd=folder).stdout
        assert "ewt-dev-10 delta-energy" in table and "total" in table and "ewt-test-10" not in table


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
    assert "cat" in Lexicon.load(next(root.glob("lexicons/*.json"))).words("NOUN")
    for name, kind in (("word2vec", "word2vec"), ("ib-distilbert", "probe"), ("onlstm-syd", "lstm")):
        assert load_weights(root / f"trained/demo/{name}.safetensors", kind)[0]
    grammar = next(root.glob("grammars/*/lcdmv.json"))
    assert Grammar.load(grammar).root.exp().sum() == pytest.approx(1, abs=1e-4)
    trees = read_trees(root / "trees/demo/lcdmv.parquet")["leaves-projective"][0]
    parses = Parser(system="lcdmv", trained=grammar).parse_all(sentences)
    assert [parse.edges for parse in parses] == [sorted(tree.edges) for tree in trees.values()]


def test_its_results_pass_their_audit_and_are_shared_and_rebuilt(project):
    def deltaparse(*arguments):
        return run("deltaparse", *arguments, cwd=project)

    assert "audit passed" in deltaparse("audit", "results/tables/summary.tsv").stdout
    deltaparse("explore", "results", "--system", "best", "-o", "tree.svg")
    deltaparse("crate", "results", "crate.zip")
    assert not deltaparse("reuse", "results", "new").stderr.startswith("deltaparse: 0 ")
    assert "has the numbers of" in deltaparse("rebuild", "results", "rebuilt").stderr
    assert len(list(project.glob("rebuilt/*/*.tsv"))) == 21


def test_a_run_over_its_results_scores_and_trains_nothing_again(project):
    def content(path):
        """A score file that is gathered again gains a seal."""
        return pd.read_parquet(path).to_json(double_precision=15) if path.suffix == ".parquet" else path.read_bytes()

    def costly():
        folders = ("cache", "scores", "trained", "grammars", "models", "provenance/trained", "provenance/grammars")
        files = [path for folder in folders for path in (project / "results" / folder).rglob("*.*")]
        return {path: content(path) for path in files}

    before, tables = costly(), {path: pd.read_csv(path, sep="\t") for path in project.glob("results/*/*.tsv")}
    done = run("snakemake", "all", "cpmi", "--cores", "2", "--scheduler", "greedy", *CONFIG, cwd=project)
    assert "sentences to score" not in done.stderr
    assert costly() == before
    for path, old in tables.items():
        pd.testing.assert_frame_equal(pd.read_csv(path, sep="\t")[old.columns], old, obj=path.name)
    assert "audit passed" in run("deltaparse", "audit", project / "results/tables/summary.tsv").stdout
