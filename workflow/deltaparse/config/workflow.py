"""The whole configuration, and how it is read and checked."""

from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from deltaparse.config.base import Name, Precision, Quoted, Section, Shards
from deltaparse.config.data import Dataset, Model
from deltaparse.config.decoding import Constraints, System
from deltaparse.config.languages import Languages
from deltaparse.config.reading import read_yaml
from deltaparse.config.removal import without_removed
from deltaparse.config.report import Compare, Only, Report
from deltaparse.config.scorers import Scorer
from deltaparse.decode.registry import DECODERS
from deltaparse.errors import ConfigError, short, unknown
from deltaparse.files import project_file
from deltaparse.scorers.registry import AnyScorer, scorer_settings


def _without_nulls(value: Any) -> Any:
    """Config files merge, so null is how a later one removes an earlier one's entry."""
    return {key: entry for key, entry in value.items() if entry is not None} if isinstance(value, dict) else value


_MOST_MESSAGES = 3
Removable = BeforeValidator(_without_nulls)


class Cpmi(Section):
    """The CPMI study: `snakemake cpmi`."""

    english: tuple[str, ...] = ()
    """Datasets in order of preference: the first that has a source is used."""
    scorers: Annotated[dict[Name, AnyScorer], Removable] = Field(default_factory=dict)
    """More scorers, which stay out of the paper's tables."""
    compare: tuple[str, ...] = ()
    """The scorers compared on the English dataset."""
    languages: tuple[str, ...] = ()
    """PUD languages by name, such as Finnish, or keys of `datasets`."""
    release: Quoted = "2.7"
    """The release of the PUD treebanks."""
    releases: dict[str, Quoted] = Field(default_factory=dict)
    """Another release for some languages. Tables and figures name it beside the language."""
    max_words: PositiveInt | None = None
    """Keep PUD sentences of 2 to this many words that are not punctuation. CPMI's cost is cubic in their length."""
    subsample: PositiveInt | None = None
    """Evaluate this many sentences of each PUD treebank; the others give its lexicon."""
    multilingual: str | None = None
    """The CPMI scorer that runs on every language."""
    systems: tuple[str, ...] = ()
    """Other systems to run on every language."""

    def label(self, language: str) -> str:
        release = self.releases.get(language, self.release)
        return language if release == self.release else f"{language} (release {release})"


class Rates(Section):
    """Assumed speeds, in GFLOP/s, behind cost estimates and cluster time limits."""

    cpu: PositiveFloat = 100
    """One machine without a GPU."""
    gpu: PositiveFloat = 20_000
    """One GPU."""


