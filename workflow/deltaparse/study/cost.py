"""What scoring would cost, estimated before anything runs: for people, for shard counts and for a cluster's limits."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from tabulate import tabulate

from deltaparse.config.base import ROLES
from deltaparse.errors import InputError
from deltaparse.methods.base import Scorer
from deltaparse.models.hub import parameters
from deltaparse.study import Study, model_file
from deltaparse.study.provenance import FOLDER, records
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within

_HEADING = "Model time, unless scores were saved earlier:"
_ASSUMED_SENTENCES = 1000
_LOADING_MINUTES = 10
# A dataset, a scorer, and how many shards the scorer has there.
Shard = tuple[str, str, int]


@cache
def _measured(paths: tuple[Path, ...], max_words: int | None, min_words: int, size: int | None, seed: int) -> list[int]:
    eligible = [sentence for path in paths for sentence in read(path) if within(sentence, max_words, min_words)]
    return [len(eligible[index].text.scored) for index in subsample(eligible, size, seed)]


class _Part(NamedTuple):
    """One scorer on one dataset. `work` is in gigaflops."""

    hours: float
    label: str
    work: float
    jobs: int
    rate: str


def _hours(hours: float) -> str:
    return f"{hours:,.0f}" if hours >= 10 else np.format_float_positional(hours, 2, fractional=False, trim="-")


def _duration(seconds: float) -> str:
    units = (("days", 86400), ("hours", 3600), ("min", 60))
    return next((f"{seconds / size:,.0f} {unit}" for unit, size in units if seconds >= 2 * size), f"{seconds:.0f} s")


def balance(costs: Mapping[str, float], shards: int) -> list[set[str]]:
    """Deal the dearest item left to the shard with least work. Shards may stay empty."""
    dealt: list[set[str]] = [set() for _ in range(shards)]
    loads = [(0.0, shard) for shard in range(shards)]
    for key in sorted(costs, key=lambda key: (-costs[key], key)):
        load, shard = loads[0]
        dealt[shard].add(key)
        heapq.heapreplace(loads, (load + costs[key], shard))
    return dealt


def _workload(settings: Mapping[str, Any], models: Iterable[str], precision: str) -> tuple[object, ...]:
    """What a scorer's speed depends on."""
    return settings["method"], settings.get("estimator"), precision, *sorted(models)


