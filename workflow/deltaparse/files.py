"""Hashes, atomic writes, and the files that ship with the package."""

import ast
import csv
import glob
import hashlib
import json
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import platformdirs

from deltaparse.errors import InputError, repair
from deltaparse.seal import BLANK, check_seal, sealed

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


@cache
def resource_table(name: str) -> list[dict[str, str]]:
    with project_file(f"resources/{name}").open(encoding="utf-8", newline="") as stream:
        return list(csv.DictReader(stream, delimiter="\t"))


def public_url(url: str) -> str:
    """The address without its password or query, either of which may be a secret."""
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2], query="", fragment="").geturl()


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def remembered_sha256(path: Path) -> str:
    """For a user's files. A large one is hashed once, and again when its size, times or inode change."""
    status = path.stat()
    # A file that changed a moment ago could change again within one tick of its clock.
    if status.st_size < LARGE_FILE or time.time() - status.st_ctime < SETTLED_SECONDS:
        return sha256(path)
    state = [str(path.resolve()), status.st_size, status.st_mtime_ns, status.st_ctime_ns, status.st_ino]
    note = platformdirs.user_cache_path("deltaparse") / "checksums" / f"{digest(state)}.json"
    with suppress(OSError, InputError):
        return str(read_document(note, "deltaparse-checksum", 1)["sha256"])
    checksum = sha256(path)
    with suppress(OSError):
        write_document(note, "deltaparse-checksum", 1, {"sha256": checksum})
    return checksum


def canonical(value: object) -> str:
    """JSON that does not depend on the order of keys."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest(value: object) -> str:
    """A 128-bit name for any JSON value."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:32]


@cache
def _syntax_digest(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line for line in node.body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return digest(ast.unparse(tree))


def code_digest(*places: Path, exact: bool = True) -> str:
    """Names the code in these files or folders. Unless `exact`, comments, docstrings and layout do not count."""
    found = (path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place]))
    files = [path for path in found if path.suffix in (".py", ".html", ".js", ".css", ".mplstyle")]
    return digest(
        [sha256(path) if exact or path.suffix != ".py" else _syntax_digest(path.read_bytes()) for path in files]
    )


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path` only if the block ends without an error."""
    path.parent.mkdir(parents=True, exist_ok=True)
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")
    try:
        yield scratch
        with scratch.open("rb+") as stream:
            os.fsync(stream.fileno())
        scratch.replace(path)
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: Path, text: str) -> None:
    with atomic(path) as scratch:
        scratch.write_text(text, encoding="utf-8", newline="\n")


def check_format(path: Path, header: object, kind: str, version: int) -> None:
    """Refuse a stored file of another kind, or one that a later release wrote."""
    if not isinstance(header, dict) or header.get("format") != kind or not isinstance(header.get("version"), int):
        raise InputError(f"{path}: not a {kind} file. {repair(path)}")
    if header["version"] > version:
        raise InputError(
            f"{path}: {kind} format {header['version']} is newer than this release reads ({version}); "
            "upgrade deltaparse"
        )


def write_bytes(path: Path, data: bytes) -> None:
    with atomic(path) as scratch:
        scratch.write_bytes(data)


def write_document(path: Path, kind: str, version: int, body: dict[str, object], *, seal: bool = True) -> None:
    """Store `body` as JSON that names its format and version."""
    document = {"format": kind, "version": version, **({"seal": BLANK} if seal else {}), **body}
    write_bytes(path, sealed((json.dumps(document, indent=1, ensure_ascii=False) + "\n").encode()))


def read_document(path: Path, kind: str, version: int) -> dict[str, Any]:
    check_seal(path, data := path.read_bytes())
    try:
        document: dict[str, Any] = json.loads(data.decode())
    except ValueError as error:
        raise InputError(f"{path}: not a {kind} file ({error}). {repair(path)}") from None
    check_format(path, document, kind, version)
    document.pop("seal", None)
    return document
