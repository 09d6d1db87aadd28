"""Where files are: those that ship with the package, and the user's own."""

import atexit
import csv
import glob
import shutil
import tempfile
import time
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from urllib.parse import urlsplit

import platformdirs

from deltaparse.errors import InputError
from deltaparse.hashes import digest, sha256
from deltaparse.stored import read_document, write_document

PACKAGE = Path(__file__).resolve().parent
LARGE_FILE, SETTLED_SECONDS = 10_000_000, 2


def project_file(name: str) -> Path:
    """A config, resource or workflow file: from the checkout if this is one, else from the wheel's copy."""
    bundled = PACKAGE / "_project"
    return (bundled if bundled.is_dir() else PACKAGE.parents[1]) / name


def user_file(name: str) -> Path:
    """A path from config. A project that has no `resources/` of its own, such as a deployed one, gets the package's."""
    path = Path(name).expanduser()
    return project_file(name) if not path.exists() and name.startswith("resources/") else path


def user_files(pattern: str) -> list[Path]:
    """The file of this name, or else those that match it, in order. If none does, the name, for an error to show."""
    if (path := user_file(pattern)).exists():
        return [path]
    return sorted(map(Path, glob.glob(str(path), recursive=True))) or [path]  # noqa: PTH207


def scratch_folder() -> Path:
    """A new folder that lasts as long as this process."""
    folder = Path(tempfile.mkdtemp())
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return folder


def rereadable(name: str | Path) -> Path:
    """The file itself, or for a pipe a copy that lasts as long as this process."""
    if not (path := Path(name)).is_fifo():
        return path
    folder = scratch_folder()
    with path.open("rb") as source, (folder / path.name).open("wb") as copy:
        shutil.copyfileobj(source, copy)
    return folder / path.name


@cache
def resource_table(name: str) -> list[dict[str, str]]:
    with project_file(f"resources/{name}").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def published(dataset: str, result: str | None) -> float | None:
    """A figure from one of the two papers, to cite beside ours."""
    rows = resource_table("published.tsv")
    return next((float(row["value"]) for row in rows if (row["dataset"], row["result"]) == (dataset, result)), None)


def public_url(url: str) -> str:
    """The address without its password or query, either of which may be a secret."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def remembered_sha256(path: Path) -> str:
    """For a user's files. A large one is hashed once, and again when its size, times or inode change."""
    status = path.stat()
    # A file that changed a moment ago could change again within one tick of its clock.
    if status.st_size < LARGE_FILE or time.time() - status.st_ctime < SETTLED_SECONDS:
        return sha256(path)
    state = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    return remembered(state, lambda: sha256(path))


def remembered(state: object, checksum_of_it: Callable[[], str]) -> str:
    """A costly checksum, kept in the user's cache folder for as long as `state`, which is JSON, stays the same."""
    note = platformdirs.user_cache_path("deltaparse") / "checksums" / f"{digest(state)}.json"
    with suppress(OSError, InputError):
        return str(read_document(note, "deltaparse-checksum", 1)["sha256"])
    checksum = checksum_of_it()
    with suppress(OSError):
        write_document(note, "deltaparse-checksum", 1, {"sha256": checksum})
    return checksum
