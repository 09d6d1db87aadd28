"""Each rule's `params.settings`: what its script uses and no more, so that a job runs again exactly when it must.

Snakemake sees a script change, but not the library. So cheap rules carry one digest of the library's code, and those
that scoring waits for carry a version instead. A user's own files are named by their `content`, since one that is
copied in may bring an old modification time. `locations` is what differs between machines or is secret: no record
has it.
"""

import json
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.files import PACKAGE, public_url, remembered_sha256
from deltaparse.hashes import canonical, code_digest, sha256
from deltaparse.methods.base import Scorer
from deltaparse.methods.custom import Custom
from deltaparse.methods.one_pass import CoTraining
from deltaparse.methods.shipped import EncoderParser, shipped_weights
from deltaparse.models.hub import display_name, folder_revision, is_folder
from deltaparse.study import Study
from deltaparse.study.faults import FAULTS
from deltaparse.study.plan import Decoding

Values = dict[str, Any]
# Raise these when the same settings give other sentences or another lexicon, or other weights.
SELECTION_VERSION, TRAINING_VERSION = 1, 1


@cache
def _code() -> str:
    return code_digest(PACKAGE, exact=False)


def in_order(settings: Values) -> Values:
    """Snakemake would take another order of the keys for a change."""
    plain: Values = json.loads(canonical(settings))
    return plain


def cheap(**settings: Any) -> Callable[[Any], Values]:
    """For a table or a figure."""
    return lambda wildcards: in_order(settings | {"code": _code()})


def _portable(path: str) -> str:
    """A path as a record may hold it."""
    return PurePosixPath(path).name if path.startswith(("~", "/")) else path


def _one_or_all(change: Callable[[str], str], given: str | Sequence[str]) -> str | list[str]:
    return change(given) if isinstance(given, str) else list(map(change, given))


