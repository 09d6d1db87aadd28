"""Looks up a run's datasets, scorers, systems and models by name. Each study adds those that it derives."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, TypeVar

from deltaparse.config.data import Dataset, Model, Source, slug
from deltaparse.config.merging import merge
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError
from deltaparse.hashes import digest
from deltaparse.methods import custom, scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.methods.baselines import Baseline, Random
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.shipped import EncoderParser
from deltaparse.methods.student import Student
from deltaparse.models.hub import display_name, is_folder
from deltaparse.study.config import Config
from deltaparse.study.plan import datasets
from deltaparse.systems import System

Entry = TypeVar("Entry")
NO_LEXICON = "needs a lexicon"
NO_TRAINING = "needs a training treebank"
# The controls need these, even if config removes them.
_BASELINES: dict[str, Scorer] = {
    "adjacent": Baseline(method="adjacent"),
    "distance": Baseline(method="distance"),
    "random": Random(),
}


def model_file(model: Model) -> str:
    """The name of the model's file in the results, without its suffix."""
    name = display_name(model.name)
    if model.revision or model.allow_pickle or is_folder(model.name):
        name += f"-{digest(model.model_dump())[:6]}"
    return slug(name)


def model_label(model: Model) -> str:
    """What tables call the model."""
    name = display_name(model.name)
    return f"{name} at {model.revision}" if model.revision else name


def with_scorers(system: System, renamed: Mapping[str, str]) -> System:
    """A copy of a system that reads other scorers, and that no table lists."""
    terms = []
    for term in system.scores:
        scorer = renamed.get(term.scorer, term.scorer)
        terms.append(term.model_copy(update={"scorer": scorer}))
    return system.model_copy(update={"scores": tuple(terms), "tables": ()})


def changed(scorer: Scorer, changes: Mapping[str, Any] | None) -> Scorer:
    """The scorer with some other settings."""
    return scorer_settings(merge(scorer.model_dump(), changes)) if changes else scorer


def require_plain_path(key: str, path: str) -> None:
    """Refuse a path under this key of config if Snakemake would fill in a part of it."""
    if "{" in path or "}" in path:
        problem = f"the braces in {path!r} as a wildcard"
    elif not key.startswith("pathvars") and (variable := re.search(r"<[a-z][a-z0-9_]*>", path)):
        problem = f"{variable[0]} in {path!r} as a variable"
    else:
        return
    raise ConfigError(f"config: {key}: Snakemake reads {problem}; rename it")


def _add(section: str, entries: dict[str, Entry], name: str, entry: Entry) -> None:
    if entries.setdefault(name, entry) != entry:
        raise ConfigError(f"config: {section}.{name}: a table derives another of this name; rename yours")


@dataclass(frozen=True)
class _Derived:
    """A scorer that is another one with some settings changed."""

    original: str
    changes: Mapping[str, Any]


