"""The user's own comparison, under config's key `compare`: of some systems, or of some models within one system."""

from collections.abc import Mapping
from typing import Any

from deltaparse.config.base import ROLES
from deltaparse.errors import ConfigError
from deltaparse.hashes import digest
from deltaparse.study.config import Compare
from deltaparse.study.plan.inventory import model_file, model_label, with_scorers
from deltaparse.study.plan.results import Results
from deltaparse.systems import Term


def _flat(values: Mapping[str, Any], prefix: str = "") -> dict[str, Any]:
    """Nested settings as one mapping.

    >>> _flat({"a": {"b": 1}, "c": 2})
    {'a.b': 1, 'c': 2}
    """
    flat: dict[str, Any] = {}
    for key, value in values.items():
        if isinstance(value, dict):
            flat |= _flat(value, f"{prefix}{key}.")
        else:
            flat[prefix + key] = value
    return flat


def _abridged(value: object) -> str:
    """For settings that are too long to print, a short hash shows whether they differ."""
    return digest(value)[:6]


class ComparisonPlan:
    """`dataset` is the one to compare on if config names none."""

    def __init__(self, results: Results, compare: Compare, dataset: str) -> None:
        self._inventory = results.inventory
        self._datasets = compare.datasets or (dataset,)
        self.rivals = {name: name for name in compare.systems} or self._with_each_model(compare)
        """The systems, by their labels."""
        self.rows = results.ask(self._datasets, self.rivals.values())

    def _with_each_model(self, compare: Compare) -> dict[str, str]:
        """For each model, add a copy of one system and its scorers in which nothing else differs."""
        inventory = self._inventory
        system = inventory.systems[compare.system]
        roles = {name: inventory.scorer(None, name).roles for name in system.scorers}
        all_roles: list[str] = [role for of_scorer in roles.values() for role in of_scorer]
        role: str = compare.role or next(iter(all_roles), "pretrained")
        if role not in all_roles:
            raise ConfigError(f"config: compare: {compare.system} has no {role} model to replace")

        rivals = {}
        for reference in compare.models:
            model = inventory.config.model(reference)
            suffix = f"-with-{model_file(model)}"
            renamed = {name: name + suffix for name in system.scorers if role in roles[name]}
            for original, name in renamed.items():
                inventory.add_scorer(name, original, {role: reference})
            inventory.add_system(compare.system + suffix, with_scorers(system, renamed))
            # Two folders of one name are told apart by their paths.
            label = reference if model_label(model) in rivals else model_label(model)
            rivals[label] = compare.system + suffix
        return rivals

    def _settings_of_term(self, dataset: str, term: Term) -> dict[str, Any]:
        inventory = self._inventory
        scorer = inventory.scorer(dataset, term.scorer)
        settings = scorer.model_dump(mode="json", exclude={*ROLES, "shards", "retrain"})
        settings |= term.model_dump(exclude={"scorer"})
        settings["method"] = scorer.public_method
        settings["precision"] = (scorer.precision or inventory.config.precision) if scorer.roles else None
        for role, model in inventory.models(dataset, scorer).items():
            settings[role] = model_label(model)
        for key in ("training", "table"):
            if settings.get(key):
                settings[key] = _abridged(settings[key])
        return settings

    def _all_settings(self, dataset: str, name: str) -> dict[str, Any]:
        system = self._inventory.systems[name]
        constraints = self._inventory.constraints[system.constraints]
        described_apart = {"scores", "tables", "constraints", "language", "prior"}
        found = _flat(system.model_dump(mode="json", exclude=described_apart))
        found["prior"] = system.prior and system.prior.weight
        found |= _flat(constraints.model_dump(mode="json"), "constraints.")
        for number, term in enumerate(system.scores, 1):
            prefix = "" if number == 1 else f"scorer {number}: "
            found |= _flat(self._settings_of_term(dataset, term), prefix)
        if system.prior:
            found["prior.rules"] = _abridged(system.prior.rules.model_dump(mode="json"))
        return found

    def differences(self) -> dict[str, dict[str, list[Any]]]:
        """By dataset, every setting in which the systems differ, with its value in each."""
        found: dict[str, dict[str, list[Any]]] = {}
        for dataset in self._datasets:
            systems = [self._all_settings(dataset, name) for name in self.rivals.values()]
            found[dataset] = {}
            for key in dict.fromkeys(key for settings in systems for key in settings):
                values = [settings.get(key) for settings in systems]
                if any(value != values[0] for value in values):
                    found[dataset][key] = values
        return found
