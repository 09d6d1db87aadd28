"""The commands that parse: `parse` and `explore`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

import typer
from typer import Argument, Option

from deltaparse.cli.output import protect, writing
from deltaparse.errors import ConfigError, TooLongError
from deltaparse.progress import log, progress

if TYPE_CHECKING:
    from deltaparse.parser.result import Parse
    from deltaparse.treebank.sentence import Sentence

Text = Annotated[str | None, Option(help="Parse this text instead of a file.")]
Scorer = Annotated[str | None, Option(help="A scorer, such as forward-cmi (the default), delta-energy or pmi.")]
System = Annotated[str | None, Option(help="A configured system, such as one-pass or rules.")]
Target = Annotated[str | None, Option(help="The causal model: a hub name or a folder.", show_default="gpt2")]
Proposal = Annotated[str | None, Option(help="The masked model: a hub name or a folder.")]
Lexicon = Annotated[Path | None, Option(help="A tagged treebank, other than the one parsed, for the pos constraint.")]
Constraints = Annotated[str | None, Option(help="none, or some of pos,adjacent,function.")]
Tagger = Annotated[str | None, Option(help="one-pass, or a token-classification model, for text with no tags.")]
Trained = Annotated[Path | None, Option("--trained", "--grammar", help="A grammar or weights stored by the workflow.")]
Config = Annotated[Path | None, Option(help="A config file with more scorers, constraints or systems.")]
MaxWords = Annotated[int | None, Option(min=2, help="Keep only sentences of 2 to this many non-punctuation words.")]
Window = Annotated[int | None, Option(min=1, help="Score only pairs at most this many tokens apart.")]
Seed = Annotated[int, Option(min=0, help="Seeds the random draws.")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or mps.")]
Precision = Annotated[
    Literal["float32", "half", "int8"] | None,
    Option(help="Of the models' bodies.", show_default="int8 for one-pass, else float32"),
]
Encoder = Annotated[str | None, Option(help="The model of one-pass, if --trained gives heads for another one.")]
Retag = Annotated[bool, Option("--retag", help="Ignore the input's tags, and tag it again.")]
SplitSentences = Annotated[bool, Option("--split-sentences", help="Text is paragraphs, not a sentence a line.")]
Language = Annotated[str | None, Option(help="The text's ISO 639 code, for splitting it.", show_default="en")]
Pretokenized = Annotated[bool, Option("--pretokenized", help="Split words on white space and nothing else.")]
SkipLong = Annotated[bool, Option("--skip-long", help="Name the sentences that are too long, and parse the rest.")]
Kind = Annotated[Literal["auto", "conll", "text"], Option("--format", help="The input's format.")]
_PARSER_OPTIONS = (
    *("scorer", "system", "target", "proposal", "lexicon", "constraints", "tagger"),
    *("trained", "config", "window", "seed", "device", "precision", "encoder", "retag"),
    *("split_sentences", "pretokenized", "skip_long"),
)


def parses(file: str | None, options: dict[str, Any], only: int | None = None) -> Iterator["Parse"]:
    """Input that can be read twice is checked in full before any model loads. A pipe is checked as it comes."""
    from deltaparse.config.data import language_of_file
    from deltaparse.parser.parser import Parser
    from deltaparse.treebank.read import read, read_string
    from deltaparse.treebank.select import check_scorable, within

    text, limit, kind = options["text"], options["max_words"], options["kind"]
    if file is not None and text is not None:
        raise ConfigError("give a file or --text, not both")
    if file is None and text is None and sys.stdin.isatty():
        raise ConfigError("give a file, --text, or - for standard input")
    if file and options["lexicon"] and Path(file).resolve() == Path(options["lexicon"]).resolve():
        log.warning("the lexicon comes from the file being parsed, so an evaluation of these trees is not held out")
    language = options["language"] or language_of_file(file or "")
    parser = Parser(**{name: options[name] for name in _PARSER_OPTIONS}, language=language)

    def sentences() -> Iterator["Sentence"]:
        how: dict[str, Any] = {"trees": False, "splitting": parser.splitting}
        dropped = 0
        for sentence in read(file or "-", kind, **how) if text is None else read_string(text, kind, "--text", **how):
            if limit is None or within(sentence, limit):
                yield sentence
            else:
                dropped += 1
        if dropped:
            log.warning(
                "--max-words leaves out %d of the sentences, which have under 2 or over %d words", dropped, limit
            )

    def wanted() -> Iterator["Sentence"]:
        return sentences() if only is None else islice(sentences(), only - 1, only)

    total = None
    if text is not None or (file not in (None, "-") and not Path(str(file)).is_fifo()):
        total = _checked(wanted(), check_scorable, options["skip_long"])
        _checked(wanted(), parser.check, options["skip_long"])
        if not total:
            log.warning("there is no sentence to parse")
    bar = progress("parsing", total)
    for result in parser.parse_all(wanted()):
        yield result
        bar.update(len(result.words) if total else 1)


def _checked(sentences: Iterable["Sentence"], check: Callable[["Sentence"], object], skip_long: bool) -> int:
    """Check each sentence, and count their tokens."""
    total = 0
    for sentence in sentences:
        with suppress(*[TooLongError] * skip_long):
            check(sentence)
            total += len(sentence.forms)
    return total


def parse(
    context: typer.Context,
    file: Annotated[str | None, Argument(help="Text, CoNLL or Malt-TAB, maybe gzipped; - is standard input.")] = None,
    text: Text = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here instead of standard output.")] = None,
    scorer: Scorer = None,
    system: System = None,
    target: Target = None,
    proposal: Proposal = None,
    lexicon: Lexicon = None,
    constraints: Constraints = None,
    tagger: Tagger = None,
    trained: Trained = None,
    config: Config = None,
    max_words: MaxWords = None,
    window: Window = None,
    seed: Seed = 0,
    device: Device = None,
    precision: Precision = None,
    kind: Kind = "auto",
    encoder: Encoder = None,
    retag: Retag = False,
    split_sentences: SplitSentences = False,
    language: Language = None,
    pretokenized: Pretokenized = False,
    skip_long: SkipLong = False,
) -> None:
    """Parse sentences, and write their trees as CoNLL-U."""
    from deltaparse.treebank.write import Labeller

    only_adds = not (max_words or skip_long or retag)
    protect(output, None if text is not None else file or "-", lexicon, trained, config, may_add_trees=only_adds)
    labeller = Labeller()
    with writing(output) as stream:
        for result in parses(file, context.params):
            stream.write(result.to_conllu(labeller))
            stream.flush()
