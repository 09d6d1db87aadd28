"""Goes on training a student, on sentences whose trees a user has corrected."""

import re
import shlex
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.decode.labels import RELATIONS
from deltaparse.errors import ConfigError, InputError, ModelError
from deltaparse.evaluate import cautious_interval
from deltaparse.files import rereadable
from deltaparse.guarding import Kind, protect
from deltaparse.hashes import digest, sha256
from deltaparse.methods.shipped import shipped_weights
from deltaparse.methods.student import Student
from deltaparse.models.hub import locate
from deltaparse.parser.parser import Parser
from deltaparse.parser.result import Parse
from deltaparse.progress import log
from deltaparse.stored import kind_of_weights, load_weights
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample
from deltaparse.treebank.sentence import Sentence

_STUDENTS = ("transfer", "student", "student-small")
_STUDENTS_FILE = Kind("a student's file", lambda path: kind_of_weights(path) == "student")
_CONLLU_NAME = re.compile(r"[^.].*\.conllu(\.gz)?", re.IGNORECASE)
_HELD_BACK_SHARE = 5
# A few sentences are read this often. More are read less often, so that about this many tokens are read in all.
_MOST_EPOCHS, _TOKENS = 8, 20_000
_RATE, _BATCH = 2e-4, 160


@dataclass(frozen=True)
class Adapted:
    path: Path
    sentences: int
    """The saved parser has learnt from them all."""
    held_back: int
    accuracy: pd.DataFrame
    """On the held-back sentences: `uas`, `las` and `tags`, `before` and `after` learning from the others.

    Each has the ends of its 95% interval in columns such as `uas_low` and `uas_high`."""

    def __str__(self) -> str:
        lines = [f"Saved {self.path}. It is supervised: it has learnt from the trees of {self.sentences} sentences."]
        if not self.held_back:
            return "\n".join([*lines, f"Measuring it takes at least {_HELD_BACK_SHARE} sentences."])
        others = self.sentences - self.held_back
        lines.append(
            f"On {self.held_back} that were held back from a first training on the other {others}, with its own tags:"
        )
        table = pd.DataFrame(index=self.accuracy.index)
        for measure, heading in (("uas", "UAS"), ("las", "LAS"), ("tags", "tags")):
            rows = self.accuracy[[measure, f"{measure}_low", f"{measure}_high"]].dropna().to_numpy()
            if len(rows):
                table[heading] = [f"{share:.3f} [{low:.2f}, {high:.2f}]" for share, low, high in rows]
        about_intervals = "The brackets hold 95% intervals. They narrow as you correct more sentences."
        return "\n".join([*lines, table.to_string(), about_intervals])


def _files(given: Iterable[str | Path]) -> list[Path]:
    """A folder stands for the CoNLL-U files in it."""
    files = []
    for path in map(Path, given):
        if not path.is_dir():
            files.append(rereadable(path))
            continue
        inside = [file for file in sorted(path.iterdir()) if _CONLLU_NAME.fullmatch(file.name)]
        if not inside:
            raise InputError(f"{path}: the folder has no file whose name ends in .conllu")
        log.info("reading from %s: %s", path, ", ".join(file.name for file in inside))
        files += inside
    if not files:
        raise ConfigError("give the corrected trees: CoNLL-U files, or a folder of them")
    return files


def _corrected(path: Path, parser: Parser) -> list[Sentence]:
    """The sentences in which some word has a head."""
    everything = list(read(path, trees="partial"))
    sentences = []
    for sentence in everything:
        if any(word in sentence.given_heads for word in sentence.text.scored):
            sentences.append(sentence)
    if not sentences:
        raise InputError(f"{path}: no sentence has a tree, so there is nothing to learn from")
    if left_out := len(everything) - len(sentences):
        log.warning("%s: %d sentences have no tree or no word, and are left out", path, left_out)
    for sentence in sentences:
        parser.check(sentence)
    used = {sentence.relation(word) for sentence in sentences for word in sentence.text.scored}
    if others := sorted(used - {*RELATIONS, "_"}):
        log.warning("%s: these are no universal relations, and are not learnt: %s", path, ", ".join(others))
    return sentences


def _is_its_draft(parser: Parser, sentences: Sequence[Sentence]) -> bool:
    """Whether the parser gives every word the head, relation and tag that it has."""
    for gold, parse in zip(sentences, parser.parse_all(sentences), strict=True):
        if not all(all(marks) for marks in _marks(gold, parse).values()):
            return False
    return True


def _drafters(parser: Parser, device: str | None) -> Iterator[Parser]:
    """The parsers that may have made a draft here: the one to adapt, and shipped ones that are downloaded."""
    yield parser
    student, resources = parser.first_scorer
    assert isinstance(student, Student)
    for name in _STUDENTS:
        about = load_weights(shipped_weights(name), "student")[1]
        try:
            locate(about["encoder"], about["revision"], offline=True)
        except ModelError:
            continue
        if student.weights(resources) != shipped_weights(name):
            yield Parser(system=name, device=device, retag=True)


def _name(sentence: Sentence) -> str:
    return digest(sentence.composed_forms)[:8]


def _lessons_of(file: Path | None) -> list[dict[str, Any]]:
    """What `adapt` has taught the student in this file, each time that it ran."""
    if file is None or not file.is_file() or kind_of_weights(file) != "student":
        return []
    return list(load_weights(file, "student")[1].get("adapted", []))


