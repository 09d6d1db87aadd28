"""Train a readout on each layer of one model, and parse with each: from its two views alone, with no tags or rules."""

import numpy as np

from deltaparse.decode.constraints import Constraints
from deltaparse.errors import WrongKindError
from deltaparse.methods.base import Scores
from deltaparse.methods.one_pass import CoTraining
from deltaparse.methods.one_pass.co_training import Example, co_train, examples_of, training_texts
from deltaparse.methods.one_pass.readout import Readout
from deltaparse.study.formats import write_trees
from deltaparse.study.job import Job, recorded
from deltaparse.systems import System
from deltaparse.systems.trees import Tree, to_trees
from deltaparse.treebank.read import read_without_trees


def parse(readout: Readout, examples: list[Example]) -> list[Tree]:
    texts, scores = [example.text for example in examples], []
    for text, example in zip(texts, examples, strict=True):
        states = readout.standardise(example.word_states)
        arcs = readout.arcs(states[None], example.attention.float()[None])
        scores.append(Scores.blank(text))
        scores[-1].matrices["score"][np.ix_(text.scored, text.scored)] = arcs[0].numpy()
    constraints = Constraints(decoder="projective")
    return to_trees(texts, System.of("views"), constraints, {"views": scores}, directed=["views"])


def parse_by_layer(job: Job) -> None:
    training, seed = CoTraining(**job.settings["training"]), job.settings["seed"]
    ((texts, rulebook),) = training_texts(job.input["treebanks"], training, seed)
    resources = job.resources("encoder")
    evaluated = list(read_without_trees(job.input["sentences"]))
    resources.encoder.cut(None, untrained=job.settings.get("untrained", False))
    for sentence in evaluated:
        resources.encoder.check(sentence.text, sentence.origin)
    seen = examples_of(texts, rulebook, resources.encoder, None)
    evaluated_texts = [sentence.text for sentence in evaluated]
    unseen = examples_of(evaluated_texts, rulebook, resources.encoder, None)

    shared = job.settings["facts"] | {"precisions": [resources.precision_that_runs]}
    (taught,) = training.texts
    shared |= {"trained_on": taught.source.file, "trained_sample": taught.sentences or 0}
    depth, trees, facts = resources.encoder.config.num_hidden_layers, {}, []
    for layer in range(depth + 1):
        readout = co_train([example.of_layer(layer, depth) for example in seen], training, seed)
        parsed = parse(readout, [example.of_layer(layer, depth) for example in unseen])
        trees[f"layer{layer}"] = {0: dict(enumerate(parsed))}
        facts.append(shared | {"variant": f"layer{layer}", "layer": layer})
    write_trees(job.outputs[0], trees, facts)
    job.facts = {"sentences": len(unseen), "trained_on": len(seen)}
    job.facts["device"] = resources.describe_device()


with recorded(snakemake, __file__) as job:
    if job.must_run():
        try:
            parse_by_layer(job)
        except WrongKindError as error:
            if "untrained" not in job.settings:
                raise
            # A profile goes on without this part.
            not_run = job.settings["facts"] | {"variant": "none", "not_run": str(error)}
            write_trees(job.outputs[0], {}, [not_run])
