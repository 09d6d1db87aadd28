"""A stand-in for a CUDA device, and a program that runs every scorer on it.

Its tensors hold their values on the CPU, and say that they are on `cuda:0`. So CUDA's autocast rules apply, and mixing
devices is an error. It shows nothing about kernels, memory, streams or backward passes. It changes private parts of
torch on Linux, so it needs a process of its own.

    python pretend_cuda.py CAUSAL MASKED TAGGER [FAULT]
"""

import ctypes
import sys
from contextlib import contextmanager
from pathlib import Path
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

from deltaparse import Parser, read, score_pairs
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.one_pass.readout import untrained_readout
from deltaparse.methods.student.lessons import from_trees
from deltaparse.methods.student.network import untrained
from deltaparse.methods.student.pruning import busiest_units
from deltaparse.methods.student.tuning import Schedule, fine_tune
from deltaparse.methods.student.weights import Weights
from deltaparse.models.engine import Engine
from deltaparse.study.bench import Setting
from deltaparse.study.bench.gpu import agreement_with_the_cpu
from tiny import DEMO, TRAIN

ATEN = torch.ops.aten
CUDA, CPU = torch.device("cuda", 0), torch.device("cpu")
TRANSFERS = (ATEN.copy_, ATEN._to_copy, ATEN.to)
# Their second argument, the indices, may stay on the host.
INDEXING = (ATEN.index, ATEN.index_put, ATEN.index_put_, ATEN._index_put_impl_)
# The types of the tensors that have been sent to the device, by their shapes.
SENT = {}


class DeviceTensor(torch.Tensor):
    __torch_function__ = torch._C._disabled_torch_function_impl

    def __new__(cls, values):
        layout = values.shape, values.stride(), values.storage_offset()
        with torch.inference_mode(values.is_inference()):
            tensor = cls._make_wrapper_subclass(cls, *layout, dtype=values.dtype, device=CUDA)
        tensor.on_host = values
        return tensor

    def tolist(self):
        return self.on_host.tolist()

    @classmethod
    def __torch_dispatch__(cls, operation, _, arguments=(), options=None):
        return compute(operation, arguments, options or {})


def refuse_what_cuda_would(operation, operands):
    if any(isinstance(operand, torch.Generator) for operand in operands):
        raise RuntimeError(f"{operation} was given a generator of the CPU")
    places = {isinstance(operand, DeviceTensor) for operand in operands if getattr(operand, "ndim", 0)}
    if len(places) > 1:
        raise RuntimeError(f"{operation} was given tensors on two devices")


def to_host(value):
    if isinstance(value, DeviceTensor):
        return value.on_host
    return CPU if isinstance(value, torch.device) else value


def compute(operation, arguments, options):
    operands, kind = tree_leaves((arguments, options)), operation.overloadpacket
    on_device = {id(operand.on_host): operand for operand in operands if isinstance(operand, DeviceTensor)}
    destination = next((operand.type for operand in operands if isinstance(operand, torch.device)), None)
    if not on_device and destination != "cuda":
        return operation(*arguments, **options)
    if kind in INDEXING and isinstance(arguments[0], DeviceTensor):
        refuse_what_cuda_would(operation, [arguments[0], *arguments[2:]])
    elif kind not in TRANSFERS:
        refuse_what_cuda_would(operation, operands)
    elif not on_device:
        SENT.setdefault(tuple(arguments[0].shape), set()).add(arguments[0].dtype)

    result = operation(*tree_map(to_host, arguments), **tree_map(to_host, options))
    if destination == "cpu" or (kind is ATEN.copy_ and not isinstance(arguments[0], DeviceTensor)):
        return result

    def to_device(value):
        if not isinstance(value, torch.Tensor):
            return value
        changed_in_place = on_device.get(id(value))
        is_same = changed_in_place is not None and changed_in_place.shape == value.shape
        return changed_in_place if is_same else DeviceTensor(value)

    return tree_map(to_device, result)


class Transfers(TorchDispatchMode):
    """Sees the operations that name the device before any tensor is on it."""

    def __torch_dispatch__(self, operation, _, arguments=(), options=None):
        return compute(operation, arguments, options or {})


