"""The ablation of Table 3 and Figure 5: one system, with each of config's switches on and off."""

from collections.abc import Mapping, Sequence
from itertools import compress, product
from typing import Any, TypeVar

from pydantic import ValidationError

from deltaparse.config.base import Section
from deltaparse.config.reading import explain
from deltaparse.errors import ConfigError
from deltaparse.study import Facts
from deltaparse.study.plan.inventory import changed, with_scorers
from deltaparse.study.plan.results import Results

Settings = TypeVar("Settings", bound=Section)


def _combinations(switches: Sequence[str]) -> list[list[str]]:
    """Every choice of switches to turn off, starting with none.

    >>> _combinations(["a", "b"])
    [[], ['b'], ['a'], ['a', 'b']]
    """
    choices = product([False, True], repeat=len(switches))
    return [list(compress(switches, are_off)) for are_off in choices]


def _name_without(name: str, switches: Sequence[str]) -> str:
    return name + "".join(f"-no-{switch}" for switch in switches)


def _replaced(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """A copy in which each changed key is replaced whole, so that an empty mapping clears one."""
    return settings.model_validate(settings.model_dump() | dict(changes))


class Ablation:
    """Adds a system for each combination of the switches that change it or its scorers, and a constraint set for
    each combination of the others."""

    def __init__(self, results: Results, dataset: str, system: str) -> None:
        self._inventory = results.inventory
        self._switches = self._inventory.config.ablation
        self._dataset, self._name = dataset, system
        self._system = self._inventory.systems[system]
        self._constraints = self._inventory.constraints[self._system.constraints]

        try:
            usable = [name for name in self._switches if self._changes_something(name)]
            of_constraints = [name for name in usable if self._switches[name].constraints]
            of_system = [name for name in usable if name not in of_constraints]
            systems = {self._add_system(off): off for off in _combinations(of_system)}
            sets = {self._add_constraints(off): off for off in _combinations(of_constraints)}
        except ValidationError as error:
            raise ConfigError(f"config: ablation: {explain(error)}") from None

        self._sets = sets
        self.rows: list[Facts] = []
        """The first has every switch on. A switch that the system has no use for counts as off in all."""
        for row in results.ask([dataset], systems, sets):
            off = systems[row["system"]] + sets[row["constraints"]]
            states = {name: name in usable and name not in off for name in self._switches}
            self.rows.append(row | {"switches": states, "title": self._title(system, off)})

    def _title(self, system: str, off: Sequence[str]) -> str:
        title = self._inventory.config.report.names.get(system, system)
        switches = " and ".join(self._switches[name].title or name for name in off)
        return f"{title} without {switches}" if off else title

    def under_its_sets(self, results: Results, system: str) -> list[Facts]:
        """The rows of another system under each of the ablated constraint sets. The first has every switch on."""
        rows = results.ask([self._dataset], [system], self._sets)
        titles = {name: self._title(system, off) for name, off in self._sets.items()}
        return [row | {"title": titles[row["constraints"]]} for row in rows]

    @property
    def switches(self) -> list[Facts]:
        """What the table and the figure need to know of each switch."""
        described: list[Facts] = []
        for name, switch in self._switches.items():
            title = switch.title or name
            described.append({"name": name, "title": title, "of_constraints": bool(switch.constraints)})
        return described

    def _scorer_changes(self, scorer: str, switch: str) -> dict[str, Any]:
        """What a switch changes in one scorer. A setting that the scorer does not have is passed over."""
        settings = self._inventory.scorer(self._dataset, scorer)
        wanted = self._switches[switch].scorer
        its_keys = type(settings).model_fields
        changes = {key: value for key, value in wanted.items() if key in its_keys}
        return changes if changed(settings, changes) != settings else {}

    def _changes_something(self, name: str) -> bool:
        switch = self._switches[name]
        if switch.constraints:
            # A grammar makes its own trees.
            is_changed = _replaced(self._constraints, switch.constraints) != self._constraints
            return is_changed and not self._system.grammar
        if switch.system:
            return _replaced(self._system, switch.system) != self._system
        return any(self._scorer_changes(scorer, name) for scorer in self._system.scorers)

    def _add_constraints(self, off: Sequence[str]) -> str:
        constraints = self._constraints
        for switch in off:
            constraints = _replaced(constraints, self._switches[switch].constraints)
        name = _name_without(self._system.constraints, off)
        self._inventory.add_constraints(name, constraints)
        return name

    def _add_scorer(self, original: str, off: Sequence[str]) -> str:
        """Its name has only the switches that change it, so that nothing is scored twice."""
        inventory = self._inventory
        off = [switch for switch in off if self._scorer_changes(original, switch)]
        if not off:
            return original
        changes: dict[str, Any] = {}
        for switch in off:
            changes |= self._scorer_changes(original, switch)
        name = _name_without(original, off)
        inventory.add_scorer(name, original, changes)

        # Config may define it too, to give it a subsample or shards of its own.
        defined = inventory.scorer(self._dataset, name)
        wanted = changed(inventory.scorer(self._dataset, original), changes)
        its_models = inventory.models(self._dataset, defined)
        same_models = its_models == inventory.models(self._dataset, wanted)
        if defined.identity() != wanted.identity() or not same_models:
            raise self._conflict("scorers", original, off)
        return name

    def _add_system(self, off: Sequence[str]) -> str:
        if not off:
            return self._name
        renamed = {scorer: self._add_scorer(scorer, off) for scorer in self._system.scorers}
        wanted = with_scorers(self._system, renamed)
        for switch in off:
            wanted = _replaced(wanted, self._switches[switch].system)
        name = _name_without(self._name, off)

        # Config may define it too, to list it in other tables or under other constraints.
        defined = self._inventory.systems.setdefault(name, wanted)
        if defined.model_copy(update={"tables": (), "constraints": wanted.constraints}) != wanted:
            raise self._conflict("systems", self._name, off)
        return name

    def _conflict(self, section: str, original: str, off: Sequence[str]) -> ConfigError:
        key = f"{section}.{_name_without(original, off)}"
        wanted = f"{original} without {' and '.join(off)}"
        return ConfigError(f"config: {key}: Table 3 needs it to be {wanted}")
