"""Hashes of files, of values and of code."""

import ast
import hashlib
import json
from functools import cache
from pathlib import Path


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def canonical(value: object) -> str:
    """JSON that does not depend on the order of keys."""
    return json.dumps(value, sort_keys=True, separators=(",", ":"))


def digest(value: object) -> str:
    """A 128-bit name for any JSON value."""
    return hashlib.sha256(canonical(value).encode()).hexdigest()[:32]


@cache
def _syntax_digest(source: bytes) -> str:
    tree = ast.parse(source)
    for node in ast.walk(tree):
        if isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line for line in node.body if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    return digest(ast.unparse(tree))


def code_digest(*places: Path, exact: bool = True) -> str:
    """Names the code in these files or folders. Unless `exact`, comments, docstrings and layout do not count."""
    found = (path for place in places for path in (sorted(place.rglob("*")) if place.is_dir() else [place]))
    files = [path for path in found if path.suffix in (".py", ".html", ".js", ".css", ".mplstyle", ".typ")]
    return digest(
        [sha256(path) if exact or path.suffix != ".py" else _syntax_digest(path.read_bytes()) for path in files]
    )
