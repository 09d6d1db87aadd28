"""The trees of a finished run, as its explorer has them."""

from pathlib import Path

from deltaparse.errors import InputError, unknown
from deltaparse.pipeline.present import entries_of
from deltaparse.pipeline.replay import arguments_of
from deltaparse.report.explorer import from_results
from deltaparse.report.results import Results
from deltaparse.store.provenance import records
from deltaparse.treebank.sentence import Edge, Sentence


class Explored:
    def __init__(self, root: Path) -> None:
        # A rebuilt folder has no explorer record, but its grid table has the same trees.
        planned = records(root, "explorer") or [
            each for each in records(root, "tables") if each["name"] == "tables/grid"
        ]
        inputs, settings = arguments_of(planned[0], root) if planned else ({}, {})
        needed = [path for given in inputs.values() if isinstance(given, list) for path in given]
        present = all(path.exists() for path in needed if not path.name.endswith(".evidence.parquet"))
        self.entries = [each for each in entries_of(root, **inputs, **settings) if not each.obstacle] if present else []
        if not self.entries:
            raise InputError(f"{root} has no trees; run the workflow, or `deltaparse rebuild` for an archive")
        self.results, self.evidence = Results(root), settings["options"].get("evidence", {})

    def page(self) -> str:
        return from_results(self.results, self.entries, self.evidence)

    def tree(self, number: int, system: str | None, constraints: str | None) -> tuple[Sentence, list[Edge]]:
        """`number` counts from 1. The first system and its own constraints are the default."""
        entries = self.entries
        for key, wanted in (("system", system), ("constraints", constraints)):
            known = [getattr(entry, key) for entry in entries]
            entries = [entry for entry in entries if wanted in (None, getattr(entry, key))]
            if not entries:
                raise InputError(unknown(key, wanted, known))
        if (tree := self.results.trees(entries[0]).get(number - 1)) is None:
            raise InputError(f"{entries[0].system} has no tree for sentence {number}")
        return self.results.sentences(entries[0])[number - 1], tree.edges
