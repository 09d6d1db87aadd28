"""From a parser's options to its recipe: a system, with its scorers and its constraints."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.merging import catalogue_values, merge, over_defaults
from deltaparse.config.reading import read_yaml
from deltaparse.config.removing import mapping_at, without_removed
from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError, unknown
from deltaparse.methods import BUILT_IN, custom, scorer_settings
from deltaparse.methods.base import Scorer
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.progress import log
from deltaparse.stored import kind_of_weights
from deltaparse.systems import System
from deltaparse.systems.catalogue import Catalogue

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

    @property
    def tags_itself(self) -> bool:
        return any(scorer.gives_tags for scorer in self.scorers.values())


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
