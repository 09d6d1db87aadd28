"""What goes wrong on GPUs and clusters, brought about on the CPU."""

import shutil
import sys
from types import SimpleNamespace

import pytest
import torch
from transformers import AutoTokenizer

from deltaparse.errors import ConfigError, ModelError
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.scoring import score
from deltaparse.models import device
from deltaparse.models import device as kernels
from deltaparse.models.align import as_rows
from deltaparse.models.causal import CausalEngine
from deltaparse.models.hub import locate
from deltaparse.models.masked import MaskedEngine
from deltaparse.treebank.text import Text
from helpers import run

choose = device.choose.__wrapped__


@pytest.fixture
def gpus(monkeypatch, tmp_path):
    """Pretends that there are some, and lists those that are made current."""

    def pretend(count):
        current = []
        monkeypatch.setattr(device, "LOCKS", tmp_path)
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(uuid=f"GPU-{index}"))
        monkeypatch.setattr(torch.cuda, "set_device", current.append)
        return current

    return pretend


def test_a_card_that_torch_cannot_use_is_an_error_that_names_the_driver(gpus):
    gpus(0)
    assert choose("auto").type == "cpu"
    for name in ("gpu", "cuda", "cuda:1"):
        with pytest.raises(ConfigError, match=r"CUDA 13 driver.*cu126"):
            choose(name)


@pytest.mark.parametrize("inside_salloc", [True, False])
def test_jobs_that_see_several_gpus_take_one_each(gpus, monkeypatch, inside_salloc):
    current = gpus(3)
    monkeypatch.setenv("SLURM_JOB_ID", "7") if inside_salloc else monkeypatch.delenv("SLURM_JOB_ID", raising=False)
    assert [choose("gpu", exclusive=True).index for _ in range(3)] == current == [0, 1, 2]


def test_a_gpu_that_slurm_set_aside_is_not_waited_for(gpus, monkeypatch):
    gpus(1)
    monkeypatch.setenv("SLURM_JOB_ID", "7")
    assert [choose("gpu", exclusive=True).index for _ in range(2)] == [0, 0]


def test_each_process_claims_a_gpu_of_its_own(tmp_path):
    code = f"from deltaparse.models.device import *; print(claim(['a', 'b'], Path({str(tmp_path)!r})))"
    assert device.claim(["a", "b"], tmp_path) == 0
    assert run(sys.executable, "-c", code).stdout.strip() == "1"
    assert device.claim(["a", "b"], tmp_path) == 1  # freed when that process ended


@pytest.mark.parametrize(
    "settings",
    [
        *(DeltaEnergy(estimator=name, samples=2, burn_in=0) for name in ("mh", "sweep", "joint")),
        *(ForwardCmi(), Pmi(), Pmi(causal=True), PerturbedMasking(), MlmBias(sweeps=2)),
    ],
    ids=range(8),
)
def test_an_overflow_of_float16_is_an_error_and_no_score(resources, texts, monkeypatch, settings):
    for module in ("causal", "masked"):
        monkeypatch.setattr(f"deltaparse.models.{module}.accelerate", kernels.cast_layers)
    monkeypatch.setattr(
        "deltaparse.models.engine.computing_in",
        lambda _, dtype: torch.autocast("cpu", torch.float16, enabled=dtype != torch.float32),
    )
    held = resources(precision="half")
    engine = getattr(held, settings.roles[0])
    engine.dtype = torch.float16
    kernels._layers(engine.model.base_model)[-1].bias.fill_(60_000)
    kernels._layers(engine.model.base_model)[-1].weight.mul_(30_000)
    with pytest.raises(ModelError, match="overflowed float16; set precision: float32"):
        score(texts[:1], settings, held)


@pytest.mark.parametrize(("name", "engine"), [("gpt2", CausalEngine), ("bert", MaskedEngine), ("opt", CausalEngine)])
def test_a_folder_without_tokenizer_files_is_refused(model, tmp_path, name, engine):
    folder = shutil.copytree(model(name), tmp_path / "bare", ignore=shutil.ignore_patterns("tokenizer*"))
    with pytest.raises(ModelError, match="bare has no tokenizer files"):
        engine.open(locate(str(folder)))


def test_a_piece_that_the_model_cannot_embed_is_named(model, tmp_path):
    folder = shutil.copytree(model("bert"), tmp_path / "grown")
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["zyzzyva"])
    tokenizer.save_pretrained(folder)
    engine = MaskedEngine.open(locate(str(folder)))
    assert engine.check(Text(("a", "dog"), (False, True), ()), "here") == 0
    with pytest.raises(ModelError, match="grown has no embedding for zyzzyva"):
        engine.check(Text(("a", "zyzzyva"), (False, True), ()), "here")
    tokenizer.add_special_tokens({"mask_token": "<hidden>"})
    tokenizer.save_pretrained(folder)
    with pytest.raises(ModelError, match="grown has no embedding for <hidden>"):
        MaskedEngine.open(locate(str(folder)))


def test_attention_on_cuda_does_not_use_cudnn():
    with kernels.computing_in(torch.device("cuda"), torch.float32):
        assert not torch.backends.cuda.cudnn_sdp_enabled() and torch.backends.cuda.mem_efficient_sdp_enabled()
    assert torch.backends.cuda.cudnn_sdp_enabled()


def test_tf32_is_on_for_the_head_alone_and_leaves_its_probabilities(resources):
    engine, rows, during = resources().target, as_rows([(2, 7, 8, 9), (2, 11, 12)]), []
    expected = engine.totals(rows)
    engine.output.allow_tf32(True)
    (block,) = engine.output.blocks()
    engine.output._blocks = [lambda states: during.append(torch.backends.cuda.matmul.allow_tf32) or block(states)]
    assert engine.totals(rows) == pytest.approx(expected, abs=1e-4)
    assert during == [True] and not torch.backends.cuda.matmul.allow_tf32
