"""Lets a new run take the score matrices of an archived one, so that it scores only what the archive lacks."""

from pathlib import Path

from deltaparse.files import sha256
from deltaparse.progress import log
from deltaparse.store.audit import verified
from deltaparse.store.journal import Journal
from deltaparse.store.provenance import records
from deltaparse.store.scores import read_scores


def reuse(stored: Path, root: Path) -> int:
    """Enter the scores into the journals of `root` with the runs that computed them, and count the new matrices."""
    paths = [f"{record['name']}.parquet" for record in records(stored, "scores")]
    # An archive has only the records of scores that it keeps as counts.
    paths = [path for path in paths if (stored / path).is_file() or not (stored / "counts").is_dir()]
    chains = {path: verified(stored / path, "reused") for path in paths}
    added = 0
    for path, chain in chains.items():
        shards = [job for job in chain.jobs.values() if job["step"] == "score"]
        if "treebank" in shards[0]["inputs"]:
            log.warning("%s is left out: its scores depend on neighbouring sentences, which it does not name", path)
            continue
        scores, identity = read_scores(stored / path)
        journal = Journal(root / "cache", identity)
        saved, _ = journal.read(scores)
        if fresh := {key: each for key, each in scores.items() if key not in saved}:
            runs = [run for shard in shards for run in shard["facts"]["runs"]]
            asked = shards[0]["settings"]["precision"]
            journal.start({"reused": path, "sha256": sha256(stored / path), "asked": asked, "runs": runs})
            journal.save(fresh, seconds=0)
            added += len(fresh)
    return added
