"""The profile as one document. What it says of each model is made from the tidy table."""

import re

import pandas as pd

from deltaparse.hashes import sha256
from deltaparse.profile import DIRECT, PAIRS, words
from deltaparse.profile.tidy import headline, read_tidy
from deltaparse.stored import write_bytes
from deltaparse.study.analysis.document import Document
from deltaparse.study.formats import fetched_model
from deltaparse.study.job import Job, recorded
from deltaparse.study.runs.provenance import record_path, records
from deltaparse.version import __version__

LIMITS = (
    "A model may hold syntax that these methods miss, and it need not use what they find. Both kinds of trees have "
    "help from gold part-of-speech tags, so judge each by its control, and not by its level. The best layer is chosen "
    "for each fifth of the sentences on the other four fifths, and so is that of its control. Causal and "
    "masked models are read in different ways. The model may have seen these public sentences in training. Intervals "
    "allow for the choice of sentences and items, but not for other seeds or for the many comparisons."
)
DIRECT_METHOD = (
    "Nothing is trained. In a causal model, two words are linked by how much changing the first moves the prediction "
    "of the second. In a masked one, they are linked by how far masking one moves the other's last vector. The best "
    "tree is taken in which function words are leaves. The control links the nearest words under that same constraint. "
    "The rules know the tags and no model."
)
LAYERS_METHOD = (
    "On each layer a small parser is trained, from trees that the rules make of other tagged text. It never sees a "
    "gold tree, and it then parses with no tags or rules. Much can be learnt like this from any vectors, so the same "
    "is done with random weights. The gap between the two is what the model's own training added."
)
PAIRS_METHOD = (
    "A pair is right if the grammatical sentence is the more probable. For a masked model that is by "
    "pseudo-log-likelihood. The control knows only how frequent each word is, so it ties if two sentences differ only "
    "in their order."
)
# What a profile rests on. A source with a key is named only if the profile's data mention that.
SOURCES = [
    ("", "Masking one word to see another's vector move is from Wu, Chen, Kao and Liu (2020)."),
    ("", "Random weights as a control for what a probe finds follow Zhang and Bowman (2018)."),
    ("", "Pseudo-log-likelihood is from Salazar et al. (2020), with the masking of Kauf and Ivanova (2023)."),
    ("-ud-", "The treebank is by the contributors to Universal Dependencies (de Marneffe et al. 2021)."),
    ("en_ewt", "The English Web Treebank's dependencies are by Silveira et al. (2014)."),
    ("blimp", "BLiMP is by Warstadt et al. (2020)."),
    ("syntaxgym", "The SyntaxGym suites are by Hu et al. (2020) and Gauthier et al. (2020)."),
]


def sources(rows: pd.DataFrame) -> str:
    data = re.split(r"[ ,]+", " ".join(rows["data"].unique()))
    files = [word for word in data if ".conllu" in word]
    credits = []
    for key, text in SOURCES:
        if not key or key in data or any(key in file for file in files):
            credits.append(text)
    return " ".join(credits)


def revisions(job: Job) -> dict[str, str]:
    """By each model's label: the hub's commit, or the hash of a folder's files."""
    labels = job.settings.get("models", [])
    files = zip(labels, job.input["models"], strict=True)
    return {label: fetched_model(path).revision for label, path in files}


def how_it_ran(rows: pd.DataFrame, revision: str | None) -> str:
    notes = headline(rows).drop_duplicates("part").set_index("part")["note"]
    parts = (f"{words.TITLES[str(part)]}: {note.rstrip('.')}." for part, note in notes.items())
    model = rows["model"].iloc[0] + (f", revision {revision[:12]}" if revision else "")
    return f"{model}. {' '.join(parts)}"


def remove_what_an_earlier_profile_left(job: Job) -> None:
    """Such as its table of differences, when this one has a single model. A file that has been edited stays."""
    shown = {source["path"].partition(".")[0] for source in job.record["inputs"].values()}
    for record in records(job.root, "tables", "figures"):
        name = record["name"]
        if name.partition("/")[2].startswith("profile-") and name not in shown:
            for path, checksum in record["outputs"].items():
                if (job.root / path).is_file() and sha256(job.root / path) == checksum:
                    (job.root / path).unlink()
            for path in (record_path(name), f"chains/{name}.txt"):
                (job.root / path).unlink(missing_ok=True)


with recorded(snakemake, __file__) as job:
    tidy = job.listed("tables/profile.tsv")
    rows = read_tidy(tidy)
    by_model = rows.groupby("model", sort=False)
    models = [words.about_model(of_model) for _, of_model in by_model]
    as_run = [how_it_ran(of_model, revisions(job).get(str(model))) for model, of_model in by_model]

    subject = "these models know" if len(models) > 1 else f"{rows['model'][0]} knows"
    title = f"What syntax {subject}"
    document = Document(job.root, job.input["parts"], title, f"deltaparse {__version__}")
    findings = models[0] if len(models) == 1 else map(" ".join, models[:3])
    document.section("What the evidence shows", [*findings, words.on_data(rows, DIRECT, PAIRS)])
    document.section("What it does not show", [LIMITS])
    document.section("The main figures", [], "tables/profile", "figures/profile-others")
    if models[3:]:
        document.section("The other models", map(" ".join, models[3:]))
    document.section("Trees read straight from the model", [DIRECT_METHOD], "figures/profile-trees")
    document.section("Trees from each layer", [LAYERS_METHOD], "figures/profile-layers", "figures/profile-relations")
    document.section("Minimal pairs", [PAIRS_METHOD], "figures/profile-phenomena")
    document.section("Differences between the models", [], "tables/profile-differences", "figures/profile-training")
    document.section("How each model was run", as_run)
    document.section("Sources", [sources(rows)])
    document.section("Each suite", [], "tables/profile-suites")
    document.save(job.outputs[0])
    write_bytes(job.outputs[1], tidy.read_bytes())
    remove_what_an_earlier_profile_left(job)
