"""The configuration of the workflow: its datasets, and a section for each study."""

from pathlib import Path
from typing import Annotated, Any, Literal, Self

from pydantic import (
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    ValidationError,
    model_validator,
)

from deltaparse.config.base import Name, Quoted, Section, Shards
from deltaparse.config.data import Dataset, Source
from deltaparse.config.merging import paper_values
from deltaparse.config.reading import explain
from deltaparse.config.removing import mapping_at, without_removed
from deltaparse.errors import unknown
from deltaparse.methods import BUILT_IN, AnyScorer
from deltaparse.methods.base import Scorer
from deltaparse.methods.custom import Custom
from deltaparse.systems.catalogue import Catalogue, Removable, need


class Report(Section):
    """What the paper's tables and figures show."""

    dataset: str | None = None
    """The dataset of Tables 1 to 3 and Figures 2 to 5. If it is null or is left out by `only`, the first one."""
    example: str | None = None
    """The dataset whose first sentence is drawn in Figure 1."""
    system: str | None = None
    """The system of Figure 1 and of the ablation."""
    rival: str | None = None
    """The system that Figure 4 sets against it."""
    perturbed: str | None = None
    """The perturbed-masking scorer of Table 5."""
    paper: tuple[str, ...] = ()
    """The systems of Figures 2 and 3. If there are some, all those of Table 1 get two more figures."""
    grid: tuple[str, ...] = ()
    """The constraint sets of the table of every scorer under every set."""
    comparisons: tuple[tuple[str, str], ...] = ()
    """More pairs of systems to test. Each system is always tested against its control and against `system`."""
    effects: tuple[tuple[str, str], ...] = ()
    """More pairs of systems whose Cohen's d is compared on `dataset`. `system` and `rival` always are."""
    ladder: tuple[str, ...] = ()
    """Systems that estimate one score, from the roughest to the closest. Their d and UUAS are drawn against cost."""
    sampler: str | None = None
    """A system that runs the paper's sampler on a sample, where `system` is a cheaper estimate. The verdicts that it
    can decide rest on it."""
    names: dict[str, str] = Field(default_factory=dict)
    """What tables and figures call a system, where that is not its key."""


class Switch(Section):
    """A part of the report's system that the ablation turns off. Give one of `scorer`, `system` and `constraints`."""

    title: str | None = None
    """What Table 3 and Figure 5 call it, if not its key."""
    scorer: dict[str, Any] = Field(default_factory=dict)
    """Settings that turn it off in each scorer that has them, as in `{pos: false}`. The scorer runs again."""
    system: dict[str, Any] = Field(default_factory=dict)
    """Settings that turn it off in the system, as in `{standardise: false}`."""
    constraints: dict[str, Any] = Field(default_factory=dict)
    """Settings that turn it off in the system's constraint set, as in `{forest: false}`."""

    @model_validator(mode="after")
    def _one_place(self) -> Self:
        if sum(map(bool, (self.scorer, self.system, self.constraints))) != 1:
            raise ValueError("give one of scorer, system and constraints")
        if self.system.keys() & {"scores", "constraints", "grammar", "tables"}:
            raise ValueError("system: a switch cannot change a system's scores, constraints, grammar or tables")
        methods: list[type[Scorer]] = [*BUILT_IN.values(), Custom]
        settings = {key for method in methods for key in method.model_fields}
        for key in self.scorer.keys() - settings:
            raise ValueError(f"scorer: {unknown('key', key, settings)}")
        return self


class Only(Section):
    """Narrows the default target, and the tables, to a part of config."""

    datasets: tuple[str, ...] | None = None
    """Keys of `datasets`. Left out, all of them."""
    systems: tuple[str, ...] | None = None
    """Keys of `systems`, which are then in the tables whatever their own `tables` say. Left out, all of them."""


