"""The `params.settings` of the profile's rules."""

import re
from collections import Counter
from pathlib import Path
from typing import Any

from deltaparse.files import project_file, remembered_sha256
from deltaparse.hashes import sha256
from deltaparse.methods.one_pass import CoTraining
from deltaparse.pairs.sources import local_files, pins_of
from deltaparse.study import model_label, profile
from deltaparse.study.settings import Settings, Values, cheap, in_order

# Raise these when the same settings give other trees straight from a model; or other items, or verdicts on them.
VERSION, PAIRS_VERSION = 1, 2


class ProfileSettings(Settings):
    @property
    def labels(self) -> dict[str, str]:
        """What each model is called, by the name of its file. Two folders of one name get their files' names."""
        labels = {file: model_label(model) for file, model in self.study.profiled.items()}
        return {file: label if list(labels.values()).count(label) == 1 else file for file, label in labels.items()}

    @property
    def facts(self) -> Values:
        """Those that all the trees share."""
        data = self.study.datasets[profile.DATASET]
        return {"dataset": profile.DATASET, "subsample": data.subsample or 0, "max_words": data.max_words or 0}

    @property
    def samples(self) -> Values:
        """For the notes under the table."""
        settings, data = self.config.profile, self.study.datasets[profile.DATASET]
        names = [Path(name).name for name in profile.suites(settings)]
        selection = data.model_dump(include={"subsample", "min_words", "max_words"})
        selection |= {"treebank": data.source.file, "suites": names, "language": profile.language(settings)}
        return selection | {"items": profile.items_of_each_suite(settings)}

    @property
    def reference(self) -> str | None:
        """The hash of the reference profile, if this one has its samples."""
        settings = self.config.profile
        if settings.full or settings.treebank or self.config.sample_seed or profile.suites(settings) != ("blimp",):
            return None
        return sha256(project_file(profile.REFERENCE))

    @property
    def steps(self) -> dict[str, tuple[str, int | None]]:
        """By label: the model of which it is one of several revisions, and the training step if its name has one."""
        found = {}
        for file, model in self.study.profiled.items():
            path = Path(model.name)
            if model.revision:
                step = re.search(r"(?:step|checkpoint)[-_]?(\d+)", model.revision)
                found[self.labels[file]] = model.name, int(step[1]) if step else None
            elif step := re.fullmatch(r"(?:step|checkpoint)[-_]?(\d+)", path.name):
                found[self.labels[file]] = path.absolute().parent.name, int(step[1])
        counts = Counter(family for family, _ in found.values())
        return {label: place for label, place in found.items() if counts[place[0]] > 1}

    def text(self, wildcards: Any) -> Values:
        return in_order(self._named(self.study.datasets[profile.DATASET].source.name))

    def _of_model(self, wildcards: Any) -> Values:
        model = self.study.model_files[wildcards.model]
        return self._encoding(model, None) | {"facts": self.facts | {"system": model_label(model)}}

    def suites(self, wildcards: Any) -> Values:
        names, sources = profile.suites(self.config.profile), []
        for name in names:
            if pins := pins_of(name):
                sources.append({"name": name, "sha256": [pin["sha256"] for pin in pins], "licence": pins[0]["licence"]})
            else:
                hashes = [remembered_sha256(file) for file in local_files(name) if file.is_file()]
                sources.append({"name": Path(name).name, "sha256": hashes})
        sample = {"sample": profile.items_of_each_suite(self.config.profile), "seed": self.config.sample_seed}
        return in_order({"sources": sources, "locations": {"names": names}, "version": PAIRS_VERSION, **sample})

    def direct(self, wildcards: Any) -> Values:
        return in_order(self._of_model(wildcards) | {"version": VERSION})

    def layers(self, wildcards: Any) -> Values:
        training = CoTraining.model_validate(profile.training(self.config.profile)).recorded()
        settings = self._of_model(wildcards) | {"training": training, "untrained": wildcards.weights == "random"}
        settings["facts"]["system"] += f", layers with {wildcards.weights} weights"
        return in_order(settings)

    def pairs(self, wildcards: Any) -> Values:
        language = profile.language(self.config.profile)
        return in_order(self._of_model(wildcards) | {"version": PAIRS_VERSION, "language": language})

    def counts(self, wildcards: Any) -> Values:
        return cheap(locations={"encoder": self.study.model_files[wildcards.model].name})(wildcards)
