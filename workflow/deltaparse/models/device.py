"""Chooses the device, and the matrix products that are fastest on it."""

import ctypes
import getpass
import math
import os
import platform
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
import psutil
import torch
from filelock import BaseFileLock, FileLock, Timeout
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from transformers.pytorch_utils import Conv1D

from deltaparse.config.base import Precision
from deltaparse.errors import ConfigError, UnusableGpuError
from deltaparse.models import MOST_HOST_CACHE_BYTES
from deltaparse.progress import log

Linear = Callable[[Tensor], Tensor]
_WITHOUT_CUDNN = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_GELU = {"NewGELUActivation": "tanh", "GELUTanh": "tanh", "GELUActivation": "none"}
# A block's class, its first linear layer, and the activation that is that layer's only reader.
_FEED_FORWARD = {
    "GPT2MLP": ("c_fc", "act"),
    "BertIntermediate": ("dense", "intermediate_act_fn"),
    "RobertaIntermediate": ("dense", "intermediate_act_fn"),
    "XLMRobertaIntermediate": ("dense", "intermediate_act_fn"),
    "FFN": ("lin1", "activation"),
}


def _in_bytes(inputs: Tensor) -> tuple[Tensor, Tensor]:
    """Each token's values in steps from 128, and its step. numpy's cast is five times as fast as torch's."""
    largest = torch.maximum(inputs.amax(-1, keepdim=True), -inputs.amin(-1, keepdim=True))
    steps = largest.clamp_(min=1e-12) / 127
    shifted = (inputs / steps).add_(128.5)
    with np.errstate(invalid="ignore"):
        return torch.from_numpy(shifted.numpy().astype(np.uint8, order="C")), steps


def _tanh_gelu(values: Tensor) -> Tensor:
    """In place, by way of the sigmoid. torch's own kernel takes three times as long on a CPU."""
    slope = math.sqrt(8 / math.pi)
    gate = torch.addcmul(values.new_tensor(slope), values, values, value=0.044715 * slope)
    return values.mul_(gate.mul_(values).sigmoid_())


def _in_int8(weight: Tensor, bias: Tensor | None, gelu: str | None) -> Linear:
    """Each row of weights and each token's input has its own scale, so a sentence does not depend on its batch."""
    # With 7 bits, a sum of two products fits the 16 bits that processors without VNNI keep of it.
    scales = weight.detach().abs().amax(1).clamp(min=1e-12) / 63
    whole = (weight.detach() / scales[:, None]).round().to(torch.int8).contiguous()
    packed = torch.ops.onednn.qlinear_prepack(whole, [512, whole.shape[1]])
    zeros = torch.zeros_like(scales).long()
    offset = torch.zeros_like(scales) if bias is None else bias.detach()

    def apply(inputs: Tensor) -> Tensor:
        unsigned, steps = _in_bytes(inputs)
        plain = None, 1.0, 0, torch.float32, "none", list[float](), ""
        products = torch.ops.onednn.qlinear_pointwise(unsigned, 1.0, 128, packed, scales, zeros, *plain)
        result = torch.addcmul(offset, products, steps, out=products)
        if gelu == "tanh":
            return _tanh_gelu(result)
        return nn.functional.gelu(result) if gelu else result

    return apply


def _packed(weight: Tensor, bias: Tensor | None, dtype: torch.dtype, gelu: str | None) -> Linear:
    if dtype == torch.int8:
        return _in_int8(weight, bias, gelu)
    packed = torch.ops.mkldnn._reorder_linear_weight(weight.detach().to(dtype).contiguous(), 512)
    offset = None if bias is None else bias.detach().to(dtype)

    def apply(inputs: Tensor) -> Tensor:
        result: Tensor = torch.ops.mkldnn._linear_pointwise(
            inputs.to(dtype), packed, offset, "gelu" if gelu else "none", [], gelu or ""
        )
        # After a fused activation comes another packed layer, which wants this type anyway.
        return result if gelu else result.float()

    return apply


def _has_bfloat16() -> bool:
    """oneDNN also claims it on AVX-512 without the instructions, and there runs at a quarter of float32's rate."""
    emulated = torch.cpu._is_avx512_supported() and not torch.cpu._is_avx512_bf16_supported()
    return bool(torch.ops.mkldnn._is_mkldnn_bf16_supported()) and not emulated


@cache
def has_onednn(dtype: torch.dtype) -> bool:
    """Whether this build and processor run packed layers of this type, and get a small product right."""
    try:
        if dtype == torch.bfloat16 and not _has_bfloat16():
            return False
        weight = torch.arange(6.0).reshape(2, 3)
        return torch.allclose(_packed(weight, None, dtype, None)(torch.eye(3)), weight.T, atol=0.05)
    except (AttributeError, RuntimeError):
        return False


