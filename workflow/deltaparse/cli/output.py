"""Where a command writes, and what it must not write over."""

import gzip
import os
import re
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TextIO

from deltaparse.errors import ConfigError, InputError
from deltaparse.stored import atomic

_STREAM = re.compile(r"/dev/(stdout|stderr|fd/\d+)$|/proc/self/fd/\d+$")


@contextmanager
def writing(output: Path | None) -> Iterator[TextIO]:
    """A file is replaced only when it is whole, and is compressed if its name ends in .gz."""
    if output is None or str(output) == "-":
        yield sys.stdout
    elif _STREAM.match(str(output.absolute())) or (output.exists() and not output.is_file()):
        # Behind such a name may be a file that the shell has opened to be added to.
        with output.open("a", encoding="utf-8") as stream:
            yield stream
    else:
        opener = gzip.open if output.suffix.lower() == ".gz" else open
        with atomic(output.resolve()) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as stream:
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
