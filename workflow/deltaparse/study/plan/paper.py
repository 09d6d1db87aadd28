"""The delta-energy paper: which results each of its tables and figures shows."""

from itertools import chain, combinations

from deltaparse.decode.constraints import Constraints
from deltaparse.errors import ConfigError
from deltaparse.files import resource_table
from deltaparse.study import Facts
from deltaparse.study.config import Only, Report
from deltaparse.study.plan.ablation import Ablation
from deltaparse.study.plan.inventory import NO_LEXICON, NO_TRAINING
from deltaparse.study.plan.results import Results
from deltaparse.systems import System

# The rows of Table 5.
_PERTURBED_DECODERS = {
    "released": Constraints(decoder="perturbed-released", gold_root=True),
    "corrected": Constraints(decoder="perturbed-corrected", gold_root=True),
    "corrected-no-root": Constraints(decoder="perturbed-corrected"),
}


def _narrowed(report: Report, only: Only, tabled: list[str]) -> Report:
    """The report without what `only` leaves out. If its dataset is left out, it moves to the first of `tabled`."""
    if not tabled and not report.dataset:
        raise ConfigError("config: datasets: none is left to make tables from")
    dataset = report.dataset
    if not dataset or (only.datasets and dataset not in only.datasets):
        dataset = tabled[0]
    changes: dict[str, object] = {"dataset": dataset}
    if only.datasets and report.example not in only.datasets:
        changes["example"] = dataset
    if only.systems:
        for key in ("system", "rival", "perturbed", "sampler"):
            if getattr(report, key) not in only.systems:
                changes[key] = None
        for key in ("paper", "ladder"):
            changes[key] = tuple(name for name in getattr(report, key) if name in only.systems)
        changes["effects"] = tuple(pair for pair in report.effects if set(pair) <= set(only.systems))
        changes["comparisons"] = tuple(combinations(only.systems, 2))
    return report.model_copy(update=changes)


class PaperPlan:
    """Most attributes are the rows of one table or figure. They are empty if config gives it nothing to show."""

    def __init__(self, results: Results) -> None:
        self._results, self._inventory = results, results.inventory
        config = self._inventory.config
        with_tables = [name for name, data in config.datasets.items() if data.tables]
        self.datasets = list(config.only.datasets or with_tables)
        """Those of Tables 4 and 5."""
        self.report = report = _narrowed(config.report, config.only, self.datasets)
        self.dataset = str(report.dataset)
        """That of the other tables and figures."""
        main = [self.dataset]

        self.ablation = Ablation(results, self.dataset, report.system) if report.system else None
        self.table1 = results.ask(main, self.listed("table1"))
        self.table2 = results.ask(main, self.listed("table2"))
        self.table3 = self.ablation.rows if self.ablation else []
        self.table4 = results.ask(self.datasets, self.listed("table4"))
        self.table5 = self._under_each_softmax(report.perturbed) if report.perturbed else []

        self.figure1: list[Facts] = []
        if report.system and report.example:
            self.figure1 = results.ask([report.example], [report.system])
        papers_own = [name for name in report.paper if name in self.listed("table1")]
        self.by_length = results.ask(main, papers_own) or self.table1
        """For Figures 2 and 3."""
        rivals = [(report.system, report.rival)] if report.system and report.rival else []
        self.figure4 = results.ask(main, chain(*rivals))

        self.grid = results.ask(main, self.listed("grid"), report.grid)
        main_systems = [name for name in (*report.paper, "adjacent") if name in self.listed("grid")]
        self.equal_terms = results.ask(main, main_systems, report.grid)
        """The paper's own systems under the grid's constraint sets, wherever the tables have them."""
        in_table4 = [name for name in main_systems if name in report.paper and name in self.listed("table4")]
        others = [name for name in self.datasets if name != self.dataset]
        self.equal_terms += results.ask(others, in_table4, report.grid, with_control=False)
        self.ladder = results.ask(main, report.ladder)
        self.effect_pairs = list(dict.fromkeys([*rivals, *report.effects]))
        """The pairs of systems whose Cohen's d is compared."""
        self.effects = results.ask(main, dict.fromkeys(chain(*self.effect_pairs)))
        self.sampler = self._of_the_sampler(report.sampler) if report.sampler else []

    def listed(self, table: str) -> list[str]:
        """The systems that a table lists. A grammar has no scores for Table 1 or the grid."""
        systems = self._inventory.systems
        names = self._inventory.config.only.systems
        if not names:
            names = tuple(name for name, system in systems.items() if table in system.tables)
        needs_scores = table in ("table1", "grid")
        return [name for name in names if systems[name].scores or not needs_scores]

    def _under_each_softmax(self, scorer: str) -> list[Facts]:
        """Perturbed masking's scores under each of its decoders. A row is named after its decoder."""
        for name, constraints in _PERTURBED_DECODERS.items():
            self._inventory.add_constraints(name, constraints)
        system = f"{scorer}-decoders"
        self._inventory.add_system(system, System.of(scorer, constraints="released", tables=()))
        rows = []
        for row in self._results.ask(self.datasets, [system], _PERTURBED_DECODERS):
            decoder = row["constraints"]
            published_as = "perturbed-masking" if decoder == "corrected" else None
            rows.append(row | self._results.shown(decoder, row["cite"], published_as))
        return rows

    def _of_the_sampler(self, name: str) -> list[Facts]:
        """The sampler's own system, then the same under each ablated constraint set, and then its true CMI."""
        system = self._inventory.systems[name]
        terms = tuple(term.model_copy(update={"quantity": "cmi"}) for term in system.scores)
        self._inventory.add_system(f"{name}-cmi", system.model_copy(update={"scores": terms, "tables": ()}))
        rows = self._results.ask([self.dataset], [name])
        if self.ablation:
            rows += self.ablation.under_its_sets(self._results, name)[1:]
        return rows + self._results.ask([self.dataset], [f"{name}-cmi"])

    @property
    def tested_pairs(self) -> list[tuple[str, str]]:
        """The pairs of systems that config compares, and every system of Table 4 against the report's."""
        pairs = list(self.report.comparisons)
        if main := self.report.system:
            pairs += [(name, main) for name in self.listed("table4") if name != main]
        return pairs

    @property
    def other_data(self) -> str | None:
        """What the main dataset is cited as, if that is none of the paper's. The run is then about that treebank."""
        cite = self._inventory.datasets[self.dataset].cite or self.dataset
        papers = {row["dataset"] for row in resource_table("published.tsv") if row["source"] == "delta-energy paper"}
        return None if cite in papers else cite

    def definitions(self) -> list[tuple[str, str]]:
        """The grid's constraint sets in words."""
        return [(name, self._inventory.constraints[name].in_words()) for name in self.report.grid]

    def left_out(self) -> list[str]:
        """In words, what cannot run on each dataset for want of a training file."""
        untrained = [row for row in self.table4 if row.get("not_run") in (NO_LEXICON, NO_TRAINING)]
        notices = []
        for dataset in self.datasets:
            if names := ", ".join(row["system"] for row in untrained if row["dataset"] == dataset):
                notices.append(f"{dataset} has no train treebank, so these are left out there: {names}")
        return notices
