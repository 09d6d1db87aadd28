"""That the measurements run and count rightly. No test depends on how long anything takes."""

import numpy as np
import pytest
import torch

from deltaparse.bench import Setting, fidelity, gpu
from deltaparse.bench.meters import operations
from deltaparse.bench.parsers import compare
from deltaparse.bench.speed import BASELINE, benchmark
from deltaparse.errors import ModelError
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.models import random
from helpers import run
from tiny import DEMO, TRAIN

SHAPES = ("random:gpt2-large", "random:bert-large")


@pytest.fixture
def small_shapes(monkeypatch):
    common = {"num_hidden_layers": 1, "num_attention_heads": 2, "vocab_size": 400, "initializer_range": 0.3}
    monkeypatch.setitem(random._SHAPES, "gpt2-large", ("gpt2", {"hidden_size": 16, **common}))
    monkeypatch.setitem(random._SHAPES, "bert-large", ("bert", {"hidden_size": 12, "intermediate_size": 12, **common}))


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_the_benchmark_runs_on_random_models_with_no_download(small_shapes, device):
    table = benchmark(Setting.of(*SHAPES, DEMO, TRAIN, device, "float32"), 3, 2)
    rows = table.data.set_index("work")
    # The samplers run the same chains, so the ratio of their costs a pair is the ratio of their times.
    assert rows.loc["mh", "times_cheaper"] == pytest.approx(rows.loc[BASELINE, "seconds"] / rows.loc["mh", "seconds"])
    pairs = int(table.notes[0].partition("with ")[2].split()[0])
    assert rows.loc["pmi", "seconds_each"] == pytest.approx(rows.loc["pmi", "seconds"] / pairs)
    chains = int(table.notes[2].partition("the same ")[2].split()[0])
    assert rows.loc["mh", "seconds_each"] == pytest.approx(rows.loc["mh", "seconds"] * 1792 / 2 / chains)
    assert rows.loc["mh", "tokens"] < rows.loc[BASELINE, "tokens"]


@pytest.mark.slow
@pytest.mark.parametrize("fault", [1, 1.1, np.nan])
def test_the_gpu_check_writes_its_figures_and_fails_on_a_wrong_score(small_shapes, monkeypatch, tmp_path, fault):
    """A second name for the CPU stands for the GPU."""
    honest = gpu.score

    def score(texts, settings, resources):
        results = honest(texts, settings, resources)
        for each in results if settings.method == "forward-cmi" and resources.device_name != "cpu" else ():
            each.matrices["score"] *= fault
        return results

    monkeypatch.setattr(gpu, "score", score)
    monkeypatch.setattr(gpu, "benchmark", lambda setting, **_: benchmark(setting, 1, 2))
    monkeypatch.setattr(gpu, "compare", lambda _, __, *more: compare(*SHAPES, *more[:2], 3, *more[3:]))
    if fault == 1:
        gpu.check(*SHAPES, DEMO, TRAIN, "cpu:0", tmp_path / "report.md")
    else:
        with pytest.raises(ModelError, match=r"^forward-cmi gave other scores"):
            gpu.check(*SHAPES, DEMO, TRAIN, "cpu:0", tmp_path / "report.md")
    report = (tmp_path / "report.md").read_text()
    assert ("FAILED" in report) == (fault != 1)
    assert all(
        name in report
        for name in (*gpu.SCORERS, BASELINE, "| student ", "| one-pass ", "one-pass, float32", "forward-cmi, window 8 ")
    )


@pytest.mark.skipif(torch.cuda.is_available() or torch.backends.mps.is_available(), reason="there is a GPU")
def test_the_gpu_check_fails_without_a_gpu(tmp_path):
    done = run("deltaparse", "gpu-check", cwd=tmp_path, check=False)
    assert (done.returncode, list(tmp_path.iterdir())) == (1, [])
    assert "there is no GPU" in done.stderr


def test_operations_are_counted_from_the_layers(resources):
    engine = resources().target
    engine.log_probs([(2, *range(6, 38))])
    assert operations(engine) == (2 * 32 * 2 * 12 * 32**2, 2 * 32 * 32 * engine.config.vocab_size)


def test_fidelity(model, monkeypatch):
    monkeypatch.setattr(fidelity, "SMALL_CLASS", 4)
    monkeypatch.setattr(fidelity, "PAPER", DeltaEnergy(estimator="mh", samples=600, thinning=1, burn_in=20))
    setting = Setting.of(str(model("gpt2")), str(model("bert")), DEMO, TRAIN, "cpu", "float32")
    data = fidelity.compare(setting, 4, 2, 5).data
    for estimator, tolerance in (("mh", 0.35), ("joint", 1e-3)):
        small = data.query(f"against == 'exact' and estimator == '{estimator}' and quantity == 'cmi'")
        exact, error = small["exact"], (small["estimate"] - small["exact"]).abs().mean()
        # No constant can pass: the error is held to a share of that of the best one.
        assert len(small) == 4 and error < tolerance * (exact - exact.median()).abs().mean()
    twice = data.query("estimator == 'mh, seed 1'")
    assert (twice["estimate"] != twice["exact"]).any()
    for estimator in ("guided", "joint", "sweep"):
        beside = data.query(f"estimator == '{estimator}' and against == 'mh, seed 0'")
        assert beside["exact"].tolist() == twice["exact"].tolist()
    assert len(data.query("part == 'accuracy'")) == 5