@cache
def _reuse_freed_memory() -> None:
    """glibc hands each large tensor back to the kernel, and faulting the next one in takes a third of the time."""
    if platform.libc_ver()[0] == "glibc":
        trim_threshold, mmap_threshold = -1, -3
        ctypes.CDLL(None).mallopt(mmap_threshold, 32 << 20)
        ctypes.CDLL(None).mallopt(trim_threshold, 512 << 20)


def linear(weight: Tensor, bias: Tensor | None = None, dtype: torch.dtype = torch.float32) -> Linear:
    """The fastest `inputs @ weight.T + bias` for float32 inputs on the weight's device."""
    if weight.device.type == "cpu" and has_onednn(dtype):
        return _packed(weight, bias, dtype, None)
    return lambda inputs: nn.functional.linear(inputs, weight, bias)


def _layers(root: nn.Module) -> list[Any]:
    return [module for module in root.modules() if type(module) in (nn.Linear, Conv1D)]


def _in_float32(_: nn.Module, __: Any, output: Any) -> Any:
    return output.float()


def prepare_for_gpu(model: Any, dtype: torch.dtype) -> None:
    """Halve the large weights of a model's body, and fuse its activations. It must then run under `computing_in`.

    Norms and the residual stream stay float32, and so does the output layer.
    """
    body = model.base_model
    for module in list(body.modules()):
        for name, child in module.named_children():
            # transformers spells this one out, which takes ten kernels.
            if type(child).__name__ == "NewGELUActivation":
                setattr(module, name, nn.GELU("tanh"))
    if dtype == torch.float32:
        return
    for layer in _layers(body):
        layer.to(dtype)

    words, output = body.get_input_embeddings(), model.get_output_embeddings()
    if type(words) is nn.Embedding and words.weight is not getattr(output, "weight", None):
        words.to(dtype).register_forward_hook(_in_float32)
    for module in body.modules():
        # A mixture's experts are matrices stacked in one module, whose products autocast does not see.
        if type(module).__name__.endswith("Experts") and list(module.parameters(recurse=False)):
            module.to(dtype).register_forward_hook(_in_float32)
            module.register_forward_pre_hook(lambda _, inputs: (inputs[0].to(dtype), *inputs[1:]))


def computing_type(device: torch.device, wanted: torch.dtype) -> torch.dtype:
    """A CPU without the instructions for a type computes in float32."""
    return wanted if device.type != "cpu" or has_onednn(wanted) else torch.float32


def accelerate(root: nn.Module, dtype: torch.dtype) -> None:
    """For a CPU. The linear layers under `root` compute in `dtype`. Norms and the residual stream stay float32."""
    _reuse_freed_memory()
    dtype = computing_type(torch.device("cpu"), dtype)
    if not has_onednn(dtype):
        return
    fused: dict[nn.Module, str] = {}
    for module in list(root.modules()):
        names = _FEED_FORWARD.get(type(module).__name__)
        if names and (kind := _GELU.get(type(getattr(module, names[1], None)).__name__)):
            fused[getattr(module, names[0])] = kind
            setattr(module, names[1], nn.Identity())
    for layer in _layers(root):
        weight = layer.weight.T if isinstance(layer, Conv1D) else layer.weight
        layer.forward = _packed(weight, layer.bias, dtype, fused.get(layer))


@contextmanager
def computing_in(device: torch.device, dtype: torch.dtype) -> Iterator[None]:
    """On a GPU, casts the inputs of the layers that `prepare_for_gpu` halved, and keeps attention away from cuDNN.

    torch prefers cuDNN on an H100. It makes a plan for each new shape, and nearly every batch here has a new one.
    """
    with ExitStack() as stack:
        if device.type == "cuda":
            stack.enter_context(sdpa_kernel(_WITHOUT_CUDNN))
        if device.type != "cpu" and dtype != torch.float32:
            stack.enter_context(torch.autocast(device.type, dtype))
        yield


@contextmanager
def tf32_products(wanted: bool) -> Iterator[None]:
    """CUDA's switch for TF32 is global, so it is put back as it was."""
    matmul = torch.backends.cuda.matmul
    # If the program has turned it on by torch's newer switch, the older one may not be read.
    if not wanted or getattr(matmul, "fp32_precision", None) == "tf32":
        yield
        return
    before, matmul.allow_tf32 = matmul.allow_tf32, True
    try:
        yield
    finally:
        matmul.allow_tf32 = before


# Not TMPDIR, which may differ from job to job, or be shared between machines.
LOCKS = Path("/dev/shm") if Path("/dev/shm").is_dir() else Path(tempfile.gettempdir())
_held: list[BaseFileLock] = []


def claim(devices: list[str], folder: Path) -> int:
    """Wait for a device that no other process holds, and hold it until this process ends."""
    folder.mkdir(exist_ok=True)
    while True:
        for index, name in enumerate(devices):
            lock = FileLock(folder / f"{name}.lock")
            try:
                lock.acquire(timeout=0)
            except Timeout:
                continue
            _held.append(lock)
            return index
        time.sleep(1)


