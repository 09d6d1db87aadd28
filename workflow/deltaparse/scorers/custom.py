"""A user's own scorer: one function from a sentence to its matrix."""

import inspect
from collections.abc import Callable, Sequence
from functools import cache
from importlib import import_module, metadata
from pathlib import Path
from runpy import run_path
from typing import Any

import numpy as np

from deltaparse.config.scorers import Custom
from deltaparse.errors import ConfigError, unknown
from deltaparse.files import code_digest
from deltaparse.scorers.base import Resources, Scores
from deltaparse.scorers.registry import BUILT_IN
from deltaparse.treebank.text import Text

GROUP = "deltaparse.scorers"


def registered() -> dict[str, str]:
    return {entry.name: entry.value for entry in metadata.entry_points(group=GROUP)}


def _address(method: str) -> tuple[str, str]:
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


def fingerprint(method: str) -> str:
    """Changes with the code of the function's file, and not with its comments or docstrings."""
    place, _ = _address(method)
    function = find(method)
    return code_digest(Path(place if place.endswith(".py") else inspect.getfile(inspect.unwrap(function))), exact=False)


def score(texts: Sequence[Text], settings: Custom, resources: Resources) -> list[Scores]:
    function, results = find(settings.method), []
    for text in texts:
        matrix = np.array(function(text, resources, **settings.options), dtype=np.float32)
        if matrix.shape != (len(text), len(text)):
            raise ConfigError(
                f"{settings.method} returned shape {matrix.shape} for {len(text)} tokens; "
                "it must return a row and a column for each, punctuation included"
            )
        scores = Scores({"score": matrix})
        scores.keep_within(settings.window)
        results.append(scores)
    return results
