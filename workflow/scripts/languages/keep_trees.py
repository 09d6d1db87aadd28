"""Each system's first trees under its own constraints, without their scores. A system's name is its variant."""

from dataclasses import replace

import numpy as np

from deltaparse.study.formats import read_facts, read_trees, write_trees
from deltaparse.study.job import recorded

with recorded(snakemake, __file__) as job:
    kept, described = {}, []
    for path in job.input["trees"]:
        facts = read_facts(path)[0]
        if not facts.get("not_run"):
            first_seed, *_ = read_trees(path)[facts["variant"]].values()
            trees = {number: replace(tree, weights=np.zeros((0, 0))) for number, tree in first_seed.items()}
            kept[facts["system"]] = {0: trees}
            described.append(facts | {"variant": facts["system"]})
    write_trees(job.outputs[0], kept, described)
