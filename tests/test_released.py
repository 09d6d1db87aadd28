"""The promises to users: what each release offered still works, and what it stored still opens."""

import json
import re

import pandas as pd
import pytest

from deltaparse import Parser, Resources, read
from deltaparse.config.merging import ADDED_NAMES, merge, over_defaults, read_values
from deltaparse.config.reading import read_yaml
from deltaparse.errors import InputError
from deltaparse.methods.dmv.grammar import Grammar
from deltaparse.stored import load_weights
from deltaparse.study import Study
from deltaparse.study.config import Config
from deltaparse.study.formats import read_scores, read_trees
from deltaparse.study.journal import Journal
from deltaparse.study.project import BACKUP, init, upgrade
from deltaparse.study.provenance import records
from deltaparse.treebank.lexicon import Lexicon
from helpers import RELEASED, RELEASES, REPOSITORY, record, released_project, run
from interface import interface
from tiny import DEMO

CONFIG = ["--configfile", "config/demo.yaml", "config/small.yaml"]
TARGETS = [
    *("all", "cpmi", "grid", "comparisons", "summary", "explorer"),
    *(f"{kind}{number}" for kind in ("table", "figure") for number in range(1, 6)),
    *(f"cpmi-{name}" for name in ("models", "variants", "training", "languages", "lengths", "relations", "agreement")),
]


@pytest.fixture(params=RELEASES)
def release(request):
    return request.param


@pytest.fixture
def project(release, tmp_path):
    return released_project(release, tmp_path / "project")


@pytest.fixture
def upgraded(project):
    upgrade(project)
    return project


def test_its_names_flags_and_keys_remain(release):
    # A default that holds a function is printed with its address in memory.
    texts = (RELEASED / release / "interface.json").read_text(), json.dumps(interface())
    old, new = (json.loads(re.sub(r" at 0x\w+", "", text)) for text in texts)
    for name, arguments in old["python"].items():
        now = {argument: (kind, default) for argument, kind, default in new["python"][name]}
        positional = [argument for argument, kind, _ in arguments if kind != "KEYWORD_ONLY"]
        assert list(now)[: len(positional)] == positional, name
        for argument, kind, default in arguments:
            kind_now, default_now = now.pop(argument)
            is_the_same = default in ("required", default_now) or default.startswith("Splitting(")
            assert kind_now == kind and is_the_same, (name, argument)
        assert "required" not in [default for _, default in now.values()], name
    del old["commands"]["cost"]  # It hands its arguments to Snakemake, and is run below.
    for part in ("commands", "config"):
        for name, keys in old[part].items():
            assert set(keys) <= set(new[part][name]), name


def test_the_import_paths_of_their_docs_remain():
    """This is the recipe for a scorer in release 0.2.0's docs/architecture.md, and its other imports."""
    recipe = """
from typing import Literal
from deltaparse.config.base import UPOS, Section
from deltaparse.config.scorers import Scorer
from deltaparse.report.render import Table
from deltaparse.scorers.base import Resources, Scores
from deltaparse.store.scores import read_scores
from deltaparse.training.weights import load_weights, save_weights

class TagPairs(Scorer):
    module = "tag_pairs"
    method: Literal["tag-pairs"] = "tag-pairs"
"""
    exec(recipe, names := {})
    assert names["TagPairs"](window=2).window == 2
    assert (names["read_scores"], names["load_weights"], names["Resources"]) == (read_scores, load_weights, Resources)


def test_every_name_that_the_defaults_have_gained_is_listed(tmp_path):
    first = read_yaml(released_project("0.1.0", tmp_path) / "config/config.yaml")
    today = read_values()
    assert {section: today[section].keys() - first[section].keys() for section in ADDED_NAMES} == {
        section: set(names) for section, names in ADDED_NAMES.items()
    }