@contextmanager
def pretend_cuda():
    # A build for the CPU has no guard for CUDA devices. That of the meta device does nothing, and will serve.
    library = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libc10.so"))
    guards, cuda, meta = (ctypes.c_void_p * 15).in_dll(library, "_ZN3c104impl26device_guard_impl_registryE"), 1, 14
    guards[cuda] = guards[cuda] or guards[meta]
    torch._C._set_only_lift_cpu_tensors(True)
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    answers = {"_lazy_init": None, "is_available": True, "is_bf16_supported": True, "current_device": 0}
    answers |= {"mem_get_info": (2**26, 2**26), "get_device_name": "pretend", "is_current_stream_capturing": False}
    stubs = {name: mock.Mock(return_value=answer) for name, answer in answers.items()}
    # A backward pass asks the real driver for a stream, so training runs only forward.
    with mock.patch.multiple(torch.cuda, **stubs), mock.patch.object(torch.Tensor, "backward"), Transfers():
        yield


def check_the_scorers(setting):
    found = agreement_with_the_cpu(setting).data
    assert found["passed"].all(), found.to_string()
    print(f"{found['scorer'].nunique()} scorers agree")


def check_the_parsers(setting, causal, masked, tagger):
    untrained_readout(OnePass(), setting.resources).save(heads := Path(setting.scratch.name, "parser.safetensors"))
    (config := heads.with_name("config.yaml")).write_text("scorers: {one-pass: {layers: [2, 2]}}")
    untrained(setting.resources).save(student := heads.with_name("student.safetensors"))
    sentences = [str(sentence.text) for sentence in read(DEMO)][:3]
    for options in (
        {"system": "one-pass", "encoder": masked, "trained": heads, "config": config},
        {"encoder": masked, "trained": student},
        {"scorer": "forward-cmi", "target": causal, "tagger": tagger, "lexicon": TRAIN},
    ):
        parsers = (Parser(**options, device=device, precision="float32") for device in ("cuda:0", "cpu"))
        on_device, on_host = ([parse.heads for parse in parser.parse_all(sentences)] for parser in parsers)
        assert on_device == on_host
    print("the parsers agree")


def check_a_students_training(setting):
    encoder, sentences = setting.resources.encoder.cut(2, alter=Weights().alter), list(read(DEMO))[:3]
    start = Weights(*busiest_units(encoder, [sentence.text for sentence in sentences], 8))
    tuned = fine_tune(from_trees(sentences), encoder, start, Schedule(1, 1, 1e-3, 100), 0)
    assert {values.device.type for part in (tuned.readout, tuned.changes) for values in part.values()} == {"cpu"}


def check_the_pairs(*models):
    for model in models:
        runs = (score_pairs("resources/pairs.tsv", model, device=device, resume=False) for device in ("cuda:0", "cpu"))
        on_device, on_host = (scores.items["log_prob_good"] for scores in runs)
        assert (on_device - on_host).abs().max() < 1e-3
    print("the pairs agree")


def check_that_weights_arrive_halved(setting):
    SENT.clear()
    weight = setting.resources.target.model.base_model.h[0].mlp.c_fc.weight
    assert weight.device == CUDA and SENT[tuple(weight.shape)] == {torch.float16}


def main(causal, masked, tagger, fault=None):
    if fault == "inputs stay on the host":
        Engine.tensor = lambda _, values: torch.as_tensor(values, dtype=torch.long)
    elif fault == "a trie's arrays stay on the host":
        mock.patch("deltaparse.models.trie.send", lambda tensor, _: tensor).start()
    with pretend_cuda():
        setting = Setting.of(causal, masked, DEMO, TRAIN, "cuda:0", "half")
        check_that_weights_arrive_halved(setting)
        check_the_scorers(setting)
        check_the_parsers(setting, causal, masked, tagger)
        check_the_pairs(causal, masked)
        check_a_students_training(setting)


if __name__ == "__main__":
    main(*sys.argv[1:])
