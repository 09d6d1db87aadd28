"""Train a scorer's weights: word vectors, a tag probe or a recurrent language model."""

from deltaparse.methods import scorer_settings
from deltaparse.stored import write_document
from deltaparse.study.job import recorded
from deltaparse.treebank.read import read, read_without_trees

with recorded(snakemake, __file__) as job:
    if job.must_run():
        weights, summary = job.outputs
        scorer = scorer_settings({key: job.settings[key] for key in ("method", "training")})
        reader = read if scorer.trains_on_gold_trees else read_without_trees
        resources = job.resources(*scorer.roles)
        device = resources.describe_device() if scorer.roles or scorer.trains_on_gpu else "cpu"
        job.facts = scorer.train(list(reader(job.input["treebank"])), resources, weights)
        write_document(summary, "deltaparse-training", 1, job.facts)
        job.facts["device"] = device
