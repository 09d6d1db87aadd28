"""Where a command writes."""

import gzip
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TextIO

from deltaparse.guarding import is_stream
from deltaparse.stored import atomic


@contextmanager
def writing(output: Path | None) -> Iterator[TextIO]:
    """A file is replaced only when it is whole, and is compressed if its name ends in .gz."""
    if output is None or str(output) == "-":
        yield sys.stdout
    elif is_stream(output):
        with output.open("a", encoding="utf-8") as stream:
            yield stream
    else:
        opener = gzip.open if output.suffix.lower() == ".gz" else open
        with atomic(output.resolve()) as scratch, opener(scratch, "wt", encoding="utf-8", newline="\n") as stream:
            yield stream
