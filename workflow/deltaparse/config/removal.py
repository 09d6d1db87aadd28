"""An entry that a later config file sets to null takes along whatever would have been made from it.

This works on the merged values before they are checked, so it passes over anything of the wrong type.
"""

from collections.abc import Collection
from typing import Any

from deltaparse.config.scorers.base import ROLES

Values = dict[str, Any]
REPORT_DEFAULTS = {"system": "delta-energy", "rival": "perturbed-masking", "perturbed": "perturbed-masking"}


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
            own_encoder = scorer.get("encoder", "encoder") if scorer.get("method") == "one-pass" else None
            gone |= {name} if _is_gone([own_encoder, *map(scorer.get, ROLES)], models) else set()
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
            (systems, "system", "rival", "comparisons", "effects", "paper"),
            (scorers, "perturbed"),
            (constraints, "grid"),
        ],
        "cpmi": [
            (datasets, "english", "languages"),
            (scorers, "scorers", "compare", "multilingual"),
            (systems, "systems"),
        ],
        "languages": [(datasets, "compare", "beside"), (systems, "systems", "control")],
    }
    for section, kinds in references.items():
        for removed, *keys in kinds if section in values else ():
            values[section] = _without(values[section], removed, *keys)
    if layers := _mapping(values.get("languages"), "layers"):
        values["languages"]["layers"] = _without(
            _without(layers, datasets, "dataset"), _nulls(_mapping(values, "models")), "models"
        )
    if own := _mapping(values, "datasets"):
        values["datasets"] = {name: _without(data, scorers, "scorers", "skip") for name, data in own.items()}
    return values
