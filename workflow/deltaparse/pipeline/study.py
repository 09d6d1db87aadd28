"""Config, with the datasets, systems and constraint sets that the studies derive from it. It knows no file."""

from collections.abc import Collection, Mapping
from itertools import product
from typing import TypeVar

from deltaparse.config.data import Dataset, Model, Source, slug
from deltaparse.config.decoding import Constraints, System
from deltaparse.config.scorers import Baseline, Custom, OnePass, Random, Scorer
from deltaparse.config.workflow import Config
from deltaparse.errors import ConfigError, unknown
from deltaparse.files import digest, resource_table
from deltaparse.models.hub import display_name, is_folder

T = TypeVar("T")
PERTURBED_DECODERS = {
    "released": Constraints(decoder="perturbed-released", gold_root=True),
    "corrected": Constraints(decoder="perturbed-corrected", gold_root=True),
    "corrected-no-root": Constraints(decoder="perturbed-corrected"),
}
_CPMI_DECODERS = {"cpmi-projective": Constraints(decoder="projective"), "cpmi-mst": Constraints()}
_BASELINES = {"adjacent": Baseline(method="adjacent"), "distance": Baseline(method="distance"), "random": Random()}


def _add(section: str, entries: dict[str, T], derived: Mapping[str, T]) -> None:
    for name, entry in derived.items():
        if entries.setdefault(name, entry) != entry:
            raise ConfigError(f"config: {section}.{name}: a table derives another of this name; rename yours")


def model_file(model: Model) -> str:
    shown = display_name(model.name)
    plain = not (model.revision or model.allow_pickle or is_folder(model.name))
    return slug(shown if plain else f"{shown}-{digest(model.model_dump())[:6]}")


