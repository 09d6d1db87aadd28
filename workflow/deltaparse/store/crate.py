"""Exports a run as an RO-Crate: each job an action, with its inputs and results."""

from pathlib import Path
from typing import Any
from urllib.parse import quote

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from deltaparse.files import atomic, canonical, sha256
from deltaparse.seal import damaged
from deltaparse.store.audit import audit
from deltaparse.store.provenance import Record, record_path, records

# Other folders may hold a treebank's text, which its licence may not let users pass on.
_SHARED = ("tables", "figures", "scores", "counts", "grammars", "models")
_OURS = ("resources/", "example.conllu", "demo-")
_NO_LICENCE = "No licence is granted. Ask the author of this run before you pass it on or build on it."


def _holds_words(root: Path, job: Record, path: str) -> bool:
    """Evidence has substitutes from the lexicon, and Figure 1 a sentence, which may be shared if it is public."""
    if job["settings"].get("maker") != "figures.heatmap":
        return path.endswith(".evidence.parquet")
    fetched = (each["settings"] for each in audit(root / path).jobs.values() if each["step"] == "fetch")
    return not all(source.get("licence") or str(source.get("path")).startswith(_OURS) for source in fetched)


def export(root: Path, destination: Path, licence: str | None = None) -> None:
    """Write a zip file, or a folder if `destination` does not end in .zip. Files left out appear by their hashes."""
    crate, jobs = ROCrate(), records(root)
    crate.name, crate.description = "A deltaparse run", "Scores, tables and figures, and the jobs that made them."

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, identifier, properties={"@type": kind, **properties}))

    if licence:
        address = licence if "://" in licence else f"https://spdx.org/licenses/{quote(licence)}"
        crate.license = add(address, "CreativeWork", name=licence, description=f"This run is shared under {licence}.")
    else:
        crate.license = add("#licence", "CreativeWork", name="All rights reserved", description=_NO_LICENCE)

    files = {}
    written = [(job, path, checksum) for job in jobs for path, checksum in job["outputs"].items()]
    for job, path, checksum in written:
        if path.startswith(_SHARED) and (root / path).is_file() and not _holds_words(root, job, path):
            if sha256(root / path) != checksum:
                raise damaged(root / path, "it was altered after it was written")
            files[path] = crate.add_file(root / path, path, properties={"sha256": checksum})
        else:
            files[path] = add(f"#{path}", "CreativeWork", name=path, sha256=checksum)
    actions = []
    for job in jobs:
        code, record = job["environment"]["code"], record_path(job["name"])
        tool = add(f"#deltaparse-{code['digest']}", "SoftwareApplication", name="deltaparse", version=code["version"])
        action = add(f"#{job['name']}", "CreateAction", name=f"{job['step']}: {job['name']}", startTime=job["started"])
        action["description"], action["instrument"] = canonical(job["settings"]), tool
        action["object"] = [files[source["path"]] for source in job["inputs"].values() if source["path"] in files]
        action["result"] = [files[path] for path in job["outputs"]]
        action["subjectOf"] = crate.add_file(root / record, record, properties={"encodingFormat": "application/json"})
        actions.append(action)
    crate.root_dataset["mentions"] = actions
    if destination.suffix == ".zip":
        with atomic(destination) as scratch:
            crate.write_zip(scratch)
    else:
        crate.write(destination)
