"""A user's own function, as a method."""

import inspect
import traceback
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from runpy import run_path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from deltaparse.errors import ConfigError, DeltaparseError, short, unknown
from deltaparse.hashes import code_digest
from deltaparse.methods.base import Need, Scorer, Scores
from deltaparse.methods.own_modules import allow_imports_beside, imported_files
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Text

GROUP = "deltaparse.scorers"


class Custom(Scorer):
    """A user's own function."""

    sampled = True
    may_leave_gaps = True
    uses: tuple[Literal["target", "proposal", "lexicon", "corpus"], ...] = ()
    """What the function reads from its resources."""
    options: dict[str, Any] = Field(default_factory=dict)
    """Keyword arguments for the function."""
    directed: bool = False
    """The matrix is `[head, dependent]`, with each word's score for being the root on the diagonal."""

    @property
    def is_directed(self) -> bool:
        return self.directed

    @classmethod
    def expand(cls, value: Any) -> Any:
        """A key that belongs to a built-in method is no fault of its own if the method's name is misspelt."""
        if isinstance(value, dict) and isinstance(value.get("method"), str) and value.keys() - cls.model_fields.keys():
            try:
                _address(value["method"])
            except ConfigError as error:
                raise ValueError(error) from None
        return value

    @property
    def needs(self) -> tuple[Need, ...]:
        return self.uses

    @property
    def stored(self) -> bool:
        return True

    @property
    def code(self) -> str:
        """Changes with the function's file and the user's own modules that it imports, but not with their comments."""
        return code_digest(self._file, *imported_files(self._file), exact=False)

    @property
    def _file(self) -> Path:
        (place, _), function = _address(self.method), find(self.method)
        return Path(place if place.endswith(".py") else inspect.getfile(inspect.unwrap(function)))

    def describe(self) -> list[str]:
        return [*(f"{key} {short(value)}" for key, value in self.options.items()), *super().describe()]

    def in_brief(self) -> list[str]:
        return [f"{key} {value}" for key, value in self.options.items() if isinstance(value, int | float)]

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"method": self.public_method}

    def fingerprint(self, resources: Resources) -> dict[str, str]:
        return {"code": self.code}

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        function, results = find(self.method), []
        for text in texts:
            with _blaming(self._file, f"{self.public_method} failed on {short(str(text))}"):
                matrix = np.array(function(text, resources, **self.options), dtype=np.float32)
            if matrix.shape != (len(text), len(text)):
                raise ConfigError(
                    f"{self.method} returned shape {matrix.shape} for {len(text)} tokens; "
                    "it must return a row and a column for each, punctuation included"
                )
            scores = Scores({"score": matrix})
            scores.keep_within(self.window)
            results.append(scores)
        return results


@contextmanager
def _blaming(file: Path, what: str) -> Iterator[None]:
    """An error in the user's code names the last line of their file that ran."""
    try:
        yield
    except DeltaparseError:
        raise
    except Exception as error:
        if isinstance(error, RuntimeError):
            from deltaparse.models.device import is_out_of_memory

            if is_out_of_memory(error):
                raise
        frames = traceback.extract_tb(error.__traceback__)
        lines = [frame.lineno for frame in frames if Path(frame.filename).resolve() == file.resolve()]
        place = f"{file}, line {lines[-1]}" if lines else str(file)
        raise ConfigError(f"{place}: {what}: {type(error).__name__}: {error}") from error


def registered() -> dict[str, str]:
    return {entry.name: entry.value for entry in metadata.entry_points(group=GROUP)}


def _address(method: str) -> tuple[str, str]:
    from deltaparse.methods import BUILT_IN

    place, colon, name = (method if ":" in method else registered().get(method, "")).rpartition(":")
    if not colon:
        raise ConfigError(unknown("method", method, [*BUILT_IN, *registered()]))
    return place, name


@cache
def find(method: str) -> Callable[..., Any]:
    """`method` is an entry point's name, `module:function` or `file.py:function`."""
    place, name = _address(method)
    with _blaming(Path(place), f"the method {method} cannot be loaded"):
        allow_imports_beside(Path(place) if place.endswith(".py") else None)
        names = run_path(place) if place.endswith(".py") else vars(import_module(place))
    if not callable(function := names.get(name)):
        raise ConfigError(f"{place}: " + unknown("function", name, names))
    return function  # type: ignore[no-any-return]
