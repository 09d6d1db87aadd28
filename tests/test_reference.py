"""The committed results, and the figures that the docs quote from them."""

import re

import pandas as pd
import pytest

from deltaparse.errors import InputError
from deltaparse.files import write_document
from deltaparse.store.audit import audit
from deltaparse.store.parquet import write_table
from deltaparse.store.provenance import read_record
from deltaparse.store.scores import read_scores
from deltaparse.store.summary import summarise
from helpers import REPOSITORY, run, table

REFERENCE = REPOSITORY / "results/reference"
GAIN = ("gain", "gain_low", "gain_high")


def test_every_table_and_figure_passes_its_audit():
    results = [*REFERENCE.glob("tables/*.tsv"), *REFERENCE.glob("figures/*.tsv"), REFERENCE / "summary.tsv"]
    assert len(results) > 20
    for path in results:
        assert not audit(path).problems, path


def test_an_audit_fits_one_screen_and_explains_itself():
    for path in REFERENCE.glob("*/*.tsv"):
        assert len(summarise(audit(path)).splitlines()) <= 40, path
    figure = REFERENCE / "figures/figure3.pdf"
    short, full = (run("deltaparse", "audit", figure, *more).stdout for more in ([], ["--full"]))
    assert "audit passed" in short.splitlines()[0] and len(full.splitlines()) > 100
    for words in ("981 sentences of up to 10 words; 938 were scored", "openai-community/gpt2, revision", "not ours to"):
        assert words in short


def test_the_scores_open_and_hold_no_text_and_all_is_small():
    for path in REFERENCE.glob("scores/**/*.parquet"):
        rows, _ = read_scores(path)
        assert rows and not any(row.evidence for row in rows.values())
    assert not list(REFERENCE.rglob("*.conllu"))
    assert sum(path.stat().st_size for path in REFERENCE.rglob("*") if path.is_file()) < 25_000_000


def stored(name, **keys):
    """The one row of a committed table that has these values."""
    (row,) = (row for row in table(REFERENCE, name).to_dict("records") if row.items() >= keys.items())
    return row


def quoted(page, label):
    """The figures of the one table row that starts with this label."""
    (line,) = (line for line in (REPOSITORY / page).read_text().splitlines() if line.startswith(f"| {label}"))
    return [float(figure) for figure in re.findall(r"[+-]?\d\.\d+", line)]


def rounded(row, *columns, places=3):
    return [float(f"{row[column]:.{places}f}") for column in columns]


@pytest.mark.parametrize(
    ("system", "columns"), [("one-pass", 3), ("one-pass-own-tags", 3), ("rules", 3), ("best", 2), ("delta-energy", 1)]
)
def test_the_readmes_figures_are_those_of_their_systems(system, columns):
    own = {"best": "best", "rules": "rules", "delta-energy": "paper"}.get(system, "projective")
    datasets = ("ewt-test-10", "pud", "languages-mean")[:columns]
    rows = [stored("summary", dataset=dataset, system=system, constraints=own) for dataset in datasets]
    assert quoted("README.md", f"`{system}`") == [figure for row in rows for figure in rounded(row, "uuas", "uas")]


@pytest.mark.parametrize("system", ["one-pass", "one-pass-own-tags", "rules", "random-encoder"])
def test_the_means_over_languages_are_the_tables(system):
    row = stored("languages", language="mean of 20", system=system)
    assert quoted("docs/results.md", f"`{system}`") == rounded(row, "uuas", "ci_low", "ci_high", "uas", "las")


def test_one_pass_beats_the_rules_where_the_docs_say():
    rows = table(REFERENCE, "languages").query("gain_low <= 0").groupby("system")["language"].apply(list)
    assert (rows["one-pass"], rows["one-pass-own-tags"]) == (["Japanese"], ["Hindi", "Japanese"])


@pytest.mark.parametrize("dataset", ["ewt-dev-10", "ewt-test-10", "pud"])
def test_the_margins_over_rules_are_the_paired_ones(dataset):
    pair = stored("comparisons", dataset=dataset, system="best", other="rules")
    best, rules = (stored("table4", dataset=dataset, system=system) for system in ("best", "rules"))
    expected = rounded(pair, "uuas", "other_uuas", *GAIN) + rounded(best, "uas") + rounded(rules, "uas", "las")
    assert quoted("docs/results.md", f"`{dataset}`") == expected


@pytest.mark.parametrize("system", ["delta-energy", "cmi", "perturbed-masking", "forward-cmi", "best"])
def test_the_gains_over_the_nearest_words_are_those_of_their_systems(system):
    own = stored("table4", dataset="ewt-test-10", system=system)
    pair = stored("comparisons", dataset="ewt-test-10", system=system, other=f"control: distance, {own['constraints']}")
    expected = rounded(own, "uuas", "ci_low", "ci_high", "control_uuas") + rounded(pair, *GAIN)
    assert quoted("docs/results.md", f"`{system}`") == expected


@pytest.mark.parametrize(
    ("system", "sentences", "target"), [("joint", 200, "gpt2"), ("delta-energy-large", 100, "gpt2-large")]
)
def test_the_changes_of_estimator_and_model_are_the_paired_ones(system, sentences, target):
    pair = stored("effects", system=system, other="delta-energy", sentences=sentences)
    expected = rounded(pair, "d", "other_d", places=2) + rounded(pair, *(f"d_{name}" for name in GAIN), *GAIN)
    assert quoted("docs/results.md", f"`{system}`") == expected
    assert stored("summary", system=system)["target"] == f"openai-community/{target}"


def test_each_interval_in_the_docs_is_a_committed_result():
    tables = "".join(path.read_text() for path in REFERENCE.rglob("*.md"))
    intervals = re.findall(r"[+-]?0\.\d{3} \[[^]]+\]", (REPOSITORY / "docs/results.md").read_text())
    assert intervals and [figure for figure in intervals if figure not in tables] == []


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
