"""The workflow's side of the library. `Study` is config, with all that the three studies derive from it."""

import re
from collections.abc import Collection, Mapping
from functools import partial
from itertools import chain, combinations, product
from typing import TypeVar, cast

from deltaparse.config.data import Dataset, Model, Source, language_of_file, slug
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError, unknown
from deltaparse.files import resource_table
from deltaparse.hashes import digest
from deltaparse.methods.base import Scorer
from deltaparse.methods.baselines import Baseline, Random
from deltaparse.methods.custom import Custom
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.shipped import EncoderParser
from deltaparse.methods.student import Student
from deltaparse.models.hub import display_name, is_folder
from deltaparse.study import datasets, profile
from deltaparse.study.config import Compare, Config, Report
from deltaparse.systems import System

T = TypeVar("T")
PERTURBED_DECODERS = {
    "released": Constraints(decoder="perturbed-released", gold_root=True),
    "corrected": Constraints(decoder="perturbed-corrected", gold_root=True),
    "corrected-no-root": Constraints(decoder="perturbed-corrected"),
}
CPMI_DECODERS = {"cpmi-projective": Constraints(decoder="projective"), "cpmi-mst": Constraints()}
_KEPT_SENTENCES = 200
_NO_LEXICON, _NO_TRAINING = "needs a lexicon", "needs a training treebank"
_BASELINES = {"adjacent": Baseline(method="adjacent"), "distance": Baseline(method="distance"), "random": Random()}


def _add(section: str, entries: dict[str, T], derived: Mapping[str, T]) -> None:
    for name, entry in derived.items():
        if entries.setdefault(name, entry) != entry:
            raise ConfigError(f"config: {section}.{name}: a table derives another of this name; rename yours")


def _with_scorers(system: System, renamed: Mapping[str, str]) -> System:
    terms = [term.model_copy(update={"scorer": renamed.get(term.scorer, term.scorer)}) for term in system.scores]
    return system.model_copy(update={"scores": tuple(terms), "tables": ()})


def model_file(model: Model) -> str:
    shown = display_name(model.name)
    plain = not (model.revision or model.allow_pickle or is_folder(model.name))
    return slug(shown if plain else f"{shown}-{digest(model.model_dump())[:6]}")


def model_label(model: Model) -> str:
    return f"{display_name(model.name)} at {model.revision}" if model.revision else display_name(model.name)


