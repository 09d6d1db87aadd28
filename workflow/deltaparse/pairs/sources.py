"""Finds files of minimal pairs: the user's own, or pinned copies of the public sets."""

import shutil
from pathlib import Path
from tempfile import TemporaryFile

import platformdirs

from deltaparse.files import resource_table, scratch_folder, user_file
from deltaparse.guarding import Kind
from deltaparse.hashes import sha256
from deltaparse.treebank.lines import display_name

MIRROR = "DELTAPARSE_PAIRS"
_LARGEST_DOWNLOAD = 50_000_000
SUFFIXES = (".json", ".jsonl", ".tsv", ".csv")
SCORES = Kind.by_start("a table of scored pairs", r"suite([\t,])phenomenon\1item\1correct\1control\1")


def is_data(path: Path) -> bool:
    """macOS adds hidden files to folders and archives."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def pins_of(name: str | Path) -> list[dict[str, str]]:
    """The files of a public set, unless the user has a file of that name."""
    pins = [pin for pin in resource_table("pair-pins.tsv") if pin["set"] == name]
    return [] if Path(name).exists() else pins


def local_files(name: str | Path) -> list[Path]:
    path = user_file(str(name))
    if not path.is_dir():
        return [path]
    # Scores that were written into a folder repeat its items.
    return sorted(
        file for file in path.rglob("*") if is_data(file) and not (file.is_file() and SCORES.recognises(file))
    )


def _can_be_written(folder: Path) -> bool:
    try:
        folder.mkdir(parents=True, exist_ok=True)
        with TemporaryFile(dir=folder):
            return shutil.disk_usage(folder).free > _LARGEST_DOWNLOAD
    except OSError:
        return False


def files_of(name: str | Path) -> dict[Path, str]:
    """Each with what messages call it."""
    from deltaparse.treebank.fetch import fetch

    if not (pins := pins_of(name)):
        return {path: display_name(path) for path in local_files(name)}
    found = {}
    for pin in pins:
        path = platformdirs.user_cache_path("deltaparse") / "suites" / pin["file"]
        if not (path.is_file() and sha256(path) == pin["sha256"]):
            if not _can_be_written(path.parent):
                path = scratch_folder() / pin["file"]
            fetch(pin["url"], pin["file"], path, pin["sha256"], MIRROR)
        found[path] = pin["file"]
    return found
