"""A stand-in for a CUDA device.

Its tensors hold their values on the CPU, and say that they are on `cuda:0`. So CUDA's autocast rules apply, and mixing
devices is an error. It shows nothing about kernels, memory, streams or backward passes. It changes private parts of
torch on Linux, so it needs a process of its own.
"""

import ctypes
from contextlib import contextmanager, nullcontext
from pathlib import Path
from types import SimpleNamespace
from unittest import mock

import torch
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves, tree_map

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


class Stream:
    """Its work is done at once. An event says so only at the second look, so that pieces of work take turns."""

    def __init__(self, _device=None):
        pass

    def record_event(self):
        answers = iter([False])
        return SimpleNamespace(query=lambda: next(answers, True))


@contextmanager
def pretend_cuda(free_bytes=2**26):
    # A build for the CPU has no guard for CUDA devices. That of the meta device does nothing, and will serve.
    library = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libc10.so"))
    guards, cuda, meta = (ctypes.c_void_p * 15).in_dll(library, "_ZN3c104impl26device_guard_impl_registryE"), 1, 14
    guards[cuda] = guards[cuda] or guards[meta]
    torch._C._set_only_lift_cpu_tensors(True)
    torch.__future__.set_overwrite_module_params_on_conversion(True)
    answers = {"_lazy_init": None, "is_available": True, "is_bf16_supported": True, "current_device": 0}
    answers |= {"get_device_name": "pretend", "is_current_stream_capturing": False, "synchronize": None}
    answers |= {"mem_get_info": (free_bytes, free_bytes), "memory_reserved": 0, "memory_allocated": 0}
    answers |= {"current_stream": Stream(), "stream": nullcontext()}
    stubs = {name: lambda *_, answer=answer: answer for name, answer in answers.items()}
    # A backward pass asks the real driver for a stream, so training runs only forward.
    on_tensors = {"backward": mock.DEFAULT, "pin_memory": lambda tensor: tensor}
    with (
        mock.patch.multiple(torch.cuda, Stream=Stream, **stubs),
        mock.patch.multiple(torch.Tensor, **on_tensors),
        Transfers(),
    ):
        yield
