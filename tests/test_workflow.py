"""Snakemake itself: the graph, the guard, awkward configurations, and use from another workflow."""

import os
import re
import shutil
from itertools import pairwise

import pytest
import torch

from deltaparse.config.merging import read_values
from deltaparse.study.formats import read_trees
from helpers import (
    FINISHED,
    REPOSITORY,
    configure,
    failure,
    make,
    pending,
    project,
    record,
    run,
    snakemake_command,
    table,
    tiny_values,
    with_jobs_from,
)

TREES = "trees/demo/forward-cmi/leaves.parquet"
NO_GPU = pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="there is a GPU")


@pytest.mark.slow
def test_the_rule_graph_reads_as_the_study_and_is_the_readmes(tmp_path):
    results = [*(f"table{n}" for n in range(1, 6)), *(f"figure{n}" for n in range(2, 6))]
    run("deltaparse", "init", tmp_path)
    graph = run("snakemake", *results, "--rulegraph", cwd=tmp_path).stdout
    names = dict(re.findall(r'(\d+)\[label = "([\w-]+)"', graph))
    edges = {(names[source], names[to]) for source, to in re.findall(r"(\d+) -> (\d+)", graph)}
    steps = ["download_treebank", "select_sentences", "score", "gather_scores", "decode"]
    assert {*pairwise(steps), *(("decode", result) for result in results)} <= edges
    drawn = re.findall(r"<text[^>]*>([\w-]+)</text>", (REPOSITORY / "docs/rulegraph.svg").read_text())
    assert sorted(drawn) == sorted(names.values()), "run make rulegraph"


@pytest.mark.slow
def test_the_demo_is_few_jobs_and_every_rule_names_its_script(tmp_path):
    assert sum(pending(read_values(REPOSITORY / "config/demo.yaml"), tmp_path).values()) <= 110
    rules = "".join(path.read_text() for path in REPOSITORY.glob("workflow/rules/*.smk"))
    folder = REPOSITORY / "workflow/scripts"
    scripts = {path.relative_to(folder).as_posix() for path in folder.rglob("*.py")}
    assert set(re.findall(r'script:\s+"../scripts/(\w+/\w+.py)"', rules)) == scripts and "shell:" not in rules


@pytest.mark.slow
def test_any_constraint_set_can_be_asked_for_by_its_path(model, finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "copy")
    paths = ["trees/demo/pmi/paper.parquet", "controls/demo/paper.parquet", "trees/demo/word2vec/cpmi/headline.parquet"]
    make(tiny_values(model, **FINISHED), root, *paths)
    for path, whole in zip(paths, ("trees/demo/pmi", "controls/demo", "trees/demo/word2vec/cpmi/all"), strict=True):
        ((variant, alone),) = read_trees(root / path).items()
        together = read_trees(root / f"{whole}.parquet")[variant]
        assert [tree.edges for tree in alone[0].values()] == [tree.edges for tree in together[0].values()]


def test_a_python_in_a_folder_with_a_space_runs_the_scripts(model, tmp_path, warm):
    (python := tmp_path / "my venv/warm-python").parent.mkdir()
    python.symlink_to(warm["WARM_PYTHON"])
    command = snakemake_command(tiny_values(model), tmp_path, ["sentences/demo.conllu"])
    run(*with_jobs_from(python, command), cwd=tmp_path / "work")
    assert record(tmp_path, "sentences/demo")["facts"]["sentences"] == 42


@pytest.mark.slow
@NO_GPU
def test_the_papers_config_stops_without_a_gpu_and_says_why(tmp_path):
    run("deltaparse", "init", tmp_path)
    done = run("snakemake", "--cores", "1", cwd=tmp_path, check=False, env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode != 0
    assert all(words in done.stderr for words in ("GPU-hours", "CUDA", "config/cpu.yaml", "require_gpu=False"))
    assert not (tmp_path / "results").exists()


@pytest.mark.slow
def test_the_switch_overrides_the_stop(model, tmp_path):
    project(tmp_path, tiny_values(model, require_gpu=True, datasets={"demo": {"subsample": 2}}))
    done = run("snakemake", f"results/{TREES}", "--cores", "1", "--config", "require_gpu=False", cwd=tmp_path)
    assert record(tmp_path / "results", TREES.removesuffix(".parquet"))["facts"] == {"sentences": 2}
    assert "the results are in results" in done.stderr


@pytest.mark.slow
@NO_GPU
@pytest.mark.parametrize("target", [TREES, "trained/demo/onlstm-syd.json"])
def test_a_job_that_cannot_use_its_gpu_fails_instead_of_taking_the_cpu(model, tmp_path, target):
    """On a cluster the submitting machine is not asked for a GPU. Here, that stop is skipped with the other hooks."""
    assert "there is no GPU to use" in failure(tiny_values(model, require_gpu=True), tmp_path, target, "--no-hooks")
    assert not (tmp_path / "cache").exists()


@pytest.mark.slow
def test_a_misspelt_key_is_one_line():
    for command in (["snakemake", "-n"], ["deltaparse", "cost"]):
        done = run(*command, "--config", "sedes=3", cwd=REPOSITORY, check=False)
        assert done.returncode == 1
        assert done.stderr.strip().endswith(": config: unknown key 'sedes'; the nearest valid one is 'seeds'")


@pytest.mark.slow
def test_a_results_folder_may_have_the_name_of_a_step(model, tmp_path):
    project(tmp_path, tiny_values(model, datasets={"demo": {"subsample": 2}}))
    run("snakemake", f"8-shards/{TREES}", "-c1", "--config", "pathvars={results: 8-shards}", cwd=tmp_path)
    assert "audit passed" in run("deltaparse", "audit", tmp_path / "8-shards" / TREES).stdout


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "reason"),
    [({"skip": ["delta-energy"]}, "skipped in config"), ({"train": {"path": None}}, "needs a lexicon")],
)
def test_an_ablation_that_cannot_run_says_so_and_scores_nothing(model, tmp_path, change, reason):
    make(tiny_values(model, datasets={"demo": change}), tmp_path, "table3", "figure5")
    assert table(tmp_path, "table3")["note"].tolist() == [f"not run: {reason}"] * 8
    assert not (tmp_path / "models").exists()