OWN_ENTRIES = {
    "constraints": "constraints: {NAME: {leaves: [DET]}}\nsystems: {mine: {scores: [random], constraints: NAME}}",
    "scorers": "scorers: {NAME: {method: distance}}\nsystems: {mine: {scores: [NAME]}}",
    "systems": "systems: {NAME: {scores: [random]}}",
}


@pytest.mark.parametrize(
    ("section", "name"), [(section, name) for section in ADDED_NAMES for name in ADDED_NAMES[section]]
)
def test_an_entry_of_the_users_own_keeps_its_meaning_under_a_name_that_became_a_default(tmp_path, section, name):
    def heads(name, system):
        (path := tmp_path / f"{name}.yaml").write_text(OWN_ENTRIES[section].replace("NAME", name))
        return [parse.heads for parse in Parser(system=system, config=path).parse_all(read(DEMO))]

    assert heads(name, name if section == "systems" else "mine") == heads(
        "other", "other" if section == "systems" else "mine"
    )
    ours = "built-in-rules" if (section, name) == ("systems", "rules") else "rules"
    assert heads(name, ours) == heads("other", "rules")
    Study(Config.of(read_values(tmp_path / f"{name}.yaml")))


def test_a_change_to_a_default_is_still_merged_into_it():
    change = {"constraints": {"rules": {"leaves": ["DET"]}}, "systems": {"one-pass": {"scores": ["one-pass", "pmi"]}}}
    assert over_defaults(read_values(), change) == merge(read_values(), change)


@pytest.mark.slow
def test_so_it_does_in_the_workflow(tmp_path):
    run("deltaparse", "init", tmp_path)
    (tmp_path / "mine.yaml").write_text(OWN_ENTRIES["constraints"].replace("NAME", "rules"))
    targets = [f"results/demo/trees/demo/{system}.parquet" for system in ("mine", "rules")]
    run("snakemake", *targets, "-c1", "--configfile", "config/demo.yaml", "mine.yaml", cwd=tmp_path)
    mine, ours = (
        record(tmp_path / "results/demo", f"trees/demo/{name}")["settings"]["variants"] for name in ("mine", "rules")
    )
    assert mine["rules"]["constraints"] == {"leaves": ["DET"]}
    assert ours["built-in-rules"]["constraints"] == {"decoder": "projective"}


@pytest.mark.slow
@pytest.mark.parametrize("config", ["config", "cpu", "demo", "multilingual"])
def test_its_configs_make_its_targets(upgraded, config):
    files = ["results/trees/ewt-test-10/best.parquet", "results/scores/ewt-dev-10/pmi/seed0.parquet"]
    targets = TARGETS if config == "demo" else TARGETS + files
    done = run("snakemake", *targets, "-n", "--quiet", "rules", "--configfile", f"config/{config}.yaml", cwd=upgraded)
    assert all(re.search(rf"(?m)^{rule} +\d", done.stdout) for rule in ("score", "train_model", "train_grammar"))


@pytest.mark.slow
def test_the_second_releases_rules_and_files_can_still_be_asked_for(tmp_path):
    upgrade(project := released_project("0.2.0", tmp_path))
    listed = set(re.findall(r"(?m)^[\w-]+", run("snakemake", "--list-rules", *CONFIG, cwd=project).stdout))
    # That one had wildcards, so it was no target. `decode` makes its files.
    assert set(json.loads((RELEASED / "0.2.0/interface.json").read_text())["targets"]) - listed == {"collect_trees"}
    files = [f"results/{path}" for job in records(project / "results") for path in job["outputs"]]
    run("snakemake", *files, "-n", "--quiet", "all", *CONFIG, cwd=project)


@pytest.mark.slow
def test_its_cost_command(upgraded, tmp_path_factory):
    flags = ["--configfile", upgraded / "config/cpu.yaml", "--configfile", upgraded / "config/multilingual.yaml"]
    for folder in (upgraded, tmp_path_factory.mktemp("no project")):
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


