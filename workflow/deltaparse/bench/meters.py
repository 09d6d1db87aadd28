"""Measures time, memory, arithmetic done, and the machine's matrix-multiply rate."""

import threading
import time
from collections.abc import Callable
from typing import Any

import psutil
import torch

from deltaparse.models.device import linear
from deltaparse.models.engine import Engine


def _wait(device: torch.device) -> None:
    if device.type != "cpu":
        torch.accelerator.synchronize(device)


def timed(work: Callable[[], object], device: torch.device) -> tuple[float, float]:
    """Seconds, and the peak memory in GB: the GPU's on CUDA, and else the whole process's."""
    process, finished, peak = psutil.Process(), threading.Event(), [0]

    def watch() -> None:
        while not finished.wait(0.05):
            peak[0] = max(peak[0], process.memory_info().rss)

    if device.type == "cuda":
        torch.cuda.reset_peak_memory_stats(device)
    threading.Thread(target=watch, daemon=True).start()
    _wait(device)
    started = time.perf_counter()
    try:
        work()
        _wait(device)
    finally:
        finished.set()
    seconds = time.perf_counter() - started
    if device.type == "cuda":
        used = torch.cuda.max_memory_allocated(device)
    else:
        used = max(*peak, process.memory_info().rss)
    return seconds, used / 1e9


def matmul_rate(engine: Engine, dtype: torch.dtype, *, stock: bool = False) -> float:
    """Operations a second for a product of a feed-forward layer's shape: the median of seven runs of ten."""
    width, rows = engine.config.hidden_size, engine.batch_tokens
    weight = torch.randn(4 * width, width, device=engine.device, dtype=dtype)
    inputs = torch.randn(rows, width, device=engine.device, dtype=dtype)
    layer = (lambda values: values @ weight.T) if stock else linear(weight, None, dtype)

    def ten() -> None:
        for _ in range(10):
            layer(inputs)

    return float(80 * rows * width**2 / sorted(timed(ten, engine.device)[0] for _ in range(7))[3])


def operations(engine: Any) -> tuple[float, float]:
    """Those of the linear layers so far, in the body and in the head. Attention's own products count as overhead."""
    parameters = engine.model.base_model.named_parameters()
    matrices = {name: value for name, value in parameters if value.ndim == 2}
    body = sum(value.numel() for name, value in matrices.items() if not _is_embedding(engine, name))
    outputs = engine.output.rows_run * engine.config.vocab_size
    outputs += getattr(engine.output, "restricted_products", 0)
    return 2.0 * body * engine.tokens_run, 2.0 * engine.config.hidden_size * outputs


def _is_embedding(engine: Any, parameter: str) -> bool:
    owner, _, _ = parameter.rpartition(".")
    return isinstance(engine.model.base_model.get_submodule(owner), torch.nn.Embedding)
