"""The part of config that both a parser and the studies need: models, scorers, constraint sets and systems by name."""

from collections.abc import Iterable, Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationError, model_validator

from deltaparse.config.base import Name, Precision, Section
from deltaparse.config.data import Dataset, Model
from deltaparse.config.merging import merge
from deltaparse.config.reading import explain
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError, unknown
from deltaparse.methods import AnyScorer, scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.systems import System
from deltaparse.systems.trees import DECODERS


def _without_nulls(value: Any) -> Any:
    """Config files merge, so null is how a later one removes an earlier one's entry."""
    if not isinstance(value, dict):
        return value
    return {key: entry for key, entry in value.items() if entry is not None}


Removable = BeforeValidator(_without_nulls)


def need(key: str, kind: str, names: Iterable[str | None], known: Iterable[str]) -> None:
    """Refuse a name under `key` that is not one of the known ones of its kind."""
    for name in names:
        if name is not None and name not in known:
            raise ValueError(f"{key}: {unknown(kind, name, known)}")


class Catalogue(Section):
    device: str = "auto"
    """`auto` is CUDA, else Apple's MPS, else the CPU. `cpu` lets a job run there in spite of `require_gpu`."""
    precision: Precision = "float32"
    """The number format in which a model's layers run: `float32`, `float16`, `bfloat16`, `half` or `int8`. All but the
    first are faster, and move scores slightly. `half` is bfloat16 on a CPU and for a model that was trained in it, and
    otherwise float16. The last layer, which gives word probabilities, stays float32 (TF32 on CUDA), but for its sum
    under `int8`. On a GPU, `int8` runs as `half`."""
    models: Annotated[dict[str, Model], Removable]
    """Models by role. Scorers use `target` and `proposal` unless they name another."""
    scorers: Annotated[dict[Name, AnyScorer], Removable]
    """Scorers by name. One that no system uses gets a system of its own name."""
    constraints: Annotated[dict[Name, Constraints], Removable]
    """Constraint sets by name."""
    systems: Annotated[dict[Name, System], Removable]
    """Systems by name."""

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(dict(values))
        except ValidationError as error:
            raise ConfigError(f"config: {explain(error)}") from None

    @property
    def all_scorers(self) -> dict[str, Scorer]:
        return self.scorers

    def scorer(self, name: str, dataset: Dataset | None = None) -> Scorer:
        scorer, overrides = self.all_scorers[name], dataset.scorers.get(name) if dataset else None
        return scorer_settings(merge(scorer.model_dump(), overrides)) if overrides else scorer

    def model(self, reference: str, dataset: Dataset | None = None) -> Model:
        """A role's model, or else the model of that name."""
        by_role = self.models | (dataset.models if dataset else {})
        return by_role.get(reference) or Model.named(reference)

    def all_systems(self) -> dict[str, System]:
        """A scorer that no system uses gets a system of its own name."""
        used = {term.scorer for system in self.systems.values() for term in system.scores}
        return {name: System.of(name) for name in self.scorers if name not in used} | self.systems

    @model_validator(mode="after")
    def _systems_can_be_built(self) -> Self:
        need("models", "role", ["target", "proposal"], self.models)
        for name, constraints in self.constraints.items():
            need(f"constraints.{name}.decoder", "decoder", [constraints.decoder], DECODERS)
        for name, system in self.all_systems().items():
            need(f"systems.{name}.constraints", "constraint set", [system.constraints], self.constraints)
            for term in system.scores:
                need(f"systems.{name}.scores", "scorer", [term.scorer], self.all_scorers)
                quantities = self.scorer(term.scorer).quantities
                need(f"systems.{name}.scores", "quantity", [term.quantity], quantities)
            scorers = list(map(self.scorer, system.scorers))
            if system.prior and not any(scorer.is_directed for scorer in scorers):
                raise ValueError(f"systems.{name}.prior: the rules can be added only to a directed scorer")
            if system.retag and not any(scorer.gives_tags for scorer in scorers):
                raise ValueError(f"systems.{name}.retag: none of its scorers has a tagger, as one-pass does")
        return self