class Study:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.constraints = dict(config.constraints)
        completed = {name: datasets.completed(data) for name, data in config.datasets.items()}
        self.datasets = {name: data for name, (data, _) in completed.items()}
        self.scored_with_lexicon = {name: size for name, (_, size) in completed.items() if size}
        """For a dataset whose other sentences give its lexicon, how many are scored by the scorers that need it."""
        self.systems = config.all_systems()
        self.tabled = list(config.only.datasets or (name for name, data in self.datasets.items() if data.tables))
        """The datasets of Tables 4 and 5."""
        self.report = self._narrowed(config.report)
        self._with_pos: dict[str, str] = {}
        self._with_model: dict[str, tuple[str, dict[str, str]]] = {}
        self.ablated_systems = [self.report.system, *self._without_pos()] if self.report.system else []
        self.ablated_constraints = self._ablate_constraints() if self.report.system else []
        self.perturbed = self.report.perturbed and f"{self.report.perturbed}-decoders"
        if self.perturbed:
            _add("systems", self.systems, {self.perturbed: System.of(str(self.report.perturbed), tables=())})
        if sampler := self.report.sampler:
            terms = tuple(term.model_copy(update={"quantity": "cmi"}) for term in self.systems[sampler].scores)
            true_cmi = self.systems[sampler].model_copy(update={"scores": terms, "tables": ()})
            _add("systems", self.systems, {f"{sampler}-cmi": true_cmi})
        self.rivals = self._rivals(config.compare) if config.compare else {}
        """The systems that `compare` sets against each other, by their labels."""
        _add("constraints", self.constraints, PERTURBED_DECODERS | CPMI_DECODERS)
        self.languages = {self._language(language): config.cpmi.label(language) for language in config.cpmi.languages}
        """The CPMI study's labels, by the name of the dataset."""
        self.compared = {language: self._whole(language) for language in config.languages.compare}
        """The third study's datasets, by their labels."""
        self.sampled = [self._sample(*item) for item in self.compared.items()] if config.languages.kept else []
        """The datasets on which trees are kept."""
        layered = self._layered()
        self.layered = list(layered)
        self.profiled = {model_file(model): model for model in map(config.model, config.profile.models)}
        """The models of the profile, by the names of their files."""
        if self.profiled:
            profile.require_one_language(config.profile)
            _add("datasets", self.datasets, {profile.DATASET: profile.dataset(config.profile)})

        self.scorer_names = [*(_BASELINES | config.all_scorers), *self._with_pos, *self._with_model]
        used = [(dataset, self.scorer(dataset, name)) for dataset, name in product(self.datasets, self.scorer_names)]
        self.model_files = {model_file(model): model for pair in used for model in self.models(*pair).values()}
        sources = [source for data in self.datasets.values() for source in (data.source, data.train, data.lexicon)]
        self.model_files |= layered | self.profiled
        for scorer in config.all_scorers.values():
            if isinstance(scorer, EncoderParser) and scorer.training:
                sources += [text.source for text in scorer.training.texts]
        self.treebanks = {source.name: source for source in sources if isinstance(source, Source) and source.available}
        self._check()

    def _narrowed(self, report: Report) -> Report:
        """The report without what `only` leaves out, and on some dataset."""
        only = self.config.only
        if not self.tabled and not report.dataset:
            raise ConfigError("config: datasets: none is left to make tables from")
        is_kept = report.dataset and report.dataset in (only.datasets or [report.dataset])
        changes: dict[str, object] = {"dataset": report.dataset if is_kept else self.tabled[0]}
        if only.datasets and report.example not in only.datasets:
            changes["example"] = changes["dataset"]
        if only.systems:
            changes |= {
                key: None
                for key in ("system", "rival", "perturbed", "sampler")
                if getattr(report, key) not in only.systems
            }
            changes["paper"] = tuple(name for name in report.paper if name in only.systems)
            changes["ladder"] = tuple(name for name in report.ladder if name in only.systems)
            changes["effects"] = tuple(pair for pair in report.effects if set(pair) <= set(only.systems))
            changes["comparisons"] = tuple(combinations(only.systems, 2))
        return report.model_copy(update=changes)

    def _rivals(self, compare: Compare) -> dict[str, str]:
        """For each model, a copy of one system and its scorers in which nothing else differs."""
        if compare.systems:
            return {name: name for name in compare.systems}
        system = self.systems[compare.system]
        roles = {name: self.scorer(None, name).roles for name in system.scorers}
        role: str | None = compare.role or next(chain.from_iterable(roles.values()), None)
        if not any(role in used for used in roles.values()):
            raise ConfigError(f"config: compare: {compare.system} has no {role or 'pretrained'} model to replace")
        rivals = {}
        for reference in compare.models:
            model = self.config.model(reference)
            renamed = {name: f"{name}-with-{model_file(model)}" for name, used in roles.items() if role in used}
            self._with_model |= {new: (name, {str(role): reference}) for name, new in renamed.items()}
            label = model_label(model)
            rivals[reference if label in rivals else label] = name = f"{compare.system}-with-{model_file(model)}"
            _add("systems", self.systems, {name: _with_scorers(system, renamed)})
        return rivals

    def _without_pos(self) -> list[str]:
        """The report's system with the POS constraint off, if it has one."""
        name, dataset = str(self.report.system), self.report.dataset
        system = self.systems[name]
        renamed = {scorer: f"{scorer}-no-pos" for scorer in system.scorers if self.scorer(dataset, scorer).has_pos}
        if not renamed:
            return []
        self._with_pos = {free: scorer for scorer, free in renamed.items()}
        free = _with_scorers(system, renamed)
        # The user may define it too, to list it in other tables or under other constraints.
        configured = self.systems.setdefault(f"{name}-no-pos", free)
        if configured.model_copy(update={"tables": (), "constraints": free.constraints}) != free:
            raise ConfigError(f"config: systems.{name}-no-pos: Table 3 needs it to be {name} without pos")
        return [f"{name}-no-pos"]

    def _ablate_constraints(self) -> list[str]:
        """The report's constraint set, with each constraint that it has on and off."""
        system = self.systems[str(self.report.system)]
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

    def _sample(self, language: str, dataset: str) -> str:
        name, whole = f"{language.lower()}-{_KEPT_SENTENCES}", self.datasets[dataset]
        size = min(whole.subsample or _KEPT_SENTENCES, _KEPT_SENTENCES)
        _add("datasets", self.datasets, {name: whole.model_copy(update={"subsample": size, "tables": False})})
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
        source = self._pud("cpmi.languages", language, cpmi.releases.get(language, cpmi.release))
        name = f"pud-{language.lower()}"
        sample = {"subsample": cpmi.subsample, "lexicon": "held-out"} if cpmi.subsample else {}
        values = {"source": source, "max_words": cpmi.max_words, "tables": False, **sample}
        self.datasets.setdefault(name, Dataset.model_validate(values))
        return name

    def _check(self) -> None:
        config = self.config
        for key, releases in (("cpmi", config.cpmi.releases), ("languages", config.languages.releases)):
            for language, release in releases.items():
                self._pud(f"{key}.releases", language, release)
        paths = {f"pathvars.{key}": path for key, path in config.pathvars.items()}
        paths |= {f"the model {name}": model.name for name, model in self.model_files.items()}
        paths |= {f"profile.pairs.{number}": path for number, path in enumerate(config.profile.pairs or ())}
        for name, data in self.datasets.items():
            for key in ("source", "train", "lexicon"):
                if isinstance(source := getattr(data, key), Source) and source.path:
                    paths[f"datasets.{name}.{key}"] = ", ".join(map(str, source.local_files()))
        for key, path in paths.items():
            if "{" in path or "}" in path:
                raise ConfigError(f"config: {key}: Snakemake reads the braces in {path!r} as a wildcard; rename it")
            if variable := re.search(r"<[a-z][a-z0-9_]*>", path if not key.startswith("pathvars") else ""):
                raise ConfigError(f"config: {key}: Snakemake reads {variable[0]} in {path!r} as a variable; rename it")
        for name, scorer in config.all_scorers.items():
            if isinstance(scorer, Custom) and name in (*config.scorers, *config.cpmi.compare, config.cpmi.multilingual):
                from deltaparse.methods.custom import find

                find(scorer.method)
        for name in self._with_pos.keys() & config.all_scorers.keys():
            dataset = str(self.report.dataset)
            configured, free = self.scorer(dataset, name), self.scorer(dataset, self._with_pos[name]).with_pos(False)
            same_models = self.models(dataset, configured) == self.models(dataset, free)
            if configured.identity() != free.identity() or not same_models:
                raise ConfigError(f"config: scorers.{name}: Table 3 needs it to be {self._with_pos[name]} without pos")

    def unseen(self) -> list[str]:
        """The compared languages in which no system has training text. There are none if that cannot be told."""
        names = (name for system in self.config.languages.systems for name in self.systems[system].scorers)
        trained = (scorer for scorer in map(partial(self.scorer, None), names) if isinstance(scorer, EncoderParser))
        sources = (text.source for scorer in trained if scorer.training for text in scorer.training.texts)
        seen = {language_of_file(source.file) for source in sources}
        if not seen or None in seen:
            return []
        codes = {label: self.datasets[name].language_code for label, name in self.compared.items()}
        return [label for label, code in codes.items() if code and code not in seen]

    def listed(self, table: str) -> list[str]:
        """The systems that a table lists. A grammar has no scores for Table 1 or the grid."""
        needs_scores = table in ("table1", "grid")
        names = self.config.only.systems or [name for name, system in self.systems.items() if table in system.tables]
        return [name for name in names if self.systems[name].scores or not needs_scores]

    def constraint_sets(self, dataset: str, system: str) -> list[str]:
        """All those that the default tables show the system under, its own first. One job decodes them together."""
        if system == self.perturbed:
            return list(PERTURBED_DECODERS)
        names = [self.systems[system].constraints]
        if dataset == self.report.dataset and not self.config.only.systems:
            if system in self.ablated_systems:
                names += self.ablated_constraints
            if system in self.listed("grid"):
                names += self.report.grid
        return list(dict.fromkeys(names))

    def control_sets(self, dataset: str) -> list[str]:
        """All those that the dataset's control is decoded under."""
        systems, names = list[str](), list[str]()
        if dataset in self.tabled:
            systems += [*self.listed("table4"), *filter(None, [self.perturbed])]
        if dataset == self.report.dataset:
            systems += [*self.listed("table1"), *self.listed("table2"), *self.listed("grid"), *self.ablated_systems]
        if dataset in self.languages:
            systems += self.config.cpmi.systems
        for system in systems:
            names += self.constraint_sets(dataset, system)
        if dataset in self.languages or (self.config.cpmi.english and dataset == self.english):
            names += CPMI_DECODERS
        return list(dict.fromkeys(names))

    def left_out(self) -> list[str]:
        """What cannot run on each dataset for want of a training file, in words."""
        notices = []
        for dataset in self.tabled:
            obstacles = {name: self.obstacle(dataset, self.systems[name]) for name in self.listed("table4")}
            if names := [name for name, why in obstacles.items() if why in (_NO_LEXICON, _NO_TRAINING)]:
                notices.append(f"{dataset} has no train treebank, so these are left out there: {', '.join(names)}")
        return notices

    @property
    def english(self) -> str:
        """The CPMI study's dataset: the first of its choices that has a source."""
        choices = self.config.cpmi.english
        return next((name for name in choices if self.datasets[name].source.available), choices[0])

    @property
    def tested_pairs(self) -> list[tuple[str, str]]:
        """Those of config, and every system of Table 4 against the report's."""
        report = self.report
        others = [name for name in self.listed("table4") if name != report.system]
        return [*report.comparisons, *((name, report.system) for name in others if report.system)]

    @property
    def effect_pairs(self) -> list[tuple[str, str]]:
        report = self.report
        first = [(report.system, report.rival)] if report.system and report.rival else []
        return list(dict.fromkeys([*first, *report.effects]))

    def compared_by(self, methods: Collection[str]) -> list[str]:
        """The CPMI study's scorers that have one of these methods."""
        return [name for name in self.config.cpmi.compare if self.scorer(self.english, name).method in methods]

    def scorer(self, dataset: str | None, name: str) -> Scorer:
        """With the dataset's own settings, if one is given. Heads are trained unless the package has just those."""
        scorer = self._as_configured(dataset, name)
        if "lexicon" in scorer.needs and (size := self.scored_with_lexicon.get(dataset or "")):
            scorer = scorer.model_copy(update={"subsample": min(scorer.subsample or size, size)})
        if isinstance(scorer, EncoderParser) and scorer.training and not (scorer.retrain or self._is_shipped(scorer)):
            return scorer.model_copy(update={"retrain": True})
        return scorer

    def _is_shipped(self, scorer: EncoderParser) -> bool:
        teacher = self.teacher(scorer)
        if teacher and teacher.training and not self._is_shipped(teacher):
            return False
        return scorer.is_as_shipped(self.config.model(scorer.encoder), self.config.sample_seed)

    def teacher(self, scorer: Scorer) -> OnePass | None:
        if not (isinstance(scorer, Student) and scorer.training and (name := scorer.training.teacher)):
            return None
        if name not in self.config.all_scorers or not isinstance(self.config.scorer(name), OnePass):
            raise ConfigError(f"config: scorers: a student's training.teacher is {name!r}, which is no one-pass scorer")
        return cast(OnePass, self.scorer(None, name))

    def _as_configured(self, dataset: str | None, name: str) -> Scorer:
        config = self.config
        if name in self._with_model:
            original, model = self._with_model[name]
            return self._as_configured(dataset, original).model_copy(update=model)
        if name == "random" and dataset and dataset not in config.datasets and config.cpmi.multilingual:
            return Random(subsample=self.scorer(dataset, config.cpmi.multilingual).subsample)
        if name in config.all_scorers:
            return config.scorer(name, self.datasets[dataset] if dataset else None)
        if name in self._with_pos:
            return self.scorer(dataset, self._with_pos[name]).with_pos(False)
        return _BASELINES[name]

    def models(self, dataset: str, scorer: Scorer) -> dict[str, Model]:
        data = self.datasets[dataset]
        return {role: datasets.model_for(data, getattr(scorer, role), self.config) for role in scorer.roles}

    def require_runnable(self, dataset: str, name: str) -> None:
        """Refuse a scorer whose model cannot read the dataset, or that would have no lexicon. Name the line to add."""
        data, scorer = self.datasets[dataset], self.scorer(dataset, name)
        original = self._with_pos.get(name, name)
        leave_out = f"To leave {original} out, add\n    skip: [{original}]"
        for role in scorer.roles:
            reference = getattr(scorer, role)
            if datasets.is_for_english_alone(data, reference, self.config):
                model, language = self.config.model(reference).name, data.language_code
                raise ConfigError(
                    f"config: datasets.{dataset} is in {language}, and {original} would read it with {model}, which "
                    f"knows only English. Under that dataset, name a {datasets.KINDS[role]} model of its language:\n"
                    f"    models: {{{reference}: NAME}}\n{leave_out}"
                )
        is_all_scored = not (data.max_words or data.subsample or dataset in self.scored_with_lexicon)
        if "lexicon" in scorer.needs and data.lexicon == "held-out" and is_all_scored:
            raise ConfigError(
                f"config: datasets.{dataset}: {original} needs a lexicon, and every sentence is evaluated. Under that "
                f"dataset, name another treebank as `train`, or evaluate only some sentences:\n"
                f"    subsample: 200\n{leave_out}"
            )

    def seeds(self, scorer: Scorer) -> list[int]:
        return list(dict.fromkeys(self.config.seeds)) if scorer.sampled else [0]

    def obstacle(self, dataset: str, system: System) -> str | None:
        """Why the system cannot run on the dataset, if it cannot. One without `pos` is only ever run beside its own."""
        data = self.datasets[dataset]
        names = [name if name in self.config.all_scorers else self._with_pos.get(name, name) for name in system.scorers]
        names = [self._with_model.get(name, (name,))[0] for name in names]
        needs = {need for name in names for need in self.scorer(dataset, name).needs}
        lexicon = data.lexicon or data.train
        if not data.source.available:
            return "needs a licensed copy"
        if set(names) & set(data.skip):
            return "skipped in config"
        if "lexicon" in needs and not (lexicon == "held-out" or (isinstance(lexicon, Source) and lexicon.available)):
            return _NO_LEXICON
        if (system.grammar or needs & {"corpus", "trained"}) and not (data.train and data.train.available):
            return _NO_TRAINING
        return None