class Costs:
    """With `fetched`, a method may use what has been downloaded so far."""

    def __init__(self, study: Study) -> None:
        self.study, self.config = study, study.config

    @cached_property
    def _measured_rates(self) -> dict[tuple[object, ...], float]:
        """By workload, from the pilot's shard with most work. A run's own shards would change its plan as it went."""
        config, rates = self.config, self.config.rates
        is_own = Path(rates.pilot or "") == Path(config.pathvars.get("results", "results"))
        if not rates.pilot or is_own or "gpu" in rates.model_fields_set or not Path(rates.pilot, FOLDER).is_dir():
            return {}
        timed = [job for job in records(Path(rates.pilot), "shards") if job["facts"].get("work", {}).get("gigaflops")]
        found = {}
        for job in sorted(timed, key=lambda job: job["facts"]["work"]["gigaflops"]):
            settings, work = job["settings"], job["facts"]["work"]
            if job["environment"]["device"].startswith("cpu") == (config.device == "cpu"):
                models = (Path(source["path"]).stem for role, source in job["inputs"].items() if role in ROLES)
                found[_workload(settings["scorer"], models, settings["precision"])] = (
                    work["gigaflops"] / work["seconds"]
                )
        return found

    def rate(self, dataset: str, name: str) -> tuple[float, Literal["assumed", "measured"]]:
        """GFLOP/s on one GPU."""
        scorer = self.study.scorer(dataset, name)
        models = map(model_file, self.study.models(dataset, scorer).values())
        workload = _workload(scorer.recorded(), models, scorer.precision or self.config.precision)
        if measured := self._measured_rates.get(workload):
            return measured, "measured"
        return self.config.rates.gpu, "assumed"

    def _lengths(self, dataset: str, *, fetched: bool) -> tuple[list[int], bool]:
        """The lengths of the dataset's sentences in words, and whether they are measured rather than assumed."""
        data, results = self.study.datasets[dataset], self.config.pathvars.get("results", "results")
        source = data.source
        paths = tuple(source.local_files() or [Path(results, "treebanks", f"{source.name}.conllu")])
        # A faulty treebank is for its own job to report.
        with suppress(InputError):
            selection = data.max_words, data.min_words, data.subsample, self.config.sample_seed
            if (fetched or source.path) and (sizes := _measured(paths, *selection)):
                return sizes, True
        shortest, longest = (data.min_words, data.max_words) if data.max_words else (6, 32)
        typical = range(min(shortest, longest), longest + 1)
        return [typical[index % len(typical)] for index in range(data.subsample or _ASSUMED_SENTENCES)], False

    def _parameters(self, dataset: str, scorer: Scorer, *, fetched: bool) -> dict[str, float]:
        models = self.study.models(dataset, scorer).items()
        return {role: parameters(model.name, model.revision, cached=fetched) for role, model in models}

    def gigaflops(self, dataset: str, name: str, *, fetched: bool = True) -> float:
        """Of one seed: two operations for each parameter and token."""
        scorer = self.study.scorer(dataset, name)
        if not scorer.roles:
            return 0
        sizes, _ = self._lengths(dataset, fetched=fetched)
        weights = self._parameters(dataset, scorer, fetched=fetched)
        operations = 0.0
        for size, sentences in Counter(sizes).items():
            operations += sentences * sum(2 * count * weights[role] for role, count in scorer.tokens(size).items())
        return operations / 1e9 * min((scorer.subsample or len(sizes)) / len(sizes), 1)

    def shards(self, dataset: str, name: str) -> int:
        """It uses nothing that was downloaded, or a second run would find other shards than the first one made."""
        scorer, config = self.study.scorer(dataset, name), self.config
        if fixed := scorer.shards or (config.shards if scorer.roles else 1):
            return fixed
        minutes = self.gigaflops(dataset, name, fetched=False) / self.rate(dataset, name)[0] / 60
        fits_the_limit = max((config.max_minutes - _LOADING_MINUTES) / 2, 1)
        wanted = math.ceil(minutes / min(config.shard_minutes, fits_the_limit))
        sentences = len(self._lengths(dataset, fetched=False)[0])
        return max(min(wanted, sentences, scorer.subsample or sentences), 1)

    def minutes(self, shard: Shard) -> int:
        """A time limit on one GPU, with room for loading and for error."""
        dataset, name, shards = shard
        return round(_LOADING_MINUTES + 2 * self.gigaflops(dataset, name) / shards / self.rate(dataset, name)[0] / 60)

    def megabytes(self, dataset: str, name: str) -> int:
        """Host memory: the weights twice while they load, and the samplers' caches."""
        weights = self._parameters(dataset, self.study.scorer(dataset, name), fetched=True)
        return round(4000 + 8e-6 * sum(weights.values()))

    def estimate(self, shards: Iterable[Shard]) -> str:
        """A table of the model time of these shards, the dearest first."""
        parts = []
        for (dataset, name, count), pending in Counter(shards).items():
            if work := self.gigaflops(dataset, name) * pending / count:
                _, is_fetched = self._lengths(dataset, fetched=True)
                rate, origin = self.rate(dataset, name)
                label = f"{dataset} {name}" if is_fetched else f"{dataset} {name} *"
                parts.append(_Part(work / rate / 3600, label, work, pending, f"{rate:,.0f} {origin}"))
        if not parts:
            return f"{_HEADING}\nNone is left to do: 0 GPU-hours."
        hours, work, jobs = (sum(getattr(part, name) for part in parts) for name in ("hours", "work", "jobs"))
        cpu, rows = self.config.rates.cpu, []
        for part in (*sorted(parts, reverse=True), _Part(hours, "total", work, jobs, "")):
            share = f"{part.hours / hours:.0%}"
            rows.append((part.label, _hours(part.hours), share, part.rate, _duration(part.work / cpu)))
        header = "dataset and scorer", "GPU-hours", "share", "GFLOP/s on the GPU", f"CPU at {cpu:,.0f} GFLOP/s"
        lines = [_HEADING, tabulate(rows, header, "plain", colalign=("left", *["right"] * 4), disable_numparse=True)]
        if any(part.label.endswith("*") for part in parts):
            lines.append(f"* not fetched yet, so {_ASSUMED_SENTENCES} sentences (or the subsample) are assumed")
        summary = f"Estimated cost: {_hours(hours)} GPU-hours in {jobs} scoring jobs, not counting training or loading."
        return "\n".join([*lines, summary])
