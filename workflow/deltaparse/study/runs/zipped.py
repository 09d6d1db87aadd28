"""Records that lie zipped in their provenance folder, which keeps an archive easy to browse."""

import io
import zlib
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from deltaparse.stored import damaged

NAME = "records.zip"
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, OSError, RuntimeError, ValueError, zlib.error)


def _check_listing(zipped: ZipFile) -> None:
    """A zip's list of entries has no checksum, and damage to it could hide a record."""
    for entry in zipped.infolist():
        if entry.comment:
            raise BadZipFile(f"the entry of {entry.filename} runs into the next")
        zipped.open(entry).close()  # This compares the listed name with the one beside the data.


@lru_cache(4)
def _opened(path: Path, _changed: int) -> ZipFile:
    """In memory, since processes that are forked from this one would share a file's position."""
    data = io.BytesIO(path.read_bytes())
    try:
        zipped = ZipFile(data)
        _check_listing(zipped)
    except _DAMAGE as error:
        raise damaged(path, error) from None
    return zipped


def _zip_in(folder: Path) -> ZipFile | None:
    path = folder / NAME
    return _opened(path.absolute(), path.stat().st_ctime_ns) if path.is_file() else None


def paths(folder: Path) -> list[Path]:
    """Where the folder's zipped files would lie if they were unzipped."""
    zipped = _zip_in(folder)
    return [folder / name for name in zipped.namelist()] if zipped else []


def read_bytes(path: Path, folder: Path) -> bytes:
    """A file of the folder. One that lies loose comes before one that is zipped."""
    name = path.relative_to(folder).as_posix()
    if not path.is_file() and (zipped := _zip_in(folder)) and name in zipped.NameToInfo:
        try:
            return zipped.read(name)
        except _DAMAGE as error:
            raise damaged(folder / NAME, error) from None
    return path.read_bytes()
