"""Each rule's `params.settings`: what its script uses and no more, so that a job runs again exactly when it must.

Snakemake sees a script change, but not the library. So cheap rules carry one digest of the library's code, and those
that scoring waits for carry a version instead. A user's own files are named by their `content`, since one that is
copied in may bring an old modification time. `locations` is what differs between machines or is secret: no record
has it.
"""

import json
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.files import PACKAGE, public_url, remembered, remembered_sha256
from deltaparse.hashes import canonical, code_digest, sha256
from deltaparse.methods.base import Scorer
from deltaparse.methods.custom import Custom
from deltaparse.methods.shipped import EncoderParser, shipped_weights
from deltaparse.models.hub import display_name, folder_revision, is_folder
from deltaparse.study.plan.inventory import Inventory
from deltaparse.study.plan.results import Decoding
from deltaparse.study.runs.faults import FAULTS

Values = dict[str, Any]
# Raise this when the same settings give other sentences, or another lexicon.
SELECTION_VERSION = 1
# Raise this when the same settings give other weights.
TRAINING_VERSION = 1


@cache
def _library_digest() -> str:
    """Parsing the library takes seconds, which every job on a cluster would spend again."""
    state = [code_digest(PACKAGE), sys.version]
    return remembered(state, lambda: code_digest(PACKAGE, exact=False))


def in_order(settings: Values) -> Values:
    """The settings as plain values with sorted keys. Snakemake would take another order for a change."""
    plain: Values = json.loads(canonical(settings))
    return plain


def with_library(settings: Values) -> Values:
    """Add the digest of the library's code, so that the job runs again after any change to it."""
    return in_order(settings | {"code": _library_digest()})


def cheap(**settings: Any) -> Callable[[Any], Values]:
    """The settings of a cheap job, such as a table or a figure, which runs again whenever the library changes.

    The digest takes a moment, so this gives Snakemake a function, which it calls only for the jobs that it needs.
    """
    return lambda wildcards: with_library(settings)


def _portable(path: str) -> str:
    """A path as a record may hold it: without the folders of this machine."""
    return PurePosixPath(path).name if path.startswith(("~", "/")) else path


def _one_or_all(change: Callable[[str], str], given: str | Sequence[str]) -> str | list[str]:
    return change(given) if isinstance(given, str) else list(map(change, given))


