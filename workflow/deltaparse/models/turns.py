"""Keeps a GPU busy: while one piece of work waits for the device, the host prepares another.

Each piece of work is a greenlet with its own CUDA stream. They share one thread, and change places only inside `fetch`.
So they may share models and caches without locks, as long as `fetch` is not called while a model runs.
"""

import time
from collections.abc import Callable, Sequence
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import torch
from greenlet import greenlet
from numpy.typing import NDArray
from torch import Tensor

T = TypeVar("T")
AT_ONCE = 2
_SECONDS_BETWEEN_LOOKS = 1e-4
# Inside a piece of work: hands the host back, until the device has passed this event.
_pause: ContextVar[Callable[[Any], object] | None] = ContextVar("pause", default=None)


def fetch(tensor: Tensor) -> NDArray[Any]:
    """The tensor's values on the host. Under `in_turns`, other work goes on until the device has them."""
    pause = _pause.get()
    if pause is None:
        return tensor.cpu().numpy()
    copy = tensor.to("cpu", non_blocking=True)
    pause(torch.cuda.current_stream(tensor.device).record_event())
    return copy.numpy()


@dataclass
class _Turn:
    """A piece of work that has begun. `awaited` is the event after which it can go on."""

    work: greenlet
    stream: Any
    awaited: Any = None

    def is_ready(self) -> bool:
        return self.awaited is None or bool(self.awaited.query())

    def go_on(self) -> None:
        with torch.cuda.stream(self.stream):
            self.awaited = self.work.switch()


def in_turns(tasks: Sequence[Callable[[], T]], device: torch.device) -> list[T]:
    """Each task's result. On a CUDA device two run at a time, and elsewhere one after another.

    The models must be on the device already, since one stream cannot see what another has yet to write.
    """
    if device.type != "cuda" or len(tasks) == 1:
        return [task() for task in tasks]
    results: dict[int, T] = {}
    waiting = list(enumerate(tasks))
    host = greenlet.getcurrent()

    def work_through_the_tasks() -> None:
        _pause.set(host.switch)
        while waiting:
            number, task = waiting.pop(0)
            results[number] = task()

    torch.cuda.synchronize(device)
    turns = [_Turn(greenlet(work_through_the_tasks), stream) for stream in _streams(device)]
    try:
        while living := [turn for turn in turns if not turn.work.dead]:
            ready = [turn for turn in living if turn.is_ready()]
            for turn in ready:
                turn.go_on()
            if not ready:
                time.sleep(_SECONDS_BETWEEN_LOOKS)
    finally:
        # If one task has failed, the other must let go of its memory before anything is tried again.
        for turn in turns:
            turn.work.throw()
        torch.cuda.synchronize(device)
    return [results[number] for number in range(len(tasks))]


@cache
def _streams(device: torch.device) -> list[Any]:
    """Always the same ones, since torch keeps freed memory for the stream that used it."""
    return [torch.cuda.Stream(device) for _ in range(AT_ONCE)]
