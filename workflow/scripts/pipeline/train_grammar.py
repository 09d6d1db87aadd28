"""Fit a DMV or an LC-DMV to tag sequences."""

from deltaparse.methods.dmv import GrammarTraining
from deltaparse.methods.dmv.grammar import train
from deltaparse.study.job import recorded
from deltaparse.treebank.read import read_without_trees

with recorded(snakemake, __file__) as job:
    if job.must_run():
        texts = (sentence.text for sentence in read_without_trees(job.input["treebank"]))
        training, name = job.settings["training"], job.settings["locations"]["treebank"]
        grammar, job.facts = train(texts, GrammarTraining(**training), name)
        grammar.save(job.outputs[0], {"training": training, "facts": job.facts})
