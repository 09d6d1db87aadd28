"""Bytes to numbered lines of text, whatever the compression, encoding and line ends."""

import gzip
import io
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError

# Each line with its number. All but perhaps the last end in a line feed, whatever ended them in the file.
Lines = Iterator[tuple[int, str]]
LONGEST_LINE = 20_000_000
STDIN = "-"
# A zip file, or a tar file.
_ARCHIVE, _TAR_HEADER = re.compile(rb"PK\x03\x04|.{257}ustar[ \x00]{1,2}[\x000]", re.DOTALL), 512
_UNDECODED = re.compile("[\ud800-\udfff\x00]")


def display_name(path: str | Path) -> str:
    return "standard input" if str(path) == STDIN else str(path)


def clean(line: str) -> str:
    """Drop byte-order marks (joined files have several) and DOS's end mark."""
    content = line.removesuffix("\n").rstrip("\x1a").lstrip("\ufeff")
    return f"{content}\n" if line.endswith("\n") else content


def string_lines(content: str) -> Lines:
    if _UNDECODED.search(content):
        raise InputError("the text holds a null character or bytes that are not UTF-8")
    return enumerate(map(clean, io.StringIO(content, newline=None)), 1)


def read_lines(path: str | Path) -> Lines:
    """Stream the lines of a file, or of standard input if `path` is "-"."""
    name, number = display_name(path), 0
    try:
        with ExitStack() as stack:
            stream: Any = sys.stdin.buffer if str(path) == STDIN else stack.enter_context(Path(path).open("rb"))
            if not hasattr(stream, "peek"):
                stream = io.BufferedReader(stream)
            if stream.peek(2).startswith(b"\x1f\x8b"):
                stream = stack.enter_context(gzip.open(stream))
            if _ARCHIVE.match(stream.peek(_TAR_HEADER)):
                raise InputError(
                    f"{name} is an archive; unpack it, and give the files in it. If it is a spreadsheet or a document, "
                    "save it as text"
                )
            # The standard library's way to tell UTF-8, -16 and -32 apart, with or without a byte-order mark.
            decoded = io.TextIOWrapper(stream, json.detect_encoding(stream.peek(4)), errors="surrogateescape")
            stack.callback(decoded.detach)
            for number, line in enumerate(iter(partial(decoded.readline, LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise InputError(f"{name}, line {number}: the line has over {LONGEST_LINE:,} characters")
                if _UNDECODED.search(line):
                    raise InputError(f"{name}, line {number}: not UTF-8 or UTF-16 text; save the file as UTF-8")
                yield number, clean(line)
    except (gzip.BadGzipFile, EOFError, zlib.error, UnicodeError) as error:
        raise InputError(f"{name}, line {number + 1}: the file is damaged or cut short ({error})") from None
    except OSError as error:
        raise InputError(f"{name}: {error.strerror}") from None
