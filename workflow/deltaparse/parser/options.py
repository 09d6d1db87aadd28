"""From a parser's options to a system, its scorers and its constraints."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.decoding import Constraints, System, Term
from deltaparse.config.scorers import BUILT_IN, DeltaEnergy, Scorer, scorer_settings
from deltaparse.config.workflow import Config, merge, read_values, validate
from deltaparse.errors import ConfigError, unknown
from deltaparse.files import project_file
from deltaparse.progress import log
from deltaparse.scorers import custom

SWITCHES = ("pos", "adjacent", "function")
DEFAULT_SCORER = "forward-cmi"


def load_config(path: Path | None) -> Config:
    """The models of the CPU configuration, with the full chain lengths, under the user's own file."""
    full, cpu = read_values(), read_values(project_file("config/cpu.yaml"))
    cpu["scorers"]["mlmbias"] = full["scorers"]["mlmbias"]
    cpu["precision"] = "float32"
    return validate(merge(cpu, read_values(path, defaults=False)) if path else cpu)


def switches_of(value: str | Iterable[str]) -> frozenset[str]:
    names = {name.strip().lower() for name in (value.split(",") if isinstance(value, str) else value)} - {""}
    for name in names - {"none", *SWITCHES}:
        raise ConfigError(unknown("constraint", name, ("none", *SWITCHES)))
    if "none" in names and len(names) > 1:
        raise ConfigError("the constraint none cannot be combined with others")
    return frozenset(names - {"none"})


@dataclass(frozen=True)
class Recipe:
    system: System
    scorers: dict[str, Scorer]
    constraints: Constraints


def _named_scorer(config: Config, name: str) -> tuple[System, dict[str, Scorer]]:
    """A configured scorer, a method, an estimator, a quantity such as `cmi`, or a user's function."""
    system = config.systems.get(name)
    if system and len(system.scores) == 1:
        return system, {system.scores[0].scorer: config.scorer(system.scores[0].scorer)}
    settings: dict[str, Any] = {"method": name}
    if name in config.all_scorers:
        settings = config.scorer(name).model_dump()
    elif name in ("mh", "sweep", "joint"):
        settings = config.scorer("delta-energy").model_dump() | {"estimator": name}
    elif system:
        raise ConfigError(f"{name} is a system, not a scorer: use --system {name}")
    elif name not in BUILT_IN:
        if ":" not in name and name not in custom.registered():
            raise ConfigError(unknown("scorer", name, [*config.all_scorers, *config.systems, *custom.registered()]))
        custom.find(name)
    return System(scores=(Term(scorer=name),)), {name: scorer_settings(settings)}


def choose(config: Config, scorer: str | None, system: str | None, switches: frozenset[str] | None) -> Recipe:
    """A system brings its own constraints. A scorer gets `pos` and `function`, and delta-energy all three."""
    if scorer and system:
        raise ConfigError("give a scorer or a system, not both")
    if system:
        if system not in (systems := config.all_systems()):
            raise ConfigError(unknown("system", system, systems))
        chosen = systems[system]
        scorers = {term.scorer: config.scorer(term.scorer) for term in chosen.scores}
    else:
        chosen, scorers = _named_scorer(config, scorer or DEFAULT_SCORER)
    rules = config.constraints[chosen.constraints]
    if switches is not None or not system:
        paper, faithful = config.constraints["paper"], all(isinstance(each, DeltaEnergy) for each in scorers.values())
        on = switches if switches is not None else {"pos", "function", *["adjacent"] * faithful}
        function: dict[str, Any] = {"halve": paper.halve} if faithful else {"leaves": FUNCTION_TAGS}
        rules = Constraints(
            adjacent=paper.adjacent if "adjacent" in on else None, **function if "function" in on else {}
        )
        scorers = {name: with_pos(each, "pos" in on) for name, each in scorers.items()}
    if rules.gold_root:
        log.warning("this system's decoder takes the gold root in the tables; here it gets none")
        rules = rules.model_copy(update={"gold_root": False})
    return Recipe(chosen, scorers, rules)


def with_pos(scorer: Scorer, on: bool) -> Scorer:
    return scorer.model_copy(update={"pos": on}) if hasattr(scorer, "pos") else scorer
