"""From a parser's options to a system, its constraints, and its scorers and tagger with their models and files."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from deltaparse.config.base import FUNCTION_TAGS, Precision
from deltaparse.config.data import Model
from deltaparse.config.merging import catalogue_values, merge, over_defaults
from deltaparse.config.reading import read_yaml
from deltaparse.config.removing import mapping_at, without_removed
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError, unknown
from deltaparse.methods import BUILT_IN, custom, scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import check, score
from deltaparse.methods.shipped import SHIPPED, EncoderParser
from deltaparse.models.hub import Checkpoint, is_folder, locate
from deltaparse.progress import log
from deltaparse.stored import kind_of_weights, load_weights
from deltaparse.systems import System
from deltaparse.systems.catalogue import Catalogue
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read_without_trees
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    from deltaparse.models.encoder import Tagger


SWITCHES = ("pos", "adjacent", "function")
DEFAULT_SYSTEM, DEFAULT_SCORER = "student", "forward-cmi"
# A parser passes over these, so that one config file serves it and the workflow.
WORKFLOW_KEYS = (
    *("require_gpu", "threads", "shards", "shard_minutes", "max_minutes", "rates", "pathvars"),
    *("seeds", "sample_seed", "datasets", "report", "ablation", "only"),
    *("compare", "cpmi", "languages", "profile"),
)


def load_config(path: Path | None) -> Catalogue:
    """The package's catalogue, under the user's own file. The CPMI study's scorers can be parsed with too."""
    values = over_defaults(catalogue_values(), read_yaml(path) if path else {})
    values = without_removed(values)
    if isinstance(values["scorers"], dict):
        values["scorers"] = merge(mapping_at(values, "cpmi", "scorers"), values["scorers"])
    return Catalogue.of({key: value for key, value in values.items() if key not in WORKFLOW_KEYS})


def switches_of(value: str | Iterable[str]) -> frozenset[str]:
    names = {name.strip().lower() for name in (value.split(",") if isinstance(value, str) else value)} - {""}
    for name in names - {"none", *SWITCHES}:
        raise ConfigError(unknown("constraint", name, ("none", *SWITCHES)))
    if "none" in names and len(names) > 1:
        raise ConfigError("the constraint none cannot be combined with others")
    return frozenset(names - {"none"})


@dataclass(frozen=True)
class Recipe:
    """All that a parser runs: a system, with its scorers by name and its constraints."""

    system: System
    scorers: dict[str, Scorer]
    constraints: Constraints


def _of_system(config: Catalogue, name: str) -> Recipe:
    systems = config.all_systems()
    if name not in systems:
        raise ConfigError(unknown("system", name, systems))
    system = systems[name]
    scorers = {scorer: config.scorer(scorer) for scorer in system.scorers}
    return Recipe(system, scorers, config.constraints[system.constraints])


def _of_scorer(config: Catalogue, name: str) -> Recipe:
    """The system of that name if it has one scorer. Otherwise, one is made from the scorer, estimator or function."""
    system = config.systems.get(name)
    if system and len(system.scores) == 1:
        return _of_system(config, name)
    settings: dict[str, Any] = {"method": name}
    if name in config.all_scorers:
        settings = config.scorer(name).model_dump()
    elif name in ("mh", "sweep", "joint", "guided"):
        settings = config.scorer("delta-energy").model_dump() | {"estimator": name}
    elif system:
        raise ConfigError(f"{name} is a system, not a scorer: use --system {name}")
    elif name not in BUILT_IN:
        if ":" not in name and name not in custom.registered():
            known = [*config.all_scorers, *config.systems, *custom.registered()]
            raise ConfigError(unknown("scorer", name, known))
        custom.find(name)
    return Recipe(System.of(name), {name: scorer_settings(settings)}, Constraints())


def _switched(config: Catalogue, recipe: Recipe, switches: frozenset[str] | None) -> Recipe:
    """The recipe under some of the paper's three constraints, in place of its own.

    Delta-energy gets them in the paper's form, and by default all three. Others get `pos` and `function` by default.
    """
    paper = config.constraints["paper"]
    is_the_papers = all(isinstance(scorer, DeltaEnergy) for scorer in recipe.scorers.values())
    if switches is None:
        switches = frozenset(SWITCHES if is_the_papers else ("pos", "function"))
    constraints: dict[str, Any] = {}
    if "adjacent" in switches:
        constraints["adjacent"] = paper.adjacent
    if "function" in switches:
        constraints |= {"halve": paper.halve} if is_the_papers else {"leaves": FUNCTION_TAGS}
    scorers = {name: scorer.with_pos("pos" in switches) for name, scorer in recipe.scorers.items()}
    return Recipe(recipe.system, scorers, Constraints(**constraints))


