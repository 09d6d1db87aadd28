"""The modules of a user's own that their method imports. A score depends on them as much as on the method's file."""

import ast
import os
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path


def allow_imports_beside(file: Path | None) -> None:
    """Let a method import from its own folder and from the current one, under `parse` as in the workflow."""
    for folder in ([file.resolve().parent] if file else []) + [Path.cwd()]:
        if str(folder) not in sys.path:
            sys.path.append(str(folder))


def _top_package(file: Path) -> Path | None:
    top = None
    for folder in file.parents:
        if not (folder / "__init__.py").is_file():
            break
        top = folder
    return top


def _imports(file: Path) -> Iterator[tuple[int, list[str]]]:
    """For each module that the file may import: how many dots come before its name, and the name's parts."""
    for node in ast.walk(ast.parse(file.read_bytes())):
        if isinstance(node, ast.Import):
            yield from ((0, alias.name.split(".")) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            parts = node.module.split(".") if node.module else []
            yield from ((node.level, [*parts, alias.name]) for alias in node.names)


def _files_along(folder: Path, parts: Sequence[str]) -> Iterator[Path]:
    """Those that run when the module of this dotted name is imported from the folder."""
    for part in parts:
        folder = folder / part
        yield from (file for file in (folder / "__init__.py", folder.parent / f"{part}.py") if file.is_file())


def imported_files(method: Path) -> list[Path]:
    """Those beside the method, in its own package, in the current folder or on PYTHONPATH, however indirectly."""
    method = method.resolve()
    package = _top_package(method)
    search_path = [Path(folder).resolve() for folder in os.environ.get("PYTHONPATH", "").split(os.pathsep) if folder]
    folders = [Path.cwd(), *search_path]
    if "site-packages" not in method.parts:
        folders.insert(0, method.parent)

    found = [method]
    for file in found:
        for dots, parts in _imports(file):
            if dots:
                places = [file.parents[dots - 1]]
            elif package and parts[0] == package.name:
                places = [package.parent]
            else:
                places = [] if parts[0] == "deltaparse" else folders
            for place in places:
                found += [other for other in _files_along(place, parts) if other not in found]
    return found[1:]
