"""The steps that train: grammars, and the CPMI study's small models."""

from pathlib import Path

from deltaparse.config.training import GrammarTraining, LstmTraining, ProbeTraining, Word2VecTraining
from deltaparse.files import write_document
from deltaparse.pipeline.job import Facts, Job
from deltaparse.pipeline.prepare import fetched_models
from deltaparse.scorers.base import Resources
from deltaparse.treebank.read import read


def grammar(job: Job, root: Path) -> Facts:
    from deltaparse.grammar.train import train as fit

    texts = (sentence.text for sentence in read(root / job.inputs["treebank"]))
    fitted, facts = fit(texts, GrammarTraining(**job.settings["training"]), job.locations["treebank"])
    fitted.save(root / job.outputs[0], {"training": job.settings["training"], "facts": facts})
    return facts


def train(job: Job, root: Path) -> Facts:
    sentences, settings = list(read(root / job.inputs["treebank"])), job.settings
    weights, summary = (root / output for output in job.outputs)
    options, seed = settings["training"], settings["seed"]
    if settings["method"] == "word2vec":
        from deltaparse.training import word2vec

        facts, device = word2vec.train(sentences, Word2VecTraining(**options), seed, weights), "cpu"
    else:
        from deltaparse.models.device import describe
        from deltaparse.training import probe, train_lstm

        models = fetched_models(job, root, with_weights=True)
        resources = Resources(
            models=models, precision=settings["precision"], device_name=job.locations["device"], exclusive=True
        )
        device = describe(resources.device, resources.precision)
        if settings["method"] == "pos-pmi":
            facts = probe.train(sentences, ProbeTraining(**options), seed, resources.proposal, weights)
        else:
            facts = train_lstm.train(sentences, LstmTraining(**options), seed, resources.device, weights)
    write_document(summary, "deltaparse-training", 1, facts)
    return facts | {"device": device}
