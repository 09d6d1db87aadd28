"""The methods that need no pretrained model, and a user's own."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from runpy import run_path
from typing import Any, Literal

import numpy as np
from pydantic import Field

from deltaparse.errors import ConfigError, unknown
from deltaparse.hashes import code_digest
from deltaparse.methods.base import Need, Scorer, Scores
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
        """Changes with the code of the function's file, and not with its comments or docstrings."""
        place, _ = _address(self.method)
        function = find(self.method)
        file = place if place.endswith(".py") else inspect.getfile(inspect.unwrap(function))
        return code_digest(Path(file), exact=False)

    def identity(self) -> dict[str, Any]:
        return super().identity() | {"method": self.public_method}

    def fingerprint(self, resources: Resources) -> dict[str, str]:
        return {"code": self.code}

    def score(self, texts: Sequence[Text], resources: Resources) -> list[Scores]:
        function, results = find(self.method), []
        for text in texts:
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
    try:
        names = run_path(place) if place.endswith(".py") else vars(import_module(place))
    except (ImportError, OSError, SyntaxError) as error:
        raise ConfigError(f"the method {method} cannot be loaded: {error}") from None
    if not callable(function := names.get(name)):
        raise ConfigError(f"{place}: " + unknown("function", name, names))
    return function  # type: ignore[no-any-return]
