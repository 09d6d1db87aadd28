"""A profile's plan: its models, and the `params.settings` of its rules."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from deltaparse.config.data import Model
from deltaparse.files import project_file, remembered_sha256
from deltaparse.hashes import sha256
from deltaparse.methods.one_pass import CoTraining
from deltaparse.pairs.sources import local_files, pins_of
from deltaparse.profile import DATASET, REFERENCE, samples
from deltaparse.study.plan.inventory import Inventory, model_file, model_label, require_plain_path
from deltaparse.study.plan.settings import Settings, Values, in_order, with_library

# Raise this when the same settings give other trees straight from a model.
VERSION = 1
# Raise this when the same settings give other items, or other verdicts on them.
PAIRS_VERSION = 3
_STEP = re.compile(r"(?:step|checkpoint)[-_]?(\d+)")


def _place_in_training(model: Model) -> tuple[str, int | None] | None:
    """The model of which this is a revision or a checkpoint, and its training step if its name has one."""
    if model.revision:
        step = _STEP.search(model.revision)
        return model.name, int(step[1]) if step else None
    folder = Path(model.name)
    if step := _STEP.fullmatch(folder.name):
        return folder.absolute().parent.name, int(step[1])
    return None


class ProfilePlan:
    """A method that takes `wildcards` gives the settings of the rule of its name."""

    def __init__(self, inventory: Inventory) -> None:
        self._inventory = inventory
        self._settings = Settings(inventory)
        self._profile = profile = inventory.config.profile
        self.models: dict[str, Model] = {}
        """By the names of their files."""
        for reference in profile.models:
            model = inventory.config.model(reference)
            self.models[model_file(model)] = model
            inventory.add_model(reference)
        for number, path in enumerate(profile.pairs or ()):
            require_plain_path(f"profile.pairs.{number}", path)
        if self.models:
            samples.require_one_language(profile)
            inventory.add_dataset(DATASET, samples.dataset(profile))

    @property
    def labels(self) -> dict[str, str]:
        """What each model is called, by the name of its file. Two folders of one name get their files' names."""
        labels = {file: model_label(model) for file, model in self.models.items()}
        times = Counter(labels.values())
        return {file: label if times[label] == 1 else file for file, label in labels.items()}

    @property
    def facts(self) -> Values:
        """The facts that all the trees share."""
        data = self._inventory.datasets[DATASET]
        return {"dataset": DATASET, "subsample": data.subsample or 0, "max_words": data.max_words or 0}

    @property
    def samples(self) -> Values:
        """What the notes under the table say of the data."""
        data = self._inventory.datasets[DATASET]
        return data.model_dump(include={"subsample", "min_words", "max_words"}) | {
            "treebank": data.source.file,
            "suites": [Path(name).name for name in samples.suites(self._profile)],
            "language": samples.language(self._profile),
            "items": samples.items_of_each_suite(self._profile),
        }

    @property
    def reference(self) -> str | None:
        """The hash of the reference profile, if this profile takes the same samples."""
        profile = self._profile
        has_other_trees = profile.full or profile.treebank or self._inventory.config.sample_seed
        if has_other_trees or samples.suites(profile) != ("blimp",):
            return None
        return sha256(project_file(REFERENCE))

    @property
    def steps(self) -> dict[str, tuple[str, int | None]]:
        """By label, the place in training of each model that is one of several revisions."""
        places = {self.labels[file]: _place_in_training(model) for file, model in self.models.items()}
        revisions = Counter(place[0] for place in places.values() if place)
        return {label: place for label, place in places.items() if place and revisions[place[0]] > 1}

    def text(self, wildcards: Any) -> Values:
        return in_order(self._settings.naming(self._inventory.datasets[DATASET].source.name))

    def suites(self, wildcards: Any) -> Values:
        names = samples.suites(self._profile)
        sources = []
        for name in names:
            if pins := pins_of(name):
                hashes = [pin["sha256"] for pin in pins]
                sources.append({"name": name, "sha256": hashes, "licence": pins[0]["licence"]})
            else:
                hashes = [remembered_sha256(file) for file in local_files(name) if file.is_file()]
                sources.append({"name": Path(name).name, "sha256": hashes})
        settings = {
            "sources": sources,
            "sample": samples.items_of_each_suite(self._profile),
            "seed": self._inventory.config.sample_seed,
            "version": PAIRS_VERSION,
            "locations": {"names": names},
        }
        return in_order(settings)

    def _of_model(self, wildcards: Any) -> Values:
        model = self.models[wildcards.model]
        facts = self.facts | {"system": model_label(model)}
        return self._settings.encoding(model) | {"facts": facts}

    def direct(self, wildcards: Any) -> Values:
        return in_order(self._of_model(wildcards) | {"version": VERSION})

    def layers(self, wildcards: Any) -> Values:
        settings = self._of_model(wildcards)
        settings["training"] = CoTraining.model_validate(samples.training(self._profile)).recorded()
        settings["untrained"] = wildcards.weights == "random"
        settings["facts"]["system"] += f", layers with {wildcards.weights} weights"
        return in_order(settings)

    def pairs(self, wildcards: Any) -> Values:
        settings = {"version": PAIRS_VERSION, "language": samples.language(self._profile)}
        return in_order(self._of_model(wildcards) | settings)

    def counts(self, wildcards: Any) -> Values:
        return with_library({"locations": {"encoder": self.models[wildcards.model].name}})