def implied_system(trained: str | Path | None, *, has_a_scorers_option: bool) -> str | None:
    """The system of a parser that names none, or None if its options ask for the default scorer."""
    if not trained:
        return None if has_a_scorers_option else DEFAULT_SYSTEM
    kind = kind_of_weights(Path(trained))
    # A student's file says all that is needed to parse with it. So a damaged one must not be passed over.
    if kind == "student" or (kind is None and Path(trained).suffix == ".safetensors"):
        return "student"
    if has_a_scorers_option:
        return None
    if kind != "one-pass" and Path(trained).is_file():
        raise ConfigError(f"{trained} is no parser's file; name the --system or --scorer that it is for")
    return "one-pass"


def choose(config: Catalogue, scorer: str | None, system: str | None, switches: frozenset[str] | None) -> Recipe:
    """The recipe of a system or of a scorer, under any constraints that the user has switched on."""
    if scorer and system:
        raise ConfigError("give a scorer or a system, not both")
    configured = _of_system(config, system) if system else _of_scorer(config, scorer or DEFAULT_SCORER)

    # The switches are the paper's, for symmetric scores. Directed scores keep the constraints of their system.
    is_directed = any(method.is_directed for method in configured.scorers.values())
    has_own_constraints = system or (is_directed and scorer in config.systems)
    recipe = configured
    if switches is not None or not has_own_constraints:
        recipe = _switched(config, configured, switches)
    if switches is None and scorer in config.systems:
        _say_how_they_differ(scorer, recipe, configured)

    if recipe.constraints.gold_root:
        log.warning("this system's decoder takes the gold root in the tables; here it gets none")
        recipe = replace(recipe, constraints=recipe.constraints.model_copy(update={"gold_root": False}))
    return recipe


def _say_how_they_differ(name: str, as_scorer: Recipe, as_system: Recipe) -> None:
    # `forest` matters only where a sampler gives a score of exactly zero.
    ours = as_scorer.constraints.model_dump(exclude={"forest"})
    if ours != as_system.constraints.model_dump(exclude={"forest"}):
        log.warning(
            "--scorer %s decodes by %s with function words as leaves; "
            "the tables' system, which is --system %s, decodes by %s under the constraints %r",
            name,
            as_scorer.constraints.decoder,
            name,
            as_system.constraints.decoder,
            as_system.system.constraints,
        )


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

    config: Catalogue
    models: Mapping[str, str | Path | None]
    lexicon: Lexicon | None
    files: Mapping[str, Path]
    seed: int
    device: str
    precision: Precision | None

    def _tagged_text(self) -> Iterator[Text]:
        if "corpus" in self.files:
            yield from (sentence.text for sentence in read_without_trees(self.files["corpus"]))

    def equip(self, name: str, scorer: Scorer) -> tuple[Scorer, Resources]:
        for need, option in (("corpus", "--lexicon TREEBANK"), ("trained", "--trained FILE")):
            if need in scorer.needs and need not in self.files:
                raise ConfigError(f"{name} needs {option}")
        roles = [role for role in self.models if hasattr(scorer, role)]
        models = {role: self.config.model(str(self.models[role] or getattr(scorer, role))) for role in roles}
        precision = self.precision or scorer.precision or self.config.precision
        resources = Resources(self.seed, _Models(models), self.lexicon, self.files, precision, self.device)
        resources.tagged_text = self._tagged_text
        if isinstance(scorer, EncoderParser):
            _, about = load_weights(scorer.weights(resources), scorer.method)
            if scorer.trains_on_gold_trees and "heads" not in self.files and not about.get("supervised"):
                raise ConfigError(f"{name} is not shipped, so it needs --trained FILE")
            # A student's file names its encoder, which may be the other student's.
            is_left_to_file = scorer.method == "student" and name in SHIPPED and not self.models["encoder"]
            is_left_to_file &= not is_folder(models["encoder"].name)
            if is_left_to_file or models["encoder"] == Model(name=about["encoder"]):
                models["encoder"] = Model(name=about["encoder"], revision=about["revision"])
            # A parser never trains, and uses the first seed's heads, on the layers that they were trained on.
            layers = {key: about[key] for key in ("layers", "depth") if key in about}
            scorer = scorer_settings(scorer.model_dump() | layers | {"training": None})
        return scorer, resources


class ShippedTagger:
    def __init__(self, scorer: Scorer, resources: Resources) -> None:
        self._scorer, self._resources = scorer, resources

    def check(self, text: Text, origin: str) -> int:
        return check(text, origin, self._scorer, self._resources)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return [scores.tags or [] for scores in score(texts, self._scorer, self._resources)]


class ModelTagger:
    """Finds its model on first use."""

    def __init__(self, name: str, device: str) -> None:
        self._name, self._device = name, device

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """A pickle has no model."""
        return ModelTagger, (self._name, self._device)

    @cached_property
    def _engine(self) -> "Tagger":
        from deltaparse.models.device import choose
        from deltaparse.models.encoder import Tagger

        return Tagger.open(locate(self._name, prefer_cache=True), choose(self._device))

    def check(self, text: Text, origin: str) -> int:
        return self._engine.check(text, origin)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return self._engine.tag(texts)
