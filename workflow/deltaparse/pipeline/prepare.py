"""The steps before scoring: treebanks, models, selected sentences and lexicons."""

from pathlib import Path

from deltaparse.errors import DownloadError, InputError
from deltaparse.files import read_document, sha256, write_document, write_text
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.pipeline.job import Facts, Job
from deltaparse.progress import log
from deltaparse.store.loaded import load_sentences
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.select import check_scorable, subsample, within
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.write import to_conllu, with_comment

MODEL_FORMAT, MODEL_VERSION = "deltaparse-model", 1
INDEX = "treebank_index"


def fetch(job: Job, root: Path) -> Facts:
    from deltaparse.treebank import fetch as transfer

    destination, expected = root / job.outputs[0], job.settings["sha256"]
    if local := job.locations.get("path"):
        # Read where it lies, so that an error names the user's own file.
        sentences = sum(1 for _ in read(Path(local).expanduser()))
        transfer.copy(Path(local).expanduser(), destination, expected)
        return {"origin": "local file", "sentences": sentences}
    # Not an output: Snakemake would delete it before fetching again.
    first_seen = root / "checksums" / f"{destination.stem}.sha256"
    remembered = first_seen.read_text().strip() if not expected and first_seen.exists() else None
    try:
        origin = transfer.fetch(job.locations["url"], job.settings["mirrored"], destination, expected or remembered)
    except DownloadError as error:
        if remembered and "checksum" in str(error):
            raise DownloadError(
                f"{error}; the first download set it, so to accept the change delete {first_seen}"
            ) from None
        raise
    if not expected and not remembered:
        write_text(first_seen, sha256(destination) + "\n")
        log.warning("%s is not pinned; from now on its SHA-256 must be %s", job.settings["url"], sha256(destination))
    return {"origin": origin}


def model(job: Job, root: Path) -> Facts:
    found = locate(job.locations["model"], job.settings["revision"], allow_pickle=job.settings["allow_pickle"])
    facts: Facts = {"name": found.name, "revision": found.revision, "allow_pickle": found.allow_pickle}
    write_document(root / job.outputs[0], MODEL_FORMAT, MODEL_VERSION, facts)
    return facts


def fetched_models(job: Job, root: Path, *, with_weights: bool) -> dict[str, Checkpoint]:
    """The job's models by role, at the revisions that were fetched. Never uses the network."""
    models = {}
    for role in job.inputs.keys() & {"target", "proposal"}:
        fetched = read_document(root / job.inputs[role], MODEL_FORMAT, MODEL_VERSION)
        models[role] = Checkpoint(fetched["name"], fetched["revision"], Path())
        if with_weights:
            name, revision = job.locations[role], fetched["revision"]
            models[role] = locate(name, revision, allow_pickle=fetched["allow_pickle"], offline=True)
            if models[role].revision != revision:
                raise InputError(f"{name}: the folder has changed since this job was planned; run the workflow again")
    return models


def select(job: Job, root: Path) -> Facts:
    settings, name = job.settings, job.locations["treebank"]
    treebank = enumerate(read(root / job.inputs["treebank"]))
    eligible = [with_comment(each, INDEX, index) for index, each in treebank if within(each, settings["max_words"])]
    chosen = [eligible[index] for index in subsample(eligible, settings["subsample"], settings["seed"])]
    for sentence in chosen:
        check_scorable(sentence)
    annotated = [sentence for sentence in chosen if sentence.heads is not None]
    if not chosen:
        raise InputError(f"{name}: no sentence has from 2 to {settings['max_words'] or 'any number of'} words")
    if not annotated:
        raise InputError(f"{name}: no gold trees, since every head is _; `deltaparse parse` needs none")
    if len(annotated) < len(chosen):
        log.warning("%s: %d sentences have no gold tree and are left out", name, len(chosen) - len(annotated))
    write_text(root / job.outputs[0], "".join(map(to_conllu, annotated)))
    return {"sentences": len(annotated), "edges": sum(len(sentence.edges) for sentence in annotated)}


def scored_sentences(job: Job, root: Path, size: int | None) -> dict[int, Sentence]:
    """The dataset's sentences by number, or a scorer's subsample of them."""
    sentences = load_sentences(root / job.inputs["sentences"])
    return {number: sentences[number] for number in subsample(sentences, size, job.settings["sample_seed"])}


def lexicon(job: Job, root: Path) -> Facts:
    evaluated = {each.forms for each in read(root / job.inputs["evaluated"])} if "evaluated" in job.inputs else set()
    sentences = (sentence for sentence in read(root / job.inputs["treebank"]) if sentence.forms not in evaluated)
    built = Lexicon.build(sentences, job.locations["treebank"])
    built.save(root / job.outputs[0])
    return {"entries": sum(map(len, built.counts.values()))}
