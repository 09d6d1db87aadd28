"""Estimates, shard counts, and what jobs ask of a cluster."""

import json
import math
import re
import tomllib

import pytest

from deltaparse.config.merging import merge, read_values
from deltaparse.config.reading import read_yaml
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.models import sizes
from deltaparse.models.sizes import parameters
from deltaparse.studies import plan_studies
from deltaparse.study.plan.cost import Costs
from deltaparse.study.plan.dealing import elapsed
from deltaparse.study.plan.estimate import estimate
from deltaparse.study.runs.provenance import read_record, write_record
from helpers import REPOSITORY, conllu, run


def costs_of(*files, **overrides):
    return Costs(
        plan_studies(merge(read_values(*(REPOSITORY / "config" / name for name in files)), overrides)).inventory
    )


def test_the_estimate_follows_the_sentences_and_the_settings():
    def work(**settings):
        return costs_of("demo.yaml", scorers={"forward-cmi": settings}).gigaflops("demo", "forward-cmi")

    assert costs_of("demo.yaml")._lengths("demo", fetched=False)[:2] == [5, 6]
    assert work(candidates=16) == pytest.approx(2 * work(shards=3)) == 4 * work(subsample=21)


@pytest.mark.slow
@pytest.mark.parametrize("config", ["pilot", "fast", "config"])
def test_a_dry_run_prints_the_cost_that_the_docs_give(tmp_path, config):
    run("deltaparse", "init", tmp_path)
    arguments, fresh = (
        ["--profile", "slurm", "--configfile", f"config/{config}.yaml"],
        {"HF_HOME": str(tmp_path / "hub")},
    )
    printed = run("snakemake", "-n", *arguments, cwd=tmp_path, env=fresh).stdout
    hours, jobs = re.search(r"Estimated cost: (\S+) GPU-hours in (\d+) scoring jobs", printed).groups()
    if config == "pilot":
        assert run("deltaparse", "cost", *arguments, cwd=tmp_path, env=fresh).stdout in printed
    assert int(jobs) == len(re.findall(r"resources:.* gpu=1", printed)) <= 250
    assert config == "config" or float(hours) < 6
    page = (REPOSITORY / "docs/reproduce.md").read_text()
    # Without the hub, the models' sizes are guessed from their names.
    row = "the default" if config == "config" else f"`config/{config}.yaml`"
    stated = re.search(rf"(?m)^\| {row} .* (\S+) \| (\d+) \|$", page)
    assert list(map(float, stated.groups())) == pytest.approx([float(hours), int(jobs)], rel=0.1)
    if config == "config":
        assert 60 < sum(map(int, re.findall(r"(?m)^pud \S+ \* +\S+ +(\d+)%", printed))) < 73, "about two thirds"


def test_shards_are_sized_by_their_cost():
    costs = costs_of()
    assert costs.shards("ewt-dev-10", "pmi") == 1
    for dataset in ("ewt-dev-10", "pud"):
        minutes = costs.gigaflops(dataset, "delta-energy", fetched=False) / 20_000 / 60
        assert 200 < minutes / costs.shards(dataset, "delta-energy") <= 240
    assert costs_of(shard_minutes=1).shards("example", "delta-energy") == 1, "one sentence"
    assert costs_of(shards=7).shards("ewt-dev-10", "pmi") == 7
    short = costs_of(max_minutes=120)
    assert short.minutes("pud", "delta-energy", short.shards("pud", "delta-energy")) <= 120


@pytest.mark.slow
@pytest.mark.parametrize(("attempt", "limit"), [(1, 1440), (4, 1440), (4, 300)])
def test_no_retry_asks_for_more_time_than_the_limit(tmp_path, attempt, limit):
    run("deltaparse", "init", tmp_path)
    options = ["--attempt", attempt, "--config", f"max_minutes={limit}"]
    printed = run("snakemake", "table3", "cpmi_training", "-n", *options, cwd=tmp_path).stdout
    minutes = list(map(int, re.findall(r"runtime=(\d+)", printed)))
    assert max(minutes) == (720 if attempt == 1 else limit)


@pytest.mark.parametrize("name", ["gpt2", "opt", "llama", "bloom", "bert", "distilbert", "bart"])
def test_a_models_size_is_read_from_its_config(resources, model, name):
    engine = resources(name, name)
    loaded = (engine.proposal if "bert" in name or name == "bart" else engine.target).load()
    matrices = [each.numel() for key, each in loaded.named_parameters() if not re.search("position|wpe", key)]
    assert parameters(str(model(name))) == pytest.approx(sum(matrices), rel=0.4)


def test_a_jobs_memory_follows_the_config_and_not_the_name(tmp_path):
    shapes = {
        "distil-tiny-1m": {
            "hidden_size": 4096,
            "num_hidden_layers": 32,
            "intermediate_size": 11008,
            "hidden_act": "silu",
        },
        "huge-70b": {"n_embd": 32, "n_layer": 2},
    }
    memory = []
    for name, shape in shapes.items():
        (tmp_path / name).mkdir()
        (tmp_path / name / "config.json").write_text(json.dumps(shape | {"vocab_size": 32000}))
        memory.append(costs_of(models={"target": str(tmp_path / name)}).megabytes("ewt-dev-10", "forward-cmi"))
    assert memory == pytest.approx([4000 + 8 * 6700, 4000], rel=0.03)