def why_no_gpu() -> str:
    """torch falls back to the CPU in silence when its build and the machine's driver do not match."""
    if not torch.version.cuda:
        return f"torch {torch.__version__} was built without CUDA; install a CUDA build (docs/reproduce.md)"
    return (
        f"torch {torch.__version__} was built for CUDA {torch.version.cuda} and cannot use a GPU here. Either this job "
        "was given none, or the driver is too old: PyPI's torch needs a CUDA 13 driver (580 or later; see nvidia-smi). "
        "For a CUDA 12 driver, install torch's cu126 build (docs/reproduce.md)"
    )


def _own_gpu() -> torch.device:
    """sbatch shows a job its one GPU. Inside salloc, as on a workstation, every job sees them all."""
    count = torch.cuda.device_count()
    if count == 1 and "SLURM_JOB_ID" in os.environ:
        return torch.device("cuda", 0)
    devices = [str(torch.cuda.get_device_properties(index).uuid) for index in range(count)]
    index = claim(devices, LOCKS / f"deltaparse-{getpass.getuser()}")
    # Or CUDA would put this process's context and workspaces on the first GPU.
    torch.cuda.set_device(index)
    return torch.device("cuda", index)


def _require_kernels(device: torch.device) -> None:
    """torch calls a card available even if its build is too new for it, and the first kernel then fails."""
    try:
        torch.ones(1, device=device).add(1).item()
    except RuntimeError as error:
        if "no kernel image" not in str(error):
            raise
        card = torch.cuda.get_device_name(device)
        build = f"torch {torch.__version__} for CUDA {torch.version.cuda}"
        raise UnusableGpuError(
            f"{build} cannot run on this {card}. For a V100, a P100 or a GTX 10xx, install torch's cu126 build "
            "(docs/reproduce.md); for a card that is newer than this torch, upgrade torch"
        ) from None


@cache
def choose(name: str = "auto", *, exclusive: bool = False) -> torch.device:
    """`auto` is CUDA, else Apple's MPS, else the CPU. `gpu` is the same without the CPU."""
    available = {"cuda": torch.cuda.is_available(), "mps": torch.backends.mps.is_available()}
    available["cpu"] = name != "gpu"
    may_fall_back = name == "auto"
    if name in ("auto", "gpu"):
        name = next((kind for kind, present in available.items() if present), "cuda")
    kind = name.partition(":")[0]
    if kind == "cuda" and not available[kind]:
        raise ConfigError(f"there is no GPU to use: {why_no_gpu()}")
    if not available.get(kind):
        raise ConfigError(f"device {name!r} is not available to this build of torch; use auto or cpu")
    device = _own_gpu() if name == "cuda" and exclusive else torch.device(name)
    try:
        _require_kernels(device)
    except UnusableGpuError as error:
        if not may_fall_back:
            raise
        log.warning("%s. The CPU is used instead", error)
        return torch.device("cpu")
    return device


def send(tensor: torch.Tensor, device: torch.device) -> torch.Tensor:
    """From pinned memory, a copy does not wait for CUDA's queue. MPS must wait, or it may read freed memory."""
    if device.type == "cuda":
        return tensor.pin_memory().to(device, non_blocking=True)
    return tensor.to(device)


def spare_bytes(device: torch.device) -> int:
    """What one piece of work may fill with its caches: a quarter of the free memory, and at most 4 GB of the host's."""
    if device.type != "cuda":
        return min(psutil.virtual_memory().available // 4, MOST_HOST_CACHE_BYTES)
    free, _ = torch.cuda.mem_get_info(device)
    freed_by_torch = torch.cuda.memory_reserved(device) - torch.cuda.memory_allocated(device)
    return int(free + freed_by_torch) // 4


def dtype_of(precision: Precision, device: torch.device, trained_in: object = None) -> torch.dtype:
    """Under `half`, float16 has the finer steps. bfloat16 has CPU kernels, and the range that some models need."""
    if precision == "half" or (precision == "int8" and device.type != "cpu"):
        needs_bfloat16 = device.type == "cpu" or trained_in == torch.bfloat16
        return torch.bfloat16 if needs_bfloat16 else torch.float16
    dtype: torch.dtype = getattr(torch, precision)
    return dtype


def is_out_of_memory(error: RuntimeError) -> bool:
    return any(words in str(error) for words in ("out of memory", "can't allocate memory"))


def precision_on(device: torch.device, asked: Precision) -> Precision:
    """The precision that really runs."""
    if device.type != "cpu":
        return "half" if asked == "int8" else asked
    return asked if has_onednn(dtype_of(asked, device)) else "float32"


def describe(device: torch.device, precision: Precision) -> str:
    if device.type == "cuda":
        return f"cuda ({torch.cuda.get_device_name(device)})"
    if device.type != "cpu":
        return device.type
    if precision_on(device, precision) == precision:
        return f"cpu ({torch.get_num_threads()} threads)"
    wanted = "bfloat16" if precision == "half" else precision
    return f"cpu ({torch.get_num_threads()} threads, float32 for want of {wanted})"
