"""Join the shards into one score file. Evidence goes to a file of its own: it is large, and it holds words."""

from dataclasses import replace

from deltaparse.errors import InputError, repair
from deltaparse.methods.base import Scores
from deltaparse.study.formats import read_scores, write_scores
from deltaparse.study.job import recorded
from deltaparse.study.runs.provenance import PRECISIONS

with recorded(snakemake, __file__) as job:
    matrices, evidence = job.outputs
    shards = {path: read_scores(path) for path in job.input["shards"]}
    # Machines may differ in what they can run, and the file then names the least exact precision.
    identities = [identity for _, identity in shards.values()]
    shared = max(identities, key=lambda identity: PRECISIONS.index(identity.get("precision", PRECISIONS[0])))
    if any(identity | {"precision": None} != shared | {"precision": None} for identity in identities):
        # Which of them is out of date cannot be told here. The others stay as they are.
        raise InputError(f"the shards of {matrices} were scored under different settings. {repair(*shards)}")

    rows = {key: scores for part, _ in shards.values() for key, scores in part.items()}
    write_scores(matrices, {key: replace(scores, evidence={}) for key, scores in rows.items()}, shared)
    write_scores(evidence, {key: Scores({}, scores.evidence) for key, scores in rows.items()}, shared)
    job.facts["sentences"] = len(rows)
