"""The committed results."""

import pandas as pd
import pytest

from deltaparse.errors import InputError
from deltaparse.stored import write_document
from deltaparse.study.formats import read_scores, write_table
from deltaparse.study.runs.audit import audit
from deltaparse.study.runs.audit_summary import summarise
from deltaparse.study.runs.provenance import computing_runs, read_record, records
from helpers import REPOSITORY, run

REFERENCE = REPOSITORY / "results/reference"


def test_every_table_and_figure_passes_its_audit():
    results = [*REFERENCE.glob("tables/*.tsv"), *REFERENCE.glob("figures/*.tsv")]
    results.append(REFERENCE / "replication.pdf")
    assert len(results) > 20
    for path in results:
        assert not audit(path).problems, path


def test_an_audit_fits_one_screen_and_explains_itself():
    for path in REFERENCE.glob("*/*.tsv"):
        assert len(summarise(audit(path)).splitlines()) <= 40, path
    figure = REFERENCE / "figures/figure3.pdf"
    short, full = (run("deltaparse", "audit", figure, *more).stdout for more in ([], ["--full"]))
    assert "audit passed" in short.splitlines()[0] and len(full.splitlines()) > 100
    model = "openai-community/gpt2-large, revision"
    for words in ("981 sentences of up to 10 words; 938 were scored", model, "not ours to"):
        assert words in short


def test_the_scores_open_and_hold_no_text_and_all_is_small():
    for path in REFERENCE.glob("scores/**/*.parquet"):
        rows, _ = read_scores(path)
        assert rows and not any(row.evidence for row in rows.values())
    assert not list(REFERENCE.rglob("*.conllu"))
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*") if path.is_file()) < 25_000_000


def test_the_summary_has_the_full_sets():
    sizes = (
        pd.read_csv(REFERENCE / "tables/summary.tsv", sep="\t")
        .query("system == 'best'")
        .groupby("dataset")["sentences"]
        .max()
    )
    assert sizes[["ewt-dev-10", "ewt-test-10", "pud"]].tolist() == [981, 1020, 1000]


@pytest.mark.parametrize(("system", "target"), [("delta-energy", "gpt2-large"), ("delta-energy-gpt2", "gpt2")])
def test_delta_energy_ran_on_the_full_sets_with_each_model(system, target):
    rows = pd.read_csv(REFERENCE / "tables/summary.tsv", sep="\t").query("system == @system and constraints == 'paper'")
    rows = rows.set_index("dataset").loc[["ewt-dev-10", "ewt-test-10"]]
    assert rows["sentences"].tolist() == [981, 1020]
    assert set(rows["target"]) == {f"openai-community/{target}"}


def test_only_earlier_releases_left_records_of_uncommitted_code():
    runs = [run for job in records(REFERENCE) for run in (job["environment"], *computing_runs(job["facts"]))]
    assert {run["code"]["version"] for run in runs if run["code"]["dirty"]} <= {"0.1.0", "0.2.0"}


def test_a_later_releases_files_are_refused_clearly(tmp_path):
    write_table(tmp_path / "scores", {"key": []}, {"format": "deltaparse-scores", "version": 99})
    write_document(tmp_path / "record", "deltaparse-provenance", 99, {})
    for reader, name in ((read_scores, "scores"), (read_record, "record")):
        with pytest.raises(InputError, match=r"format 99 is newer.*upgrade"):
            reader(tmp_path / name)


def test_no_verdict_rests_on_a_sample_of_nothing():
    assert "subsample of 0 " not in (REFERENCE / "tables/claims.tsv").read_text()
