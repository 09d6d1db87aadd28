"""The committed results. They are also the specimens of version 1 of each format that they use."""

import re

import pandas as pd
import pytest

from deltaparse.errors import InputError
from deltaparse.files import write_document
from deltaparse.store.audit import audit
from deltaparse.store.parquet import write_table
from deltaparse.store.provenance import read_record
from deltaparse.store.scores import read_scores
from helpers import REPOSITORY

REFERENCE = REPOSITORY / "results/reference"


def test_every_table_and_figure_passes_its_audit():
    results = [*REFERENCE.glob("tables/*.tsv"), *REFERENCE.glob("figures/*.tsv"), REFERENCE / "summary.tsv"]
    assert len(results) > 20
    for path in results:
        assert not audit(path).problems, path


def test_the_scores_open_and_hold_no_text_and_all_is_small():
    for path in REFERENCE.glob("scores/**/*.parquet"):
        rows, _ = read_scores(path)
        assert rows and not any(row.evidence for row in rows.values())
    assert not list(REFERENCE.rglob("*.conllu"))
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*") if path.is_file()) < 10_000_000


@pytest.mark.parametrize("page", ["README.md", "docs/results.md"])
def test_each_interval_in_the_docs_is_a_committed_result(page):
    tables = "".join(path.read_text() for path in REFERENCE.rglob("*.md"))
    quoted = re.findall(r"[+-]?0\.\d{3} \[[^]]+\]", (REPOSITORY / page).read_text())
    assert quoted and [figure for figure in quoted if figure not in tables] == []


def test_the_summary_has_the_full_sets():
    sizes = (
        pd.read_csv(REFERENCE / "summary.tsv", sep="\t").query("system == 'best'").groupby("dataset")["sentences"].max()
    )
    assert sizes[["ewt-dev-10", "ewt-test-10", "pud"]].tolist() == [981, 1020, 1000]


def test_a_later_releases_files_are_refused_clearly(tmp_path):
    write_table(tmp_path / "scores", {"key": []}, {"format": "deltaparse-scores", "version": 99})
    write_document(tmp_path / "record", "deltaparse-provenance", 99, {})
    for reader, name in ((read_scores, "scores"), (read_record, "record")):
        with pytest.raises(InputError, match=r"format 99 is newer.*upgrade"):
            reader(tmp_path / name)
