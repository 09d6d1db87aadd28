"""Shares a run without its treebanks, as an archive, and hands an archive's scores to a new run."""

import shutil
from collections.abc import Mapping
from pathlib import Path

from deltaparse.hashes import sha256
from deltaparse.progress import log
from deltaparse.study.formats import read_scores
from deltaparse.study.runs.audit import verified
from deltaparse.study.runs.journal import Journal, taken_from
from deltaparse.study.runs.provenance import (
    FOLDER,
    Record,
    read_record,
    record_bytes,
    record_path,
    record_paths,
    records,
)
from deltaparse.study.runs.sharing import claim_folder, private_files

KEPT_TREES = "counts/trees"
# The steps whose outputs would be dear to make again, and those whose outputs are what a run is for.
_COSTLY_STEPS = ("gather", "grammar", "train", "model", "count")
FINAL_STEPS = ("table", "figure", "document")


def copy(path: str, source: Path, destination: Path) -> None:
    """Copy a file from one results folder to another. A record that is zipped there lies loose here."""
    (destination / path).parent.mkdir(parents=True, exist_ok=True)
    if path.startswith(f"{FOLDER}/"):
        (destination / path).write_bytes(record_bytes(source / path))
    else:
        shutil.copyfile(source / path, destination / path)


def document_records(root: Path) -> list[Record]:
    """The records of the documents, which lie at the top of a results folder."""
    return [read_record(path) for path in record_paths(root) if path.parent == root / FOLDER]


def worth_keeping(job: Record, jobs: Mapping[str, Record]) -> set[str]:
    """The final and the costly files of a job and of those before it. `jobs` has their records, by path."""
    paths = set()
    if job["step"] in (*_COSTLY_STEPS, *FINAL_STEPS):
        paths = {path for path in job["outputs"] if not path.endswith((".evidence.parquet", ".safetensors"))}
    # Counts stand in for the scores behind them, which would be too large.
    if job["step"] != "count":
        for source in job["inputs"].values():
            paths |= worth_keeping(jobs[record_path(source["path"])], jobs)
    return paths


def archive(root: Path, destination: Path) -> None:
    """Copy the tables and figures with their records, score matrices, counts and grammars, but no treebank text."""
    paths: set[str] = set()
    private: set[str] = set()
    for final in records(root, "tables", "figures", KEPT_TREES) + document_records(root):
        first_output = next(iter(final["outputs"]))
        chain = verified(root / first_output, "copied")
        paths |= chain.jobs.keys() | worth_keeping(final, chain.jobs)
        private |= private_files(final, chain)
    claim_folder(destination, root, paths | private)
    for path in paths - private:
        copy(path, root, destination)
    for path in private:
        # An earlier archive of this run may have had it from a public treebank.
        (destination / path).unlink(missing_ok=True)
    if private:
        reason = "they show a sentence of a treebank of your own"
        log.info("Figure 1, and any document with it, are left out: %s", reason)


def reuse(stored: Path, root: Path) -> int:
    """Enter the scores into the journals of `root` with the runs that computed them, and count the new matrices."""
    paths = [f"{record['name']}.parquet" for record in records(stored, "scores")]
    # An archive has only the records of scores that it keeps as counts.
    if (stored / "counts").is_dir():
        paths = [path for path in paths if (stored / path).is_file()]
    chains = {path: verified(stored / path, "reused") for path in paths}
    added = 0
    for path, chain in chains.items():
        shards = [job for job in chain.jobs.values() if job["step"] == "score"]
        if "treebank" in shards[0]["inputs"]:
            reason = "its scores depend on neighbouring sentences, which it does not name"
            log.warning("%s is left out: %s", path, reason)
            continue
        scores, identity = read_scores(stored / path)
        origin = taken_from(path, sha256(stored / path), shards)
        added += Journal(root / "cache", identity).take_in(scores, origin)
    return added
