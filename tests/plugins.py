"""Scorers of a user's own."""

import os
import time
from pathlib import Path

from deltaparse.errors import UnusableGpuError


def noisy(text, resources, pause=0.0):
    """Notes each sentence that it starts in the file that SCORED names."""
    if "SCORED" in os.environ:
        with Path(os.environ["SCORED"]).open("a") as stream:
            stream.write(f"{text.key} {os.environ.get('SLURM_JOB_ID')} {os.environ.get('CUDA_VISIBLE_DEVICES')}\n")
    time.sleep(float(os.environ.get("PAUSE", pause)))
    return resources.rng(text).random((len(text), len(text)))


def misshapen(text, resources):
    return [[1.0]]


def head_final(text, resources):
    """Every word's head is the next one, and the last is the root."""
    last = len(text) - 1
    return [[5.0 * (head == min(word + 1, last)) for word in range(len(text))] for head in range(len(text))]


def on_an_old_card(text, resources):
    raise UnusableGpuError("install another torch")
