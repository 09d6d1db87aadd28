"""Each rule's `params.settings`: what its step uses and no more, so that a job runs again exactly when it must.

They are JSON with sorted keys, because Snakemake would take another order for a change. Snakemake cannot see the
library change, so cheap steps carry a digest of their code. Steps that scoring waits for carry a version instead.
A user's own files are named by their `content`, since one that is copied in may bring an old modification time.
"""

from collections.abc import Callable, Sequence
from dataclasses import asdict
from functools import cache
from pathlib import PurePosixPath
from typing import Any

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.config.scorers import Custom, OnePass, Scorer
from deltaparse.config.scorers.base import ROLES
from deltaparse.config.scorers.one_pass import SHIPPED_HEADS, CoTraining
from deltaparse.files import PACKAGE, canonical, code_digest, project_file, public_url, remembered_sha256, sha256
from deltaparse.models.hub import display_name, folder_revision, is_folder
from deltaparse.pipeline.study import Study
from deltaparse.pipeline.variants import Variant, of_layers

# Raise these when the same settings give other sentences or another lexicon, or other weights.
SELECTION_VERSION, TRAINING_VERSION = 1, 1
_DECODING_CODE = (
    *("decode", "parsing.py", "pipeline/decode.py"),
    *("grammar/chart.py", "grammar/dmv.py", "scorers/baselines.py", "scorers/rules.py", "scorers/word_order.py"),
)


@cache
def _code(*parts: str) -> str:
    return code_digest(*(PACKAGE / part for part in parts), exact=False)


def portable(path: str) -> str:
    """A path as a record may hold it."""
    return PurePosixPath(path).name if path.startswith(("~", "/")) else path


def _each(change: Callable[[str], str], given: str | Sequence[str]) -> str | list[str]:
    return change(given) if isinstance(given, str) else list(map(change, given))


