"""Files that are written whole or not at all, name their format and version, and hold their own checksum."""

import hashlib
import json
import os
import re
import shutil
import uuid
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deltaparse.errors import InputError, repair
from deltaparse.hashes import canonical

_MARK = b"deltaparse-sha256:"
_SEAL = re.compile(_MARK + b"(.{64})", re.DOTALL)
# A writer puts this somewhere in the file's metadata, and `sealed` fills it in.
BLANK = _MARK.decode() + "0" * 64


def sealed(data: bytes) -> bytes:
    return data.replace(BLANK.encode(), _MARK + hashlib.sha256(data).hexdigest().encode(), 1)


def check_seal(path: Path, data: bytes) -> bool:
    """Refuse a damaged file, and say whether it has a seal. Files of release 0.1.0 have none."""
    if not (found := _SEAL.search(data)):
        return False
    checksum, view = hashlib.sha256(), memoryview(data)
    for part in (view[: found.start()], BLANK.encode(), view[found.end() :]):
        checksum.update(part)
    if checksum.hexdigest().encode() != found[1]:
        raise damaged(path, "it does not match its own checksum")
    return True


def damaged(path: Path, cause: object) -> InputError:
    return InputError(f"{path} is damaged: {cause}. {repair(path)}")


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """Yield a scratch path that replaces `path`, with its permissions, only if the block ends without an error."""
    scratch = path.with_name(f".{uuid.uuid4().hex[:12]}.{path.name}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():
            scratch.touch(path.stat().st_mode & 0o777 | 0o600)
        yield scratch
        with scratch.open("rb+") as stream:
            os.fsync(stream.fileno())
        if path.is_file():
            shutil.copymode(path, scratch)
        scratch.replace(path)
    except OSError as error:
        if error.errno and str(error.filename or scratch) == str(scratch):
            error.filename = str(path)
        raise
    finally:
        with suppress(OSError):
            scratch.unlink()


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
    return parse_document(path, path.read_bytes(), kind, version)


def parse_document(path: Path, data: bytes, kind: str, version: int) -> dict[str, Any]:
    check_seal(path, data)
    try:
        document: dict[str, Any] = json.loads(data.decode())
    except ValueError as error:
        raise InputError(f"{path}: not a {kind} file ({error}). {repair(path)}") from None
    check_format(path, document, kind, version)
    document.pop("seal", None)
    return document


WEIGHTS_VERSION = 1


def save_weights(path: Path, kind: str, arrays: Mapping[str, Any], header: dict[str, Any]) -> None:
    metadata = {
        "deltaparse": canonical({"format": f"deltaparse-{kind}", "version": WEIGHTS_VERSION, "seal": BLANK, **header})
    }
    write_bytes(path, sealed(save(dict(arrays), metadata)))


def kind_of_weights(path: Path) -> str | None:
    """As the header says. Whoever reads the file says what is wrong with it."""
    try:
        with safe_open(path, "numpy") as stored:
            return str(json.loads((stored.metadata() or {})["deltaparse"])["format"]).removeprefix("deltaparse-")
    except (SafetensorError, OSError, ValueError, KeyError):
        return None


def load_weights(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    check_seal(path, path.read_bytes())
    try:
        with safe_open(path, "numpy") as stored:
            header = json.loads((stored.metadata() or {}).get("deltaparse", "{}"))
            check_format(path, header, f"deltaparse-{kind}", WEIGHTS_VERSION)
            header.pop("seal", None)
            return {name: stored.get_tensor(name) for name in stored.offset_keys()}, header
    except (SafetensorError, ValueError) as error:
        raise InputError(f"{path}: not a deltaparse-{kind} file ({error}). {repair(path)}") from None