class Settings:
    """The public methods take a rule's wildcards."""

    def __init__(self, study: Study) -> None:
        self.study, self.config = study, study.config

    def download(self, wildcards: Any) -> Values:
        source = self.study.treebanks[wildcards.treebank]
        settings: Values = {"sha256": source.sha256 or source.pin.get("sha256"), "converter": source.converter}
        if source.path:
            settings |= {"path": _one_or_all(_portable, source.path), "locations": {"path": source.path}}
            settings["content"] = [remembered_sha256(file) for file in source.local_files() if file.is_file()]
        else:
            url = source.address or ""
            settings |= {"url": _one_or_all(public_url, url), "mirrored": source.mirrored, "locations": {"url": url}}
        if source.ud and not source.pin:
            settings["listing"] = source.listing
        if source.ud:
            settings |= {"treebank": source.repository, "tag": source.tag, "licence": source.pin.get("licence")}
        return in_order(settings)

    def model(self, wildcards: Any) -> Values:
        model = self.study.model_files[wildcards.model]
        settings = model.model_dump() | {"name": display_name(model.name), "locations": {"model": model.name}}
        return in_order(settings | ({"content": folder_revision(model.name)} if is_folder(model.name) else {}))

    def _named(self, treebank: str) -> Values:
        """So that an error names the user's own file."""
        source = self.study.treebanks[treebank]
        return {"locations": {"treebank": ", ".join(source.paths) or source.file}}

    def selection(self, wildcards: Any) -> Values:
        data = self.study.datasets[wildcards.dataset]
        settings = data.model_dump(include={"max_words", "min_words", "subsample"}) | self._named(data.source.name)
        return in_order(settings | {"seed": self.config.sample_seed, "version": SELECTION_VERSION})

    def lexicon(self, wildcards: Any) -> Values:
        treebank = wildcards.get("treebank") or self.study.datasets[wildcards.dataset].source.name
        settings: Values = {"version": SELECTION_VERSION} | self._named(treebank)
        if scored := self.study.scored_with_lexicon.get(wildcards.get("dataset")):
            settings |= {"scored": scored, "sample_seed": self.config.sample_seed}
        return in_order(settings)

    def grammar(self, wildcards: Any) -> Values:
        training = self.study.systems[wildcards.system].model_dump(mode="json")["grammar"]
        return in_order({"training": training, "version": TRAINING_VERSION} | self._named(wildcards.treebank))

    @property
    def _device(self) -> str:
        return "gpu" if self.config.require_gpu and self.config.device == "auto" else self.config.device

    def _running(self, dataset: str, scorer: Scorer) -> Values:
        """How and where a job runs the scorer's models."""
        config, models = self.config, self.study.models(dataset, scorer)
        locations = {role: model.name for role, model in models.items()}
        locations |= {"device": self._device, "method": scorer.method}
        return {"precision": scorer.precision or config.precision, "locations": locations}

    def training(self, wildcards: Any) -> Values:
        scorer = self.study.scorer(wildcards.dataset, wildcards.scorer)
        settings = scorer.model_dump(mode="json", include={"method", "training"})
        settings |= {"seed": self.config.sample_seed, "version": TRAINING_VERSION}
        return in_order(settings | self._running(wildcards.dataset, scorer))

    def _encoding(self, model: Model, precision: Precision | None) -> Values:
        locations = {"encoder": model.name, "device": self._device}
        settings = {"seed": self.config.sample_seed, "version": TRAINING_VERSION, "locations": locations}
        return settings | {"precision": precision or self.config.precision}

    def heads(self, wildcards: Any) -> Values:
        scorer = self.study.scorer(None, wildcards.scorer)
        assert isinstance(scorer, EncoderParser)
        encoding = self._encoding(self.config.model(scorer.encoder), scorer.precision)
        if teacher := self.study.teacher(scorer):
            encoding["teacher"] = teacher.recipe() | {"precision": teacher.precision}
            encoding["locations"]["teacher"] = self.config.model(teacher.encoder).name
        return in_order({"scorer": scorer.recipe()} | encoding)

    def layers(self, wildcards: Any) -> Values:
        layers, model = self.config.languages.layers, self.study.model_files[wildcards.model]
        data, name = self.study.datasets[str(layers.dataset)], display_name(model.name)
        training = CoTraining.model_validate({"texts": [{"source": data.train, "sentences": layers.sentences}]})
        facts: Values = {"dataset": layers.dataset, "system": name, "label": name, "constraints": "projective"}
        facts |= {"subsample": data.subsample or 0, "max_words": data.max_words or 0}
        return in_order({"training": training.recorded(), "facts": facts} | self._encoding(model, None))

    def scoring(self, wildcards: Any) -> Values:
        scorer = self.study.scorer(wildcards.dataset, wildcards.scorer)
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

    def decoding(self, plan: Callable[..., list[Decoding]]) -> Callable[[Any], Values]:
        """`plan` is a function of `deltaparse.study.plan`, whose arguments are the rule's wildcards."""
        return lambda wildcards: self._decoding(wildcards.dataset, plan(self.study, **wildcards))

    def _decoding(self, dataset: str, decodings: list[Decoding]) -> Values:
        """The variants of one file share their scorers."""
        study, variants, described = self.study, {}, []
        for system, facts in decodings:
            variants[facts["variant"]] = {
                "system": system.model_dump(mode="json", exclude={"tables", "constraints", "language"}),
                "constraints": study.constraints[facts["constraints"]].model_dump(mode="json", exclude_defaults=True),
            }
        scorers = {name: study.scorer(dataset, name) for name in decodings[0][0].scorers}
        for name, scorer in scorers.items():
            models = [display_name(model.name) for model in study.models(dataset, scorer).values()]
            described.append({"name": name, "settings": scorer.recorded(), "models": models})
        sampled = [scorer for scorer in scorers.values() if scorer.sampled]
        trained_seeds = max((scorer.trained_seeds for scorer in scorers.values()), default=1)
        settings = {
            "variants": variants,
            "facts": [facts for _, facts in decodings],
            "scorers": described,
            "directed": [name for name, scorer in scorers.items() if scorer.is_directed],
            "seeds": study.seeds(sampled[0]) if sampled else list(range(trained_seeds)),
            "subsample": min((scorer.subsample for scorer in scorers.values() if scorer.subsample), default=None),
            "sample_seed": self.config.sample_seed,
        }
        return in_order(settings | {"code": _code()})