class Compare(Section):
    """A paired comparison of systems, or of models within one system: `snakemake compare`."""

    systems: tuple[str, ...] = ()
    """Each of these is tested against the first."""
    models: tuple[str, ...] = ()
    """Or each of these, with all else equal: keys of `models`, hub names or folders."""
    system: str = "forward-cmi"
    """The system that the models are put into."""
    role: Literal["target", "proposal", "encoder"] | None = None
    """Which of its models they replace. Left out, the first that it uses."""
    datasets: tuple[str, ...] = ()
    """Left out, the report's dataset."""

    @model_validator(mode="after")
    def _two(self) -> Self:
        if bool(self.systems) == bool(self.models) or len(set(self.systems or self.models)) < 2:
            raise ValueError("give either two or more systems, or two or more models")
        return self


class Layers(Section):
    """The figure of accuracy by layer."""

    models: tuple[str, ...] = ()
    """Masked or causal models: keys of `models`, hub names or folders."""
    dataset: str | None = None
    """Heads are trained on the tags of its `train`, and measured on its sentences. Null leaves the figure out."""
    sentences: PositiveInt | None = 1000
    """Train on a seeded sample of this many sentences."""


class Languages(Section):
    """The study of many languages: `snakemake languages`."""

    compare: tuple[str, ...] = ()
    """PUD languages by name, such as Finnish, or keys of `datasets`. The table gives each, and their mean.
    Other UD treebanks, such as Faroese-OFT, are a group with a table of its own. Their test files are read."""
    release: Quoted = "2.7"
    """The release of the PUD treebanks."""
    releases: dict[str, Quoted] = Field(default_factory=dict)
    """Another release for some languages. The other UD treebanks are from 2.11, unless they are named here."""
    beside: tuple[str, ...] = ()
    """More datasets to show, which stay out of the mean."""
    systems: tuple[str, ...] = ()
    """The systems to run on each."""
    control: str | None = None
    """The one of them that the others are tested against."""
    small_systems: tuple[str, ...] = ()
    """The systems to run on the other UD treebanks. They are tested against the first."""
    in_summary: bool = False
    """Add this study's rows to the table `summary`, so that the default target runs it too."""
    kept: tuple[str, ...] = ()
    """Systems whose trees an archive keeps for the explorer, on a seeded 200 sentences of each language."""
    layers: Layers = Field(default_factory=Layers)
    """The figure of accuracy by layer."""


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


class Profile(Section):
    """What syntax some models know: `snakemake profile`."""

    models: tuple[str, ...] = ()
    """Causal or masked models: keys of `models`, hub names, `name@revision` or folders. The others are each set against
    the first."""
    treebank: Source | None = None
    """Gold trees with tags. Left out, the test file of the English Web Treebank, or another language's PUD."""
    pairs: tuple[str, ...] | None = None
    """Files or folders of minimal pairs, or `blimp` or `syntaxgym`. Left out, `blimp` if the language is English."""
    language: Quoted | None = None
    """The code of the data's language. Left out, that of the treebank or the pairs, or else `en`."""
    full: bool = False
    """Take every sentence and every item, and not small samples of them."""


class Rates(Section):
    """The speeds, in GFLOP/s, behind cost estimates, the number of shards and cluster time limits."""

    cpu: PositiveFloat = 100
    """One machine without a GPU."""
    gpu: PositiveFloat = 20_000
    """One GPU. If you set it, it holds for every scorer, whatever the pilot measured."""
    pilot: str | None = "results/pilot"
    """A results folder. A scorer that ran there on a GPU, with the same models, is taken to have the speed it had."""


