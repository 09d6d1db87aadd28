"""The profile's trees that need no model: the nearest words under the same constraints, and the rules."""

from deltaparse.decode.constraints import Constraints
from deltaparse.methods.baselines import Baseline
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import Rules
from deltaparse.methods.scoring import score
from deltaparse.profile import LEAVES, NEAREST, RULES
from deltaparse.study.formats import read_sentences, write_trees
from deltaparse.study.job import recorded
from deltaparse.systems import System
from deltaparse.systems.trees import to_trees
from deltaparse.treebank.read import read

BASELINES = {
    NEAREST: (Baseline(method="distance"), "leaves", LEAVES),
    RULES: (Rules(), "rules", Constraints(decoder="projective")),
}

with recorded(snakemake, __file__) as job:
    texts = [sentence.text for sentence in read_sentences(job.input["sentences"]).values()]
    resources = Resources(tagged_text=lambda: (sentence.text for sentence in read(job.input["text"])))
    trees, facts = {}, []
    for name, (scorer, label, constraints) in BASELINES.items():
        scores, directed = {"only": score(texts, scorer, resources)}, ["only"] if scorer.is_directed else []
        trees[name] = {0: dict(enumerate(to_trees(texts, System.of("only"), constraints, scores, directed=directed)))}
        facts.append(job.settings["facts"] | {"system": name, "variant": name, "constraints": label})
    write_trees(job.outputs[0], trees, facts)
