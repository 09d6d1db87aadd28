"""A PDF of finished tables and figures. Under each stand its script, its identifier and the command that audits it."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from deltaparse.files import PACKAGE
from deltaparse.report.render import typst
from deltaparse.stored import atomic
from deltaparse.study.runs.audit import identifier
from deltaparse.study.runs.provenance import record_of

# A longer table may run over the end of a page.
_MOST_LINES_KEPT_TOGETHER = 45
_CHARACTERS_A_LINE = 130


class Document:
    """`files` are the results that it may show. Any other is left out, and so is a section that is then empty."""

    def __init__(self, root: Path, files: Iterable[Path], title: str, subtitle: str) -> None:
        self.root = root
        self._names = {file.relative_to(root).as_posix().partition(".")[0] for file in files}
        template = (PACKAGE / "report/document.typ").read_text(encoding="utf-8")
        self._source = [template, f"#opening({typst(title)}, {typst(subtitle)})"]

    def has(self, name: str) -> bool:
        """A name is such as `tables/table1`."""
        return name in self._names

    def first_page(self, title: str, sentences: Iterable[str], origin: str, figure: str) -> None:
        """Numbered sentences, which come from the file `origin`, and one figure."""
        items = ", ".join(map(typst, sentences))
        self._source.append(f"#heading(numbering: none, {typst(title)})")
        self._source.append(f"#findings(({items},), {self._origin(origin)})")
        if self.has(figure):
            self._source.append(f"#{self._exhibit(figure)}")
        self._source.append("#pagebreak()")

    def section(self, title: str, paragraphs: Iterable[str] = (), *exhibits: str | tuple[str, str]) -> None:
        """Two narrow figures that are given as a pair stand side by side."""
        shown = []
        for entry in exhibits:
            names = list(filter(self.has, [entry] if isinstance(entry, str) else entry))
            if len(names) == 2:
                shown.append(f"#beside({', '.join(map(self._exhibit, names))})")
            elif names:
                shown.append(f"#{self._exhibit(names[0])}")
        if exhibits and not shown:
            return
        self._source.append(f"#heading({typst(title)})")
        # A paragraph stays on the page of what it introduces.
        is_sticky = "true" if shown else "false"
        self._source += [f"#block(sticky: {is_sticky}, {typst(text)})" for text in paragraphs]
        self._source += shown

    def _exhibit(self, name: str) -> str:
        if name.startswith("tables/"):
            rows = (self.root / f"{name}.typ").read_text(encoding="utf-8").splitlines()
            lines = sum(1 + len(row) // _CHARACTERS_A_LINE for row in rows)
            options = ", breakable: true" if lines > _MOST_LINES_KEPT_TOGETHER else ""
            return f"exhibit(include {typst(f'/{name}.typ')}, {self._origin(f'{name}.tsv')}{options})"
        text = (self.root / f"{name}.caption.txt").read_text(encoding="utf-8")
        title, _, caption = text.strip().partition(". ")
        if (number := name.removeprefix("figures/figure")).isdigit():
            title = f"Figure {number}. {title}"
        picture = f"picture({typst(f'/{name}.pdf')}, {typst(title.rstrip('.') + '.')}, {typst(caption)})"
        return f"exhibit({picture}, {self._origin(f'{name}.pdf')})"

    def _origin(self, path: str) -> str:
        record = record_of(self.root, path)
        parts = [record["script"], identifier(record), f"deltaparse audit {path}"]
        return f"({', '.join(map(typst, parts))})"

    def save(self, path: Path) -> None:
        from typst import compile as to_pdf

        # The library's stubs want the source and the root to be of one type.
        source: Any = "\n\n".join(self._source).encode()
        with atomic(path) as scratch:
            scratch.write_bytes(to_pdf(source, root=self.root, pdf_tags=False))
