"""That the measurements run and count rightly. No test depends on how long anything takes."""

import pytest
import torch

from deltaparse.bench import fidelity
from deltaparse.bench.meters import operations
from deltaparse.bench.setting import Setting
from deltaparse.bench.speed import benchmark
from deltaparse.models import random
from tiny import DEMO, TRAIN


@pytest.mark.parametrize(
    "device", ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]
)
def test_the_benchmark_runs_on_random_models_with_no_download(monkeypatch, device):
    monkeypatch.setitem(
        random._SHAPES, "gpt2-large", ("gpt2", {"n_embd": 16, "n_layer": 1, "n_head": 2, "vocab_size": 400})
    )
    monkeypatch.setitem(
        random._SHAPES, "bert-large", ("bert", {"hidden_size": 12, "num_hidden_layers": 1, "vocab_size": 400})
    )
    table = benchmark(Setting.of("random:gpt2-large", "random:bert-large", DEMO, TRAIN, device, "float32"), 3, 2)
    rows = table.data.set_index("work")
    assert rows.loc["baseline: plain mh", "times_cheaper"] == 1
    assert rows.loc["mh", "tokens"] < rows.loc["baseline: plain mh", "tokens"]
    assert "scaled to the paper's 1792 steps" in table.to_markdown()


def test_operations_are_counted_from_the_layers(resources):
    engine = resources().target
    engine.log_probs([(2, *range(6, 38))])
    assert operations(engine) == (2 * 32 * 2 * 12 * 32**2, 2 * 32 * 32 * engine.config.vocab_size)


def test_fidelity(model, monkeypatch):
    monkeypatch.setattr(fidelity, "SMALL_CLASS", 4)
    data = fidelity.compare(
        Setting.of(str(model("gpt2")), str(model("bert")), DEMO, TRAIN, "cpu", "float32"), 4, 2
    ).data
    sampled = data.query("estimator == 'mh' and quantity == 'cmi'")
    assert sampled["estimate"].tolist() == pytest.approx(sampled["exact"].tolist(), abs=0.15)
    assert len(data.query("part == 'accuracy'")) == 5
