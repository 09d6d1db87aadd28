"""What may leave a run in an archive or a crate, and where it may be written."""

import zipfile
from collections.abc import Iterable
from contextlib import suppress
from functools import cache
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.files import project_file, resource_table
from deltaparse.guarding import Kind, protect, protect_folder
from deltaparse.hashes import digest, sha256
from deltaparse.stored import read_document, write_document
from deltaparse.study.runs.audit import Audit
from deltaparse.study.runs.provenance import FOLDER, Record

_MARKER, _MARKER_FORMAT = ".copy-of.json", "deltaparse-copy"
_CRATE_METADATA = "ro-crate-metadata.json"


@cache
def _public_checksums() -> set[str]:
    """Of the pinned public treebanks, and of the package's own samples."""
    own = {sha256(project_file(f"resources/{name}.conllu")) for name in ("example", "demo-test", "demo-train")}
    return own | {pin["sha256"] for pin in resource_table("pins.tsv")}


def private_files(job: Record, chain: Audit) -> set[str]:
    """Those of a job's outputs that hold words of a treebank which may not be passed on.

    Evidence has substitutes from the lexicon. Figure 1 has a sentence, and so has a document that shows it.
    """
    figure = chain.jobs.get(f"{FOLDER}/figures/figure1.json")
    if figure and (job == figure or job["step"] == "document"):
        selections = (source["path"] for source in figure["inputs"].values() if source["path"].startswith("sentences/"))
        for selection in selections:
            treebanks = chain.jobs[f"{FOLDER}/{selection.partition('.')[0]}.json"]["inputs"].values()
            if any(treebank["sha256"] not in _public_checksums() for treebank in treebanks):
                return set(job["outputs"])
    return {path for path in job["outputs"] if path.endswith(".evidence.parquet")}


def _name_of(source: Path) -> str:
    """It stands for the folder, without giving away its path."""
    return digest(str(source.resolve()))


def claim_folder(destination: Path, source: Path, paths: Iterable[str]) -> None:
    """Refuse a folder in which a copy of `source`, with these files, would replace anything but such a copy."""
    with suppress(FileNotFoundError, NotADirectoryError, InputError):
        is_of_this_source = read_document(destination / _MARKER, _MARKER_FORMAT, 1)["source"] == _name_of(source)
        # Only a run of the workflow has logs.
        if is_of_this_source and not (destination / "logs").is_dir():
            return
    in_the_way = (destination / path for path in (FOLDER, *sorted(paths)))
    protect_folder(destination, (path for path in in_the_way if path.exists()))
    write_document(destination / _MARKER, _MARKER_FORMAT, 1, {"source": _name_of(source)})


def _is_a_crate(path: Path) -> bool:
    with suppress(zipfile.BadZipFile), zipfile.ZipFile(path) as archive:
        return _CRATE_METADATA in archive.namelist()
    return False


def protect_crate(destination: Path, paths: Iterable[str]) -> None:
    """A crate, with these files, may replace only another crate."""
    if destination.suffix.lower() == ".zip":
        protect(destination, Kind("an RO-Crate", _is_a_crate))
    elif not (destination / _CRATE_METADATA).is_file():
        protect_folder(destination, (destination / path for path in sorted(paths) if (destination / path).exists()))