class Config(Section):
    """deltaparse's configuration."""

    require_gpu: bool = False
    """Stop before any download if there is neither a GPU nor a cluster, and fail a job that cannot use its GPU."""
    device: str = "auto"
    """`auto` is CUDA, else Apple's MPS, else the CPU. `cpu` lets a job run there in spite of `require_gpu`."""
    precision: Precision = "float32"
    """The number format in which a model's layers run: `float32`, `half` or `int8`. For example, `precision: half` is
    faster, and moves scores slightly. The last layer, which gives word probabilities, stays float32 (TF32 on CUDA).
    On a GPU, `int8` runs as `half`."""
    threads: PositiveInt = 1
    """Cores for each job that runs a model."""
    shards: Shards | None = 1
    """Into how many jobs each scorer's work on a dataset is split. With `shards: 4`, four GPUs can share it. Null picks
    the number from the estimated cost. Scores do not depend on it."""
    shard_minutes: PositiveInt = 240
    """With `shards: null`, the estimated GPU time that a shard may hold."""
    max_minutes: PositiveInt = 1440
    """No job asks a cluster for more time than this, even on a retry. Set it to your partition's limit."""
    seeds: Annotated[tuple[NonNegativeInt, ...], Field(min_length=1)] = (0,)
    """A scorer that draws random words runs once for each seed. With `seeds: [0, 1, 2]`, tables give the result of
    seed 0, and the standard deviation over all three."""
    sample_seed: NonNegativeInt = 0
    """The seed for choosing subsamples of sentences, and for training."""
    rates: Rates = Field(default_factory=Rates)
    """Assumed speeds."""
    models: Annotated[dict[str, Model], Removable]
    """Models by role. Scorers use `target` and `proposal` unless they name another."""
    datasets: Annotated[dict[Name, Dataset], Removable]
    """Datasets by name."""
    scorers: Annotated[dict[Name, AnyScorer], Removable]
    """Scorers by name. One that no system uses gets a system of its own name."""
    constraints: Annotated[dict[Name, Constraints], Removable]
    """Constraint sets by name."""
    systems: Annotated[dict[Name, System], Removable]
    """Systems by name."""
    report: Report
    """What the paper's tables and figures show."""
    only: Only = Field(default_factory=Only)
    """Make only this part."""
    compare: Compare | None = None
    """Models or systems to compare. It may be a plain list: `compare: [one-pass, rules]` compares systems, since its
    first name is a system's. Any other list is read as models."""
    cpmi: Cpmi = Field(default_factory=Cpmi)
    """The CPMI study."""
    languages: Languages = Field(default_factory=Languages)
    """The study of twenty languages, and of a model's layers."""
    pathvars: dict[str, str] = Field(default_factory=dict)
    """Snakemake's: `results` moves the results folder."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        if isinstance(names := value.get("compare"), list):
            known = [name for key in ("systems", "scorers") if isinstance(value.get(key), dict) for name in value[key]]
            value = value | {"compare": {"systems" if names and names[0] in known else "models": names}}
        return without_removed(value)

    @property
    def all_scorers(self) -> dict[str, Scorer]:
        return {**self.cpmi.scorers, **self.scorers}

    def scorer(self, name: str, dataset: Dataset | None = None) -> Scorer:
        scorer, overrides = self.all_scorers[name], dataset.scorers.get(name) if dataset else None
        return scorer_settings(merge(scorer.model_dump(), overrides)) if overrides else scorer

    def model(self, reference: str, dataset: Dataset | None = None) -> Model:
        """A role's model, or else the model of that name."""
        return (self.models | (dataset.models if dataset else {})).get(reference) or Model(name=reference)

    def all_systems(self) -> dict[str, System]:
        used = {term.scorer for system in self.systems.values() for term in system.scores}
        spare = (name for name in self.scorers if name not in used)
        return {name: System.model_validate({"scores": [name]}) for name in spare} | self.systems

    @model_validator(mode="after")
    def _references(self) -> Self:
        def need(key: str, kind: str, names: Iterable[str | None], known: Iterable[str]) -> None:
            for name in names:
                if name is not None and name not in known:
                    raise ValueError(f"{key}: {unknown(kind, name, known)}")

        report, cpmi, systems = self.report, self.cpmi, self.all_systems()
        for name, constraints in self.constraints.items():
            need(f"constraints.{name}.decoder", "decoder", [constraints.decoder], DECODERS)
        for name, system in systems.items():
            need(f"systems.{name}.constraints", "constraint set", [system.constraints], self.constraints)
            for term in system.scores:
                need(f"systems.{name}.scores", "scorer", [term.scorer], self.all_scorers)
                need(f"systems.{name}.scores", "quantity", [term.quantity], self.scorer(term.scorer).quantities)
            scorers = list(map(self.scorer, system.scorers))
            if system.prior and not any(scorer.is_directed for scorer in scorers):
                raise ValueError(f"systems.{name}.prior: the rules can be added only to a directed scorer")
            if system.retag and not any(scorer.gives_tags for scorer in scorers):
                raise ValueError(f"systems.{name}.retag: none of its scorers has a tagger, as one-pass does")
        for name, dataset in self.datasets.items():
            need(f"datasets.{name}", "scorer", [*dataset.scorers, *dataset.skip], self.all_scorers)
            need(f"datasets.{name}.models", "role", dataset.models, self.models)
            for scorer in dataset.scorers:
                try:
                    self.scorer(scorer, dataset)
                except ValidationError as error:
                    raise ValueError(f"datasets.{name}.scorers.{scorer}: {_explain(error)}") from None
        need("models", "role", ["target", "proposal"], self.models)
        need("report", "dataset", [report.dataset, report.example], self.datasets)
        compared = [name for pair in (*report.comparisons, *report.effects) for name in pair]
        need("report", "system", [report.system, report.rival, *report.paper, *compared], systems)
        need("report.perturbed", "scorer", [report.perturbed], self.scorers)
        need("report.grid", "constraint set", report.grid, self.constraints)
        need("only.datasets", "dataset", self.only.datasets or (), self.datasets)
        need("only.systems", "system", self.only.systems or (), systems)
        if compare := self.compare:
            need("compare", "system", compare.systems or [compare.system], systems)
            need("compare.datasets", "dataset", compare.datasets, self.datasets)
        need("cpmi.english", "dataset", cpmi.english, self.datasets)
        need("cpmi", "scorer", [*cpmi.compare, cpmi.multilingual], self.all_scorers)
        if twice := sorted(self.scorers.keys() & cpmi.scorers.keys()):
            raise ValueError(f"cpmi.scorers: {twice[0]!r} is a key of scorers too")
        need("cpmi.systems", "system", cpmi.systems, systems)
        need("languages", "dataset", [*self.languages.beside, self.languages.layers.dataset], self.datasets)
        need("languages.systems", "system", self.languages.systems, systems)
        need("languages.control", "system", [self.languages.control], self.languages.systems)
        return self


def _explain(error: ValidationError) -> str:
    messages = []
    for problem in error.errors():
        # Pydantic's locations also name the branches of unions, which are no keys.
        key = ".".join(str(part) for part in problem["loc"] if not set(str(part)) & set("<["))
        message = problem["msg"].removeprefix("Value error, ")
        if problem["type"] not in ("value_error", "missing"):
            message += f", not {short(problem['input'])}"
        messages.append(f"{key}: {message}" if key else message)
    more = [f"and {len(messages) - _MOST_MESSAGES} more"] * (len(messages) > _MOST_MESSAGES)
    return "; ".join(messages[:_MOST_MESSAGES] + more)


def validate(values: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(values))
    except ValidationError as error:
        raise ConfigError(f"config: {_explain(error)}") from None


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """As Snakemake does: mappings merge deeply, and anything else is replaced."""
    merged = dict(base)
    for key, value in overrides.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_mappings else value
    return merged


def read_values(*paths: Path, defaults: bool = True) -> dict[str, Any]:
    """The default configuration, with these files merged over it in turn."""
    values: dict[str, Any] = {}
    if defaults:
        paths = (project_file("config/config.yaml"), *paths)
    for path in paths:
        values = merge(values, read_yaml(path))
    return values


def load(*paths: Path, defaults: bool = True) -> Config:
    return validate(read_values(*paths, defaults=defaults))
