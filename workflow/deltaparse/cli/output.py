"""Where a command writes, and what it must not write over."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from deltaparse.errors import ConfigError, InputError
from deltaparse.files import atomic


@contextmanager
def writing(output: Path | None) -> Iterator[TextIO]:
    """A file is replaced only when it is whole. Pipes and devices are written as they are."""
    if output is None or str(output) == "-":
        yield sys.stdout
    elif output.exists() and not output.is_file():
        with output.open("w", encoding="utf-8") as stream:
            yield stream
    else:
        with atomic(output.resolve()) as scratch, scratch.open("w", encoding="utf-8", newline="\n") as stream:
            yield stream


def _is_same(output: Path, given: str | Path) -> bool:
    """Under any name: a link, another spelling of the path, or standard input."""
    with suppress(OSError):
        return os.path.samestat(output.stat(), os.fstat(0) if given == "-" else Path(given).stat())
    return False


def _is_unparsed_treebank(path: Path) -> bool:
    from deltaparse.treebank.read import read

    with suppress(InputError):
        return path.suffix.lower() == ".conllu" and all(sentence.heads is None for sentence in read(path))
    return False


def protect(output: Path | None, source: str | None, *others: Path | None, may_add_trees: bool = False) -> None:
    """Refuse to replace an input. The exception is a CoNLL-U source without trees, which only gains by it."""
    if output is None or not output.is_file():
        return
    harmed = bool(source) and _is_same(output, str(source)) and not (may_add_trees and _is_unparsed_treebank(output))
    if harmed or any(_is_same(output, other) for other in others if other):
        raise ConfigError(
            f"{output} is also an input, and writing to it would destroy what it holds; name another file"
        )
