"""The options that several commands share, each with the heading under which --help lists it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import wraps
from inspect import Signature, signature
from pathlib import Path
from typing import Annotated, Any, Literal

from typer import Option

from deltaparse.config import base


def _under(heading: str) -> Callable[..., Any]:
    """Makes the options of one heading, from their help and any flags that their names do not give."""

    def option(meaning: str, *flags: str, **more: Any) -> Any:
        return Option(*flags, help=meaning, rich_help_panel=heading, **more)

    return option


_reading = _under("Reading the input")
_choosing = _under("Choosing a parser")
_scoring = _under("Reading trees from a language model")
_running = _under("Running the models")

MaxWords = Annotated[int | None, _reading("Keep only sentences of 2 to this many non-punctuation words.", min=2)]
Language = Annotated[str | None, _reading("The text's ISO 639 code, for splitting it.", show_default="identified")]
Pretokenized = Annotated[bool, _reading("Split words on white space and nothing else.", "--pretokenized")]
SplitSentences = Annotated[
    bool, _reading("Text is wrapped: a sentence may go on in the next line.", "--split-sentences")
]
Lines = Annotated[bool, _reading("Each line is one sentence, whatever it holds.", "--lines")]
Config = Annotated[Path | None, _choosing("A config file with more scorers, constraints or systems.")]
Target = Annotated[str | None, _scoring("The causal model: a hub name or a folder.", show_default="gpt2")]
Proposal = Annotated[str | None, _scoring("The masked model: a hub name or a folder.")]
Tagger = Annotated[
    str | None,
    _scoring("student, student-small, one-pass or a token-classification model, for text with no tags."),
]
Seed = Annotated[int, _running("Seeds the random draws.", min=0)]
Device = Annotated[str | None, _running("auto, cpu, cuda or mps.")]
NumberFormat = Annotated[base.Precision, _running("The model's number format.")]
Precision = Annotated[
    base.Precision | None,
    _running("The models' number format.", show_default="int8 for the students and one-pass, else float32"),
]


@dataclass
class Options:
    """How to read and parse a file. Most of them are arguments of `Parser`."""

    text: Annotated[str | None, Option(help="Parse this text instead of a file.")] = None

    language: Language = None
    split_sentences: SplitSentences = False
    lines: Lines = False
    pretokenized: Pretokenized = False
    kind: Annotated[Literal["auto", "conll", "text"], _reading("The input's format.", "--format")] = "auto"
    retag: Annotated[bool, _reading("Ignore the input's tags, and tag it again.", "--retag")] = False
    keep_heads: Annotated[
        bool, _reading("Keep the input's heads and relations, and parse around them.", "--keep-heads")
    ] = False
    max_words: MaxWords = None
    skip_long: Annotated[bool, _reading("Name the sentences that are too long, and parse the rest.", "--skip-long")] = (
        False
    )

    system: Annotated[
        str | None, _choosing("Such as student-small, rules, or transfer (supervised).", show_default="student")
    ] = None
    trained: Annotated[
        Path | None,
        _choosing("A file from adapt, or a grammar or weights of the workflow.", "--trained", "--grammar"),
    ] = None
    encoder: Annotated[
        str | None, _choosing("The model that --trained is for, if it is a folder or not the default.")
    ] = None
    config: Config = None

    scorer: Annotated[str | None, _scoring("A scorer, such as forward-cmi, delta-energy or pmi.")] = None
    target: Target = None
    proposal: Proposal = None
    constraints: Annotated[str | None, _scoring("none, or some of pos,adjacent,function.")] = None
    lexicon: Annotated[
        Path | None, _scoring("A tagged treebank, other than the one parsed, for the pos constraint.")
    ] = None
    tagger: Tagger = None
    window: Annotated[int | None, _scoring("Score only pairs at most this many tokens apart.", min=1)] = None

    device: Device = None
    precision: Precision = None
    seed: Seed = 0


def takes_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Options` in place of the command's first argument."""
    shared = signature(Options).parameters
    _, *others = signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(Options(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = Signature([*others, *shared.values()])  # type: ignore[attr-defined]
    return run
