"""What scoring would cost, estimated before anything runs: for people, for shard counts and for a cluster's limits."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal, NamedTuple

import numpy as np
from tabulate import tabulate

from deltaparse.config.base import ROLES
from deltaparse.config.data import Model
from deltaparse.errors import InputError
from deltaparse.methods.base import PIECES_PER_WORD
from deltaparse.models.hub import is_folder
from deltaparse.models.sizes import count_pieces, parameters
from deltaparse.study import Study, model_file
from deltaparse.study.provenance import FOLDER, records
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within
from deltaparse.treebank.text import Text

_HEADING = "Model time, unless scores were saved earlier:"
_ASSUMED_SENTENCES = 1000
_LOADING_MINUTES = 10
_SENTENCES_TOKENISED = 200
_NUMBERS_OF_GPUS = (1, 4, 16)
# A dataset, a scorer, and how many shards the scorer has there.
Shard = tuple[str, str, int]


@cache
def _selected(
    paths: tuple[Path, ...], max_words: int | None, min_words: int, size: int | None, seed: int
) -> list[Text]:
    eligible = [sentence for path in paths for sentence in read(path) if within(sentence, max_words, min_words)]
    return [eligible[index].text for index in subsample(eligible, size, seed)]


@cache
def _pieces_per_word(model: Model, texts: tuple[Text, ...]) -> float:
    pieces = count_pieces(model.name, model.revision, list(map(str, texts))) if texts else None
    return pieces / sum(len(text.scored) for text in texts) if pieces else PIECES_PER_WORD


class _Part(NamedTuple):
    """The jobs of one scorer on one dataset that are still to run."""

    hours: float
    dataset: str
    scorer: str
    gigaflops: float
    jobs: int
    shards: int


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


def elapsed(durations: Sequence[float], workers: int) -> float:
    """How long some jobs take on this many workers, if the longest start first."""
    by_name = {str(number): duration for number, duration in enumerate(durations)}
    return max(sum(by_name[name] for name in dealt) for dealt in balance(by_name, workers))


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

    def _texts(self, dataset: str, *, fetched: bool) -> list[Text]:
        """The dataset's sentences, or none if they are not at hand."""
        data, results = self.study.datasets[dataset], self.config.pathvars.get("results", "results")
        source = data.source
        paths = tuple(source.local_files() or [Path(results, "treebanks", f"{source.name}.conllu")])
        # A faulty treebank is for its own job to report.
        with suppress(InputError):
            if fetched or source.path:
                return _selected(paths, data.max_words, data.min_words, data.subsample, self.config.sample_seed)
        return []

    def _lengths(self, dataset: str, *, fetched: bool) -> list[int]:
        """The lengths of the dataset's sentences in words, which are assumed if they are not at hand."""
        if texts := self._texts(dataset, fetched=fetched):
            return [len(text.scored) for text in texts]
        data = self.study.datasets[dataset]
        shortest, longest = (data.min_words, data.max_words) if data.max_words else (6, 32)
        typical = range(min(shortest, longest), longest + 1)
        return [typical[index % len(typical)] for index in range(data.subsample or _ASSUMED_SENTENCES)]

    def _parameters(self, dataset: str, name: str) -> float:
        """Of all the scorer's models together."""
        models = self.study.models(dataset, self.study.scorer(dataset, name)).values()
        return sum(parameters(model.name, model.revision) for model in models)

    def gigaflops(self, dataset: str, name: str, *, fetched: bool = True) -> float:
        """Of one seed: two operations for each parameter and token."""
        scorer = self.study.scorer(dataset, name)
        if not scorer.roles:
            return 0
        lengths, texts = self._lengths(dataset, fetched=fetched), self._texts(dataset, fetched=fetched)
        sample = tuple(texts[:: len(texts) // _SENTENCES_TOKENISED + 1])
        operations = 0.0
        for role, model in self.study.models(dataset, scorer).items():
            is_at_hand = fetched or is_folder(model.name)
            pieces_per_word = _pieces_per_word(model, sample) if is_at_hand else PIECES_PER_WORD
            for length, sentences in Counter(lengths).items():
                tokens: Mapping[Any, float] = scorer.tokens(length, pieces_per_word)
                operations += 2 * parameters(model.name, model.revision) * tokens.get(role, 0) * sentences
        share_scored = min((scorer.subsample or len(lengths)) / len(lengths), 1)
        return operations / 1e9 * share_scored

    def shards(self, dataset: str, name: str) -> int:
        """It uses no downloaded treebank or tokenizer, or a second run would find other shards than the first made."""
        scorer, config = self.study.scorer(dataset, name), self.config
        if fixed := scorer.shards or (config.shards if scorer.roles else 1):
            return fixed
        minutes = self.gigaflops(dataset, name, fetched=False) / self.rate(dataset, name)[0] / 60
        fits_the_limit = max((config.max_minutes - _LOADING_MINUTES) / 2, 1)
        wanted = math.ceil(minutes / min(config.shard_minutes, fits_the_limit))
        sentences = len(self._lengths(dataset, fetched=False))
        return max(min(wanted, sentences, scorer.subsample or sentences), 1)

    def minutes(self, shard: Shard) -> int:
        """A time limit on one GPU, with room for loading and for error."""
        dataset, name, shards = shard
        return round(_LOADING_MINUTES + 2 * self.gigaflops(dataset, name) / shards / self.rate(dataset, name)[0] / 60)

    def megabytes(self, dataset: str, name: str) -> int:
        """Host memory: the weights twice while they load, and the scorer's caches."""
        caches = self.study.scorer(dataset, name).cache_megabytes(on_gpu=self.config.device != "cpu")
        return round(4000 + 8e-6 * self._parameters(dataset, name) + caches)

    def _parts(self, shards: Iterable[Shard]) -> list[_Part]:
        """The dearest first."""
        parts = []
        for (dataset, name, count), pending in Counter(shards).items():
            if gigaflops := self.gigaflops(dataset, name) * pending / count:
                hours = gigaflops / self.rate(dataset, name)[0] / 3600
                parts.append(_Part(hours, dataset, name, gigaflops, pending, count))
        return sorted(parts, reverse=True)

    def _table(self, parts: Sequence[_Part]) -> list[str]:
        cpu = self.config.rates.cpu
        hours = sum(part.hours for part in parts)
        unfetched = {part.dataset for part in parts if not self._texts(part.dataset, fetched=True)}
        rows = []
        for part in parts:
            label = f"{part.dataset} {part.scorer}{' *' if part.dataset in unfetched else ''}"
            rate, origin = self.rate(part.dataset, part.scorer)
            share = f"{part.hours / hours:.0%}"
            rows.append((label, _hours(part.hours), share, f"{rate:,.0f} {origin}", _duration(part.gigaflops / cpu)))
        rows.append(("total", _hours(hours), "100%", "", _duration(sum(part.gigaflops for part in parts) / cpu)))
        header = "dataset and scorer", "GPU-hours", "share", "GFLOP/s on the GPU", f"CPU at {cpu:,.0f} GFLOP/s"
        lines = [tabulate(rows, header, "plain", colalign=("left", *["right"] * 4), disable_numparse=True)]
        if unfetched:
            lines.append(f"* not fetched yet, so {_ASSUMED_SENTENCES} sentences (or the subsample) are assumed")
        return lines

    def _for_an_allocation(self, parts: Sequence[_Part]) -> list[str]:
        """What a request for time on a cluster must state."""
        longest = max(parts, key=lambda part: part.hours / part.jobs)
        limit = min(self.minutes((longest.dataset, longest.scorer, longest.shards)), self.config.max_minutes)
        host = max(self.megabytes(part.dataset, part.scorer) for part in parts) / 1000
        weights = max(self._weights_on_the_gpu(part.dataset, part.scorer) for part in parts) / 1e9
        seconds = [3600 * part.hours / part.jobs for part in parts for _ in range(part.jobs)]
        counts = [*(count for count in _NUMBERS_OF_GPUS if count < len(seconds)), len(seconds)]
        waits = [f"{_duration(elapsed(seconds, count))} on {count}" for count in counts]
        return [
            f"The longest job is of {longest.dataset} {longest.scorer}: it takes {_duration(max(seconds))}, and asks "
            f"for {_duration(60 * limit)}.",
            f"A job asks for one GPU, {self.config.threads} CPUs and at most {math.ceil(host)} GB of memory. Its "
            f"weights take at most {math.ceil(weights)} GB of the GPU's, and it makes use of what is left.",
            f"Elapsed time by number of GPUs, not counting the queue: {', '.join(waits)}.",
        ]

    def _weights_on_the_gpu(self, dataset: str, name: str) -> float:
        """In bytes. In 16 bits the output layer stays float32, which adds about a tenth."""
        precision = self.study.scorer(dataset, name).precision or self.config.precision
        return (4 if precision == "float32" else 2.2) * self._parameters(dataset, name)

    def estimate(self, shards: Iterable[Shard]) -> str:
        """The model time of these shards, and what they ask of a cluster."""
        parts = self._parts(shards)
        if not parts:
            return f"{_HEADING}\nNone is left to do: 0 GPU-hours."
        hours, jobs = sum(part.hours for part in parts), sum(part.jobs for part in parts)
        summary = f"Estimated cost: {_hours(hours)} GPU-hours in {jobs} scoring jobs, not counting training or loading."
        lines = [_HEADING, *self._table(parts), summary]
        # A run that is meant for a laptop needs no allocation.
        if self.config.require_gpu:
            lines += self._for_an_allocation(parts)
            main = self.study.report.dataset
            if 0 < sum(part.hours for part in parts if part.dataset == main) < hours / 2:
                lines.append(f"To start with less, give the targets table1 table2 table3, which need only {main}.")
        return "\n".join(lines)