class Settings:
    """Methods take a rule's wildcards. `locations` is what differs between machines or is secret: no record has it."""

    def __init__(self, study: Study) -> None:
        self.study, self.config = study, study.config

    def none(self, wildcards: Any) -> str:
        return canonical({})

    def download(self, wildcards: Any) -> str:
        source = self.study.treebanks[wildcards.treebank]
        settings: dict[str, Any] = {"sha256": source.sha256 or source.pin.get("sha256"), "converter": source.converter}
        if source.path:
            settings |= {"path": _each(portable, source.path), "locations": {"path": source.path}}
            settings["content"] = [remembered_sha256(file) for file in source.local_files() if file.is_file()]
        else:
            url = source.address or ""
            settings |= {"url": _each(public_url, url), "mirrored": source.mirrored, "locations": {"url": url}}
        if source.ud and not source.pin:
            settings["listing"] = source.listing
        if source.ud:
            settings |= {"treebank": source.repository, "tag": source.tag, "licence": source.pin.get("licence")}
        return canonical(settings)

    def model(self, wildcards: Any) -> str:
        model = self.study.model_files[wildcards.model]
        settings = model.model_dump() | {"name": display_name(model.name), "locations": {"model": model.name}}
        return canonical(settings | ({"content": folder_revision(model.name)} if is_folder(model.name) else {}))

    def _named(self, treebank: str) -> dict[str, Any]:
        """So that an error names the user's own file."""
        source = self.study.treebanks[treebank]
        return {"locations": {"treebank": ", ".join(source.paths) or source.file}}

    def selection(self, wildcards: Any) -> str:
        data = self.study.datasets[wildcards.dataset]
        settings = data.model_dump(include={"max_words", "min_words", "subsample"}) | self._named(data.source.name)
        return canonical(settings | {"seed": self.config.sample_seed, "version": SELECTION_VERSION})

    def lexicon(self, wildcards: Any) -> str:
        treebank = wildcards.get("treebank") or self.study.datasets[wildcards.dataset].source.name
        return canonical({"version": SELECTION_VERSION} | self._named(treebank))

    def grammar(self, wildcards: Any) -> str:
        training = self.study.systems[wildcards.system].model_dump(mode="json")["grammar"]
        return canonical({"training": training, "version": TRAINING_VERSION} | self._named(wildcards.treebank))

    @property
    def _device(self) -> str:
        return "gpu" if self.config.require_gpu and self.config.device == "auto" else self.config.device

    def _running(self, dataset: str, scorer: Scorer) -> dict[str, Any]:
        """How and where a job runs the scorer's models."""
        config, models = self.config, self.study.models(dataset, scorer)
        locations = {role: model.name for role, model in models.items()}
        locations |= {"device": self._device, "method": scorer.method}
        return {"precision": scorer.precision or config.precision, "locations": locations}

    def training(self, wildcards: Any) -> str:
        scorer = self.study.scorer(wildcards.dataset, wildcards.scorer)
        settings = scorer.model_dump(mode="json", include={"method", "training"})
        settings |= {"seed": self.config.sample_seed, "version": TRAINING_VERSION}
        return canonical(settings | self._running(wildcards.dataset, scorer))

    def _encoding(self, model: Model, precision: Precision | None) -> dict[str, Any]:
        locations = {"encoder": model.name, "device": self._device}
        settings = {"seed": self.config.sample_seed, "version": TRAINING_VERSION, "locations": locations}
        return settings | {"precision": precision or self.config.precision}

    def heads(self, wildcards: Any) -> str:
        scorer = self.study.scorer(None, wildcards.scorer)
        assert isinstance(scorer, OnePass)
        encoding = self._encoding(self.config.model(scorer.encoder), scorer.precision)
        return canonical({"scorer": scorer.recipe()} | encoding)

    def layers(self, wildcards: Any) -> str:
        layers, model = self.config.languages.layers, self.study.model_files[wildcards.model]
        source = self.study.datasets[str(layers.dataset)].train
        training = CoTraining.model_validate({"texts": [{"source": source, "sentences": layers.sentences}]})
        about = asdict(of_layers(self.study, model))
        return canonical({"training": training.recorded(), "about": about} | self._encoding(model, None))

    def exploring(self, wildcards: Any) -> str:
        return canonical({"first": self.study.report.dataset, "code": _code("report", "pipeline/explore.py")})

    def counting(self, wildcards: Any) -> str:
        return canonical({"code": _code("evaluate/metrics.py", "pipeline/count.py")})

    def scoring(self, wildcards: Any) -> str:
        scorer = self.study.scorer(wildcards.dataset, wildcards.scorer)
        own = scorer.model_dump(mode="json", exclude={*ROLES, "shards", "precision", "directed", "retrain"})
        if isinstance(scorer, OnePass) and scorer.training:
            own["training"] = scorer.training.recorded()
        settings = {
            "scorer": own | {"method": scorer.public_method},
            "version": scorer.version,
            "seed": int(wildcards.seed),
            "sample_seed": self.config.sample_seed,
            "shard": int(wildcards.shard) - 1,
            "shards": int(wildcards.shards),
        }
        if isinstance(scorer, OnePass) and "heads" not in scorer.needs:
            settings["code"] = sha256(project_file(SHIPPED_HEADS))
        if isinstance(scorer, Custom):
            from deltaparse.scorers.custom import fingerprint

            settings["code"] = fingerprint(scorer.method)
        return canonical(settings | self._running(wildcards.dataset, scorer))

    def decoding(self, variants: Sequence[Variant]) -> str:
        """The variants of one file share their dataset and scorers."""
        first, study = variants[0], self.study
        scorers = {name: study.scorer(first.entry.dataset, name) for name in first.system.scorers}
        decoders = {
            each.entry.variant: {
                "system": each.system.model_dump(mode="json", exclude={"tables", "constraints", "language"}),
                "constraints": study.constraints[each.entry.constraints].model_dump(mode="json", exclude_defaults=True),
            }
            for each in variants
        }
        unstored = {name: scorer for name, scorer in scorers.items() if not scorer.stored}
        sampled = [scorer for scorer in scorers.values() if scorer.sampled]
        trained_seeds = max((scorer.trained_seeds for scorer in scorers.values()), default=1)
        settings = {
            "variants": decoders,
            "about": [asdict(each.entry) for each in variants],
            "unstored": {name: scorer.model_dump(mode="json") for name, scorer in unstored.items()},
            "directed": [name for name, scorer in scorers.items() if scorer.is_directed],
            "seeds": study.seeds(sampled[0]) if sampled else list(range(trained_seeds)),
            "subsample": min((scorer.subsample for scorer in scorers.values() if scorer.subsample), default=None),
            "sample_seed": self.config.sample_seed,
            "code": _code(*_DECODING_CODE),
        }
        return canonical(settings)

    @staticmethod
    def made_by(maker: str, **options: Any) -> Callable[[Any], str]:
        """`maker` names a function of `deltaparse.report`, which takes the results, the entries and these options."""
        return lambda wildcards: canonical({"maker": maker, "options": options, "code": _code("report", "evaluate")})
