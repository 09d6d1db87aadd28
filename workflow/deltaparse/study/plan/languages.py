"""Our own study of many languages, and of a model's layers."""

from typing import Any

from deltaparse.config.data import FEWEST_WORDS, Dataset, Source, language_of_file
from deltaparse.files import resource_table
from deltaparse.methods.one_pass import CoTraining
from deltaparse.methods.shipped import EncoderParser
from deltaparse.models.hub import display_name
from deltaparse.study import Facts
from deltaparse.study.plan.datasets import pud
from deltaparse.study.plan.results import Results
from deltaparse.study.plan.settings import Settings, Values, in_order

_KEPT_SENTENCES = 200
_RELEASE_OF_SMALL = "2.11"


def _is_a_treebank(name: str) -> bool:
    """Whether it is one of the UD treebanks that the package has pinned, as Faroese-OFT is."""
    return any(pin["repo"] == f"UD_{name}" for pin in resource_table("pins.tsv"))


def _is_whole(data: Dataset) -> bool:
    return not (data.max_words or data.subsample) and data.min_words == FEWEST_WORDS


class LanguagesPlan:
    def __init__(self, results: Results) -> None:
        self._results, self._inventory = results, results.inventory
        self.config = config = self._inventory.config.languages
        own_names = self._inventory.config.datasets
        small = [name for name in config.compare if _is_a_treebank(name) and name not in own_names]
        for language, release in config.releases.items():
            if not _is_a_treebank(language):
                pud("languages.releases", language, release, self._inventory.datasets)

        self.small = {treebank: self._test_file(treebank) for treebank in small}
        """The name of the dataset of each treebank that is in the group of small ones."""
        languages = [language for language in config.compare if language not in small]
        self.compared = {language: self._whole_treebank(language) for language in languages}
        """The name of each language's dataset."""
        kept = self.compared if config.kept else {}
        self.samples = [self._sample_of(language) for language in kept]
        """The datasets on which an archive keeps trees."""

        self.layered: list[str] = []
        """The files of the models whose layers are measured. There are none without the data."""
        self.level: list[Facts] = []
        """The row that is drawn as a level line beside the layers."""
        data = self._inventory.datasets.get(config.layers.dataset or "")
        if data and data.source.available and data.train and data.train.available:
            self.layered = list(dict.fromkeys(map(self._inventory.add_model, config.layers.models)))
            if config.control:
                self.level = self.rows(str(config.layers.dataset), (config.control,))

    def rows(self, dataset: str, systems: tuple[str, ...] | None = None) -> list[Facts]:
        """These systems, or else all the study's. It sets them against one of them, and so needs no other control."""
        is_small = dataset in self.small.values()
        of_its_group = self.config.small_systems if is_small else self.config.systems
        return self._results.ask([dataset], systems or of_its_group, with_control=False)

    def _test_file(self, treebank: str) -> str:
        """The name of a new dataset that has all of a UD treebank's test file."""
        release = self.config.releases.get(treebank, _RELEASE_OF_SMALL)
        name = f"whole-{treebank.lower()}"
        source = Source(ud=treebank, release=release)
        self._inventory.add_dataset(name, Dataset(source=source, tables=False))
        return name

    def small_count_files(self) -> dict[str, str]:
        """The file of counts for each of the small treebanks."""
        return {treebank: f"counts/{name}.parquet" for treebank, name in self.small.items()}

    def _whole_treebank(self, language: str) -> str:
        """The name of a dataset that has all of the language's PUD treebank, which is added if there is none."""
        configured = self._inventory.config.datasets
        if language in configured:
            return language
        release = self.config.releases.get(language, self.config.release)
        source = pud("languages.compare", language, release, self._inventory.datasets)
        for name, data in configured.items():
            if data.source.name == source.name and _is_whole(data):
                return name
        name = f"whole-pud-{language.lower()}"
        self._inventory.add_dataset(name, Dataset(source=source, tables=False))
        return name

    def _sample_of(self, language: str) -> str:
        whole = self._inventory.datasets[self.compared[language]]
        size = min(whole.subsample or _KEPT_SENTENCES, _KEPT_SENTENCES)
        name = f"{language.lower()}-{_KEPT_SENTENCES}"
        sample = whole.model_copy(update={"subsample": size, "tables": False})
        self._inventory.add_dataset(name, sample)
        return name

    def count_files(self) -> dict[str, dict[str, str]]:
        """The file of counts for each language, and for each dataset that is shown beside them."""
        return {
            "languages": {label: f"counts/{name}.parquet" for label, name in self.compared.items()},
            "beside": {name: f"counts/{name}.parquet" for name in self.config.beside},
        }

    def unseen(self) -> list[str]:
        """The compared languages in which no system has training text. There are none if that cannot be told."""
        inventory = self._inventory
        seen = set()
        for system in self.config.systems:
            for name in inventory.systems[system].scorers:
                scorer = inventory.scorer(None, name)
                if isinstance(scorer, EncoderParser) and scorer.training:
                    seen |= {language_of_file(text.source.file) for text in scorer.training.texts}
        if not seen or None in seen:
            return []
        codes = {label: inventory.datasets[name].language_code for label, name in self.compared.items()}
        return [label for label, code in codes.items() if code and code not in seen]

    def layer_settings(self, wildcards: Any) -> Values:
        """The settings of the job that parses from each layer of one model."""
        layers = self.config.layers
        model = self._inventory.model_files[wildcards.model]
        data = self._inventory.datasets[str(layers.dataset)]
        text = {"source": data.train, "sentences": layers.sentences}
        facts = {
            "dataset": layers.dataset,
            "system": display_name(model.name),
            "label": display_name(model.name),
            "constraints": "projective",
            "subsample": data.subsample or 0,
            "max_words": data.max_words or 0,
        }
        training = CoTraining.model_validate({"texts": [text]})
        settings = {"training": training.recorded(), "facts": facts}
        return in_order(settings | Settings(self._inventory).encoding(model))
