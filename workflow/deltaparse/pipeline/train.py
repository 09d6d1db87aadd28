"""The steps that train: grammars, and the weights of scorers that need some."""

from pathlib import Path
from typing import Any

from deltaparse.config.base import Precision
from deltaparse.config.training import GrammarTraining
from deltaparse.files import write_document
from deltaparse.pipeline.prepare import Locations, fetched_model
from deltaparse.scorers.base import Resources, implementation
from deltaparse.scorers.registry import scorer_settings
from deltaparse.store.provenance import Facts
from deltaparse.treebank.read import read


def grammar(destination: Path, treebank: Path, locations: Locations, training: dict[str, Any]) -> Facts:
    from deltaparse.grammar.train import train as fit

    texts = (sentence.text for sentence in read(treebank))
    fitted, facts = fit(texts, GrammarTraining(**training), locations["treebank"])
    fitted.save(destination, {"training": training, "facts": facts})
    return facts


def train(
    weights: Path,
    summary: Path,
    treebank: Path,
    locations: Locations,
    method: str,
    training: dict[str, Any],
    seed: int,
    precision: Precision,
    **fetched: Path,
) -> Facts:
    settings = scorer_settings({"method": method, "training": training})
    models = {role: fetched_model(path, locations[role]) for role, path in fetched.items()}
    resources = Resources(seed, models, precision=precision, device_name=locations["device"], exclusive=True)
    device = resources.describe_device() if settings.roles or settings.trains_on_gpu else "cpu"
    facts: Facts = implementation(settings).train(list(read(treebank)), settings, resources, weights)
    write_document(summary, "deltaparse-training", 1, facts)
    return facts | {"device": device}