class Config(Catalogue):
    """deltaparse's configuration."""

    require_gpu: bool = False
    """Stop before any download if there is neither a GPU nor a cluster, and fail a job that cannot use its GPU."""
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
    """Assumed and measured speeds."""
    datasets: Annotated[dict[Name, Dataset], Removable]
    """Datasets by name."""
    report: Report
    """What the paper's tables and figures show."""
    ablation: Annotated[dict[Name, Switch], Removable, Field(max_length=6)] = Field(default_factory=dict)
    """The switches of Table 3 and Figure 5, by name. If no file has this key, they are the paper's three."""
    only: Only = Field(default_factory=Only)
    """Make only this part."""
    compare: Compare | None = None
    """Models or systems to compare. It may be a plain list: `compare: [one-pass, rules]` compares systems, since its
    first name is a system's. Any other list is read as models."""
    cpmi: Cpmi = Field(default_factory=Cpmi)
    """The CPMI study."""
    languages: Languages = Field(default_factory=Languages)
    """The study of twenty languages, and of a model's layers."""
    profile: Profile = Field(default_factory=Profile)
    """The models to profile, and their data. It may be a plain list of models."""
    pathvars: dict[str, str] = Field(default_factory=dict)
    """Snakemake's: `results` moves the results folder."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        value = dict(value)
        if "ablation" not in value:
            value["ablation"] = paper_values()["ablation"]
        if isinstance(names := value.get("compare"), list):
            systems = [*mapping_at(value, "systems"), *mapping_at(value, "scorers")]
            kind = "systems" if names and names[0] in systems else "models"
            value["compare"] = {kind: names}
        if isinstance(value.get("profile"), list):
            value["profile"] = {"models": value["profile"]}
        return without_removed(value)

    @property
    def results(self) -> Path:
        """The results folder."""
        return Path(self.pathvars.get("results", "results"))

    @property
    def all_scorers(self) -> dict[str, Scorer]:
        return {**self.cpmi.scorers, **self.scorers}

    @model_validator(mode="after")
    def _datasets_name_what_exists(self) -> Self:
        for name, dataset in self.datasets.items():
            need(f"datasets.{name}", "scorer", [*dataset.scorers, *dataset.skip], self.all_scorers)
            need(f"datasets.{name}.models", "role", dataset.models, self.models)
            for scorer in dataset.scorers:
                try:
                    self.scorer(scorer, dataset)
                except ValidationError as error:
                    raise ValueError(f"datasets.{name}.scorers.{scorer}: {explain(error)}") from None
        return self

    @model_validator(mode="after")
    def _the_report_names_what_exists(self) -> Self:
        report, systems = self.report, self.all_systems()
        need("report", "dataset", [report.dataset, report.example], self.datasets)
        need("report", "system", [report.system, report.rival, *report.paper, *report.ladder], systems)
        for pair in (*report.comparisons, *report.effects):
            need("report", "system", pair, systems)
        need("report.sampler", "system", [report.sampler], systems)
        need("report.perturbed", "scorer", [report.perturbed], self.scorers)
        need("report.grid", "constraint set", report.grid, self.constraints)
        need("only.datasets", "dataset", self.only.datasets or (), self.datasets)
        need("only.systems", "system", self.only.systems or (), systems)
        if compare := self.compare:
            need("compare", "system", compare.systems or [compare.system], systems)
            need("compare.datasets", "dataset", compare.datasets, self.datasets)
        return self

    @model_validator(mode="after")
    def _the_other_studies_name_what_exists(self) -> Self:
        cpmi, languages, systems = self.cpmi, self.languages, self.all_systems()
        need("cpmi.english", "dataset", cpmi.english, self.datasets)
        need("cpmi", "scorer", [*cpmi.compare, cpmi.multilingual], self.all_scorers)
        if twice := sorted(self.scorers.keys() & cpmi.scorers.keys()):
            raise ValueError(f"cpmi.scorers: {twice[0]!r} is a key of scorers too")
        need("cpmi.systems", "system", cpmi.systems, systems)
        need("languages", "dataset", [*languages.beside, languages.layers.dataset], self.datasets)
        need("languages.systems", "system", [*languages.systems, *languages.kept], systems)
        need("languages.small_systems", "system", languages.small_systems, systems)
        need("languages.control", "system", [languages.control], languages.systems)
        return self
