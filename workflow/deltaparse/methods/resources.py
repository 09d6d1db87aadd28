"""The models and files that a method may use. Imports no torch until a model is asked for."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from deltaparse.config.base import Precision
from deltaparse.errors import ConfigError
from deltaparse.hashes import digest
from deltaparse.methods.unfinished import Unfinished
from deltaparse.models.hub import Checkpoint
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    import torch

    from deltaparse.methods.base import Scorer
    from deltaparse.models.causal import CausalEngine
    from deltaparse.models.encoder import Encoder
    from deltaparse.models.masked import MaskedEngine


T = TypeVar("T")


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
    tagged_text: Callable[[], Iterable[Text]] = tuple
    """Reads text in the language that is parsed, with its tags and without its heads."""
    unfinished: Unfinished | None = None
    """Where a long method may save its work between batches."""
    batch_share: float = field(default=1, init=False)
    """How much of a usual batch fits in memory."""
    _memo: dict[Hashable, Any] = field(default_factory=dict, init=False, repr=False)

    @cached_property
    def device(self) -> "torch.device":
        from deltaparse.models.device import choose

        return choose(self.device_name, exclusive=self.exclusive)

    @property
    def precision_that_runs(self) -> Precision:
        from deltaparse.models.device import precision_on

        return precision_on(self.device, self.precision)

    def describe_device(self, settings: "Scorer | None" = None) -> str:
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

    def with_seed(self, seed: int) -> "Resources":
        """The same, without loading any model again."""
        other = self.with_target(self.target)
        other.seed = seed
        return other

    def with_target(self, engine: "CausalEngine") -> "Resources":
        other = replace(self)
        other.target, other.proposal, other._memo = engine, self.proposal, self._memo
        return other

    def __getstate__(self) -> dict[str, Any]:
        """A pickle has no model. Its copy loads them again, on the device that it finds."""
        return {setting.name: getattr(self, setting.name) for setting in fields(self)} | {"_memo": {}}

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


def _given(resource: T | None, name: str) -> T:
    if resource is None:
        raise ConfigError(f"the scorer asked for its {name}, which it was not given; list it under `uses`")
    return resource