def test_the_pilots_rates_size_the_shards_and_the_time_limits(finished, tmp_path):
    job = read_record(finished / "provenance/shards/demo/delta-energy/seed0-1of2.json")
    assert job["facts"]["work"]["gigaflops"] > 0 < job["facts"]["work"]["seconds"]
    assert job["facts"]["runs"][0]["types"] == {"target": "float32", "proposal": "float32"}
    job["facts"]["work"] = {"gigaflops": 50_000, "seconds": 10}
    job["settings"] |= {"precision": "half", "scorer": {"method": "delta-energy", "estimator": "mh"}}
    job["inputs"]["target"]["path"] = "models/openai-community_gpt2-large.json"
    job["inputs"]["proposal"]["path"] = "models/google-bert_bert-large-cased.json"
    pilot, ours = {"pilot": str(tmp_path)}, ("ewt-dev-10", "delta-energy")
    write_record(tmp_path / "provenance/shards/one.json", job)
    assert costs_of(rates=pilot).rate(*ours) == (20_000, "assumed"), "it ran on a CPU"

    job["environment"]["device"] = "cuda (a card)"
    write_record(tmp_path / "provenance/shards/one.json", job)
    assumed, measured = costs_of(), costs_of(rates=pilot)
    assert measured.rate(*ours) == (5000, "measured")
    assert measured.shards(*ours) > 2 * assumed.shards(*ours)
    assert measured.minutes(*ours, 1) > 3 * assumed.minutes(*ours, 1)
    assert re.search(
        "delta-energy .* 5,000 measured.*\\n.* pmi .* 20,000 assumed",
        estimate(measured, [(*ours, 1), ("pud", "pmi", 1)], "ewt-dev-10"),
    )
    for costs, scorer in (
        (measured, ("pud", "delta-energy")),
        (costs_of(rates=pilot, precision="float32"), ours),
        (costs_of(rates=pilot | {"gpu": 20_000}), ours),
        (costs_of(rates=pilot, pathvars={"results": str(tmp_path)}), ours),
    ):
        assert costs.rate(*scorer) == (20_000, "assumed")


@pytest.mark.parametrize("config", sorted(path.name for path in REPOSITORY.glob("config/*.yaml")))
def test_every_treebank_of_a_shipped_config_is_pinned(config):
    files = ["cpu.yaml", config] if config == "reference.yaml" else [config]
    for source in costs_of(*files).inventory.treebanks.values():
        assert source.path or (len(source.pin["sha256"]) == 64 and source.pin["licence"]), source.name


def test_pieces_are_counted_by_the_models_own_tokenizer(model, tmp_path):
    def work(*words):
        (path := tmp_path / f"{words[0]}.conllu").write_text(conllu(f"{words[0]}/X/0 {words[1]}/X/1 {words[2]}/X/1"))
        values = {"models": {"gibbs": str(model("bert"))}, "datasets": {"mine": {"source": str(path)}}}
        return costs_of(**values).gigaflops("mine", "mlmbias") / parameters(str(model("bert"))) * 1e9 / 2

    assert work("the", "cat", "is") == pytest.approx(MlmBias().tokens(3, 1)["proposal"])
    assert work("qzx", "qzx", "qzx") == pytest.approx(MlmBias().tokens(3, 3)["proposal"])


def test_a_hub_models_size_comes_from_its_config_once_and_only_else_from_its_name(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    monkeypatch.setattr(
        sizes, "config_at_the_hub", lambda *_: {"hidden_size": 2560, "n_layer": 32, "vocab_size": 51200}
    )
    assert parameters.__wrapped__("someone/phi-2") == pytest.approx(2.65e9, rel=0.01)
    monkeypatch.setattr(sizes, "config_at_the_hub", lambda *_: None)
    assert parameters.__wrapped__("someone/phi-2") == pytest.approx(2.65e9, rel=0.01)
    assert parameters.__wrapped__("someone/bloom-7b1") == 7e9


def test_the_estimate_says_what_to_ask_of_a_cluster():
    assert elapsed([5, 4, 3, 3, 1], 2) == 8 and elapsed([5, 4], 16) == 5
    costs = costs_of()
    shards = [(name, "delta-energy", 4) for name in ("ewt-dev-10", "pud") for _ in range(4)]
    said = estimate(costs, shards, "ewt-dev-10")
    hours = costs.gigaflops("pud", "delta-energy") / 4 / 20_000 / 3600
    assert f"longest job is of pud delta-energy: it takes {hours:.0f} hours, and asks for 24 hours" in said
    assert f"at most {math.ceil(costs.megabytes('ewt-dev-10', 'delta-energy') / 1000)} GB of memory" in said
    assert re.search(rf"days on 1, \d+ hours on 4, {hours:.0f} hours on 8\.", said) and "table1 table2 table3" in said


def test_the_jobs_environment_has_all_that_their_scripts_import():
    def names(requirements):
        return {re.split("[<>=]", each)[0].lower().replace("_", "-") for each in requirements}

    package = tomllib.loads((REPOSITORY / "pyproject.toml").read_text())["project"]["dependencies"]
    jobs = read_yaml(REPOSITORY / "envs/deltaparse.yaml")["dependencies"][-1]["pip"]
    # They split plain text, write crates or run the workflow.
    for_commands = {"icu4py", "sentencex", "spacy", "rocrate", "snakemake", "snakemake-executor-plugin-slurm"}
    assert names(package) - names(jobs) == for_commands
