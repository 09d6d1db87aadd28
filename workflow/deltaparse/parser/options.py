"""From a parser's options to a system, its scorers and its constraints."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.config.decoding import Constraints, System
from deltaparse.config.scorers import DeltaEnergy, Scorer
from deltaparse.config.workflow import Config, merge, read_values, validate
from deltaparse.errors import ConfigError, unknown
from deltaparse.progress import log
from deltaparse.scorers import custom
from deltaparse.scorers.registry import BUILT_IN, scorer_settings

SWITCHES = ("pos", "adjacent", "function")
DEFAULT_SCORER = "forward-cmi"


def load_config(path: Path | None) -> Config:
    """The parser's defaults under the user's own file, whose datasets and report concern the workflow alone."""
    own = read_values(path, defaults=False) if path else {}
    relevant = {
        key: value for key, value in own.items() if key not in ("datasets", "report", "languages", "only", "compare")
    }
    return validate(merge(read_values(Path(__file__).with_name("defaults.yaml")), relevant))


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
    return System.of(name), {name: scorer_settings(settings)}


def _switched(config: Config, scorers: Iterable[Scorer], switches: frozenset[str] | None) -> tuple[Constraints, bool]:
    """The constraints of these switches, and whether `pos` is on. Delta-energy gets them in the paper's form."""
    paper, faithful = config.constraints["paper"], all(isinstance(each, DeltaEnergy) for each in scorers)
    if switches is None:
        switches = frozenset(SWITCHES if faithful else ("pos", "function"))
    rules: dict[str, Any] = {"adjacent": paper.adjacent} if "adjacent" in switches else {}
    if "function" in switches:
        rules |= {"halve": paper.halve} if faithful else {"leaves": FUNCTION_TAGS}
    return Constraints(**rules), "pos" in switches


def choose(config: Config, scorer: str | None, system: str | None, switches: frozenset[str] | None) -> Recipe:
    """A system brings its own constraints. A scorer gets `pos` and `function`, and delta-energy all three."""
    if scorer and system:
        raise ConfigError("give a scorer or a system, not both")
    if system:
        if system not in (systems := config.all_systems()):
            raise ConfigError(unknown("system", system, systems))
        chosen = systems[system]
        scorers = {name: config.scorer(name) for name in chosen.scorers}
    else:
        chosen, scorers = _named_scorer(config, scorer or DEFAULT_SCORER)
    rules = own = config.constraints[chosen.constraints]
    # A directed scorer's trees are its system's: the switches are the paper's, for symmetric scores.
    if switches is not None or not (system or chosen.prior):
        rules, pos = _switched(config, scorers.values(), switches)
        scorers = {name: each.with_pos(pos) for name, each in scorers.items()}
    if scorer in config.systems and switches is None and _differ(rules, own):
        log.warning(
            "--scorer %s decodes by %s with function words as leaves; the tables' system, which is --system %s, "
            "decodes by %s under the constraints %r",
            *(scorer, rules.decoder, scorer, own.decoder, chosen.constraints),
        )
    if rules.gold_root:
        log.warning("this system's decoder takes the gold root in the tables; here it gets none")
        rules = rules.model_copy(update={"gold_root": False})
    return Recipe(chosen, scorers, rules)


def _differ(first: Constraints, second: Constraints) -> bool:
    """`forest` matters only where a sampler gives a score of exactly zero."""
    ignored = {"forest", "projective", "softmax"}
    return first.model_dump(exclude=ignored) != second.model_dump(exclude=ignored)