@pytest.mark.slow
def test_its_project_names_the_upgrade_and_then_scores_and_trains_nothing_again(release, project):
    def content(path):
        """A score file of release 0.1.0 that is gathered again gains a seal."""
        return pd.read_parquet(path).to_json(double_precision=15) if path.suffix == ".parquet" else path.read_bytes()

    def costly():
        trained = ("trained", "grammars", "heads", "layers")
        folders = ("cache", "scores", "models", *trained, *(f"provenance/{name}" for name in trained))
        return {path: content(path) for folder in folders for path in (project / "results" / folder).rglob("*.*")}

    stopped = run("snakemake", "table2", "-c1", *CONFIG, cwd=project, check=False)
    assert stopped.returncode and "Traceback" not in stopped.stderr
    assert "run `deltaparse upgrade` here" in stopped.stderr.splitlines()[-1]

    before, tables = costly(), {path: pd.read_csv(path, sep="\t") for path in project.glob("results/*/*.tsv")}
    run("deltaparse", "upgrade", cwd=project)
    (project / "results/tables/table2.tsv").unlink()
    targets = ["all", "cpmi"] if release == "0.1.0" else ["all", "cpmi", "languages"]
    done = run("snakemake", *targets, "--cores", "2", "--scheduler", "greedy", *CONFIG, cwd=project)
    assert "sentences to score" not in done.stderr
    assert costly() == before
    for path, old in tables.items():
        if path.stem == "table1":  # Its test is now Welch's.
            old = old.drop(columns=["t", "p"])
        pd.testing.assert_frame_equal(pd.read_csv(path, sep="\t")[old.columns], old, obj=path.name)
    assert "audit passed" in run("deltaparse", "audit", project / "results/tables/summary.tsv").stdout


@pytest.mark.slow
def test_an_upgrade_keeps_the_users_files_and_edits(project, caplog):
    def edit(name, old, new):
        (project / name).write_text((project / name).read_text().replace(old, new, 1))

    rule = 'rule lines:\n    input: "results/tables/table2.tsv"\n    output: "n"\n    shell: "wc {input} > {output}"\n'
    edit("workflow/rules/score.smk", "gpu=1", "gpu=2")
    edit("workflow/rules/decode.smk", "rule ", f"{rule}\n\nrule ")
    edit("workflow/Snakefile", 'include: "rules/score.smk"', 'include: "rules/score.smk"\ninclude: "rules/mine.smk"')
    (project / "workflow/rules/mine.smk").write_text("rule mine:\n    input:\n        rules.table2.output,\n")
    for name in ("Snakefile", "profiles/slurm/config.yaml", "envs/deltaparse.yaml"):
        edit(name, "\n", "\n# Mine.\n")
    files = {path.relative_to(project): path.read_bytes() for path in project.rglob("*") if path.is_file()}

    upgrade(project)
    for name, content in files.items():
        is_ours = name.parts[0] == "workflow" and name.name != "mine.smk"
        assert (project / BACKUP / name if is_ours else project / name).read_bytes() == content, name
    assert caplog.text.count("rests on the old rules") == 1 and "workflow/rules/score.smk" in caplog.text
    planned = run("snakemake", "lines", "mine", "-n", "--quiet", "rules", *CONFIG, cwd=project).stdout
    assert re.search(r"(?m)^lines +1", planned) and re.search(r"(?m)^mine +1", planned)
    snakefile = (project / "workflow/Snakefile").read_text()
    upgrade(project)
    assert (project / "workflow/Snakefile").read_text() == snakefile


def test_a_new_project_has_no_rules_of_its_own_and_only_a_project_is_upgraded(tmp_path):
    init(tmp_path / "new")
    assert not list(tmp_path.rglob("*.smk")) and len((tmp_path / "new/workflow/Snakefile").read_text().splitlines()) < 6
    for folder, message in ((tmp_path, "it is no project"), (REPOSITORY, "is a checkout")):
        with pytest.raises(InputError, match=message):
            upgrade(folder)
