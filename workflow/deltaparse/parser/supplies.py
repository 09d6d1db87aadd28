"""Gives each of a parser's scorers its models and files."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.config.scorers import OnePass, Scorer
from deltaparse.config.workflow import Config
from deltaparse.errors import ConfigError
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.scorers.base import Resources, heads_file
from deltaparse.training.weights import load_weights
from deltaparse.treebank.lexicon import Lexicon


class _Models(Mapping[str, Checkpoint]):
    """Finds a model, downloading it if need be, only when a scorer asks for it."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models

    def __getitem__(self, role: str) -> Checkpoint:
        model = self._models[role]
        return locate(model.name, model.revision, allow_pickle=model.allow_pickle, prefer_cache=True)

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


@dataclass(frozen=True)
class Supplies:
    """What the user gave. It overrides config."""

    config: Config
    models: Mapping[str, str | Path | None]
    lexicon: Lexicon | None
    files: Mapping[str, Path]
    seed: int
    device: str
    precision: Precision | None

    def equip(self, name: str, scorer: Scorer) -> tuple[Scorer, Resources]:
        for need, option in (("corpus", "--lexicon TREEBANK"), ("trained", "--trained FILE")):
            if need in scorer.needs and need not in self.files:
                raise ConfigError(f"{name} needs {option}")
        roles = [role for role in self.models if hasattr(scorer, role)]
        models = {role: self.config.model(str(self.models[role] or getattr(scorer, role))) for role in roles}
        precision = self.precision or scorer.precision or self.config.precision
        resources = Resources(self.seed, _Models(models), self.lexicon, self.files, precision, self.device)
        if isinstance(scorer, OnePass):
            about = load_weights(heads_file(resources), "one-pass")[1]
            if models["encoder"] == Model(name=about["encoder"]):
                models["encoder"] = Model(name=about["encoder"], revision=about["revision"])
            # A parser never trains, and uses the first seed's heads, on the layers that they were trained on.
            scorer = scorer.model_copy(update={"training": None, "layers": tuple(about["layers"])})
        return scorer, resources
