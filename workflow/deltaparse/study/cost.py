"""What scoring would cost, estimated before anything runs: for people, for shard counts and for a cluster's limits."""

import heapq
import math
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.methods.base import Scorer
from deltaparse.models.hub import parameters
from deltaparse.study import Study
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
    return [len(eligible[index].forms) for index in subsample(eligible, size, seed)]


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


class Costs:
    """Good to a factor of two or three. With `fetched`, a method may use what has been downloaded so far."""

    def __init__(self, study: Study) -> None:
        self.study, self.config = study, study.config

    def _lengths(self, dataset: str, *, fetched: bool) -> tuple[list[int], bool]:
        """The lengths of the dataset's sentences in tokens, and whether they are measured rather than assumed."""
        data, results = self.study.datasets[dataset], self.config.pathvars.get("results", "results")
        source = data.source
        paths = tuple(source.local_files() or [Path(results, "treebanks", f"{source.name}.conllu")])
        # A faulty treebank is for its own job to report.
        with suppress(InputError):
            selection = data.max_words, data.min_words, data.subsample, self.config.sample_seed
            if (fetched or source.path) and (sizes := _measured(paths, *selection)):
                return sizes, True
        shortest, longest = (data.min_words, data.max_words + 1) if data.max_words else (6, 36)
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
        minutes = self.gigaflops(dataset, name, fetched=False) / config.rates.gpu / 60
        fits_the_limit = max((config.max_minutes - _LOADING_MINUTES) / 2, 1)
        wanted = math.ceil(minutes / min(config.shard_minutes, fits_the_limit))
        sentences = len(self._lengths(dataset, fetched=False)[0])
        return max(min(wanted, sentences, scorer.subsample or sentences), 1)

    def minutes(self, shard: Shard) -> int:
        """A time limit on one GPU, with room for loading and for error."""
        dataset, name, shards = shard
        return round(_LOADING_MINUTES + 2 * self.gigaflops(dataset, name) / shards / self.config.rates.gpu / 60)

    def megabytes(self, dataset: str, name: str) -> int:
        """Host memory: the weights twice while they load, and the samplers' caches."""
        weights = self._parameters(dataset, self.study.scorer(dataset, name), fetched=True)
        return round(4000 + 8e-6 * sum(weights.values()))

    def estimate(self, shards: Iterable[Shard]) -> str:
        """A table of the model time of these shards."""
        totals: dict[str, float] = {}
        jobs, rates = 0, self.config.rates
        for (dataset, name, count), pending in Counter(shards).items():
            if work := self.gigaflops(dataset, name):
                _, is_measured = self._lengths(dataset, fetched=True)
                label = f"{dataset} {name}" if is_measured else f"{dataset} {name} *"
                totals[label], jobs = work * pending / count, jobs + pending
        if not totals:
            return f"{_HEADING}\nNone is left to do: 0 GPU-hours."
        assumed, total = any(label.endswith("*") for label in totals), sum(totals.values())
        rows = [("dataset and scorer", f"CPU at {rates.cpu:,.0f} GFLOP/s", f"GPU at {rates.gpu:,.0f} GFLOP/s")]
        for label, work in (*totals.items(), ("total", total)):
            rows.append((label, _duration(work / rates.cpu), _duration(work / rates.gpu)))
        width = max(len(row[0]) for row in rows)
        lines = [f"{label:<{width}}  {cpu:>20}  {gpu:>22}" for label, cpu, gpu in rows]
        if assumed:
            lines.append(f"* not fetched yet, so {_ASSUMED_SENTENCES} sentences (or the subsample) are assumed")
        hours = total / rates.gpu / 3600
        shown = f"{hours:,.0f}" if hours >= 10 else f"{hours:.2g}"
        summary = f"Estimated cost: {shown} GPU-hours in {jobs} scoring jobs, not counting training or loading."
        return "\n".join([_HEADING, *lines, summary])
