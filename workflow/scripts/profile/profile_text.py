"""The tagged text that a profile learns from, without its trees. It leaves out the evaluated sentences if it can."""

from deltaparse.errors import InputError
from deltaparse.stored import write_text
from deltaparse.study.job import recorded
from deltaparse.treebank.read import read, read_without_trees
from deltaparse.treebank.write import to_conllu

with recorded(snakemake, __file__) as job:
    evaluated = list(read(job.input["sentences"]))
    if not all(sentence.text.tags for sentence in evaluated):
        raise InputError(f"{job.settings['locations']['treebank']}: a profile needs a part-of-speech tag on each word")
    everything, forms = list(read_without_trees(job.input["treebank"])), {sentence.forms for sentence in evaluated}
    others = [sentence for sentence in everything if sentence.forms not in forms]
    is_held_out = len(others) >= len(evaluated)
    write_text(job.outputs[0], "".join(map(to_conllu, others if is_held_out else everything)))
    job.facts["is_held_out"] = is_held_out