class Study:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.datasets, self.constraints = dict(config.datasets), dict(config.constraints)
        self.systems = config.all_systems()
        self._with_pos: dict[str, str] = {}
        self.ablated_systems = [config.report.system, *self._without_pos()]
        self.ablated_constraints = self._ablate_constraints()
        self.perturbed = f"{config.report.perturbed}-decoders"
        _add("systems", self.systems, {self.perturbed: System.of(config.report.perturbed, tables=())})
        _add("constraints", self.constraints, PERTURBED_DECODERS | _CPMI_DECODERS)
        self.languages = {self._language(language): language for language in config.cpmi.languages}
        """By the name of the dataset."""
        self.compared = {language: self._whole(language) for language in config.languages.compare}
        """The third study's datasets, by their labels."""
        layered = self._layered()
        self.layered = list(layered)

        self.scorer_names = [*(_BASELINES | config.all_scorers), *self._with_pos]
        used = [(dataset, self.scorer(dataset, name)) for dataset, name in product(self.datasets, self.scorer_names)]
        self.model_files = {model_file(model): model for pair in used for model in self.models(*pair).values()}
        sources = [source for data in self.datasets.values() for source in (data.source, data.train, data.lexicon)]
        self.model_files |= layered
        for scorer in config.all_scorers.values():
            if isinstance(scorer, OnePass) and scorer.training:
                sources += [text.source for text in scorer.training.texts]
        self.treebanks = {source.name: source for source in sources if isinstance(source, Source) and source.available}
        self._check()

    def _without_pos(self) -> list[str]:
        """The report's system with the POS constraint off, if it has one."""
        name, dataset = self.config.report.system, self.config.report.dataset
        system = self.systems[name]
        renamed = {scorer: f"{scorer}-no-pos" for scorer in system.scorers if self.scorer(dataset, scorer).has_pos}
        if not renamed:
            return []
        self._with_pos = {free: scorer for scorer, free in renamed.items()}
        terms = [term.model_copy(update={"scorer": renamed.get(term.scorer, term.scorer)}) for term in system.scores]
        free = system.model_copy(update={"scores": tuple(terms), "tables": ()})
        # The user may define it too, to list it in other tables or under other constraints.
        own = self.systems.setdefault(f"{name}-no-pos", free)
        if own.model_copy(update={"tables": (), "constraints": free.constraints}) != free:
            raise ConfigError(f"config: systems.{name}-no-pos: Table 3 needs it to be {name} without pos")
        return [f"{name}-no-pos"]

    def _ablate_constraints(self) -> list[str]:
        """The report's constraint set, with each constraint that it has on and off."""
        system = self.systems[self.config.report.system]
        full = self.constraints[system.constraints]
        adjacent: dict[str, dict[str, object]] = {"": {}}
        function: dict[str, dict[str, object]] = {"": {}}
        if system.scores and full.adjacent:
            adjacent["-no-adjacent"] = {"adjacent": None}
        if system.scores and full.needs_tags:
            function["-no-function"] = {"halve": (), "leaves": (), "sides": {}}
        sets = {
            system.constraints + first + second: full.model_copy(update=adjacent[first] | function[second])
            for first, second in product(adjacent, function)
        }
        _add("constraints", self.constraints, sets)
        return list(sets)

    def _pud(self, key: str, language: str, release: str) -> Source:
        repositories = [pin["repo"] for pin in resource_table("pins.tsv") if pin["repo"].endswith("-PUD")]
        known = [repository.removeprefix("UD_").removesuffix("-PUD") for repository in repositories]
        if language not in known:
            raise ConfigError(f"config: {key}: {unknown('language', language, [*known, *self.datasets])}")
        return Source(ud=f"{language}-PUD", release=release)

    def _whole(self, language: str) -> str:
        """The name of a dataset that has all of the language's PUD treebank, which is added if there is none."""
        if language in self.config.datasets:
            return language
        study = self.config.languages
        source = self._pud("languages.compare", language, study.releases.get(language, study.release))
        for name, data in self.config.datasets.items():
            if data.source.name == source.name and not (data.max_words or data.subsample or data.min_words > 2):
                return name
        name = f"whole-pud-{language.lower()}"
        _add("datasets", self.datasets, {name: Dataset(source=source, tables=False)})
        return name

    def _layered(self) -> dict[str, Model]:
        """The models whose layers are measured, by the names of their files. There are none without the data."""
        layers = self.config.languages.layers
        data = self.datasets.get(layers.dataset or "")
        if not (data and data.source.available and data.train and data.train.available):
            return {}
        return {model_file(model): model for model in map(self.config.model, layers.models)}

    def _language(self, language: str) -> str:
        """The name of the language's dataset, which is added if it is a PUD treebank."""
        cpmi = self.config.cpmi
        if language in self.config.datasets:
            return language
        source, name = self._pud("cpmi.languages", language, cpmi.release), f"pud-{language.lower()}"
        sample = {"subsample": cpmi.subsample, "lexicon": "held-out"} if cpmi.subsample else {}
        values = {"source": source, "max_words": cpmi.max_words, "tables": False, **sample}
        self.datasets.setdefault(name, Dataset.model_validate(values))
        return name

    def _check(self) -> None:
        config = self.config
        paths = {f"pathvars.{key}": path for key, path in config.pathvars.items()}
        paths |= {f"the model {name}": model.name for name, model in self.model_files.items()}
        for name, data in self.datasets.items():
            for key in ("source", "train", "lexicon"):
                if isinstance(source := getattr(data, key), Source) and source.path:
                    paths[f"datasets.{name}.{key}"] = ", ".join(map(str, source.local_files()))
        for key, path in paths.items():
            if "{" in path or "}" in path:
                raise ConfigError(f"config: {key}: Snakemake reads the braces in {path!r} as a wildcard; rename it")
        for name, scorer in config.all_scorers.items():
            if isinstance(scorer, Custom) and name in (*config.scorers, *config.cpmi.compare, config.cpmi.multilingual):
                from deltaparse.scorers.custom import find

                find(scorer.method)
        for name in self._with_pos.keys() & config.all_scorers.keys():
            dataset = config.report.dataset
            own, free = self.scorer(dataset, name), self.scorer(dataset, self._with_pos[name]).with_pos(False)
            if (own.identity(), self.models(dataset, own)) != (free.identity(), self.models(dataset, free)):
                raise ConfigError(f"config: scorers.{name}: Table 3 needs it to be {self._with_pos[name]} without pos")

    def listed(self, table: str) -> list[str]:
        """The systems that a table lists. A grammar has no scores for Table 1 or the grid."""
        needs_scores = table in ("table1", "grid")
        systems = self.systems.items()
        return [name for name, system in systems if table in system.tables and (system.scores or not needs_scores)]

    @property
    def english(self) -> str:
        """The CPMI study's dataset: the first of its choices that has a source."""
        choices = self.config.cpmi.english
        return next((name for name in choices if self.datasets[name].source.available), choices[0])

    def compared_by(self, methods: Collection[str]) -> list[str]:
        """The CPMI study's scorers that have one of these methods."""
        return [name for name in self.config.cpmi.compare if self.scorer(self.english, name).method in methods]

    def scorer(self, dataset: str, name: str) -> Scorer:
        config = self.config
        if name == "random" and dataset not in config.datasets and config.cpmi.multilingual:
            return Random(subsample=self.scorer(dataset, config.cpmi.multilingual).subsample)
        if name in config.all_scorers:
            return config.scorer(name, self.datasets[dataset])
        if name in self._with_pos:
            return self.scorer(dataset, self._with_pos[name]).with_pos(False)
        return _BASELINES[name]

    def models(self, dataset: str, scorer: Scorer) -> dict[str, Model]:
        return {role: self.config.model(getattr(scorer, role), self.datasets[dataset]) for role in scorer.roles}

    def seeds(self, scorer: Scorer) -> list[int]:
        return list(dict.fromkeys(self.config.seeds)) if scorer.sampled else [0]

    def obstacle(self, dataset: str, system: System) -> str | None:
        """Why the system cannot run on the dataset, if it cannot. One without `pos` is only ever run beside its own."""
        data = self.datasets[dataset]
        names = [name if name in self.config.all_scorers else self._with_pos.get(name, name) for name in system.scorers]
        needs = {need for name in names for need in self.scorer(dataset, name).needs}
        lexicon = data.lexicon or data.train
        if not data.source.available:
            return "needs a licensed copy"
        if set(names) & set(data.skip):
            return "skipped in config"
        if "lexicon" in needs and not (lexicon == "held-out" or (isinstance(lexicon, Source) and lexicon.available)):
            return "needs a lexicon"
        if (system.grammar or needs & {"corpus", "trained"}) and not (data.train and data.train.available):
            return "needs a training treebank"
        return None
