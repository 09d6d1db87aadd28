"""The time that `mh` spends outside its models. A GPU waits through it, however fast the GPU is."""

import tempfile
import time
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import torch
from torch import Tensor

from deltaparse.config.scorers import DeltaEnergy
from deltaparse.models.engine import GPU_BATCH_TOKENS
from deltaparse.models.random import miniature
from deltaparse.scorers.base import Resources
from deltaparse.scorers.metropolis import Pair, estimate_pairs


def host_seconds(pairs: Sequence[Pair], settings: DeltaEnergy, resources: Resources) -> tuple[float, int]:
    """Processor seconds outside the models' bodies and heads, and the tokens run, with tiny models in their place."""
    inside = 0.0

    def clocked(function: Callable[..., Any]) -> Callable[..., Any]:
        def call(*arguments: Any, **options: Any) -> Any:
            nonlocal inside
            started = time.thread_time()
            result = function(*arguments, **options)
            inside += time.thread_time() - started
            return result

        return call

    with tempfile.TemporaryDirectory() as folder:
        models = {role: miniature(getattr(resources, role), Path(folder, role)) for role in ("target", "proposal")}
        tiny = replace(resources, models=models, device_name="cpu", precision="float32")
        # Loads the models, and builds the word classes, which a run does once.
        estimate_pairs(pairs, settings.model_copy(update={"burn_in": 0, "samples": 2, "thinning": 1, "tries": 1}), tiny)
    target: Any = tiny.target
    proposal: Any = tiny.proposal

    def unnormalised(states: Tensor, rows: Tensor, pieces: Tensor) -> Tensor:
        """Even a tiny model's softmax over the vocabulary would take minutes, and it is no work of the host's."""
        logits: Tensor = torch.linalg.vecdot(states[rows], target.head.weight[pieces])
        return logits

    target.head.log_probs, proposal.head.logits = clocked(unnormalised), clocked(proposal.head.logits)
    for engine in (target, proposal):
        engine.run_body, engine.tokens_run = clocked(engine.run_body), 0
        engine.batch_tokens = GPU_BATCH_TOKENS
    started = time.thread_time()
    estimate_pairs(pairs, settings, tiny)
    return time.thread_time() - started - inside, target.tokens_run + proposal.tokens_run
