"""Exports a run as an RO-Crate, the format in which repositories of research data describe a workflow's run."""

from collections.abc import Mapping, Sequence
from io import BytesIO
from pathlib import Path
from typing import Any
from urllib.parse import quote

from rocrate.model import ContextEntity
from rocrate.rocrate import ROCrate

from deltaparse.hashes import canonical, sha256
from deltaparse.stored import atomic, damaged
from deltaparse.study.runs.audit import Audit, audit
from deltaparse.study.runs.provenance import FOLDER, Record, record_bytes, record_path, records
from deltaparse.study.runs.sharing import private_files, protect_crate

# Other folders may hold a treebank's text, which its licence may not let users pass on.
_SHARED = ("replication", "profile.", "tables", "figures", "scores", "counts", "grammars", "models")
_NO_LICENCE = "No licence is granted. Ask the author of this run before you pass it on or build on it."


def _shared_files(root: Path, job: Record) -> list[str]:
    """Those of a job's outputs that the crate may hold."""
    shareable = [path for path in job["outputs"] if path.startswith(_SHARED)]
    present = [path for path in shareable if (root / path).is_file()]
    may_show_a_sentence = present and job["step"] in ("figure", "document")
    chain = audit(root / present[0]) if may_show_a_sentence else Audit(root, "")
    private = private_files(job, chain)
    return [path for path in present if path not in private]


def _add_entity(crate: ROCrate, identifier: str, kind: str, **properties: Any) -> Any:
    return crate.add(ContextEntity(crate, identifier, properties={"@type": kind, **properties}))


def _add_licence(crate: ROCrate, licence: str | None) -> Any:
    if not licence:
        return _add_entity(crate, "#licence", "CreativeWork", name="All rights reserved", description=_NO_LICENCE)
    address = licence if "://" in licence else f"https://spdx.org/licenses/{quote(licence)}"
    description = f"This run is shared under {licence}."
    return _add_entity(crate, address, "CreativeWork", name=licence, description=description)


def _add_files(crate: ROCrate, root: Path, jobs: Sequence[Record], shared: set[str]) -> dict[str, Any]:
    """Each output's entity, by its path. One that is not shared is there only by its hash."""
    entities = {}
    for job in jobs:
        for path, checksum in job["outputs"].items():
            if path not in shared:
                entities[path] = _add_entity(crate, f"#{path}", "CreativeWork", name=path, sha256=checksum)
            elif sha256(root / path) == checksum:
                entities[path] = crate.add_file(root / path, path, properties={"sha256": checksum})
            else:
                raise damaged(root / path, "it was altered after it was written")
    return entities


def _add_action(crate: ROCrate, root: Path, job: Record, files: Mapping[str, Any]) -> Any:
    """What one job did, with its record."""
    code = job["environment"]["code"]
    tool_id = f"#deltaparse-{code['digest']}"
    tool = _add_entity(crate, tool_id, "SoftwareApplication", name="deltaparse", version=code["version"])
    name = f"{job['step']}: {job['name']}"
    action = _add_entity(crate, f"#{job['name']}", "CreateAction", name=name, startTime=job["started"])
    action["description"] = canonical(job["settings"])
    action["instrument"] = tool
    read = [source["path"] for source in job["inputs"].values()]
    action["object"] = [files[path] for path in read if path in files]
    action["result"] = [files[path] for path in job["outputs"]]
    record = record_path(job["name"])
    content = BytesIO(record_bytes(root / record))
    properties = {"encodingFormat": "application/json"}
    action["subjectOf"] = crate.add_file(content, record, properties=properties)
    return action


def export(root: Path, destination: Path, licence: str | None = None) -> None:
    """Write a zip file, or a folder if `destination` does not end in .zip."""
    jobs = records(root)
    shared = {path for job in jobs for path in _shared_files(root, job)}
    protect_crate(destination, [*shared, FOLDER])

    crate = ROCrate()
    crate.name = "A deltaparse run"
    crate.description = "Scores, tables and figures, and the jobs that made them."
    crate.license = _add_licence(crate, licence)
    files = _add_files(crate, root, jobs, shared)
    crate.root_dataset["mentions"] = [_add_action(crate, root, job, files) for job in jobs]
    if destination.suffix.lower() == ".zip":
        with atomic(destination) as scratch:
            crate.write_zip(scratch)
    else:
        crate.write(destination)
