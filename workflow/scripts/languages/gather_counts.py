"""Join some results' counts of whole sentences into one small file, which an archive keeps in place of their scores."""

from deltaparse.study.counts import asked_for, count, write_counts
from deltaparse.study.formats import read_facts, read_sentences, read_trees
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    results = []
    for path in job.input["layers"]:
        gold, trees = read_sentences(job.input["sentences"]), read_trees(path)
        results += [(facts, count(gold, trees[facts["variant"]])) for facts in read_facts(path)]
    results += asked_for(job, job.settings["rows"])
    write_counts(job.outputs[0], [(facts, counts[counts["by"] == "sentence"]) for facts, counts in results])
