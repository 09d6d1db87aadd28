"""The run as one document. Its figures all come from the tables that it shows."""

from deltaparse.report.render import read_tsv
from deltaparse.study.analysis.document import Document
from deltaparse.study.job import recorded
from deltaparse.version import __version__

METHOD = (
    "The paper “Probing Syntactic Dependencies with Conditional Mutual Information and Grammatical Constraints” scores "
    "each pair of words by how much they depend on each other under a language model, which it calls delta-energy. It "
    "then joins the words into a tree, under constraints that use gold part-of-speech tags. It sets that against two "
    "other scores, PMI and perturbed masking."
)
MEASURES = (
    "Accuracy is UUAS: the share of gold edges found, whatever their direction, without punctuation. Cohen's d says "
    "how far the scores of gold edges lie above those of other pairs. An edge's length is the distance between its "
    "two words."
)
ESTIMATORS = (
    "Delta-energy has four estimators. The paper's sampler is mh, named here with its number of samples. The cheaper "
    "ones, sweep, joint and guided, are named with the number of words that they try in each place. The appendix has "
    "each system's settings in full."
)
ORIGINS = (
    "Under each table and figure stand its script, its identifier, and a command to run in the results folder. That "
    "command prints the same identifier, and follows the result back to the downloads."
)
CONTROLS = (
    "Constraints make use of gold tags, so a score should be judged against a control that has the same constraints "
    "and no language model. Here every score is decoded under every set of constraints."
)
EFFECTS = "Each row sets a system against a rival, or against itself with one thing changed."
CPMI = "Hoover et al. (2021) built trees from contextualised pointwise mutual information (CPMI)."
LANGUAGES = "This study is our own. Its parsers learn from tags and rules, unless they are marked as supervised."

with recorded(snakemake, __file__) as job:
    title = "A replication of the delta-energy paper"
    if treebank := job.settings.get("other_treebank"):
        title = f"The delta-energy paper's methods on “{treebank}”"
    document = Document(job.root, job.input["parts"], title, f"deltaparse {__version__}")
    # An archive of release 0.3.0 has no findings.
    if document.has("tables/findings"):
        sentences = read_tsv(job.listed("tables/findings.tsv"), {})["finding"]
        document.first_page("Findings", sentences, "tables/findings.tsv", "figures/overview")

    document.section("How to read this", [METHOD, MEASURES, ESTIMATORS, ORIGINS])
    document.section("Verdicts", [], "tables/claims")
    document.section(
        "The paper's tables and figures",
        [],
        "figures/figure1",
        "tables/table1",
        "tables/table2",
        ("figures/figure2", "figures/figure3"),
        "tables/table3",
        ("figures/figure4", "figures/figure5"),
        "tables/table4",
        "tables/table5",
    )
    document.section("Every score under the same constraints", [CONTROLS], "tables/grid")
    document.section("Paired differences", [EFFECTS], "tables/effects", "figures/ladder")
    document.section("Your comparison", [], "tables/compare", "figures/compare")
    document.section("The CPMI study", [CPMI], "tables/cpmi-models", "figures/cpmi-languages")
    of_our_study = "figures/languages", "tables/small-treebanks", "figures/layers"
    document.section("Other languages, and a model's layers", [LANGUAGES], *of_our_study)
    document.section("Appendix", [], "tables/every-system", "tables/settings")
    document.save(job.outputs[0])
