"""What goes wrong on GPUs and clusters, brought about on the CPU."""

import shutil
import sys
from types import SimpleNamespace
from unittest.mock import Mock

import pytest
import torch
from transformers import AutoTokenizer

import tiny
from deltaparse.bench.gpu import SCORERS
from deltaparse.errors import ConfigError, ModelError, UnusableGpuError
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.scoring import batches, score
from deltaparse.models import device
from deltaparse.models import device as kernels
from deltaparse.models.align import as_rows
from deltaparse.models.causal import CausalEngine
from deltaparse.models.hub import locate
from deltaparse.models.masked import MaskedEngine
from deltaparse.study.runs import guard
from deltaparse.treebank.text import Text
from helpers import PLUGINS, REPOSITORY, failure, run, tiny_values

choose = device.choose.__wrapped__


@pytest.fixture
def gpus(monkeypatch, tmp_path):
    """Pretends that there are some, and lists those that are made current."""

    def pretend(count, error=None):
        current = []
        monkeypatch.setattr(device, "LOCKS", tmp_path)
        monkeypatch.setattr(torch.version, "cuda", "13.0")
        monkeypatch.setattr(torch.backends.mps, "is_available", lambda: False)
        monkeypatch.setattr(torch.cuda, "is_available", lambda: count > 0)
        monkeypatch.setattr(torch.cuda, "device_count", lambda: count)
        monkeypatch.setattr(torch.cuda, "get_device_properties", lambda index: SimpleNamespace(uuid=f"GPU-{index}"))
        monkeypatch.setattr(torch.cuda, "set_device", current.append)
        monkeypatch.setattr(torch.cuda, "get_device_name", lambda _: "Tesla V100")
        monkeypatch.setattr(torch, "ones", Mock(side_effect=error))
        return current

    return pretend


def test_a_card_that_torch_cannot_use_is_an_error_that_names_the_driver(gpus):
    gpus(0)
    assert choose("auto").type == "cpu"
    for name in ("gpu", "cuda", "cuda:1"):
        with pytest.raises(ConfigError, match=r"CUDA 13 driver.*cu126"):
            choose(name)


def test_a_card_that_is_too_old_for_torch_is_named_with_what_to_install(gpus, caplog, monkeypatch):
    monkeypatch.setattr(device, "choose", choose)
    gpus(1, RuntimeError("CUDA error: no kernel image is available for execution on the device"))
    for name in ("gpu", "cuda"):
        with pytest.raises(UnusableGpuError, match=r"Tesla V100.*cu126"):
            choose(name)
    assert choose("auto").type == "cpu" and "cu126" in caplog.text
    with pytest.raises(SystemExit, match="cu126"):
        guard.require_gpu()


@pytest.mark.slow
def test_a_run_stops_at_the_first_job_that_finds_such_a_card(model, tmp_path):
    values = tiny_values(model, scorers={"old": {"method": f"{PLUGINS}:on_an_old_card", "uses": ["proposal"]}})
    message = failure(values, tmp_path, "scores/demo/old/seed0.parquet", "--retries=3", "--keep-going")
    assert message.count("sentences to score") == 1 and message.count("install another torch") == 2


@pytest.mark.skipif(sys.platform != "linux" or torch.cuda.is_available(), reason="for a machine with Linux and no GPU")
@pytest.mark.slow
@pytest.mark.parametrize("fault", [None, "inputs stay on the host", "a trie's arrays stay on the host"])
def test_everything_runs_under_cudas_rules_unless_a_transfer_is_removed(model, fault, warm):
    arguments = [*map(model, ("gpt2", "bert", "tagger")), *filter(None, [fault])]
    done = run(warm["WARM_PYTHON"], REPOSITORY / "tests/under_cuda.py", *arguments, check=not fault)
    if fault:
        assert done.returncode and "two devices" in done.stderr
    else:
        agreed = [f"{len(SCORERS) + 2} scorers", "the parsers", "the pairs"]
        assert done.stdout.splitlines() == [f"{part} agree" for part in agreed]


@pytest.mark.parametrize("settings", [DeltaEnergy(candidates=4), Pmi(), Pmi(causal=True)], ids=range(3))
@pytest.mark.parametrize("place", ["the output layer", "the whole batch"])
def test_running_out_of_memory_outside_the_body_halves_the_work(resources, texts, monkeypatch, settings, place):
    expected, held, room = score(texts[:4], settings, resources()), resources(), {"rows": 100, "sentences": 1}
    engine = getattr(held, settings.roles[0])

    def limited(function, kind, argument):
        def call(*arguments):
            if len(arguments[argument]) > room[kind]:
                raise torch.OutOfMemoryError("CUDA out of memory")
            return function(*arguments)

        return call

    if place == "the whole batch":
        monkeypatch.setattr(type(settings), "score", limited(type(settings).score, "sentences", 1))
    elif settings.roles[0] == "target":
        engine.output._blocks = [limited(block, "rows", 0) for block in engine.output.blocks()]
        room["rows"] = 20
    else:
        engine.output._logits = limited(engine.output._logits, "rows", 0)
    for found, wanted in zip(score(texts[:4], settings, held), expected, strict=True):
        assert found.matrices["score"] == pytest.approx(wanted.matrices["score"], abs=1e-3, nan_ok=True)
    assert held.batch_share < 1 and len(list(batches(texts, settings, held))) > 1
    room.update(rows=0, sentences=0)
    with pytest.raises(ModelError, match="does not fit in the memory"):
        score(texts[:4], settings, held)


def test_either_type_of_16_bits_can_be_asked_for():
    cuda, cpu = torch.device("cuda"), torch.device("cpu")
    for asked, trained_in, expected in (
        ("half", None, torch.float16),
        ("half", torch.bfloat16, torch.bfloat16),
        ("float16", torch.bfloat16, torch.float16),
        ("bfloat16", None, torch.bfloat16),
        ("int8", None, torch.float16),
    ):
        assert device.dtype_of(asked, cuda, trained_in) == expected
    assert device.precision_on(cuda, "float16") == "float16" and device.dtype_of("half", cpu) == torch.bfloat16


def test_a_programs_own_switch_for_tf32_is_left_alone(warm, tmp_path):
    code = (
        "import torch; from deltaparse.models.device import tf32_products as on; matmul = torch.backends.cuda.matmul\n"
    )
    code += "matmul.fp32_precision = 'tf32'\nwith on(True): pass\nprint(matmul.fp32_precision)"
    (script := tmp_path / "program.py").write_text(code)
    assert run(warm["WARM_PYTHON"], script).stdout == "tf32\n"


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
        *(DeltaEnergy(estimator=name, samples=2, burn_in=0) for name in ("mh", "sweep", "joint", "guided")),
        *(ForwardCmi(), Pmi(), Pmi(causal=True), PerturbedMasking(), MlmBias(sweeps=2)),
    ],
    ids=range(9),
)
def test_an_overflow_of_float16_is_an_error_and_no_score(resources, texts, monkeypatch, settings):
    tiny.as_on_a_gpu(monkeypatch, torch.float16)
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
