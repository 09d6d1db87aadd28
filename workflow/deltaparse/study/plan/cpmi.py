"""The CPMI study: its datasets, and the readings of each scorer that its tables show.

A reading is one way from a scorer's matrices to a tree. Sets of readings have names:

- `headline` is the study's main one, and `released` is the same with the pooling of its released code;
- `variants` is every choice, and `languages` is those that are run on each language;
- `all` is whatever the tables show of a scorer on a dataset.
"""

from collections.abc import Collection, Iterable
from itertools import product
from typing import NamedTuple, get_args

from deltaparse.config.data import Dataset
from deltaparse.decode.constraints import Constraints
from deltaparse.methods.cpmi import LstmPmi, Pmi
from deltaparse.study import Facts
from deltaparse.study.plan.datasets import pud
from deltaparse.study.plan.results import Decoding, Results
from deltaparse.systems import Symmetrisation, System, Term

_DECODERS = ("projective", "mst")


class Reading(NamedTuple):
    quantity: str = "score"
    sign: str = "signed"
    symmetrise: Symmetrisation = "sum"
    decoder: str = "projective"


class CpmiPlan:
    """The lists of rows are empty if config gives their tables nothing to show."""

    def __init__(self, results: Results) -> None:
        self._results, self._inventory = results, results.inventory
        self._config = config = self._inventory.config.cpmi
        for decoder in _DECODERS:
            self._inventory.add_constraints(f"cpmi-{decoder}", Constraints(decoder=decoder))
        for language, release in config.releases.items():
            pud("cpmi.releases", language, release, self._inventory.datasets)

        datasets = self._inventory.datasets
        at_hand = [name for name in config.english if datasets[name].source.available]
        self.english = next(iter([*at_hand, *config.english]), "")
        """The English dataset: the first of config's choices that has a source."""
        self.languages = {self._dataset_of(language): config.label(language) for language in config.languages}
        """What tables call each language, by the name of its dataset."""

        self.headline: list[Facts] = []
        self.models: list[Facts] = []
        self.variants: list[Facts] = []
        if self.english and config.compare:
            english = [self.english]
            self.headline = self._rows(english, ["adjacent", *config.compare], "headline")
            self.models = self._rows(english, ["random"], "headline") + self.headline
            self.models += self._rows(english, self._with_method(["pos-pmi"]), "released")
            self.variants = self._rows(english, config.compare, "variants")

        self.by_language: list[Facts] = []
        if config.multilingual:
            scorers = ["adjacent", "random", config.multilingual]
            self.by_language = self._rows(self.languages, scorers, "languages")
            self.by_language += results.ask(self.languages, config.systems)

    def _dataset_of(self, language: str) -> str:
        """The name of the language's dataset, which is added if it is a PUD treebank."""
        inventory, config = self._inventory, self._config
        if language in inventory.config.datasets:
            return language
        release = config.releases.get(language, config.release)
        source = pud("cpmi.languages", language, release, inventory.datasets)
        # Random trees are drawn for the sentences that the model scores.
        scored = None
        if config.multilingual:
            scored = inventory.scorer(None, config.multilingual).subsample
        dataset = Dataset(
            source=source,
            max_words=config.max_words,
            subsample=config.subsample,
            lexicon="held-out" if config.subsample else None,
            scorers={"random": {"subsample": scored}},
            tables=False,
        )
        name = f"pud-{language.lower()}"
        inventory.datasets.setdefault(name, dataset)
        return name

    def _with_method(self, methods: Collection[str]) -> list[str]:
        """Those of the compared scorers that have one of these methods."""
        compared = self._config.compare
        scorers = {name: self._inventory.scorer(self.english, name) for name in compared}
        return [name for name, scorer in scorers.items() if scorer.method in methods]

    def trained_scorers(self) -> list[str]:
        """The probes and recurrent models that can be trained for the English dataset."""
        names = self._with_method(["pos-pmi", "lstm-pmi"])
        obstacles = {name: self._inventory.obstacle(self.english, System.of(name)) for name in names}
        return [name for name, obstacle in obstacles.items() if not obstacle]

    def _readings(self, dataset: str, name: str, readings: str) -> list[Reading]:
        scorer = self._inventory.scorer(dataset, name)
        if readings == "all":
            wanted = ["headline", "languages"]
            if name in self._config.compare and dataset == self.english:
                wanted.append("variants")
                if "released" in scorer.quantities:
                    wanted.append("released")
            found = (reading for part in wanted for reading in self._readings(dataset, name, part))
            return list(dict.fromkeys(found))
        if name == "random":
            return [Reading(symmetrise="none")]
        if readings == "released":
            return [Reading(quantity="released")]
        if readings == "headline" or name == "adjacent":
            return [Reading()]
        # A model that reads left to right scores one direction only, so all four symmetrisations are one.
        is_one_way = isinstance(scorer, LstmPmi) or (isinstance(scorer, Pmi) and scorer.causal)
        only_sums = is_one_way or readings == "languages"
        symmetrisations = ("sum",) if only_sums else get_args(Symmetrisation)
        choices = product(("signed", "abs"), symmetrisations, _DECODERS)
        return [Reading("score", *choice) for choice in choices]

    def decodings(self, dataset: str, scorer: str, readings: str) -> list[Decoding]:
        """A scorer under a named set of readings."""
        found = []
        for reading in self._readings(dataset, scorer, readings):
            term = Term(scorer=scorer, quantity=reading.quantity)
            is_absolute = reading.sign == "abs"
            system = System(scores=(term,), absolute=is_absolute, symmetrise=reading.symmetrise)
            constraints = f"cpmi-{reading.decoder}"
            facts = self._results.facts(dataset, f"cpmi-{scorer}", system, constraints)
            facts["variant"] = "-".join(reading)
            facts |= {"sign": reading.sign, "symmetrise": reading.symmetrise}
            facts["decoder"] = reading.decoder
            found.append((system, facts))
        return found

    def _rows(self, datasets: Iterable[str], scorers: Iterable[str], readings: str) -> list[Facts]:
        rows = []
        for dataset, scorer in product(datasets, scorers):
            cite = dataset if readings == "languages" else "wsj-22"
            is_multilingual = readings == "languages" and scorer == self._config.multilingual
            published_name = "cpmi" if is_multilingual else scorer
            label = f"{scorer} (released pooling)" if readings == "released" else scorer
            released_quantity = self._inventory.scorer(dataset, scorer).quantities[-1]
            for system, facts in self.decodings(dataset, scorer, readings):
                published_as = None
                is_summed = system.symmetrise == "sum" or scorer == "random"
                if is_summed and system.scores[0].quantity == released_quantity:
                    published_as = f"{published_name} {facts['sign']} {facts['decoder']}"
                row = self._results.row(facts, file=f"{scorer}/cpmi/all")
                rows.append(row | self._results.shown(label, cite, published_as))
        return rows