class Settings:
    """The settings of the rules that all studies share. A method that takes `wildcards` is for the rule of its name."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.config = inventory.config

    def download(self, wildcards: Any) -> Values:
        source = self.inventory.treebanks[wildcards.treebank]
        settings: Values = {
            "sha256": source.sha256 or source.pin.get("sha256"),
            "converter": source.converter,
        }
        if source.path:
            files = [file for file in source.local_files() if file.is_file()]
            settings["path"] = _one_or_all(_portable, source.path)
            settings["content"] = list(map(remembered_sha256, files))
            settings["locations"] = {"path": source.path}
        else:
            url = source.address or ""
            settings["url"] = _one_or_all(public_url, url)
            settings["mirrored"] = source.mirrored
            settings["locations"] = {"url": url}
        if source.ud:
            settings["treebank"] = source.repository
            settings["tag"] = source.tag
            settings["licence"] = source.pin.get("licence")
        if source.ud and not source.pin:
            settings["listing"] = source.listing
        return in_order(settings)

    def model(self, wildcards: Any) -> Values:
        model = self.inventory.model_files[wildcards.model]
        settings = model.model_dump()
        settings["name"] = display_name(model.name)
        settings["locations"] = {"model": model.name}
        if is_folder(model.name):
            settings["content"] = folder_revision(model.name)
        return in_order(settings)

    def naming(self, treebank: str) -> Values:
        """The setting by which a job's errors name the user's own file, and not its copy in the results."""
        source = self.inventory.treebanks[treebank]
        return {"locations": {"treebank": ", ".join(source.paths) or source.file}}

    def selection(self, wildcards: Any) -> Values:
        data = self.inventory.datasets[wildcards.dataset]
        settings = data.model_dump(include={"max_words", "min_words", "subsample"})
        settings |= {"seed": self.config.sample_seed, "version": SELECTION_VERSION}
        return in_order(settings | self.naming(data.source.name))

    def lexicon(self, wildcards: Any) -> Values:
        dataset = wildcards.get("dataset")
        treebank = self.inventory.datasets[dataset].source.name if dataset else wildcards.treebank
        settings: Values = {"version": SELECTION_VERSION}
        if scored := self.inventory.scored_with_lexicon.get(dataset):
            settings |= {"scored": scored, "sample_seed": self.config.sample_seed}
        return in_order(settings | self.naming(treebank))

    def grammar(self, wildcards: Any) -> Values:
        system = self.inventory.systems[wildcards.system]
        settings = {"training": system.model_dump(mode="json")["grammar"], "version": TRAINING_VERSION}
        return in_order(settings | self.naming(wildcards.treebank))

    @property
    def _device(self) -> str:
        if self.config.require_gpu and self.config.device == "auto":
            return "gpu"
        return self.config.device

    def _running(self, dataset: str, scorer: Scorer) -> Values:
        """How and where a job runs the scorer's models."""
        models = self.inventory.models(dataset, scorer)
        locations = {role: model.name for role, model in models.items()}
        locations |= {"device": self._device, "method": scorer.method}
        return {"precision": scorer.precision or self.config.precision, "locations": locations}

    def training(self, wildcards: Any) -> Values:
        scorer = self.inventory.scorer(wildcards.dataset, wildcards.scorer)
        settings = scorer.model_dump(mode="json", include={"method", "training"})
        settings |= {"seed": self.config.sample_seed, "version": TRAINING_VERSION}
        return in_order(settings | self._running(wildcards.dataset, scorer))

    def encoding(self, model: Model, precision: Precision | None = None) -> Values:
        """How and where a job runs a model whose states it reads."""
        return {
            "seed": self.config.sample_seed,
            "version": TRAINING_VERSION,
            "precision": precision or self.config.precision,
            "locations": {"encoder": model.name, "device": self._device},
        }

    def heads(self, wildcards: Any) -> Values:
        scorer = self.inventory.scorer(None, wildcards.scorer)
        assert isinstance(scorer, EncoderParser)
        settings = self.encoding(self.config.model(scorer.encoder), scorer.precision)
        settings["scorer"] = scorer.recipe()
        if teacher := self.inventory.teacher(scorer):
            settings["teacher"] = teacher.recipe() | {"precision": teacher.precision}
            settings["locations"]["teacher"] = self.config.model(teacher.encoder).name
        return in_order(settings)

    def scoring(self, wildcards: Any) -> Values:
        scorer = self.inventory.scorer(wildcards.dataset, wildcards.scorer)
        settings = {
            "scorer": scorer.recorded(),
            "version": scorer.version,
            "mended": len(FAULTS),
            "seed": int(wildcards.seed),
            "sample_seed": self.config.sample_seed,
            "shard": int(wildcards.shard) - 1,
            "shards": int(wildcards.shards),
        }
        if isinstance(scorer, EncoderParser) and "heads" not in scorer.needs:
            settings["code"] = sha256(shipped_weights(scorer.shipped_name))
        if isinstance(scorer, Custom):
            settings["code"] = scorer.code
        return in_order(settings | self._running(wildcards.dataset, scorer))

    def decoding(self, decodings_of: Callable[..., list[Decoding]]) -> Callable[[Any], Values]:
        """For a rule that decodes trees. `decodings_of` takes the rule's wildcards, and says what to decode."""
        return lambda wildcards: self._decoding(wildcards.dataset, decodings_of(**wildcards))

    def _decoding(self, dataset: str, decodings: list[Decoding]) -> Values:
        inventory = self.inventory
        variants = {}
        for system, facts in decodings:
            constraints = inventory.constraints[facts["constraints"]]
            variants[facts["variant"]] = {
                "system": system.model_dump(mode="json", exclude={"tables", "constraints", "language"}),
                "constraints": constraints.model_dump(mode="json", exclude_defaults=True),
            }

        # The variants of one file share their scorers.
        first_system, _ = decodings[0]
        scorers = {name: inventory.scorer(dataset, name) for name in first_system.scorers}
        described = []
        for name, scorer in scorers.items():
            models = [display_name(model.name) for model in inventory.models(dataset, scorer).values()]
            described.append({"name": name, "settings": scorer.recorded(), "models": models})
        subsamples = [scorer.subsample for scorer in scorers.values() if scorer.subsample]
        settings = {
            "variants": variants,
            "facts": [facts for _, facts in decodings],
            "scorers": described,
            "directed": [name for name, scorer in scorers.items() if scorer.is_directed],
            "seeds": self._seeds(list(scorers.values())),
            "subsample": min(subsamples, default=None),
            "sample_seed": self.config.sample_seed,
        }
        return with_library(settings)

    def _seeds(self, scorers: Sequence[Scorer]) -> list[int]:
        """Config's seeds if a scorer draws at random, and otherwise one for each time that it was trained."""
        for scorer in scorers:
            if scorer.sampled:
                return self.inventory.seeds(scorer)
        return list(range(max((scorer.trained_seeds for scorer in scorers), default=1)))
