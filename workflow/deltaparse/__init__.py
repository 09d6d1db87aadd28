"""Dependency trees from pretrained language models, without training on trees.

>>> from deltaparse import Parser
>>> Parser().parse("The long line moved slowly.").heads  # doctest: +SKIP
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from deltaparse.version import __version__

if TYPE_CHECKING:
    from deltaparse.errors import DeltaparseError
    from deltaparse.evaluate.compare import compare_files
    from deltaparse.evaluate.files import evaluate_files
    from deltaparse.methods.resources import Resources
    from deltaparse.pairs.results import score_pairs
    from deltaparse.pairs.surprisals import surprisal
    from deltaparse.parser.adapting import adapt
    from deltaparse.parser.parser import Parser
    from deltaparse.parser.result import Parse
    from deltaparse.treebank.read import read
    from deltaparse.treebank.sentence import Sentence
    from deltaparse.treebank.text import Text

__all__ = [
    "DeltaparseError",
    "Parse",
    "Parser",
    "Resources",
    "Sentence",
    "Text",
    "__version__",
    "adapt",
    "compare_files",
    "evaluate_files",
    "read",
    "score_pairs",
    "surprisal",
]
_HOMES = {
    "DeltaparseError": "errors",
    "Parse": "parser.result",
    "Parser": "parser.parser",
    "Resources": "methods.resources",
    "Sentence": "treebank.sentence",
    "Text": "treebank.text",
    "adapt": "parser.adapting",
    "compare_files": "evaluate.compare",
    "evaluate_files": "evaluate.files",
    "read": "treebank.read",
    "score_pairs": "pairs.results",
    "surprisal": "pairs.surprisals",
}


def __getattr__(name: str) -> Any:
    """Imports on first use, since every job of the workflow imports this package."""
    if name not in _HOMES:
        raise AttributeError(f"module 'deltaparse' has no attribute {name!r}")
    return getattr(import_module(f"deltaparse.{_HOMES[name]}"), name)
