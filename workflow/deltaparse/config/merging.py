"""Lays one config file over another.

An entry that a later file sets to null takes along whatever would have been made from it. All this works on values
before they are checked, so it passes over anything of the wrong type.
"""

from collections.abc import Collection, Mapping
from copy import deepcopy
from functools import reduce
from pathlib import Path
from typing import Any

from deltaparse.config.base import ROLES
from deltaparse.config.reading import read_yaml
from deltaparse.files import project_file
from deltaparse.progress import log

Values = dict[str, Any]
REPORT_DEFAULTS = {"system": "delta-energy", "rival": "perturbed-masking", "perturbed": "perturbed-masking"}
_STUDENTS = ("student", "student-small", "supervised")
# The names that config/config.yaml has gained since the first release. An older file may use one for its own entry.
ADDED_NAMES = {
    "constraints": ("rules",),
    "scorers": ("rules", "one-pass", "random-encoder", "refined-rules", *_STUDENTS),
    "systems": ("rules", "one-pass", "one-pass-own-tags", "random-encoder", "refined-rules", *_STUDENTS),
}


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    """As Snakemake does: mappings merge deeply, and anything else is replaced."""
    merged = dict(base)
    for key, value in overrides.items():
        both_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if both_mappings else value
    return merged


def _mapping(values: Any, key: str) -> Values:
    return values[key] if isinstance(values, dict) and isinstance(values.get(key), dict) else {}


def _list(values: Any, key: str) -> list[Any]:
    return list(values[key]) if isinstance(values, dict) and isinstance(values.get(key), list | tuple) else []


def _nulls(entries: Values) -> set[str]:
    return {name for name, entry in entries.items() if entry is None}


def _is_gone(item: Any, removed: Collection[str]) -> bool:
    """A name, or a pair of names."""
    return any(
        isinstance(name, str) and name in removed for name in (item if isinstance(item, list | tuple) else [item])
    )


def _without(section: Any, removed: Collection[str], *keys: str) -> Any:
    """Drop these names from the lists and mappings under `keys`. A single name becomes null."""
    if not isinstance(section, dict):
        return section
    section = dict(section)
    for key in keys:
        if isinstance(given := section.get(key), list | tuple):
            section[key] = [item for item in given if not _is_gone(item, removed)]
        elif isinstance(given, dict):
            section[key] = {name: entry for name, entry in given.items() if name not in removed}
        elif _is_gone(given, removed):
            section[key] = None
    return section


def _scorers_of(system: Any) -> list[Any]:
    return [term.get("scorer") if isinstance(term, dict) else term for term in _list(system, "scores")]


def _removed(values: Values) -> tuple[set[str], set[str]]:
    """The scorers and the systems that are null, or that need something that is."""
    cpmi, systems = _mapping(values, "cpmi"), _mapping(values, "systems")
    scorers = _mapping(cpmi, "scorers") | _mapping(values, "scorers")
    models, constraints = _nulls(_mapping(values, "models")), _nulls(_mapping(values, "constraints"))
    gone = _nulls(scorers)
    for name, scorer in scorers.items():
        if isinstance(scorer, dict):
            own_encoder = scorer.get("encoder", "encoder") if scorer.get("method") in ("one-pass", "student") else None
            gone |= {name} if _is_gone([own_encoder, *map(scorer.get, ROLES)], models) else set()
    gone |= {name for name, scorer in scorers.items() if _is_gone(_mapping(scorer, "training").get("teacher"), gone)}
    dropped = _nulls(systems) | {
        name
        for name, system in systems.items()
        if isinstance(system, dict)
        and (_is_gone(_scorers_of(system), gone) or _is_gone(system.get("constraints"), constraints))
    }
    # A scorer that no system uses gets a system of its own name, which would bring a removed one back.
    used = [*_list(cpmi, "compare"), cpmi.get("multilingual")]
    used += [scorer for name, system in systems.items() if name not in dropped for scorer in _scorers_of(system)]
    gone |= {name for name in dropped & _mapping(values, "scorers").keys() if name not in used}
    return gone, dropped | (gone - systems.keys())


