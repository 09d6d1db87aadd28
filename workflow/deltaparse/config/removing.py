"""What it means to set an entry of config to null: it goes, with all that would have been made from it.

This works on values before they are checked, so it passes over anything of the wrong type.
"""

from collections.abc import Collection
from typing import Any

from deltaparse.config.base import ROLES

Values = dict[str, Any]


def mapping_at(values: Any, *keys: str) -> Values:
    """The mapping under these nested keys, or an empty one if there is none."""
    for key in keys:
        values = values.get(key) if isinstance(values, dict) else None
    return values if isinstance(values, dict) else {}


def list_at(values: Any, key: str) -> list[Any]:
    """The list under this key, or an empty one if there is none."""
    found = mapping_at(values).get(key)
    return list(found) if isinstance(found, list | tuple) else []


def scorers_of(system: Any) -> list[str]:
    """The names in a system's `scores`."""
    terms = list_at(system, "scores")
    names = [term.get("scorer") if isinstance(term, dict) else term for term in terms]
    return [name for name in names if isinstance(name, str)]


def all_scorers(values: Values) -> Values:
    """The entries of `scorers`, and those of the CPMI study."""
    return mapping_at(values, "cpmi", "scorers") | mapping_at(values, "scorers")


def _null_names(entries: Values) -> set[str]:
    return {name for name, entry in entries.items() if entry is None}


def _mentions(item: Any, names: Collection[str]) -> bool:
    """Whether an item is one of the names, or is a list that has one of them."""
    parts = item if isinstance(item, list | tuple) else [item]
    return any(isinstance(part, str) and part in names for part in parts)


def _without(section: Any, names: Collection[str], *keys: str) -> Any:
    """A copy of a section whose lists and mappings under `keys` lack these names. A single name becomes null."""
    if not isinstance(section, dict):
        return section
    section = dict(section)
    for key in keys:
        given = section.get(key)
        if isinstance(given, list | tuple):
            section[key] = [item for item in given if not _mentions(item, names)]
        elif isinstance(given, dict):
            section[key] = {name: entry for name, entry in given.items() if name not in names}
        elif _mentions(given, names):
            section[key] = None
    return section


def _models_of(scorer: Any) -> list[Any]:
    """What a scorer names as its models."""
    settings = mapping_at(scorer)
    named = [settings.get(role) for role in ROLES]
    if settings.get("method") in ("one-pass", "student") and "encoder" not in settings:
        named.append("encoder")
    return named


def _removed_scorers(values: Values) -> set[str]:
    """Those that are null, or whose model or teacher is."""
    scorers = all_scorers(values)
    models = _null_names(mapping_at(values, "models"))
    removed = _null_names(scorers)
    for name, scorer in scorers.items():
        if _mentions(_models_of(scorer), models):
            removed.add(name)
    for name, scorer in scorers.items():
        if _mentions(mapping_at(scorer, "training").get("teacher"), removed):
            removed.add(name)
    return removed


def _removed_systems(values: Values, scorers: Collection[str]) -> set[str]:
    """Those that are null, or that need one of these scorers or a constraint set that is null."""
    systems = mapping_at(values, "systems")
    constraints = _null_names(mapping_at(values, "constraints"))
    removed = _null_names(systems)
    for name, system in systems.items():
        lacks_constraints = _mentions(mapping_at(system).get("constraints"), constraints)
        if lacks_constraints or _mentions(scorers_of(system), scorers):
            removed.add(name)
    return removed


def _scorers_in_use(values: Values, removed_systems: Collection[str]) -> set[str]:
    cpmi = mapping_at(values, "cpmi")
    names = [*list_at(cpmi, "compare"), cpmi.get("multilingual")]
    for name, system in mapping_at(values, "systems").items():
        if name not in removed_systems:
            names += scorers_of(system)
    return {name for name in names if isinstance(name, str)}


def without_removed(values: Values, still_used: Collection[str] = ()) -> Values:
    """The values without what their nulls remove, and without any reference to that.

    `still_used` names scorers that stay even when their systems go.
    """
    datasets = _null_names(mapping_at(values, "datasets"))
    constraints = _null_names(mapping_at(values, "constraints"))
    models = _null_names(mapping_at(values, "models"))
    scorers = _removed_scorers(values)
    systems = _removed_systems(values, scorers)

    # A scorer that no system uses gets a system of its own name, which would bring a removed one back.
    unused = mapping_at(values, "scorers").keys() - _scorers_in_use(values, systems) - set(still_used)
    scorers |= systems & unused
    systems |= scorers - mapping_at(values, "systems").keys()

    references = [
        ("report", datasets, ["dataset", "example"]),
        ("report", systems, ["system", "rival", "sampler", "paper", "names"]),
        ("report", systems, ["comparisons", "effects", "ladder"]),
        ("report", scorers, ["perturbed"]),
        ("report", constraints, ["grid"]),
        ("cpmi", datasets, ["english", "languages"]),
        ("cpmi", scorers, ["scorers", "compare", "multilingual"]),
        ("cpmi", systems, ["systems"]),
        ("languages", datasets, ["compare", "beside"]),
        ("languages", systems, ["systems", "control", "small_systems", "kept"]),
    ]
    kept = dict(_without(values, scorers, "scorers"))
    kept = dict(_without(kept, systems, "systems"))
    for section, names, keys in references:
        if section in kept:
            kept[section] = _without(kept[section], names, *keys)
    if layers := mapping_at(kept, "languages", "layers"):
        layers = _without(layers, datasets, "dataset")
        kept["languages"]["layers"] = _without(layers, models, "models")
    if configured := mapping_at(kept, "datasets"):
        kept["datasets"] = {name: _without(dataset, scorers, "scorers", "skip") for name, dataset in configured.items()}
    return kept
