"""The replication as one document. Its figures all come from the tables that it shows."""

import pandas as pd

from deltaparse.report.render import read_tsv
from deltaparse.study.analysis.document import Document
from deltaparse.study.job import recorded
from deltaparse.version import __version__

INTRODUCTION = (
    "The paper “Probing Syntactic Dependencies with Conditional Mutual Information and Grammatical Constraints” scores "
    "each pair of words by how much they depend on each other under a language model, which it calls delta-energy. It "
    "then joins the words into a tree, under constraints that use gold part-of-speech tags. This document sets one run "
    "of deltaparse beside it. Accuracy is UUAS: the share of gold edges found, whatever their direction, without "
    "punctuation. Cohen's d says how far the scores of gold edges lie above those of other pairs."
)
ESTIMATORS = (
    "Delta-energy has three estimators. The paper's sampler is mh, named here with its number of samples. The cheaper "
    "two, sweep and joint, are named with the number of words that they try in each place. Each table says what its "
    "systems ran with, and the appendix has the settings in full. Under each table and figure stand its script, the "
    "hashes of its inputs, and the command that follows it back to the downloads when run in the results folder."
)
GAPS = "Each row sets a system against a rival, or against itself with one thing changed."
CONTROLS = (
    "Constraints make use of gold tags, so a score should be judged against a control that has the same constraints "
    "and no language model. Here every score is decoded under every set of constraints."
)
CPMI = "Hoover et al. (2021) built trees from contextualised pointwise mutual information (CPMI)."
LANGUAGES = "This study is our own. Its parsers learn from tags and rules. Only the supervised ceiling sees a tree."


def datasets(summary: pd.DataFrame) -> str:
    sizes = summary.groupby("dataset", sort=False)["sentences"].max()
    listed = ", ".join(f"{name} ({size:,} sentences)" for name, size in sizes.items())
    return f"This run has results on {listed}."


def verdicts(claims: pd.DataFrame) -> list[str]:
    paragraphs = []
    for source, rows in claims.groupby("source", sort=False):
        counts, was_run = rows["verdict"].value_counts(), ~rows["ours"].str.startswith("not run")
        tally = ", ".join(f"{counts.get(name, 0)} {name}" for name in ("reproduced", "not reproduced", "undecided"))
        paragraph = f"Of the {source}'s {len(rows)} claims, this run tests {was_run.sum()}. The verdicts are {tally}."
        if failed := rows["claim"][rows["verdict"] == "not reproduced"].tolist():
            paragraph += f" Not reproduced: {' '.join(f'“{claim}”' for claim in failed)}"
        paragraphs.append(paragraph)
    return paragraphs


with recorded(snakemake, __file__) as job:
    summary, claims = (read_tsv(job.listed(f"tables/{name}.tsv"), {"dataset": str}) for name in ("summary", "claims"))
    document = Document(
        job.root, job.input["parts"], "A replication of the delta-energy paper", f"deltaparse {__version__}"
    )
    document.section(
        "What was run", [INTRODUCTION, datasets(summary[summary["dataset"].isin(job.settings["datasets"])]), ESTIMATORS]
    )
    document.section("Verdicts", verdicts(claims), "tables/claims")
    document.section(
        "The paper's tables and figures",
        [],
        *("figures/figure1", "tables/table1", "tables/table2", ("figures/figure2", "figures/figure3")),
        *("tables/table3", ("figures/figure4", "figures/figure5"), "tables/table4", "tables/table5"),
    )
    document.section("What explains the differences", [GAPS], "tables/effects", "figures/ladder")
    document.section("Controls", [CONTROLS], "tables/grid")
    document.section("Your comparison", [], "tables/compare", "figures/compare")
    document.section("The CPMI study", [CPMI], "tables/cpmi-models", "figures/cpmi-languages")
    document.section("Other languages, and a model's layers", [LANGUAGES], "figures/languages", "figures/layers")
    document.section("Appendix", [], "tables/settings")
    document.save(job.outputs[0])
