"""The last steps: tables and figures."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from pathlib import Path
from typing import Any

from deltaparse.report.entry import Entry
from deltaparse.report.results import Results
from deltaparse.store.provenance import Facts
from deltaparse.store.trees import read_about


def entries_of(
    root: Path,
    trees: Sequence[Path] = (),
    controls: Sequence[Path] = (),
    sentences: Sequence[Path] = (),
    entries: Sequence[Mapping[str, Any]] = (),
    **_others: Any,
) -> list[Entry]:
    """A row for each variant of each tree file, in order. Records of release 0.1.0 list their `entries` instead."""

    def relative(path: Path | None) -> str:
        return path.relative_to(root).as_posix() if path else ""

    sentence_files = {path.stem: path for path in sentences}
    control_files = {(about["dataset"], about["constraints"]): path for path in controls for about in read_about(path)}
    found = [Entry.from_first_release(entry) for entry in entries]
    for path in trees:
        for entry in (Entry(**about) for about in read_about(path)):
            files = sentence_files.get(entry.dataset), path, control_files.get((entry.dataset, entry.constraints))
            found.append(replace(entry, files=tuple(map(relative, files))))
    return found


def make(root: Path, maker: str, options: Mapping[str, Any], **inputs: Any) -> Any:
    """`maker` names a function of `deltaparse.report`, which takes the results, the entries and any options."""
    module, _, function = maker.partition(".")
    made_by = getattr(import_module(f"deltaparse.report.{module}"), function)
    return made_by(Results(root), entries_of(root, **inputs), **options)


def table(tsv: Path, *_other_forms: Path, root: Path, **arguments: Any) -> Facts:
    make(root, **arguments).save(tsv.with_suffix(""))
    return {}


def figure(pdf: Path, *_other_forms: Path, root: Path, **arguments: Any) -> Facts:
    from deltaparse.report.plot import style

    with style():
        make(root, **arguments).save(pdf.with_suffix(""))
    return {}
