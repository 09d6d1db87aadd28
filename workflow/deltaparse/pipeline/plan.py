"""Turns config into jobs. Asking for a result plans everything that it depends on, and nothing else."""

from functools import cache
from pathlib import PurePosixPath
from typing import Any

from deltaparse.config.data import Dataset, Model, Source, slug
from deltaparse.config.decoding import Constraints, System
from deltaparse.config.scorers import Baseline, Custom, Need, Random, Scorer
from deltaparse.config.workflow import Config
from deltaparse.files import PACKAGE, code_digest, digest, public_url
from deltaparse.models.hub import display_name, is_folder
from deltaparse.pipeline.job import Job

# Raise this when training gives other weights for the same settings.
TRAINING_VERSION = 1
_CONTROLS: dict[str, Scorer] = {
    "adjacent": Baseline(method="adjacent"),
    "distance": Baseline(method="distance"),
    "random": Random(),
}


@cache
def _code(*parts: str) -> str:
    """Snakemake does not see the library change. Cheap steps carry this, so that they run again when it does."""
    return code_digest(*(PACKAGE / part for part in parts), exact=False)


def _label(source: Source) -> str:
    return source.path or source.file


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.datasets: dict[str, Dataset] = dict(config.datasets)
        self.derived: dict[tuple[str, str], Scorer] = {}
        """Scorers that a table makes from a configured one, by dataset and name."""
        self.jobs: dict[str, Job] = {}

    def _add(self, job: Job) -> str:
        return self.jobs.setdefault(job.name, job).outputs[0]

    def behind(self, files: list[str]) -> list[Job]:
        """The jobs that these files depend on, in the order of planning."""
        names, waiting = set(), list(files)
        while waiting:
            if (name := waiting.pop().partition(".")[0]) not in names:
                names.add(name)
                waiting += self.jobs[name].inputs.values()
        return [job for name, job in self.jobs.items() if name in names]

    def scorer(self, dataset: str, name: str) -> Scorer:
        if (dataset, name) in self.derived:
            return self.derived[dataset, name]
        return self.config.scorer(name, self.datasets[dataset]) if name in self.config.all_scorers else _CONTROLS[name]

    def models(self, dataset: str, scorer: Scorer) -> dict[str, Model]:
        return {role: self.config.model(getattr(scorer, role), self.datasets[dataset]) for role in scorer.roles}

    def obstacle(self, dataset: str, system: System) -> str | None:
        """Why the system cannot run on the dataset, if it cannot."""
        data = self.datasets[dataset]
        needs: set[Need] = {need for term in system.scores for need in self.scorer(dataset, term.scorer).needs}
        lexicon = data.lexicon or data.train
        if not data.source.available:
            return "needs a licensed copy"
        if any(term.scorer in data.skip for term in system.scores):
            return "skipped in config"
        if "lexicon" in needs and not (lexicon == "held-out" or (isinstance(lexicon, Source) and lexicon.available)):
            return "needs a lexicon"
        if (system.grammar or needs & {"corpus", "trained"}) and not (data.train and data.train.available):
            return "needs a training treebank"
        return None

    def treebank(self, source: Source) -> str:
        settings: dict[str, Any] = {"sha256": source.sha256 or source.pin.get("sha256"), "converter": source.converter}
        if source.path:
            portable = not source.path.startswith("~") and not PurePosixPath(source.path).is_absolute()
            settings["path"], locations = source.path if portable else source.file, {"path": source.path}
        else:
            locations = {"url": source.address or ""}
            settings |= {"url": public_url(locations["url"]), "mirrored": source.mirrored}
        if source.ud:
            settings |= {"treebank": source.repository, "tag": source.tag, "licence": source.pin.get("licence")}
        return self._add(Job("fetch", f"treebanks/{source.name}", (".conllu",), {}, settings, locations))

    def model(self, model: Model) -> str:
        shown = display_name(model.name)
        plain = not (model.revision or model.allow_pickle or is_folder(model.name))
        name = slug(shown if plain else f"{shown}-{digest(model.model_dump())[:6]}")
        settings = model.model_dump() | {"name": shown}
        return self._add(Job("model", f"models/{name}", (".json",), {}, settings, {"model": model.name}))

    def sentences(self, dataset: str) -> str:
        data = self.datasets[dataset]
        settings = {"max_words": data.max_words, "subsample": data.subsample, "seed": self.config.sample_seed}
        inputs, locations = {"treebank": self.treebank(data.source)}, {"treebank": _label(data.source)}
        code = {"code": _code("treebank", "pipeline/prepare.py")}
        return self._add(Job("select", f"sentences/{dataset}", (".conllu",), inputs, settings | code, locations))

    def lexicon(self, dataset: str) -> str:
        data = self.datasets[dataset]
        given = data.lexicon or data.train
        source = given if isinstance(given, Source) else data.source
        name, inputs = source.name, {"treebank": self.treebank(source)}
        if given == "held-out":
            name, inputs["evaluated"] = f"{dataset}-held-out", self.sentences(dataset)
        settings = {"code": _code("treebank", "pipeline/prepare.py")}
        return self._add(Job("lexicon", f"lexicons/{name}", (".json",), inputs, settings, {"treebank": _label(source)}))

    def _training_source(self, dataset: str) -> Source:
        source = self.datasets[dataset].train
        assert source, "obstacle() is asked first"
        return source

    def grammar(self, dataset: str, name: str, system: System) -> str:
        source = self._training_source(dataset)
        settings = {"training": system.model_dump(mode="json")["grammar"], "version": TRAINING_VERSION}
        inputs, locations = {"treebank": self.treebank(source)}, {"treebank": _label(source)}
        return self._add(Job("grammar", f"grammars/{source.name}/{name}", (".json",), inputs, settings, locations))

    def _with_models(self, dataset: str, scorer: Scorer) -> tuple[dict[str, str], dict[str, str], str]:
        """The inputs, locations and precision of a job that runs the scorer's models."""
        models = self.models(dataset, scorer)
        locations = {role: model.name for role, model in models.items()} | {"device": self.config.device}
        return (
            {role: self.model(model) for role, model in models.items()},
            locations,
            scorer.precision or self.config.precision,
        )

    def trained(self, dataset: str, name: str) -> str:
        scorer, source = self.scorer(dataset, name), self._training_source(dataset)
        inputs, locations, precision = self._with_models(dataset, scorer)
        inputs["treebank"] = self.treebank(source)
        settings = scorer.model_dump(mode="json", include={"method", "training"})
        settings |= {"seed": self.config.sample_seed, "precision": precision, "version": TRAINING_VERSION}
        job = Job("train", f"trained/{dataset}/{name}", (".safetensors", ".json"), inputs, settings, locations)
        return self._add(job)

    def scores(self, dataset: str, name: str, seed: int) -> str:
        scorer = self.scorer(dataset, name)
        seed = seed if scorer.sampled else 0
        inputs, locations, precision = self._with_models(dataset, scorer)
        inputs["sentences"], locations["method"] = self.sentences(dataset), scorer.method
        if "lexicon" in scorer.needs:
            inputs["lexicon"] = self.lexicon(dataset)
        if "corpus" in scorer.needs:
            inputs["corpus"] = self.treebank(self._training_source(dataset))
        if "trained" in scorer.needs:
            inputs["trained"] = self.trained(dataset, name)
        if scorer.context_words:
            inputs["treebank"] = self.treebank(self.datasets[dataset].source)
        count = scorer.shards or (self.config.shards if scorer.roles else 1)
        settings: dict[str, Any] = {
            "scorer": scorer.model_dump(mode="json", exclude={"target", "proposal", "shards", "precision"})
            | {"method": scorer.public_method},
            "version": scorer.version,
            "seed": seed,
            "sample_seed": self.config.sample_seed,
            "precision": precision,
            "shards": count,
        }
        if isinstance(scorer, Custom):
            from deltaparse.scorers.custom import fingerprint

            settings["code"] = fingerprint(scorer.method)
        stem = f"{dataset}/{name}/seed{seed}"
        shards = {
            str(shard): self._add(
                Job(
                    "score",
                    f"shards/{stem}-{shard + 1}of{count}",
                    (".parquet",),
                    inputs,
                    settings | {"shard": shard},
                    locations,
                )
            )
            for shard in range(count)
        }
        return self._add(Job("gather", f"scores/{stem}", (".parquet", ".evidence.parquet"), shards))

    def trees(self, dataset: str, name: str, variant: str, system: System, constraints: Constraints) -> str:
        """One job decodes all the variants of a system that any table asks for."""
        scorers = {term.scorer: self.scorer(dataset, term.scorer) for term in system.scores}
        sampled = any(scorer.sampled for scorer in scorers.values())
        seeds = list(dict.fromkeys(self.config.seeds)) if sampled else [0]
        settings: dict[str, Any] = {
            "variants": {},
            "unstored": {},
            "seeds": seeds,
            "subsample": min((scorer.subsample for scorer in scorers.values() if scorer.subsample), default=None),
            "sample_seed": self.config.sample_seed,
            "code": _code("decode", "grammar/chart.py", "grammar/dmv.py", "scorers/baselines.py", "pipeline/decode.py"),
        }
        fresh = Job(
            "decode", f"trees/{dataset}/{name}", (".parquet",), {"sentences": self.sentences(dataset)}, settings
        )
        job = self.jobs.setdefault(fresh.name, fresh)
        job.settings["variants"][variant] = {
            "system": system.model_dump(mode="json", exclude={"tables", "constraints"}),
            "constraints": constraints.model_dump(mode="json", exclude_defaults=True),
        }
        if system.grammar:
            job.inputs["grammar"] = self.grammar(dataset, name, system)
        for key, scorer in scorers.items():
            if scorer.stored:
                job.inputs.update({f"{key}/{seed}": self.scores(dataset, key, seed) for seed in seeds})
            else:
                job.settings["unstored"][key] = scorer.model_dump(mode="json", include={"method", "window"})
        return job.outputs[0]

    def present(self, step: str, name: str, inputs: list[str], settings: dict[str, Any]) -> list[str]:
        """A table, a figure or the explorer, and all its files."""
        folder, suffixes = {
            "table": ("tables/", (".tsv", ".md", ".tex")),
            "figure": ("figures/", (".pdf", ".png", ".tsv")),
            "explorer": ("explorer/", (".html",)),
        }[step]
        settings = settings | {"code": _code("report", "evaluate")}
        self._add(Job(step, folder + name, suffixes, {path: path for path in sorted(inputs)}, settings))
        return self.jobs[folder + name].outputs
