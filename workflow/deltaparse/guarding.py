"""The one guard of users' files. A command replaces only an output of its own kind, and never an input."""

import gzip
import os
import re
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deltaparse.errors import ConfigError

_BYTES_READ = 100_000
_STREAM = re.compile(r"/dev/(stdout|stderr|fd/\d+)$|/proc/self/fd/\d+$")


@dataclass(frozen=True)
class Kind:
    """What a command writes: its name in a message, and whether a file is one."""

    name: str
    recognises: Callable[[Path], bool]

    @classmethod
    def by_start(cls, name: str, pattern: str) -> "Kind":
        """Text that starts as this regular expression says."""
        return cls(name, lambda path: re.match(pattern, _start(path)) is not None)


def _start(path: Path) -> str:
    opener = gzip.open if path.suffix.lower() == ".gz" else open
    try:
        with opener(path, "rt", encoding="utf-8-sig", errors="replace") as stream:
            return str(stream.read(_BYTES_READ))
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return ""


CONLLU = Kind.by_start("CoNLL-U", r"(#.*\n|[ \t]*\n)*\d+(-\d+)?(\t[^\t\n]*){9}\n")
PAGE = Kind.by_start("a page of deltaparse's", r"(?is)<!doctype html>.*deltaparse")
SVG = Kind.by_start("an SVG drawing", r"<svg ")
TIKZ = Kind.by_start("a tree in TikZ", r"(%.*\n)*\\begin\{(dependency|tikzpicture)\}")


def is_stream(path: Path) -> bool:
    """Such as a pipe or standard output. Behind its name may be a file that the shell has opened to be added to."""
    is_special = path.exists() and not (path.is_file() or path.is_dir())
    return str(path) == "-" or bool(_STREAM.match(str(path.absolute()))) or is_special


def is_same_file(output: Path, given: str | Path) -> bool:
    """Under any name: a link, another spelling of the path, or standard input."""
    with suppress(OSError):
        return os.path.samestat(output.stat(), os.fstat(0) if given == "-" else Path(given).stat())
    return False


def protect(
    output: Path | None, kind: Kind, inputs: Iterable[str | Path | None] = (), companions: Iterable[Path] = ()
) -> None:
    """Refuse to write `output` if that would destroy anything but an earlier output of this kind.

    `companions` are written beside it, under names that the user did not give. They count as the command's own only
    where `output` is.
    """
    if output is None:
        return
    given = [path for path in inputs if path]
    existing = [path for path in (output, *companions) if path.is_file()]
    for path in existing:
        if any(is_same_file(path, other) for other in given):
            raise ConfigError(
                f"{path} is also an input, and writing to it would destroy what it holds; name another file"
            )
    if is_stream(output):
        return
    if output.is_dir():
        raise ConfigError(f"{output} is a folder; name a file")
    with_content = [path for path in existing if path.stat().st_size]
    if with_content and not (output in with_content and kind.recognises(output)):
        raise ConfigError(
            f"{with_content[0]} is not {kind.name}, so writing there would destroy it; name another file, or move it"
        )


def protect_folder(folder: Path, foreign: Iterable[Path]) -> None:
    """Refuse to write into a folder where these files, which the command did not make, would be replaced."""
    if folder.exists() and not folder.is_dir():
        raise ConfigError(f"{folder} is a file; name a folder")
    for path in foreign:
        raise ConfigError(
            f"{path} is not from an earlier run of this command, and would be replaced; name another folder, or move it"
        )
