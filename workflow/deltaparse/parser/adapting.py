"""Goes on training a student, on sentences whose trees a user has corrected."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.decode.labels import RELATIONS
from deltaparse.errors import ConfigError, InputError
from deltaparse.files import rereadable
from deltaparse.hashes import sha256
from deltaparse.methods.student import Student
from deltaparse.parser.parser import Parser
from deltaparse.progress import log
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample
from deltaparse.treebank.sentence import Sentence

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
    """On the held-back sentences: `uas`, `las` and `tags`, `before` and `after` learning from the others."""

    def __str__(self) -> str:
        lines = [f"Saved {self.path}. It is supervised: it has learnt from the trees of {self.sentences} sentences."]
        if not self.held_back:
            return "\n".join([*lines, f"Measuring it takes at least {_HELD_BACK_SHARE} sentences."])
        others = self.sentences - self.held_back
        lines.append(
            f"On {self.held_back} that were held back from a first training on the other {others}, with its own tags:"
        )
        table = self.accuracy.rename(columns={"uas": "UAS", "las": "LAS"}).dropna(axis="columns")
        return "\n".join([*lines, table.to_string(float_format="{:.3f}".format)])


def _corrected(path: Path, parser: Parser) -> list[Sentence]:
    everything = list(read(path))
    sentences = [sentence for sentence in everything if sentence.heads and sentence.text.scored]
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


def _accuracy(parser: Parser, sentences: Sequence[Sentence]) -> dict[str, float]:
    """Over the words that are not punctuation. Relations count without their subtypes."""
    heads, relations, tags = [], [], []
    for gold, parse in zip(sentences, parser.parse_all(sentences), strict=True):
        for word in gold.text.scored:
            heads.append(parse.heads[word] == (gold.heads or ())[word])
            relations.append(heads[-1] and (parse.relations or [])[word] == gold.relation(word))
            if gold.text.tags:
                tags.append((parse.sentence.text.tags or ())[word] == gold.text.tags[word])
    measures = {"uas": heads, "las": relations, "tags": tags}
    return {name: float(np.mean(right)) if right else np.nan for name, right in measures.items()}


def _train(parser: Parser, sentences: Sequence[Sentence], source: Path, seed: int, output: Path) -> None:
    from deltaparse.methods.student.lessons import from_trees
    from deltaparse.methods.student.network import fitting_weights
    from deltaparse.methods.student.tuning import Schedule, fine_tune

    student, resources = parser.first_scorer
    assert isinstance(student, Student)
    start = fitting_weights(student, resources)
    epochs = int(np.clip(_TOKENS / sum(len(sentence.text) for sentence in sentences), 1, _MOST_EPOCHS))
    schedule = Schedule(start.about["training"]["tuned_layers"], epochs, _RATE, _BATCH)
    tuned = fine_tune(from_trees(sentences), resources.encoder.cut(student.depth), start, schedule, seed)
    step = {"file": source.name, "sha256": sha256(source), "sentences": len(sentences), "epochs": epochs, "seed": seed}
    about = start.about | {"supervised": True, "adapted": [*start.about.get("adapted", []), step]}
    replace(tuned, about=about).save(output)


def adapt(
    trees: str | Path,
    output: str | Path,
    *,
    system: str = "student",
    trained: str | Path | None = None,
    encoder: str | Path | None = None,
    device: str | None = None,
    seed: int = 0,
) -> Adapted:
    """Teach a student the heads, relations and tags in a CoNLL-U file, and save it for `Parser(trained=output)`.

    This is supervised. It starts from `system`, which is student or student-small, or from the file `trained`.
    """
    if system not in ("student", "student-small"):
        raise ConfigError(f"adapt starts from student or student-small, and not from {system}")
    trees, output = Path(rereadable(trees)), Path(output)
    if output.is_dir() or (output.exists() and trees.exists() and output.samefile(trees)):
        raise ConfigError(f"{output} is a folder or the input; name a new file, such as mine.safetensors")
    options: dict[str, Any] = {"encoder": encoder, "device": device, "retag": True}
    parser = Parser(system=system, trained=trained, **options)
    sentences = _corrected(trees, parser)
    held = subsample(sentences, len(sentences) // _HELD_BACK_SHARE, seed)
    rows = {}
    # The scratch folder is beside the output, so that a place that cannot be written to is found before training.
    output.parent.mkdir(parents=True, exist_ok=True)
    with TemporaryDirectory(dir=output.parent, prefix=".") as scratch:
        if held:
            held_back, first = [sentences[number] for number in held], Path(scratch, "first.safetensors")
            rows["before"] = _accuracy(parser, held_back)
            _train(parser, [each for number, each in enumerate(sentences) if number not in held], trees, seed, first)
            rows["after"] = _accuracy(Parser(trained=first, **options), held_back)
        _train(parser, sentences, trees, seed, output)
    return Adapted(output, len(sentences), len(held), pd.DataFrame.from_dict(rows, orient="index"))