def _refuse_to_forget(output: Path, start: Path | None, lesson: dict[str, Any]) -> None:
    """The file may be replaced if all that it has learnt is known to `start`, or is about to be learnt again."""
    kept = _lessons_of(start)
    for earlier in _lessons_of(output):
        if "learnt" in earlier:
            is_repeated = set(earlier["learnt"]) <= set(lesson["learnt"])
        else:  # Release 0.3.0 named only the file.
            is_repeated = earlier["sha256"] in lesson["sha256"]
        if earlier not in kept and not is_repeated:
            raise ConfigError(
                f"{output} has learnt from sentences of {earlier['file']} that are not given now, and would forget "
                f"them. Add --trained {shlex.quote(str(output))} to go on from it, or name another file"
            )


def _marks(gold: Sentence, parse: Parse) -> dict[str, list[bool]]:
    """By measure, which words are right: of those that are not punctuation, as far as they are annotated."""
    marks: dict[str, list[bool]] = {"uas": [], "las": [], "tags": []}
    own_tags, relations = parse.sentence.text.tags or (), parse.relations or []
    for word in gold.text.scored:
        if word in gold.given_heads:
            is_attached = parse.heads[word] == gold.given_heads[word]
            marks["uas"].append(is_attached)
            if gold.relation(word) != "_":
                marks["las"].append(is_attached and relations[word] == gold.relation(word))
        if gold.is_tagged[word]:
            marks["tags"].append(own_tags[word] == (gold.text.tags or ())[word])
    return marks


def _accuracy(parser: Parser, sentences: Sequence[Sentence]) -> dict[str, float]:
    """Each measure with the ends of its interval, or NaN if nothing is annotated for it."""
    by_sentence = list(map(_marks, sentences, parser.parse_all(sentences)))
    found = {}
    for measure in ("uas", "las", "tags"):
        right = [sum(marks[measure]) for marks in by_sentence]
        marked = [len(marks[measure]) for marks in by_sentence]
        found[measure] = sum(right) / sum(marked) if any(marked) else np.nan
        found[f"{measure}_low"], found[f"{measure}_high"] = cautious_interval(right, marked)
    return found


def _train(parser: Parser, sentences: Sequence[Sentence], lesson: dict[str, Any], output: Path) -> None:
    from deltaparse.methods.student.lessons import from_trees
    from deltaparse.methods.student.network import fitting_weights
    from deltaparse.methods.student.tuning import Schedule, fine_tune

    student, resources = parser.first_scorer
    assert isinstance(student, Student)
    start = fitting_weights(student, resources)
    tokens = sum(len(sentence.text) for sentence in sentences)
    epochs = int(np.clip(_TOKENS / tokens, 1, _MOST_EPOCHS))
    schedule = Schedule(start.about["training"]["tuned_layers"], epochs, _RATE, _BATCH)
    encoder = resources.encoder.cut(student.depth)
    tuned = fine_tune(from_trees(sentences), encoder, start, schedule, lesson["seed"])
    step = lesson | {"sentences": len(sentences), "epochs": epochs}
    about = start.about | {"supervised": True, "adapted": [*start.about.get("adapted", []), step]}
    replace(tuned, about=about).save(output)


def adapt(
    trees: str | Path | Iterable[str | Path],
    output: str | Path,
    *,
    system: str = "transfer",
    trained: str | Path | None = None,
    encoder: str | Path | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Adapted:
    """Teach a student the heads, relations and tags in CoNLL-U files, and save it for `Parser(trained=output)`.

    This is supervised. It starts from `system`, which is transfer, student or student-small, or from the file
    `trained`. A folder stands for the CoNLL-U files in it.
    """
    if system not in _STUDENTS:
        raise ConfigError(f"adapt starts from transfer, student or student-small, and not from {system}")
    files = _files([trees] if isinstance(trees, str | Path) else trees)
    output = Path(output)
    protect(output, _STUDENTS_FILE, files)
    options: dict[str, Any] = {"encoder": encoder, "device": device, "retag": True}
    parser = Parser(system=system, trained=trained, **options)
    sentences = [sentence for file in files for sentence in _corrected(file, parser)]
    checksums = list(map(sha256, files))
    lesson: dict[str, Any] = {"file": ", ".join(file.name for file in files), "seed": seed}
    lesson |= {"sha256": ", ".join(checksums), "learnt": sorted(set(map(_name, sentences)))}
    _refuse_to_forget(output, Path(trained) if trained else None, lesson)
    if any(_is_its_draft(drafter, sentences) for drafter in _drafters(parser, device)):
        raise InputError(
            f"{lesson['file']}: nothing was corrected, so there is nothing to learn. Every head, relation and tag is "
            "the parser's own; correct some, and run this again"
        )
    held = subsample(sentences, len(sentences) // _HELD_BACK_SHARE, seed)
    rows = {}
    # The scratch folder is beside the output, so that a place that cannot be written to is found before training.
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        if held:
            held_back = [sentences[number] for number in held]
            others = [each for number, each in enumerate(sentences) if number not in held]
            first = Path(scratch, "first.safetensors")
            rows["before"] = _accuracy(parser, held_back)
            _train(parser, others, lesson, first)
            rows["after"] = _accuracy(Parser(trained=first, **options), held_back)
        _train(parser, sentences, lesson, output)
    return Adapted(output, len(sentences), len(held), pd.DataFrame.from_dict(rows, orient="index"))
