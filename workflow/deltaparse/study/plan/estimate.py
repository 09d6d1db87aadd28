"""The cost of a run in words: what `deltaparse cost` prints, and what a run says as it starts."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from tabulate import tabulate

from deltaparse.study.plan.cost import ASSUMED_SENTENCES, Costs
from deltaparse.study.plan.dealing import elapsed

_HEADING = "Model time, unless scores were saved earlier:"
_NUMBERS_OF_GPUS = (1, 4, 16)
# A job that is still to run: its dataset, its scorer, and how many shards the scorer has there.
Shard = tuple[str, str, int]


class _Part(NamedTuple):
    """The jobs of one scorer on one dataset that are still to run."""

    hours: float
    dataset: str
    scorer: str
    gigaflops: float
    jobs: int
    shards: int


def _hours(hours: float) -> str:
    if hours >= 10:
        return f"{hours:,.0f}"
    return np.format_float_positional(hours, 2, fractional=False, trim="-")


def _duration(seconds: float) -> str:
    """In the largest unit of which there are at least two."""
    for unit, size in (("days", 86400), ("hours", 3600), ("min", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:,.0f} {unit}"
    return f"{seconds:.0f} s"


def _parts(costs: Costs, shards: Iterable[Shard]) -> list[_Part]:
    """The dearest comes first."""
    parts = []
    for (dataset, scorer, count), pending in Counter(shards).items():
        if gigaflops := costs.gigaflops(dataset, scorer) * pending / count:
            rate, _ = costs.rate(dataset, scorer)
            parts.append(_Part(gigaflops / rate / 3600, dataset, scorer, gigaflops, pending, count))
    return sorted(parts, reverse=True)


def _table(costs: Costs, parts: Sequence[_Part]) -> list[str]:
    cpu_rate = costs.config.rates.cpu
    hours = sum(part.hours for part in parts)
    unfetched = {part.dataset for part in parts if not costs.texts(part.dataset)}
    rows = []
    for part in parts:
        mark = " *" if part.dataset in unfetched else ""
        rate, origin = costs.rate(part.dataset, part.scorer)
        on_gpu = [_hours(part.hours), f"{part.hours / hours:.0%}", f"{rate:,.0f} {origin}"]
        rows.append([f"{part.dataset} {part.scorer}{mark}", *on_gpu, _duration(part.gigaflops / cpu_rate)])
    gigaflops = sum(part.gigaflops for part in parts)
    rows.append(["total", _hours(hours), "100%", "", _duration(gigaflops / cpu_rate)])

    header = ["dataset and scorer", "GPU-hours", "share", "GFLOP/s on the GPU"]
    header.append(f"CPU at {cpu_rate:,.0f} GFLOP/s")
    alignment = ["left", *["right"] * 4]
    lines = [tabulate(rows, header, "plain", colalign=alignment, disable_numparse=True)]
    if unfetched:
        lines.append(f"* not fetched yet, so {ASSUMED_SENTENCES} sentences (or the subsample) are assumed")
    return lines


def _bytes_on_the_gpu(costs: Costs, part: _Part) -> float:
    """For the weights. In 16 bits the output layer stays float32, which adds about a tenth."""
    scorer = costs.inventory.scorer(part.dataset, part.scorer)
    precision = scorer.precision or costs.config.precision
    return (4 if precision == "float32" else 2.2) * costs.parameters(part.dataset, part.scorer)


def _for_an_allocation(costs: Costs, parts: Sequence[_Part]) -> list[str]:
    """What a request for time on a cluster must state."""
    config = costs.config
    job_seconds = [3600 * part.hours / part.jobs for part in parts for _ in range(part.jobs)]
    longest = max(parts, key=lambda part: part.hours / part.jobs)
    limit = min(costs.minutes(longest.dataset, longest.scorer, longest.shards), config.max_minutes)
    host_gigabytes = max(costs.megabytes(part.dataset, part.scorer) for part in parts) / 1000
    gpu_gigabytes = max(_bytes_on_the_gpu(costs, part) for part in parts) / 1e9

    gpus = [count for count in _NUMBERS_OF_GPUS if count < len(job_seconds)]
    gpus.append(len(job_seconds))
    waits = [f"{_duration(elapsed(job_seconds, count))} on {count}" for count in gpus]
    return [
        f"The longest job is of {longest.dataset} {longest.scorer}: "
        f"it takes {_duration(max(job_seconds))}, and asks for {_duration(60 * limit)}.",
        f"A job asks for one GPU, {config.threads} CPUs and at most {math.ceil(host_gigabytes)} GB of memory. "
        f"Its weights take at most {math.ceil(gpu_gigabytes)} GB of the GPU's, and it makes use of what is left.",
        f"Elapsed time by number of GPUs, not counting the queue: {', '.join(waits)}.",
    ]


def estimate(costs: Costs, shards: Iterable[Shard], main_dataset: str) -> str:
    """The model time of these shards, and what they ask of a cluster. `main_dataset` is that of Tables 1 to 3."""
    parts = _parts(costs, shards)
    if not parts:
        return f"{_HEADING}\nNone is left to do: 0 GPU-hours."
    hours = sum(part.hours for part in parts)
    jobs = sum(part.jobs for part in parts)
    total = f"{_hours(hours)} GPU-hours in {jobs} scoring jobs"
    lines = [_HEADING, *_table(costs, parts), f"Estimated cost: {total}, not counting training or loading."]
    # A run that is meant for a laptop needs no allocation.
    if costs.config.require_gpu:
        lines += _for_an_allocation(costs, parts)
        main_hours = sum(part.hours for part in parts if part.dataset == main_dataset)
        if 0 < main_hours < hours / 2:
            targets = "the targets table1 table2 table3"
            lines.append(f"To start with less, give {targets}, which need only {main_dataset}.")
    return "\n".join(lines)
