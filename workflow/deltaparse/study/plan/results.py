"""The results that tables ask for, and how the jobs that decode trees make them.

A result is one system on one dataset, decoded in one way, which is called its variant. A row is a result as a table
asks for it: its name, the file that will have it, and what to show beside it.
"""

from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from itertools import product

from deltaparse.files import published
from deltaparse.models.hub import display_name
from deltaparse.progress import log
from deltaparse.study import Facts
from deltaparse.study.plan.inventory import Inventory
from deltaparse.systems import System

# A system, and the facts of one of its results. They name the constraint set.
Decoding = tuple[System, Facts]
_warn_once = cache(log.warning)


class Results:
    """Notes which results are asked for, so that one job can decode all those of one system on one dataset."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        # The constraint sets that were asked for, by dataset and system, and by dataset for its control.
        self._sets: dict[tuple[str, str], list[str]] = defaultdict(list)
        self._control_sets: dict[str, list[str]] = defaultdict(list)

    def ask(
        self,
        datasets: Iterable[str],
        systems: Iterable[str],
        constraint_sets: Iterable[str] | None = None,
        *,
        with_control: bool = True,
    ) -> list[Facts]:
        """A row for each system on each dataset, under each of these sets or else under its own."""
        rows = []
        for dataset, name in product(datasets, systems):
            own_set = self.inventory.systems[name].constraints
            cite = self.inventory.datasets[dataset].cite or dataset
            for constraints in [own_set] if constraint_sets is None else constraint_sets:
                self._sets[dataset, name].append(constraints)
                ((_, facts),) = self.of_system(dataset, name, constraints)
                # A published figure stands only beside the system as it was published.
                published_as = name if constraints == own_set else None
                row = self.row(facts, file=name, with_control=with_control)
                rows.append(row | self.shown(name, cite, published_as))
        return rows

    def row(self, facts: Facts, file: str, *, with_control: bool = True) -> Facts:
        """Where a result and its control will lie. One that cannot run has no file, so it brings its own facts."""
        if "not_run" in facts:
            return facts
        dataset = facts["dataset"]
        row = {key: facts[key] for key in ("dataset", "system", "variant", "constraints")}
        row["file"] = f"trees/{dataset}/{file}"
        if with_control:
            self._control_sets[dataset].append(facts["constraints"])
            row["control"] = f"controls/{dataset}"
        return row

    def shown(self, label: str, cite: str, published_as: str | None) -> Facts:
        """What a table calls a result, and the figure that was published for `published_as` on `cite`."""
        title = self.inventory.config.report.names.get(label, label)
        return {"label": label, "title": title, "cite": cite, "published": published(cite, published_as)}

    def of_system(self, dataset: str, system: str, constraints: str | None = None) -> list[Decoding]:
        """A system under one constraint set, or else under its own and all that were asked for."""
        settings = self.inventory.systems[system]
        if mismatch := settings.mismatch(self.inventory.datasets[dataset].language_code):
            _warn_once(f"deltaparse: {system} on {dataset}: {mismatch}")
        names = [constraints] if constraints else [settings.constraints, *self._sets[dataset, system]]
        decodings = []
        for name in dict.fromkeys(names):
            facts = self.facts(dataset, system, settings, name)
            facts["is_own"] = name == settings.constraints
            decodings.append((settings, facts))
        return decodings

    def of_control(self, dataset: str, constraints: str | None = None) -> list[Decoding]:
        """The nearest words under one constraint set, or else under all that were asked for."""
        # Sorted, so that it does not matter which table asked first.
        names = [constraints] if constraints else sorted(self._control_sets[dataset]) or ["none"]
        control = System.of("distance")
        return [(control, self.facts(dataset, "distance", control, name)) for name in dict.fromkeys(names)]

    def facts(self, dataset: str, name: str, system: System, constraint_set: str) -> Facts:
        """What is known of a result before it is made. A fact that is false or empty is left out."""
        inventory = self.inventory
        data = inventory.datasets[dataset]
        constraints = inventory.constraints[constraint_set]
        scorers = [inventory.scorer(dataset, scorer) for scorer in system.scorers]
        models = [inventory.models(dataset, scorer) for scorer in scorers]
        targets = [display_name(by_role["target"].name) for by_role in models if "target" in by_role]
        facts = {
            "dataset": dataset,
            "system": name,
            "variant": constraint_set,
            "constraints": constraint_set,
            "not_run": inventory.obstacle(dataset, system),
            "subsample": data.subsample,
            "max_words": data.max_words,
            "target": ", ".join(dict.fromkeys(targets)),
            "pos": any(scorer.has_pos for scorer in scorers),
            "adjacent": bool(constraints.adjacent),
            "function": constraints.needs_tags,
            "gold_root": constraints.gold_root,
            "prior": bool(system.prior),
            "retag": system.retag,
        }
        if system.mismatch(data.language_code):
            facts |= {"suits": system.language, "language_code": data.language_code}
        if system.grammar and data.train:
            facts |= {"trained_on": data.train.file, "trained_up_to": system.grammar.max_words}
        return {key: value for key, value in facts.items() if value}
