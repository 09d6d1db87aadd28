"""Whole parsers side by side, from running text to trees: ours, and spaCy's small English pipeline."""

import time
from collections.abc import Callable, Iterable, Sequence
from importlib.util import find_spec
from itertools import cycle, islice
from pathlib import Path
from typing import Any

import pandas as pd
import torch

from deltaparse.bench.meters import timed
from deltaparse.config.base import Precision
from deltaparse.errors import InputError
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.one_pass.readout import untrained_readout
from deltaparse.methods.resources import Resources
from deltaparse.methods.student.network import untrained
from deltaparse.models.device import choose, describe, precision_on
from deltaparse.models.hub import locate
from deltaparse.models.random import PREFIX, random_checkpoint
from deltaparse.parser.parser import Parser
from deltaparse.progress import log
from deltaparse.report.render import Table, number
from deltaparse.study.runs.provenance import processor
from deltaparse.treebank.read import read
from deltaparse.treebank.select import subsample, within
from deltaparse.treebank.sentence import Sentence

SPACY = "en_core_web_sm"
# Forward CMI takes one sentence in this many, or it would take all the time.
_SLOW_SHARE = 50
Run = Callable[[Sequence[Sentence]], Iterable[Any]]


def _folder(name: str, words: Sequence[str], scratch: Path) -> str:
    """A random model is made in `scratch`. Any other keeps its name."""
    if not name.startswith(PREFIX):
        return name
    checkpoint = random_checkpoint(name, words, scratch / name.removeprefix(PREFIX))
    return str(checkpoint.folder)


def _ours(system: str, encoder: str | None, precision: Precision, device: str, scratch: Path) -> Run:
    """Another encoder than the shipped one gets untrained weights, which take the same time."""
    heads = scratch / "heads.safetensors" if encoder else None
    if encoder and heads:
        resources = Resources(models={"encoder": locate(encoder)})
        if system == "one-pass":
            untrained_readout(OnePass(), resources).save(heads)
        else:
            untrained(resources).save(heads)
    parser = Parser(system=system, encoder=encoder, trained=heads, precision=precision, device=device)
    return lambda sentences: parser.parse_all(str(sentence.text) for sentence in sentences)


def _spacy() -> Run:
    import spacy

    pipeline = spacy.load(SPACY, exclude=["ner", "lemmatizer"])
    return lambda sentences: pipeline.pipe(str(sentence.text) for sentence in sentences)


def _measure(name: str, run: Run, sentences: Sequence[Sentence], device: torch.device) -> dict[str, Any]:
    """The first sentences load the model, before the clock starts."""
    log.info("timing %s", name)
    list(run(sentences[:2]))
    before = time.process_time()
    seconds, peak = timed(lambda: sum(1 for _ in run(sentences)), device)
    cpu_seconds = time.process_time() - before
    tokens = sum(len(sentence.forms) for sentence in sentences)
    return {
        "parser": name,
        "sentences": len(sentences),
        "tokens": tokens,
        "seconds": seconds,
        "tokens_a_second": tokens / seconds,
        "tokens_a_cpu_second": tokens / cpu_seconds,
        "peak_gb": peak,
    }


def _rate(figure: float) -> str:
    return number(figure, ",.0f" if figure >= 20 else ".1f")


def compare(
    target: str,
    encoder: str | None,
    treebank: Path,
    lexicon: Path,
    count: int,
    device_name: str,
    precision: Precision,
    scratch: Path,
) -> Table:
    """`precision` is forward CMI's. A treebank of fewer than `count` sentences is repeated."""
    tagged = (sentence for sentence in read(treebank, trees=False) if sentence.text.tags)
    usable = [sentence for sentence in tagged if within(sentence, 60)]
    if not usable:
        raise InputError(f"{treebank}: no tagged sentence of 2 to 60 words")
    sample = [usable[index] for index in subsample(usable, count, 0)]
    sentences = list(islice(cycle(sample), count))
    everything = [*usable, *read(lexicon, trees=False)]
    words = [word for sentence in everything for word in sentence.forms]
    device = choose(device_name)
    encoder = encoder and _folder(encoder, words, scratch)

    candidates: list[Precision] = ["int8", "half", "float32"]
    precisions = [kind for kind in candidates if precision_on(device, kind) == kind]
    # The small student is first, so that its memory is its own. What makes it small is its encoder.
    students = ["student"] if encoder else ["student-small", "student"]
    runs = [(name, precisions[0]) for name in students]
    runs += [("one-pass", kind) for kind in precisions]
    rows = []
    for name, kind in runs:
        run = _ours(name, encoder, kind, device_name, scratch)
        rows.append(_measure(f"{name}, {kind}", run, sentences, device))
        del run  # Its model goes before the next is loaded.

    causal = _folder(target, words, scratch)
    slow = Parser(target=causal, lexicon=lexicon, window=8, device=device_name, precision=precision)
    rows.append(_measure("forward-cmi, window 8", slow.parse_all, sentences[::_SLOW_SHARE], device))
    baseline = rows[-1]["tokens_a_second"]
    if find_spec("spacy") and find_spec(SPACY):
        rows.append(_measure(f"spaCy {SPACY}, on the CPU", _spacy(), sentences, torch.device("cpu")))
    data = pd.DataFrame(rows)
    data["times_forward_cmi"] = data["tokens_a_second"] / baseline
    shown = [["parser", "tokens", "tokens a second", "tokens a CPU second", "times forward-cmi", "peak GB"]]
    for row in data.to_dict("records"):
        rates = (_rate(row[key]) for key in ("tokens_a_second", "tokens_a_cpu_second", "times_forward_cmi"))
        shown.append([row["parser"], f"{row['tokens']:,}", *rates, number(row["peak_gb"], ".1f")])
    notes = [
        f"{count} sentences of {treebank.name}, on {describe(device, 'float32')}, {processor()}. Loading is not timed.",
        "The students, one-pass and spaCy split, tag and parse running text; spaCy runs without its entities and "
        f"lemmas. forward-cmi ({target}, {precision}) is given words and tags, and one sentence in {_SLOW_SHARE}.",
        "On a CPU, peak memory is the whole process's, with what earlier rows left in it.",
    ]
    return Table("Speed from text to trees", data, shown, notes)
