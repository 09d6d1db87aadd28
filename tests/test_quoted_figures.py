"""The README's table of accuracies, against the committed results."""

import re

import pandas as pd
import pytest

from helpers import REPOSITORY, table

REFERENCE = REPOSITORY / "results/reference"
MEAN, SMALL = "mean of 20", "mean of 7"


def from_the_reference(system, language):
    name = "small-treebanks" if language == SMALL else "languages"
    rows = table(REFERENCE, name).set_index(["system", "language"])
    return rows.loc[(system, language), ["uas", "las"]].tolist()


def of_transfer(language):
    if language == SMALL:
        return from_the_reference("transfer", language)
    rows = pd.read_csv(REPOSITORY / "results/starting.tsv", sep="\t", index_col="language")
    rows = rows[["transfer_uas", "transfer_las"]].dropna()
    assert len(rows) == 20
    return (rows.mean() if language == MEAN else rows.loc[language]).tolist()


@pytest.mark.parametrize("system", ["student", "student-small", "transfer", "refined-rules"])
def test_the_readmes_table_has_the_committed_figures(system):
    lines = (REPOSITORY / "README.md").read_text().splitlines()
    (row,) = (line for line in lines if line.startswith(f"| `{system}`"))
    languages = ["English", MEAN] if system == "student-small" else ["English", MEAN, SMALL]
    measured = [of_transfer(each) if system == "transfer" else from_the_reference(system, each) for each in languages]
    assert re.findall(r"\d\.\d+", row) == [f"{figure:.3f}" for figures in measured for figure in figures]
