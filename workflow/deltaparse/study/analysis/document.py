"""A PDF of finished tables and figures, each over its script, its inputs' hashes and the command that audits it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deltaparse.files import PACKAGE
from deltaparse.report.render import typst
from deltaparse.stored import atomic
from deltaparse.study.runs.provenance import record_of

# A longer table may run over the end of a page.
_MOST_LINES_KEPT_TOGETHER = 45
_CHARACTERS_A_LINE = 130
_MOST_HASHES = 30


class Document:
    """`files` are the results that it may show. Any other is left out, and so is a section that is then empty."""

    def __init__(self, root: Path, files: Iterable[Path], title: str, subtitle: str) -> None:
        self.root = root
        self._names = {file.relative_to(root).as_posix().partition(".")[0] for file in files}
        self._source = [(PACKAGE / "report/document.typ").read_text(encoding="utf-8")]
        self._source.append(f"#opening({typst(title)}, {typst(subtitle)})")

    def has(self, name: str) -> bool:
        """A name is such as `tables/table1`."""
        return name in self._names

    def section(self, title: str, paragraphs: Iterable[str] = (), *exhibits: str | tuple[str, str]) -> None:
        """Two narrow figures that are given as a pair stand side by side."""
        shown = []
        for entry in exhibits:
            names = [name for name in ([entry] if isinstance(entry, str) else entry) if self.has(name)]
            if len(names) == 2:
                shown.append(f"#beside({', '.join(map(self._exhibit, names))})")
            elif names:
                shown.append(f"#{self._exhibit(names[0])}")
        if shown or not exhibits:
            self._source += [
                f"#heading({typst(title)})",
                *(f"#block(sticky: {str(bool(shown)).lower()}, {typst(text)})" for text in paragraphs),
                *shown,
            ]

    def _exhibit(self, name: str) -> str:
        if name.startswith("tables/"):
            rows = (self.root / f"{name}.typ").read_text(encoding="utf-8").splitlines()
            lines = sum(1 + len(row) // _CHARACTERS_A_LINE for row in rows)
            options = ", breakable: true" if lines > _MOST_LINES_KEPT_TOGETHER else ""
            return f"exhibit(include {typst(f'/{name}.typ')}, {self._origin(f'{name}.tsv')}{options})"
        title, _, caption = (self.root / f"{name}.caption.txt").read_text(encoding="utf-8").partition(". ")
        if (number := name.removeprefix("figures/figure")).isdigit():
            title = f"Figure {number}. {title}"
        picture = f"picture({typst(f'/{name}.pdf')}, {typst(title + '.')}, {typst(caption)})"
        return f"exhibit({picture}, {self._origin(f'{name}.pdf')})"

    def _origin(self, path: str) -> str:
        record = record_of(self.root, path)
        hashes = list(dict.fromkeys(source["sha256"][:6] for source in record["inputs"].values()))
        if len(hashes) > _MOST_HASHES:
            hashes[_MOST_HASHES:] = [f"and {len(hashes) - _MOST_HASHES} more"]
        lines = f"{record['script']}, from {' '.join(hashes) or 'no file'}", f"deltaparse audit {path}"
        return f"({', '.join(map(typst, lines))})"

    def save(self, path: Path) -> None:
        from typst import compile as to_pdf

        source: Any = "\n\n".join(self._source).encode()  # Its stubs want the source and the root to be of one type.
        with atomic(path) as scratch:
            scratch.write_bytes(to_pdf(source, root=self.root, pdf_tags=False))
