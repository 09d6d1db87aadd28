"""The interface that every scoring method shares. Imports no torch until a model is asked for."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property, partial
from importlib import import_module
from itertools import compress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar, cast

import numpy as np
from numpy.typing import NDArray

from deltaparse.config.base import Precision
from deltaparse.config.scorers import Custom, Scorer
from deltaparse.config.scorers.one_pass import SHIPPED_HEADS
from deltaparse.errors import ConfigError, InputError, ModelError
from deltaparse.files import digest, project_file
from deltaparse.models.hub import Checkpoint
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    import torch

    from deltaparse.models.causal import CausalEngine
    from deltaparse.models.encoder import Encoder
    from deltaparse.models.masked import MaskedEngine

Matrix = NDArray[np.floating[Any]]
T = TypeVar("T")


def seeded(quantity: str, seed: int) -> str:
    """The name of a quantity's matrix for one of several training seeds."""
    return f"{quantity}@{seed}" if seed else quantity


@dataclass
class Scores:
    """A sentence's n x n matrices over all its tokens, by quantity; NaN marks a cell that was not scored.

    `evidence["i,j"]` lists the substitutes for word i that moved word j most, with how far.
    """

    matrices: dict[str, Matrix]
    evidence: dict[str, list[tuple[str, float]]] = field(default_factory=dict)
    tags: list[str] | None = None
    """The scorer's own tag for each token, if it has a tagger."""

    def of_seed(self, seed: int) -> "Scores":
        """With one training seed's matrices under the plain names, where there are several."""
        matrices = {name: self.matrices.get(seeded(name, seed), matrix) for name, matrix in self.matrices.items()}
        return Scores(matrices, self.evidence, self.tags)

    @classmethod
    def blank(cls, text: Text, quantities: Iterable[str] = ("score",)) -> "Scores":
        return cls({name: np.full((len(text), len(text)), np.nan, dtype=np.float32) for name in quantities})

    def keep_within(self, window: int | None) -> None:
        """Mark the pairs that are more than `window` tokens apart as not scored."""
        for matrix in self.matrices.values():
            places = np.arange(len(matrix))
            matrix[np.abs(places[:, None] - places) > (window or len(matrix))] = np.nan

    def explain(self, i: int, j: int, substitutes: Sequence[str], effects: Matrix) -> None:
        strongest = np.argsort(-effects, kind="stable")[:3]
        self.evidence[f"{i},{j}"] = [(substitutes[index], round(float(effects[index]), 3)) for index in strongest]


@dataclass
class Resources:
    """What a scorer may use. Models load when first touched, and once."""

    seed: int = 0
    models: Mapping[str, Checkpoint] = field(default_factory=dict)
    words_by_tag: Lexicon | None = None
    files: Mapping[str, Path] = field(default_factory=dict)
    precision: Precision = "float32"
    device_name: str = "auto"
    exclusive: bool = False
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def device(self) -> "torch.device":
        from deltaparse.models.device import choose

        return choose(self.device_name, exclusive=self.exclusive)

    @property
    def precision_that_runs(self) -> Precision:
        from deltaparse.models.device import precision_on

        return precision_on(self.device, self.precision)

    def describe_device(self, settings: Scorer | None = None) -> str:
        if settings and not settings.roles:
            return "cpu"
        from deltaparse.models.device import describe

        return describe(self.device, self.precision)

    @cached_property
    def target(self) -> "CausalEngine":
        from deltaparse.models.causal import CausalEngine

        return CausalEngine.open(_given(self.models.get("target"), "target"), self.device, self.precision)

    @cached_property
    def proposal(self) -> "MaskedEngine":
        from deltaparse.models.masked import MaskedEngine

        return MaskedEngine.open(_given(self.models.get("proposal"), "proposal"), self.device, self.precision)

    @cached_property
    def encoder(self) -> "Encoder":
        from deltaparse.models.encoder import Encoder

        return Encoder.open(_given(self.models.get("encoder"), "encoder"), self.device, self.precision)

    @property
    def lexicon(self) -> Lexicon:
        return _given(self.words_by_tag, "lexicon")

    @property
    def corpus(self) -> Path:
        """The training treebank."""
        return _given(self.files.get("corpus"), "corpus")

    @property
    def trained(self) -> Path:
        return _given(self.files.get("trained"), "trained")

    def rng(self, text: Text, *parts: object) -> np.random.Generator:
        """Random draws that depend on the seed and the sentence alone, never on its batch or shard."""
        return np.random.default_rng(int(digest([self.seed, text.key, parts]), 16))

    def once(self, key: Hashable, make: Callable[[], T]) -> T:
        """Keep what `make` returns for later batches."""
        if key not in self._memo:
            self._memo[key] = make()
        value: T = self._memo[key]
        return value


def heads_file(resources: Resources) -> Path:
    """The one-pass parser's heads: those that were given, or else the package's."""
    return resources.files.get("heads") or project_file(SHIPPED_HEADS)


def _given(resource: T | None, name: str) -> T:
    if resource is None:
        raise ConfigError(f"the scorer asked for its {name}, which it was not given; list it under `uses`")
    return resource


def check(text: Text, origin: str, settings: Scorer, resources: Resources) -> int:
    """Refuse a sentence that the method cannot score, and count the words that its models cannot read."""
    if settings.needs_tags and text.tags is None:
        raise InputError(f"{origin}: the sentence has no tags, which {settings.method} needs with these settings")
    return max((int(getattr(resources, role).check(text, origin)) for role in settings.roles), default=0)


def implementation(settings: Scorer) -> Any:
    """The method's module, which is imported only when it is needed."""
    return import_module(f"deltaparse.scorers.{settings.module}")


def is_complete(text: Text, scores: Scores, settings: Scorer) -> bool:
    """Whether every pair has a score in some direction. A user's own method may leave out what it likes."""
    if isinstance(settings, Custom):
        return True
    words = np.array(text.scored, dtype=int)
    apart = words - words[:, None]
    wanted = (apart > 0) & (apart <= (settings.window or len(text)))
    among_words = (np.fmax(matrix, matrix.T)[np.ix_(words, words)] for matrix in scores.matrices.values())
    return not any(np.isnan(matrix[wanted]).any() for matrix in among_words)


def score(texts: Sequence[Text], settings: Scorer, resources: Resources) -> list[Scores]:
    """Score a batch by the method that `settings` names."""
    method = implementation(settings).score
    scorable = [settings.gives_tags or bool(text.pairs(settings.window)) for text in texts]
    made = iter(method(list(compress(texts, scorable)), settings, resources) if any(scorable) else ())
    blank = partial(Scores.blank, quantities=settings.quantities)
    results = [next(made) if wanted else blank(text) for text, wanted in zip(texts, scorable, strict=True)]
    for text, result in zip(texts, results, strict=True):
        infinite = any(np.isinf(matrix).any() for matrix in result.matrices.values())
        if infinite or not is_complete(text, result, settings):
            raise ModelError(f"{settings.method} gave a score that is not finite for {str(text)!r}")
    return results


def batches(
    items: Iterable[T], settings: Scorer, resources: Resources, text: Callable[[T], Text] | None = None
) -> Iterator[list[T]]:
    """Fill batches across sentences up to a token budget. A batch is also the most that an interruption can lose."""
    budget = settings.batch_work * (1 if resources.describe_device(settings).startswith("cpu") else 32)
    batch: list[T] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += settings.work(len(text(item) if text else cast(Text, item)))
        if total >= budget:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
