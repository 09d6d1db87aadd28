"""An entry that a later config file sets to null takes along whatever would have been made from it."""

from typing import Any

Values = dict[str, Any]


def _mapping(values: Values, key: str) -> Values:
    """A section that is no mapping is for validation to report."""
    return values[key] if isinstance(values.get(key), dict) else {}


def _nulls(values: Values, key: str) -> set[str]:
    return {name for name, entry in _mapping(values, key).items() if entry is None}


def _without(section: Values, removed: set[str], *keys: str) -> Values:
    """Drop these names from the lists under `keys`. A single name becomes null."""
    section = dict(section)
    for key in keys:
        if isinstance(given := section.get(key), list):
            section[key] = [name for name in given if not (isinstance(name, str) and name in removed)]
        elif isinstance(given, str) and given in removed:
            section[key] = None
    return section


def without_removed(values: Values) -> Values:
    if not (languages := _mapping(values, "languages")):
        return values
    datasets, systems = _nulls(values, "datasets"), _nulls(values, "systems")
    languages = _without(_without(languages, datasets, "compare", "beside"), systems, "systems", "control")
    if layers := _mapping(languages, "layers"):
        languages["layers"] = _without(layers, datasets, "dataset")
    return values | {"languages": languages}
