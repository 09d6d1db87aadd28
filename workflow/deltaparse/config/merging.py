"""Lays config files over the package's defaults, and over one another.

This works on values before they are checked, so it passes over anything of the wrong type.
"""

from collections.abc import Mapping
from functools import reduce
from pathlib import Path
from typing import Any

from deltaparse.config.reading import read_yaml
from deltaparse.config.removing import (
    Values,
    all_scorers,
    list_at,
    mapping_at,
    scorers_of,
    without_removed,
)
from deltaparse.files import PACKAGE, project_file
from deltaparse.progress import log

DEFAULTS = PACKAGE / "defaults"
_STUDIES = ("paper", "cpmi", "languages")


def merge(base: Mapping[str, Any], overrides: Mapping[str, Any]) -> Values:
    """Merge as Snakemake does: mappings key by key, while anything else is replaced.

    >>> merge({"a": {"x": 1, "y": [1]}}, {"a": {"y": [2]}})
    {'a': {'x': 1, 'y': [2]}}
    """
    merged = dict(base)
    for key, value in overrides.items():
        are_mappings = isinstance(value, dict) and isinstance(base.get(key), dict)
        merged[key] = merge(base[key], value) if are_mappings else value
    return merged


def _methods_of(system: Any, scorers: Values) -> set[str]:
    """How a system gets its scores. There is no method in an entry that only changes another."""
    if mapping_at(system).get("grammar") is not None:
        return {"grammar"}
    return {str(mapping_at(scorers, name).get("method")) for name in scorers_of(system)}


def _natures(values: Values, scorers: Values) -> dict[tuple[str, str], set[str]]:
    """What each entry is, by its section and name: a scorer's or a system's methods, or a constraint set's keys."""
    natures: dict[tuple[str, str], set[str]] = {}
    for name, scorer in all_scorers(values).items():
        method = mapping_at(scorer).get("method")
        natures["scorers", name] = {str(method)} if method else set()
    for name, system in mapping_at(values, "systems").items():
        natures["systems", name] = _methods_of(system, scorers)
    for name, constraints in mapping_at(values, "constraints").items():
        natures["constraints", name] = set(mapping_at(constraints))
    return natures


def _own_entries(defaults: Values, user: Values) -> list[tuple[str, str]]:
    """The user's entries that have the name of a default, and nothing else in common with it."""
    ours = _natures(defaults, all_scorers(defaults))
    theirs = _natures(user, merge(all_scorers(defaults), all_scorers(user)))
    used_sets = [mapping_at(system).get("constraints") for system in mapping_at(user, "systems").values()]
    used_sets += list_at(user.get("report"), "grid")

    own = []
    for (section, name), nature in theirs.items():
        # A constraint set that the user has no use for can only be meant as a change to ours.
        if section == "constraints" and name not in used_sets:
            continue
        default = ours.get((section, name))
        if nature and default and nature.isdisjoint(default):
            own.append((section, name))
    return own


def _without_entries(defaults: Values, entries: list[tuple[str, str]], user: Values) -> Values:
    """The defaults without these entries, and without all that is built on them."""
    for section, name in entries:
        defaults = merge(defaults, {section: {name: None}})
    systems = mapping_at(user, "systems").values()
    return without_removed(defaults, still_used=[name for system in systems for name in scorers_of(system)])


def over_defaults(defaults: Values, user: Values) -> Values:
    """Merge the user's values over the defaults, without mixing an entry of the user's own with one of ours.

    Such an entry takes the place of ours, and what we had built on ours is left out.
    """
    own = _own_entries(defaults, user)
    if not own:
        return merge(defaults, user)

    remaining = _without_entries(defaults, own, user)
    merged = merge(remaining, user)
    natures = _natures(user, all_scorers(merged))
    left_out = set()
    for section in ("scorers", "systems"):
        for name in mapping_at(defaults, section).keys() - mapping_at(remaining, section).keys():
            # A mere change to an entry that is left out goes with it.
            if not natures.get((section, name)):
                merged[section] = {key: entry for key, entry in mapping_at(merged, section).items() if key != name}
                left_out.add(name)

    names = " and ".join(f"{section}.{name}" for section, name in own)
    notice = f"config: {names} is your own, so it takes the place of the built-in one"
    if left_out:
        notice += f". These were built on that, and are left out: {', '.join(sorted(left_out))}"
    log.warning("%s. To have both, rename yours", notice)
    return merged


def catalogue_values() -> Values:
    """The package's models, scorers, constraint sets and systems."""
    return read_yaml(DEFAULTS / "catalogue.yaml")


def workflow_values(project: Values, given: Values) -> Values:
    """All that a run is configured by.

    `project` is its config/config.yaml, and `given` is what the command line adds. Both lie over the package's
    defaults. The user's entries come first, so that tables show them first.
    """
    values = catalogue_values()
    for study in _STUDIES:
        values = merge(values, read_yaml(DEFAULTS / f"{study}.yaml"))
    for layer in (project, given):
        values = over_defaults(values, layer)
        for section in ("datasets", "scorers", "systems"):
            if entries := mapping_at(values, section):
                first = [name for name in mapping_at(layer, section) if name in entries]
                values[section] = dict.fromkeys(first) | entries
    return values


def paper_values() -> Values:
    """The config/config.yaml that ships with the package."""
    return read_yaml(project_file("config/config.yaml"))


def read_values(*paths: Path) -> Values:
    """The values of a run with these config files, in a project as `deltaparse init` lays it out."""
    given = reduce(merge, map(read_yaml, paths), Values())
    return workflow_values(paper_values(), given)
