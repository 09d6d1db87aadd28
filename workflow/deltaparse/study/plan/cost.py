"""What scoring would cost, estimated before anything runs. It sets the number of shards, and a cluster's limits."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cache, cached_property
from pathlib import Path
from typing import Any, Literal

from deltaparse.config.base import ROLES
from deltaparse.config.data import Model
from deltaparse.errors import InputError
from deltaparse.methods.base import PIECES_PER_WORD
from deltaparse.models.hub import is_folder
from deltaparse.models.sizes import count_pieces, parameters
from deltaparse.study.plan.inventory import Inventory, model_file
from deltaparse.study.runs.provenance import FOLDER, records
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within
from deltaparse.treebank.text import Text

ASSUMED_SENTENCES = 1000
# The shortest and the longest sentence that are assumed of a treebank with no limit.
_ASSUMED_LENGTHS = 6, 32
_LOADING_MINUTES = 10
# A time limit is this many times the estimate.
_MARGIN = 2
_SENTENCES_TOKENISED = 200
_MEGABYTES_WITHOUT_MODELS = 4000
# A weight takes four bytes, and is in memory twice while it loads.
MEGABYTES_A_WEIGHT = 8e-6


@cache
def _selected(
    paths: tuple[Path, ...], max_words: int | None, min_words: int, size: int | None, seed: int
) -> list[Text]:
    sentences = (sentence for path in paths for sentence in read(path))
    eligible = [sentence for sentence in sentences if within(sentence, max_words, min_words)]
    return [eligible[index].text for index in subsample(eligible, size, seed)]


@cache
def pieces_per_word(model: Model, texts: tuple[Text, ...]) -> float:
    """Counted by the model's tokenizer on a sample of the texts. It is assumed if either is not at hand."""
    sample = texts[:: len(texts) // _SENTENCES_TOKENISED + 1]
    pieces = count_pieces(model.name, model.revision, list(map(str, sample))) if sample else None
    if not pieces:
        return PIECES_PER_WORD
    return pieces / sum(len(text.scored) for text in sample)


def _workload(settings: Mapping[str, Any], models: Iterable[str], precision: str) -> tuple[object, ...]:
    """What a scorer's speed depends on."""
    return settings["method"], settings.get("estimator"), precision, *sorted(models)


class Costs:
    """Estimates for a scorer on a dataset. With `fetched`, a method may use what has been downloaded so far."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.config = inventory.config

    @cached_property
    def _measured_rates(self) -> dict[tuple[object, ...], float]:
        """GFLOP/s by workload, from the pilot's shard with most work."""
        rates = self.config.rates
        if not rates.pilot or "gpu" in rates.model_fields_set:
            return {}
        pilot = Path(rates.pilot)
        # A run's own shards would change its plan as it went.
        if pilot == self.config.results or not (pilot / FOLDER).is_dir():
            return {}
        timed = [job for job in records(pilot, "shards") if job["facts"].get("work", {}).get("gigaflops")]
        found = {}
        for job in sorted(timed, key=lambda job: job["facts"]["work"]["gigaflops"]):
            ran_on_cpu = job["environment"]["device"].startswith("cpu")
            if ran_on_cpu != (self.config.device == "cpu"):
                continue
            models = [Path(source["path"]).stem for role, source in job["inputs"].items() if role in ROLES]
            workload = _workload(job["settings"]["scorer"], models, job["settings"]["precision"])
            work = job["facts"]["work"]
            found[workload] = work["gigaflops"] / work["seconds"]
        return found

    def rate(self, dataset: str, name: str) -> tuple[float, Literal["assumed", "measured"]]:
        """GFLOP/s on one GPU, and where that figure comes from."""
        scorer = self.inventory.scorer(dataset, name)
        models = map(model_file, self.inventory.models(dataset, scorer).values())
        workload = _workload(scorer.recorded(), models, scorer.precision or self.config.precision)
        if measured := self._measured_rates.get(workload):
            return measured, "measured"
        return self.config.rates.gpu, "assumed"

    def texts(self, dataset: str, *, fetched: bool = True) -> list[Text]:
        """The dataset's sentences, or none if they are not at hand."""
        data = self.inventory.datasets[dataset]
        paths = data.source.local_files()
        if fetched and not paths:
            paths = [self.config.results / f"treebanks/{data.source.name}.conllu"]
        # A faulty treebank is for its own job to report.
        with suppress(InputError):
            return _selected(tuple(paths), data.max_words, data.min_words, data.subsample, self.config.sample_seed)
        return []

    def _lengths(self, dataset: str, *, fetched: bool) -> list[int]:
        """The lengths of the dataset's sentences in words, which are assumed if they are not at hand."""
        if texts := self.texts(dataset, fetched=fetched):
            return [len(text.scored) for text in texts]
        data = self.inventory.datasets[dataset]
        shortest, longest = (data.min_words, data.max_words) if data.max_words else _ASSUMED_LENGTHS
        typical = range(min(shortest, longest), longest + 1)
        return [typical[index % len(typical)] for index in range(data.subsample or ASSUMED_SENTENCES)]

    def parameters(self, dataset: str, name: str) -> float:
        """The number of weights in all the scorer's models together."""
        models = self.inventory.models(dataset, self.inventory.scorer(dataset, name))
        return sum(parameters(model.name, model.revision) for model in models.values())

    def gigaflops(self, dataset: str, name: str, *, fetched: bool = True) -> float:
        """The work for one seed, at two operations for each weight and piece."""
        scorer = self.inventory.scorer(dataset, name)
        if not scorer.roles:
            return 0
        lengths = self._lengths(dataset, fetched=fetched)
        texts = tuple(self.texts(dataset, fetched=fetched))
        operations = 0.0
        for role, model in self.inventory.models(dataset, scorer).items():
            is_at_hand = fetched or is_folder(model.name)
            rate = pieces_per_word(model, texts) if is_at_hand else PIECES_PER_WORD
            weights = parameters(model.name, model.revision)
            for length, sentences in Counter(lengths).items():
                pieces: Mapping[Any, float] = scorer.tokens(length, rate)
                operations += 2 * weights * pieces.get(role, 0) * sentences
        share_scored = min((scorer.subsample or len(lengths)) / len(lengths), 1)
        return operations / 1e9 * share_scored

    def _gpu_minutes(self, dataset: str, name: str, *, fetched: bool) -> float:
        rate, _ = self.rate(dataset, name)
        return self.gigaflops(dataset, name, fetched=fetched) / rate / 60

    def shards(self, dataset: str, name: str) -> int:
        """Into how many jobs the work is split.

        This uses no downloaded treebank or tokenizer, or a second run would find other shards than the first made.
        """
        scorer, config = self.inventory.scorer(dataset, name), self.config
        if fixed := scorer.shards or (config.shards if scorer.roles else 1):
            return fixed
        fits_the_limit = max((config.max_minutes - _LOADING_MINUTES) / _MARGIN, 1)
        minutes_a_shard = min(config.shard_minutes, fits_the_limit)
        wanted = math.ceil(self._gpu_minutes(dataset, name, fetched=False) / minutes_a_shard)
        sentences = len(self._lengths(dataset, fetched=False))
        return max(min(wanted, sentences, scorer.subsample or sentences), 1)

    def minutes(self, dataset: str, name: str, shards: int) -> int:
        """A time limit for one shard on one GPU, with room for loading and for error."""
        estimate = self._gpu_minutes(dataset, name, fetched=True) / shards
        return round(_LOADING_MINUTES + _MARGIN * estimate)

    def megabytes(self, dataset: str, name: str) -> int:
        """A limit on the host's memory: for the weights while they load, and for the scorer's caches."""
        scorer = self.inventory.scorer(dataset, name)
        caches = scorer.cache_megabytes(on_gpu=self.config.device != "cpu")
        weights = MEGABYTES_A_WEIGHT * self.parameters(dataset, name)
        return round(_MEGABYTES_WITHOUT_MODELS + weights + caches)
