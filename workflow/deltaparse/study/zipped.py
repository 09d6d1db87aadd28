"""Records that lie zipped in their provenance folder, which keeps an archive easy to browse."""

import io
import zlib
from functools import lru_cache
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from deltaparse.stored import damaged

NAME = "records.zip"
_DAMAGE = (BadZipFile, EOFError, NotImplementedError, RuntimeError, ValueError, zlib.error)


@lru_cache(4)
def _opened(path: Path, _changed: int) -> ZipFile:
    """In memory, since processes that are forked from this one would share a file's position."""
    try:
        return ZipFile(io.BytesIO(path.read_bytes()))
    except _DAMAGE as error:
        raise damaged(path, error) from None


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
