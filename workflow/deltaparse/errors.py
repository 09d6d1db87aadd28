"""The errors that users are meant to read. The command line prints them without a traceback."""

import difflib
from collections.abc import Iterable


class DeltaparseError(Exception):
    """Something the user can put right; the message says what and where."""


class InputError(DeltaparseError):
    """A treebank, a text or a stored file cannot be used."""


class ConfigError(DeltaparseError):
    """A setting is unknown, or contradicts another."""


class DownloadError(DeltaparseError):
    """A file could not be fetched, or is not the file that was pinned."""


class ModelError(DeltaparseError):
    """A model cannot be found, or is of the wrong kind."""


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and name the nearest one that is."""
    nearest = difflib.get_close_matches(str(name), list(known), n=1, cutoff=0)
    return f"unknown {kind} {name!r}" + (f"; the nearest valid one is {nearest[0]!r}" if nearest else "")
