"""The steps before scoring: treebanks, models, selected sentences and lexicons."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from deltaparse.config.scorers.one_pass import SHIPPED_HEADS
from deltaparse.errors import DownloadError, InputError
from deltaparse.files import project_file, read_document, sha256, user_files, write_document, write_text
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.progress import log
from deltaparse.store.loaded import load_sentences
from deltaparse.store.provenance import Facts
from deltaparse.training.weights import load_weights
from deltaparse.treebank import select as selection
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.write import to_conllu, with_comment

MODEL_FORMAT, MODEL_VERSION = "deltaparse-model", 1
INDEX = "treebank_index"
Locations = Mapping[str, str]


def _download(
    destination: Path, urls: list[str], mirrored: str, listing: str | None, expected: str | None, first_seen: Path
) -> str:
    """A file with no pinned checksum is held to that of its first download."""
    from deltaparse.treebank import fetch as transfer

    remembered = first_seen.read_text().strip() if not expected and first_seen.exists() else None
    try:
        origin = transfer.fetch_parts(urls, mirrored, listing, destination, expected or remembered)
    except DownloadError as error:
        if remembered and "checksum" in str(error):
            advice = f"the first download set it, so to accept the change delete {first_seen}"
            raise DownloadError(f"{error}; {advice}") from None
        raise
    if not expected and not remembered:
        write_text(first_seen, sha256(destination) + "\n")
        log.warning("%s is not pinned; from now on its SHA-256 must be %s", mirrored, sha256(destination))
    return origin


def fetch(
    destination: Path,
    root: Path,
    locations: Mapping[str, Any],
    sha256: str | None,
    mirrored: str = "",
    listing: str | None = None,
    **_notes: Any,
) -> Facts:
    """The notes, such as the licence, are for the record alone."""
    given = locations.get("url") or locations["path"]
    parts = [given] if isinstance(given, str) else list(given)
    if "url" in locations:
        # Not an output: Snakemake would delete it before fetching again.
        first_seen = root / "checksums" / f"{destination.stem}.sha256"
        return {"origin": _download(destination, parts, mirrored, listing, sha256, first_seen)}
    from deltaparse.treebank.fetch import join

    # Read where it lies, so that an error names the user's own file.
    files = [file for part in parts for file in user_files(part)]
    sentences = sum(1 for file in files for _ in read(file))
    join(files, destination, sha256)
    several = {"parts": [file.name for file in files]} if len(files) > 1 else {}
    return {"origin": "local file", "sentences": sentences, **several}


def _default_revision(location: str) -> str | None:
    """The hub's newest, except that the shipped heads need their encoder as it was when they were trained."""
    _, about = load_weights(project_file(SHIPPED_HEADS), "one-pass")
    return about["revision"] if location == about["encoder"] else None


def model(destination: Path, locations: Locations, name: str, revision: str | None, allow_pickle: bool) -> Facts:
    found = locate(locations["model"], revision or _default_revision(locations["model"]), allow_pickle=allow_pickle)
    facts: Facts = {"name": name, "revision": found.revision, "allow_pickle": allow_pickle}
    # What was trained on this model rests on the file's bytes, which an earlier release wrote without a seal.
    with suppress(FileNotFoundError, InputError):
        if read_document(destination, MODEL_FORMAT, MODEL_VERSION).items() >= facts.items():
            return facts
    write_document(destination, MODEL_FORMAT, MODEL_VERSION, facts)
    return facts


def fetched_model(path: Path, location: str | None = None) -> Checkpoint:
    """A model at the revision that was fetched; with its weights if its location is given. Never uses the network."""
    fetched = read_document(path, MODEL_FORMAT, MODEL_VERSION)
    if location is None:
        return Checkpoint(fetched["name"], fetched["revision"], Path())
    found = locate(location, fetched["revision"], allow_pickle=fetched["allow_pickle"], offline=True)
    if found.revision != fetched["revision"]:
        raise InputError(f"{location}: the folder has changed since it was fetched; run the workflow again")
    return found


def select(
    destination: Path,
    treebank: Path,
    locations: Locations,
    max_words: int | None,
    subsample: int | None,
    seed: int,
    min_words: int = 2,
) -> Facts:
    name, numbered = locations["treebank"], enumerate(read(treebank))
    eligible = [with_comment(each, INDEX, n) for n, each in numbered if selection.within(each, max_words, min_words)]
    chosen = [eligible[index] for index in selection.subsample(eligible, subsample, seed)]
    for sentence in chosen:
        selection.check_scorable(sentence)
    annotated = [sentence for sentence in chosen if sentence.heads is not None]
    if not chosen:
        raise InputError(f"{name}: no sentence has from {min_words} to {max_words or 'any number of'} words")
    if not annotated:
        raise InputError(f"{name}: no gold trees, since every head is _; `deltaparse parse` needs none")
    if len(annotated) < len(chosen):
        log.warning("%s: %d sentences have no gold tree and are left out", name, len(chosen) - len(annotated))
    write_text(destination, "".join(map(to_conllu, annotated)))
    return {"sentences": len(annotated), "edges": sum(len(sentence.edges) for sentence in annotated)}


def scored_sentences(path: Path, size: int | None, seed: int) -> dict[int, Sentence]:
    """The dataset's sentences by number, or a scorer's subsample of them."""
    sentences = load_sentences(path)
    return {number: sentences[number] for number in selection.subsample(sentences, size, seed)}


def lexicon(destination: Path, treebank: Path, locations: Locations, evaluated: Path | None = None) -> Facts:
    left_out = {sentence.forms for sentence in read(evaluated)} if evaluated else set()
    built = Lexicon.build((each for each in read(treebank) if each.forms not in left_out), locations["treebank"])
    built.save(destination)
    return {"entries": sum(map(len, built.counts.values()))}
