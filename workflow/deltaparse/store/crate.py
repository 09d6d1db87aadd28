"""Exports a run as an RO-Crate: each job an action, with its inputs and results."""

from pathlib import Path
from typing import Any

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from deltaparse.errors import InputError
from deltaparse.files import atomic, canonical, sha256
from deltaparse.store.provenance import record_path, records

# Other folders may hold a treebank's text, which its licence may not let users pass on.
_SHARED = ("tables", "figures", "scores", "grammars", "models")


def export(root: Path, destination: Path) -> None:
    """Write a zip file, or a folder if `destination` does not end in .zip. Files left out appear by their hashes."""
    crate, jobs = ROCrate(), records(root)
    crate.name, crate.description = "A deltaparse run", "Scores, tables and figures, and the jobs that made them."

    def add(identifier: str, kind: str, **properties: Any) -> Any:
        return crate.add(ContextEntity(crate, identifier, properties={"@type": kind, **properties}))

    files = {}
    for path, checksum in (output for job in jobs for output in job["outputs"].items()):
        if path.startswith(_SHARED) and (root / path).is_file():
            if sha256(root / path) != checksum:
                raise InputError(f"{root / path}: the file was altered after it was written; see `deltaparse audit`")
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
