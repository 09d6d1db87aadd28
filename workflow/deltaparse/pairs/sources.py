"""Finds files of minimal pairs: the user's own, or pinned copies of the public sets."""

from pathlib import Path

import platformdirs

from deltaparse.files import resource_table, user_file
from deltaparse.hashes import sha256
from deltaparse.treebank.lines import display_name

MIRROR = "DELTAPARSE_PAIRS"
SUFFIXES = (".json", ".jsonl", ".tsv", ".csv")


def is_data(path: Path) -> bool:
    """macOS adds hidden files to folders and archives."""
    return path.suffix.lower() in SUFFIXES and not path.name.startswith(".")


def pins_of(name: str | Path) -> list[dict[str, str]]:
    """The files of a public set, unless the user has a file of that name."""
    pins = [pin for pin in resource_table("pair-pins.tsv") if pin["set"] == name]
    return [] if Path(name).exists() else pins


def local_files(name: str | Path) -> list[Path]:
    path = user_file(str(name))
    return sorted(filter(is_data, path.rglob("*"))) if path.is_dir() else [path]


def files_of(name: str | Path) -> dict[Path, str]:
    """Each with what messages call it."""
    from deltaparse.treebank.fetch import fetch

    if not (pins := pins_of(name)):
        return {path: display_name(path) for path in local_files(name)}
    found = {}
    for pin in pins:
        path = platformdirs.user_cache_path("deltaparse") / "suites" / pin["file"]
        if not (path.is_file() and sha256(path) == pin["sha256"]):
            fetch(pin["url"], pin["file"], path, pin["sha256"], MIRROR)
        found[path] = pin["file"]
    return found
