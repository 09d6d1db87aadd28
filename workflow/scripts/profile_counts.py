"""Count what is right in some of the profile's trees, by sentence, length and relation."""

from deltaparse.study.counts import count, write_counts
from deltaparse.study.formats import read_facts, read_sentences, read_trees
from deltaparse.study.job import recorded
from deltaparse.study.provenance import record_of

with recorded(snakemake, __file__) as job:
    gold, results = read_sentences(job.input["sentences"]), []
    text = record_of(job.root, job.input["text"].relative_to(job.root).as_posix())
    for part in ("baselines", "direct", "trained", "random"):
        trees = read_trees(job.input[part])
        for facts in read_facts(job.input[part]):
            about = {"part": part, "is_held_out": text["facts"]["is_held_out"]}
            results.append((facts | about, count(gold, trees.get(facts["variant"], {}))))
    write_counts(job.outputs[0], results)
