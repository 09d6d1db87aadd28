"""The errors that users are meant to read. The command line prints them without a traceback."""

import difflib
import os
import reprlib
import shlex
from collections.abc import Iterable
from pathlib import Path


class DeltaparseError(Exception):
    """Something the user can put right; the message says what and where."""


class InputError(DeltaparseError):
    """A treebank, a text or a stored file cannot be used."""


class TooLongError(InputError):
    """A sentence has more tokens than can be parsed, or more pieces than a model takes."""

    def __init__(self, origin: str, size: str, advice: str = "") -> None:
        super().__init__(origin, size, advice)
        self.sentence, self.advice = f"{origin}: {size}", advice

    def __str__(self) -> str:
        return f"{self.sentence}; {self.advice}leave it out with --skip-long, or in the workflow with max_words"


class ConfigError(DeltaparseError):
    """A setting is unknown, or contradicts another."""


class UnusableGpuError(ConfigError):
    """The installed torch has no kernels for the card. No retry can help."""


class DownloadError(DeltaparseError):
    """A file could not be fetched, or is not the file that was pinned."""


class ModelError(DeltaparseError):
    """A model cannot be found, or is of the wrong kind."""


class WrongKindError(ModelError):
    """A model is sound, but its architecture cannot do what is asked."""


def repair(*paths: Path) -> str:
    """How to make files of a results folder again. Scores come back from the journal, without a model."""
    targets = shlex.join(os.path.relpath(path) for path in paths)
    return f"To repair it: snakemake {targets} --force, with the run's other options"


def short(value: object) -> str:
    """A value for a message, cut to at most about 200 characters however large it is."""
    brief = reprlib.Repr()
    brief.maxlevel, brief.maxstring, brief.maxother = 2, 80, 80
    shown = brief.repr(value)
    return shown if len(shown) <= 200 else f"{shown[:200]}..."


def unknown(kind: str, name: object, known: Iterable[str]) -> str:
    """Say that `name` is no `kind`, and name the nearest one that is."""
    nearest = difflib.get_close_matches(str(name)[:200], list(known), n=1, cutoff=0)
    return f"unknown {kind} {short(name)}" + (f"; the nearest valid one is {nearest[0]!r}" if nearest else "")