@pytest.mark.slow
def test_the_ablation_turns_off_only_what_the_system_has(model, finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "copy")
    values = tiny_values(model, report={"system": "forward-cmi"}, **FINISHED)
    rows = table(make(values, root, "table3", "figure5"), "table3").query("not is_control")
    cells = rows[["pos", "adjacent", "function"]].to_numpy().tolist()
    assert cells == [[pos, False, function] for pos in (True, False) for function in (True, False)]
    assert rows["uuas"].nunique() == 4
    assert "no adjacent-connect constraint" in (root / "tables/table3.md").read_text()
    assert pending(tiny_values(model), tmp_path / "fresh", "table3")["gather_scores"] == 2


@pytest.mark.slow
def test_more_switches_take_only_config(model, finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "copy")
    switches = {"adjacent": None, "pos": None, "note": {"title": "any tree", "constraints": {"decoder": "projective"}}}
    switches["bias"] = {"system": {"distance": 3}}
    as_a_system = {"scores": ["delta-energy"], "distance": 3, "constraints": "paper", "tables": ["table2"]}
    values = tiny_values(model, ablation=switches, systems={"biased": as_a_system}, **FINISHED)
    rows = table(make(values, root, "table2", "table3", "figure5"), "table3").query("not is_control")
    uuas = rows.set_index(["bias", "function", "note_is_on"])["uuas"]
    separately = table(root, "table2").set_index("system")["uuas"]
    assert len(uuas) == 8 and uuas[True, True, True] == separately["delta-energy"]
    assert uuas[False, True, True] == separately["biased"] != separately["delta-energy"]
    assert "any tree" in (root / "tables/table3.md").read_text()
    assert "(c) bias" in set(table(root, "figure5", "figures")["panel"])


@pytest.mark.slow
def test_a_system_named_control_has_its_own_numbers(model, finished, tmp_path):
    root = shutil.copytree(finished, tmp_path / "copy")
    values = tiny_values(model, systems={"control": {"scores": ["forward-cmi"], "constraints": "leaves"}}, **FINISHED)
    rows = table(make(values, root, "table2"), "table2").set_index("system")[["uuas", "control_uuas", "p"]]
    assert rows.loc["control"].tolist() == rows.loc["forward-cmi"].tolist()
    assert rows.loc["control", "uuas"] != rows.loc["control: distance, leaves", "uuas"]


@pytest.mark.slow
def test_use_as_a_module(model, tmp_path):
    (tmp_path / "config").mkdir()
    configure(tmp_path, tiny_values(model, datasets={"demo": {"subsample": 2}}))
    snakefile = os.path.relpath(REPOSITORY / "workflow/Snakefile", tmp_path)
    (tmp_path / "Snakefile").write_text(
        'configfile: "config/config.yaml"\n'
        f'module trees:\n    snakefile: "{snakefile}"\n    config: config\n'
        "use rule * from trees as trees_*\n"
    )
    run("snakemake", "trees_figure4", "--cores", "1", cwd=tmp_path)
    assert "audit passed" in run("deltaparse", "audit", tmp_path / "results/figures/figure4.png").stdout
    assert "GPU-hours" in run("snakemake", "trees_all", "trees_cpmi", "--dry-run", cwd=tmp_path).stdout


@pytest.mark.slow
def test_snakedeploy(model, tmp_path, warm):
    """git is told to find the hosted repository in a folder, so nothing leaves this machine."""
    hosted, deployed, address = tmp_path / "hosted", tmp_path / "deployed", "https://github.com/lab/deltaparse"
    for name in ("config", "envs", "profiles", "workflow"):
        shutil.copytree(REPOSITORY / name, hosted / name, ignore=shutil.ignore_patterns("deltaparse"))
    author = ["-c", "user.name=test", "-c", "user.email=test@example.org"]
    for command in (["init"], ["add", "."], [*author, "commit", "-m", "A release"], ["tag", "v1"]):
        run("git", *command, cwd=hosted)
    (tmp_path / "hosted.git").symlink_to(hosted)
    mirror = {"GIT_CONFIG_COUNT": "1", "GIT_CONFIG_KEY_0": f"url.{hosted}.insteadOf", "GIT_CONFIG_VALUE_0": address}
    environment = warm | mirror | {"XDG_CACHE_HOME": str(tmp_path / "cache")}
    run("snakedeploy", "deploy-workflow", address, deployed, "--tag", "v1", env=environment)

    assert "GPU-hours" in run("snakemake", "-n", "--profile", "profiles/slurm", cwd=deployed, env=environment).stdout
    (deployed / "tiny.yaml").write_text(f"models: {{target: {model('gpt2')}, proposal: {model('bert')}}}")
    run("snakemake", "figure1", "-c1", "--configfile", "config/demo.yaml", "tiny.yaml", cwd=deployed, env=environment)
    assert "audit passed" in run("deltaparse", "audit", deployed / "results/demo/figures/figure1.png").stdout
