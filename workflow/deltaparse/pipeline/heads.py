"""The steps that train the one-pass parser's heads: once for a scorer, or once for each layer of a model."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from deltaparse.config.base import Precision
from deltaparse.config.decoding import Constraints, System
from deltaparse.config.scorers.one_pass import CoTraining, OnePass, TrainingText
from deltaparse.errors import InputError
from deltaparse.files import sha256, write_document
from deltaparse.parsing import Tree, to_trees
from deltaparse.pipeline.prepare import Locations, fetched_model
from deltaparse.scorers.base import Resources, Scores
from deltaparse.scorers.co_training import Example, co_train, examples_of
from deltaparse.scorers.one_pass import encoder_of, made_for
from deltaparse.scorers.rules import Rulebook
from deltaparse.scorers.views import StoredHeads
from deltaparse.scorers.word_order import WordOrder
from deltaparse.store.precision import filled_in
from deltaparse.store.provenance import Facts
from deltaparse.store.trees import write_trees
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample
from deltaparse.treebank.text import Text


def _resources(encoder: Path, locations: Locations, precision: Precision) -> Resources:
    models = {"encoder": fetched_model(encoder, locations["encoder"])}
    return Resources(models=models, precision=precision, device_name=locations["device"], exclusive=True)


def _languages(treebanks: Sequence[Path], training: CoTraining, seed: int) -> Iterator[tuple[list[Text], Rulebook]]:
    """Each treebank's sample, and the rules with the word order of all its sentences. Gold heads stop here."""
    for wanted, path in zip(training.texts, treebanks, strict=True):
        tagged = [sentence for sentence in read(path, trees=False) if sentence.text.tags]
        usable = [each for each in tagged if len(each.text.scored) > 2 and len(each.text) <= training.max_tokens]
        if not usable:
            raise InputError(
                f"{wanted.source.file}: no tagged sentence of 3 to {training.max_tokens} words to train on"
            )
        texts = [usable[index].text for index in subsample(usable, wanted.sentences, seed)]
        yield texts, Rulebook(training.rules, WordOrder.learn(sentence.text for sentence in tagged))


def _credit(wanted: TrainingText, path: Path, texts: Sequence[Text]) -> dict[str, Any]:
    source = wanted.source
    origin = {"treebank": source.repository, "tag": source.tag, "licence": source.pin.get("licence")}
    sizes = {"sentences": len(texts), "tokens": sum(map(len, texts))}
    return {"file": source.file, "sha256": sha256(path), **sizes, **(origin if source.ud else {})}


def heads(
    weights: Path,
    summary: Path,
    encoder: Path,
    treebanks: Sequence[Path],
    locations: Locations,
    scorer: dict[str, Any],
    seed: int,
    precision: Precision,
) -> Facts:
    settings, training = OnePass(**scorer), CoTraining(**scorer["training"])
    languages = list(_languages(treebanks, training, seed))
    resources = _resources(encoder, locations, precision)
    engine = encoder_of(settings, resources)
    examples = [each for texts, rules in languages for each in examples_of(texts, rules, engine, settings.layers)]
    about = {
        **made_for(settings, resources),
        "training": training.model_dump(mode="json", exclude={"texts"})
        | {"seed": seed, "precision": resources.precision_that_runs},
        "texts": list(map(_credit, training.texts, treebanks, (texts for texts, _ in languages))),
    }
    StoredHeads(co_train(examples, training, seed), about).save(weights)
    write_document(summary, "deltaparse-training", 1, about)
    return {"sentences": len(examples), "device": resources.describe_device()}


def _one_layer(example: Example, layer: int, depth: int) -> Example:
    """From all layers' states side by side, one layer's, with the attention that made them."""
    heads_a_layer = example.attention.shape[-1] // depth
    own_heads = slice(max(layer - 1, 0) * heads_a_layer, layer * heads_a_layer)
    return replace(example, states=example.states[:, layer], attention=example.attention[..., own_heads].clone())


def _trees(examples: Sequence[Example], unseen: Sequence[Example], training: CoTraining, seed: int) -> list[Tree]:
    """From the two views alone, with no tags and no rules."""
    trained, scores = co_train(examples, training, seed), []
    for each in unseen:
        own = Scores.blank(each.text)
        arcs = trained.arcs(trained.standardise(each.word_states)[None], each.attention.float()[None])
        own.matrices["score"][np.ix_(each.text.scored, each.text.scored)] = arcs[0].numpy()
        scores.append(own)
    texts, projective = [each.text for each in unseen], Constraints(decoder="projective")
    return to_trees(texts, System.of("views"), projective, {"views": scores}, directed=["views"])


def layers(
    destination: Path,
    encoder: Path,
    treebanks: Sequence[Path],
    sentences: Path,
    locations: Locations,
    training: dict[str, Any],
    about: dict[str, Any],
    seed: int,
    precision: Precision,
) -> Facts:
    """A tree file with a variant for each layer of the model, from heads that read that layer alone."""
    settings = CoTraining(**training).model_copy(update={"seeds": 1})
    languages = list(_languages(treebanks, settings, seed))
    resources = _resources(encoder, locations, precision)
    engine, evaluated = resources.encoder, list(read(sentences))
    for sentence in evaluated:
        engine.check(sentence.text, sentence.origin)
    examples = [each for texts, rules in languages for each in examples_of(texts, rules, engine, None)]
    unseen = examples_of([sentence.text for sentence in evaluated], languages[0][1], engine, None)
    depth, trees, entries = engine.config.num_hidden_layers, {}, []
    about = about | {"remarks": filled_in(about["remarks"], {"encoder": Counter([resources.precision_that_runs])})}
    for layer in range(depth + 1):
        seen, new = ([_one_layer(each, layer, depth) for each in part] for part in (examples, unseen))
        trees[f"layer{layer}"] = {0: dict(enumerate(_trees(seen, new, settings, seed)))}
        entries.append(about | {"variant": f"layer{layer}", "extra": {"layer": layer}})
    write_trees(destination, trees, entries)
    return {"sentences": len(unseen), "trained_on": len(examples), "device": resources.describe_device()}
