"""Snakemake itself: what runs again and what does not, the guard, the report, and use as a module."""

import os
import re
import shutil
import zipfile

import pytest
import torch

import tiny
from deltaparse.config.workflow import merge
from deltaparse.files import PACKAGE
from helpers import REPOSITORY, configure, project, record, run, tiny_values

TREES = "results/trees/demo/forward-cmi.parquet"


class Checkout:
    """A project with its own copy of the library, its model and its data, all by relative paths."""

    def __init__(self, folder, model):
        local = {"source": "resources/demo-test.conllu", "train": "resources/demo-train.conllu", "subsample": 6}
        self.values = tiny_values(model, models={"target": "./causal"}, datasets={"demo": local})
        self.folder = project(folder, self.values)
        shutil.copytree(PACKAGE, folder / "workflow/deltaparse")
        shutil.copytree(model("gpt2"), folder / "causal")

    def snakemake(self, *arguments):
        done = run(
            "snakemake", *arguments, "--cores", "1", cwd=self.folder, env={"PYTHONPATH": str(self.folder / "workflow")}
        )
        return done.stdout + done.stderr

    def rescored(self, target=TREES, **overrides):
        """How many sentences go through the model, and which rules run."""
        self.values = merge(self.values, overrides)
        configure(self.folder, self.values)
        output = self.snakemake(target)
        return sum(map(int, re.findall(r"(\d+) sentences to score", output))), set(re.findall(r"rule (\w+):", output))

    def edit(self, name, old, new):
        text = (self.folder / name).read_text()
        assert old in text
        (self.folder / name).write_text(text.replace(old, new, 1))


@pytest.fixture
def checkout(model, tmp_path):
    made = Checkout(tmp_path / "my checkout", model)
    assert made.rescored()[0] == 6
    return made


def test_what_changes_a_score_rescores(checkout):
    tiny.build("gpt2", checkout.folder / "causal", seed=1)
    assert checkout.rescored()[0] == 6, "model revision"
    assert checkout.rescored(seeds=[3])[0] == 6, "seed"
    checkout.edit("resources/demo-train.conllu", "\tcat\t", "\tkitten\t")
    assert checkout.rescored()[0] == 6, "lexicon"
    checkout.edit(
        "workflow/deltaparse/config/scorers.py", 'module = "forward_cmi"', 'module = "forward_cmi"\n    version = 2'
    )
    assert checkout.rescored()[0] == 6, "algorithm"
    assert checkout.rescored(datasets={"demo": {"subsample": 8}})[0] == 2, "only the new sentences"


def test_what_does_not_costs_no_model_time(checkout):
    assert checkout.rescored() == (0, set())
    for name in ("scorers/forward_cmi.py", "decode/trees.py", "treebank/read.py"):
        checkout.edit(f"workflow/deltaparse/{name}", '"""', '# A comment.\n"""Reworded. ')
    assert checkout.rescored() == (0, set()), "comments"
    assert checkout.rescored(constraints={"leaves": {"projective": True}}) == (0, {"decode"}), "decoder"
    assert checkout.rescored(shards=3) == (0, {"score", "gather_scores", "decode"}), "shard count"
    assert checkout.rescored(datasets={"more": {"source": "resources/example.conllu"}}) == (0, set()), "added dataset"
    checkout.folder = checkout.folder.rename(checkout.folder.with_name("moved"))
    assert checkout.rescored() == (0, set()), "moved checkout"


def test_a_changed_plot_is_only_drawn_again_and_the_report_has_its_chain(checkout):
    others = {name: {"tables": []} for name in checkout.values["systems"] if name != "forward-cmi"}
    checkout.rescored("figure3", systems=others)
    checkout.edit("workflow/deltaparse/report/figures.py", '"length in words"', '"length"')
    assert checkout.rescored("figure3") == (0, {"figure", "chain", "figure3"})
    checkout.snakemake("figure3", "--report", "report.zip")
    with zipfile.ZipFile(checkout.folder / "report.zip") as report:
        page = report.read("report/report.html").decode()
        (chain,) = (report.read(name).decode() for name in report.namelist() if name.endswith("figure3.txt"))
    assert "UUAS by the length of the gold edge" in page and '"Figures"' in page
    assert "fetch: treebanks/demo-test" in chain and "audit passed" in chain


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="there is a GPU")
def test_the_papers_config_stops_without_a_gpu_unless_told_not_to(tmp_path):
    run("deltaparse", "init", tmp_path)
    done = run("snakemake", "--cores", "1", cwd=tmp_path, check=False, env={"HF_HUB_OFFLINE": "1"})
    assert done.returncode != 0
    assert all(words in done.stderr for words in ("days", "config/cpu.yaml", "config/demo.yaml", "require_gpu=False"))
    assert not (tmp_path / "results").exists()
    assert "fetch_model" in run("snakemake", "all", "cpmi", "--dry-run", "--quiet", "rules", cwd=tmp_path).stdout


def test_the_switch_overrides_the_stop(model, tmp_path):
    project(tmp_path, tiny_values(model, require_gpu=True, datasets={"demo": {"subsample": 2}}))
    run("snakemake", TREES, "--cores", "1", "--config", "require_gpu=False", cwd=tmp_path)
    assert record(tmp_path / "results", "trees/demo/forward-cmi")["facts"] == {"sentences": 2}


def test_a_misspelt_key_is_one_line(tmp_path):
    done = run("snakemake", "-n", "--config", "sedes=3", cwd=REPOSITORY, check=False)
    assert (done.returncode, done.stderr.strip().splitlines()[-1]) == (
        1,
        "deltaparse: config: unknown key 'sedes'; the nearest valid one is 'seeds'",
    )


def test_use_as_a_module(model, tmp_path):
    (tmp_path / "config").mkdir()
    configure(tmp_path, tiny_values(model))
    snakefile = os.path.relpath(REPOSITORY / "workflow/Snakefile", tmp_path)
    (tmp_path / "Snakefile").write_text(
        'configfile: "config/config.yaml"\n'
        f'module trees:\n    snakefile: "{snakefile}"\n    config: config\n'
        "use rule * from trees as trees_*\n"
    )
    run("snakemake", "results/trees/demo/adjacent.parquet", "--cores", "1", cwd=tmp_path)
    assert "audit passed" in run("deltaparse", "audit", tmp_path / "results/trees/demo/adjacent.parquet").stdout