class Inventory:
    """Everything in a run that has a name. It starts with what config defines."""

    def __init__(self, config: Config) -> None:
        self.config = config
        self.constraints = dict(config.constraints)
        self.systems = config.all_systems()
        self.datasets: dict[str, Dataset] = {}
        self.scored_with_lexicon: dict[str, int] = {}
        """For a dataset whose other sentences give its lexicon, how many sentences are scored with it."""
        for name, given in config.datasets.items():
            self.datasets[name], size = datasets.completed(given)
            if size:
                self.scored_with_lexicon[name] = size
        self._derived: dict[str, _Derived] = {}
        self._added_models: dict[str, Model] = {}
        self._scorers: dict[tuple[str | None, str], Scorer] = {}

    def add_dataset(self, name: str, dataset: Dataset) -> None:
        _add("datasets", self.datasets, name, dataset)

    def add_system(self, name: str, system: System) -> None:
        _add("systems", self.systems, name, system)

    def add_constraints(self, name: str, constraints: Constraints) -> None:
        _add("constraints", self.constraints, name, constraints)

    def add_scorer(self, name: str, original: str, changes: Mapping[str, Any]) -> None:
        """Add `original` with some settings changed. It runs on the sentences on which `original` does."""
        self._derived[name] = _Derived(original, changes)

    def add_model(self, reference: str) -> str:
        """Add a model that no scorer needs to name. Returns the name of its file."""
        model = self.config.model(reference)
        self._added_models[model_file(model)] = model
        return model_file(model)

    def _original(self, name: str) -> str:
        """The scorer of config from which this one is derived, or else the name itself."""
        if name in self._derived and name not in self.config.all_scorers:
            return self._derived[name].original
        return name

    def _as_configured(self, dataset: str | None, name: str) -> Scorer:
        original = self._original(name)
        scorer = self.config.all_scorers.get(original) or _BASELINES[original]
        if dataset:
            scorer = changed(scorer, self.datasets[dataset].scorers.get(original))
        if original != name:
            scorer = changed(scorer, self._derived[name].changes)
        return scorer

    def scorer(self, dataset: str | None, name: str) -> Scorer:
        """A scorer as it runs on a dataset. With no dataset, it has the settings that all share."""
        if (dataset, name) not in self._scorers:
            self._scorers[dataset, name] = self._as_it_runs(dataset, name)
        return self._scorers[dataset, name]

    def _as_it_runs(self, dataset: str | None, name: str) -> Scorer:
        scorer = self._as_configured(dataset, name)
        original = self._as_configured(dataset, self._original(name))
        size = self.scored_with_lexicon.get(dataset or "")
        if size and "lexicon" in (*scorer.needs, *original.needs):
            scorer = scorer.model_copy(update={"subsample": min(scorer.subsample or size, size)})
        if isinstance(scorer, EncoderParser) and scorer.training:
            must_train = scorer.retrain or not self._is_shipped(scorer)
            scorer = scorer.model_copy(update={"retrain": must_train})
        return scorer

    def _is_shipped(self, scorer: EncoderParser) -> bool:
        """Whether the package has the weights that training with these settings would make."""
        teacher = self.teacher(scorer)
        if teacher and teacher.training and not self._is_shipped(teacher):
            return False
        return scorer.is_as_shipped(self.config.model(scorer.encoder), self.config.sample_seed)

    def teacher(self, scorer: Scorer) -> OnePass | None:
        """The parser from whose trees a student learns. Other scorers have none."""
        if not (isinstance(scorer, Student) and scorer.training and scorer.training.teacher):
            return None
        name = scorer.training.teacher
        if not isinstance(self.config.all_scorers.get(name), OnePass):
            problem = f"a student's training.teacher is {name!r}, which is no one-pass scorer"
            raise ConfigError(f"config: scorers: {problem}")
        teacher = self.scorer(None, name)
        assert isinstance(teacher, OnePass)
        return teacher

    def models(self, dataset: str, scorer: Scorer) -> dict[str, Model]:
        """The pretrained models with which a scorer reads a dataset, by their roles."""
        data = self.datasets[dataset]
        references = {role: getattr(scorer, role) for role in scorer.roles}
        return {role: datasets.model_for(data, name, self.config) for role, name in references.items()}

    def seeds(self, scorer: Scorer) -> list[int]:
        """A scorer that draws nothing at random runs only once."""
        return list(dict.fromkeys(self.config.seeds)) if scorer.sampled else [0]

    def obstacle(self, dataset: str, system: System) -> str | None:
        """Why the system cannot run on the dataset, or None if it can.

        A derived scorer is there to be compared with its original, so it runs only where that does.
        """
        data = self.datasets[dataset]
        names = {self._original(name) for name in system.scorers}
        needs = {need for name in names for need in self.scorer(dataset, name).needs}
        if not data.source.available:
            return "needs a licensed copy"
        if not names.isdisjoint(data.skip):
            return "skipped in config"
        if "lexicon" in needs and not datasets.has_lexicon(data):
            return NO_LEXICON
        is_trained = system.grammar or needs & {"corpus", "trained"}
        if is_trained and not (data.train and data.train.available):
            return NO_TRAINING
        return None

    def require_runnable(self, dataset: str, name: str) -> None:
        """Refuse a scorer whose model cannot read the dataset, or that would have no lexicon."""
        data, scorer = self.datasets[dataset], self.scorer(dataset, name)
        original = self._original(name)
        datasets.require_models_of_its_language(dataset, data, original, scorer, self.config)
        if "lexicon" in scorer.needs and dataset not in self.scored_with_lexicon:
            datasets.require_sentences_for_a_lexicon(dataset, data, original)

    @property
    def scorer_names(self) -> list[str]:
        return [*_BASELINES, *self.config.all_scorers, *self._derived]

    @cached_property
    def model_files(self) -> dict[str, Model]:
        """Every model that a job may ask for, by the name of its file. Ask only once all studies are planned."""
        found = {}
        for dataset, name in product(self.datasets, self.scorer_names):
            for model in self.models(dataset, self.scorer(dataset, name)).values():
                found[model_file(model)] = model
        return found | self._added_models

    @cached_property
    def treebanks(self) -> dict[str, Source]:
        """Every treebank that a job may ask for, by the name of its file. Ask only once all studies are planned."""
        sources: list[Source] = []
        for data in self.datasets.values():
            sources += datasets.sources_of(data).values()
        for scorer in self.config.all_scorers.values():
            if isinstance(scorer, EncoderParser) and scorer.training:
                sources += [text.source for text in scorer.training.texts]
        return {source.name: source for source in sources if source.available}

    def check(self) -> None:
        """Refuse the paths that Snakemake would misread, and a user's function that cannot be found."""
        for key, path in self.config.pathvars.items():
            require_plain_path(f"pathvars.{key}", path)
        for name, model in self.model_files.items():
            require_plain_path(f"the model {name}", model.name)
        for name, data in self.datasets.items():
            for key, source in datasets.sources_of(data).items():
                for file in source.local_files():
                    require_plain_path(f"datasets.{name}.{key}", str(file))
        for scorer in self.config.all_scorers.values():
            if isinstance(scorer, custom.Custom):
                custom.find(scorer.method)