def without_removed(values: Values) -> Values:
    datasets, constraints = _nulls(_mapping(values, "datasets")), _nulls(_mapping(values, "constraints"))
    scorers, systems = _removed(values)
    values = dict(_without(_without(values, scorers, "scorers"), systems, "systems"))
    if isinstance(values.get("report"), dict):
        values["report"] = REPORT_DEFAULTS | values["report"]
    references: dict[str, list[tuple[Any, ...]]] = {
        "report": [
            (datasets, "dataset", "example"),
            (systems, "system", "rival", "sampler", "comparisons", "effects", "paper", "ladder"),
            (scorers, "perturbed"),
            (constraints, "grid"),
        ],
        "cpmi": [
            (datasets, "english", "languages"),
            (scorers, "scorers", "compare", "multilingual"),
            (systems, "systems"),
        ],
        "languages": [(datasets, "compare", "beside"), (systems, "systems", "control", "kept")],
    }
    for section, kinds in references.items():
        for removed, *keys in kinds if section in values else ():
            values[section] = _without(values[section], removed, *keys)
    if layers := _mapping(values.get("languages"), "layers"):
        values["languages"]["layers"] = _without(
            _without(layers, datasets, "dataset"), _nulls(_mapping(values, "models")), "models"
        )
    if configured := _mapping(values, "datasets"):
        values["datasets"] = {name: _without(data, scorers, "scorers", "skip") for name, data in configured.items()}
    return values


def _is_another_entry(section: str, name: str, ours: Values, user: Values) -> bool:
    """Whether the user's entry of this name is one of their own, rather than a change to ours."""
    theirs = _mapping(user, section).get(name)
    if not isinstance(theirs, dict):
        return False
    if section == "scorers":
        return bool(theirs.get("method", ours["method"]) != ours["method"])
    if section == "systems":
        has_source = bool(theirs.get("scores")) or theirs.get("grammar") is not None
        return has_source and not any(scorer in _scorers_of(theirs) for scorer in _scorers_of(ours))
    used = [system.get("constraints") for system in _mapping(user, "systems").values() if isinstance(system, dict)]
    # The key `decoder` came with our set, so a file that has it knows that set.
    return name in [*used, *_list(user.get("report"), "grid")] and "decoder" not in theirs


def _renamed(defaults: Values, section: str, old: str, new: str) -> Values:
    """The defaults with one entry under another name, there and wherever they refer to it."""

    def replaced(given: Any) -> Any:
        if isinstance(given, list):
            return [replaced(item) for item in given]
        return new if given == old else given

    defaults = deepcopy(defaults)
    defaults[section][new] = defaults[section].pop(old)
    systems, languages = defaults["systems"].values(), _mapping(defaults, "languages")
    trainings = [_mapping(scorer, "training") for scorer in defaults["scorers"].values()]
    references = {
        "constraints": [(system, "constraints") for system in systems],
        "scorers": [(system, "scores") for system in systems],
        "systems": [(_mapping(defaults, "report"), "comparisons"), (languages, "systems"), (languages, "control")],
    }
    references["scorers"] += [(training, "teacher") for training in trainings]
    for holder, key in references[section]:
        if key in holder:
            holder[key] = replaced(holder[key])
    return defaults


def _without_students(defaults: Values, user: Values) -> Values:
    """A file that changes the one-pass parser and names no student does not ask for students of that parser."""
    scorers, languages = _mapping(user, "scorers"), _mapping(defaults, "languages")
    has_own_teacher = "one-pass" in scorers or "encoder" in _mapping(user, "models")
    if not (languages and has_own_teacher and scorers.keys().isdisjoint(_STUDENTS)):
        return defaults
    return defaults | {"languages": _without(languages, _STUDENTS, "systems")}


def over_defaults(defaults: Values, user: Values) -> Values:
    """As `merge`, except that a user's own entry keeps its meaning when a release adds a default of its name."""
    shipped = read_yaml(project_file("config/config.yaml"))
    for section, names in ADDED_NAMES.items():
        for name in names:
            ours = _mapping(shipped[section], name)
            # A parser's defaults differ from the workflow's in `retag` alone.
            theirs = _mapping(_mapping(defaults, section), name)
            is_ours = bool(ours) and theirs | {"retag": None} == ours | {"retag": None}
            if is_ours and _is_another_entry(section, name, ours, user):
                log.warning(
                    "config: %s.%s is read as your own entry; the built-in one is built-in-%s", section, name, name
                )
                defaults = _renamed(defaults, section, name, f"built-in-{name}")
                shipped = _renamed(shipped, section, name, f"built-in-{name}")
    return merge(_without_students(defaults, user), user)


def read_values(*paths: Path, defaults: bool = True) -> Values:
    """These files merged in turn, over the default configuration."""
    values = reduce(merge, map(read_yaml, paths), Values())
    return over_defaults(read_yaml(project_file("config/config.yaml")), values) if defaults else values
