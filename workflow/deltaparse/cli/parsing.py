"""The command `parse`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from inspect import signature
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from deltaparse import guarding
from deltaparse.cli.options import Options, takes_options
from deltaparse.cli.output import writing
from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.progress import log, progress

if TYPE_CHECKING:
    from deltaparse.parser.parser import Parser
    from deltaparse.parser.result import Parse
    from deltaparse.treebank.sentence import Sentence

# A file is checked twice before it is parsed. Up to this size, which is about 40 MB in memory, it is read only once.
_MOST_TOKENS_KEPT = 50_000


def parser_for(file: str | None, options: Options) -> "Parser":
    from deltaparse.config.data import language_of_file
    from deltaparse.parser.parser import Parser

    text = options.text
    if file is not None and text is not None:
        raise ConfigError("give a file or --text, not both")
    if file is None and text is None and sys.stdin.isatty():
        raise ConfigError("give a file, --text, or - for standard input")
    if file and options.lexicon and Path(file).resolve() == Path(options.lexicon).resolve():
        log.warning("the lexicon comes from the file being parsed, so an evaluation of these trees is not held out")
    accepted = signature(Parser).parameters
    arguments = {name: value for name, value in vars(options).items() if name in accepted}
    arguments["language"] = options.language or language_of_file(file or "")
    return Parser(**arguments)


def _say_the_language(code: str) -> None:
    from deltaparse.treebank.language import name_of
    from deltaparse.treebank.words import NO_LANGUAGE

    if code == NO_LANGUAGE:
        log.info("the text does not show its language, so it is split by general rules; --language names one")
    else:
        log.info("the text is split as %s; --language names another", name_of(code))


def parses(parser: "Parser", file: str | None, options: Options, only: int | None = None) -> Iterator["Parse"]:
    """Input that can be read twice is checked in full before any model loads. A pipe is checked as it comes."""
    from deltaparse.treebank.read import read, read_string
    from deltaparse.treebank.select import within

    text, limit, kind = options.text, options.max_words, options.kind

    def sentences() -> Iterator["Sentence"]:
        how: dict[str, Any] = {"trees": parser.trees, "splitting": parser.splitting}
        dropped = 0
        if text is None:
            given = read(file or "-", kind, **how)
        else:
            given = read_string(text, kind, "--text", **how)
        for sentence in given:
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
    to_parse: Iterable[Sentence] = wanted()
    if text is not None or (file not in (None, "-") and not Path(str(file)).is_fifo()):
        total, kept = _counted(to_parse, options.skip_long)
        if parser.left_out:
            kept = None
        for sentence in wanted() if kept is None else kept:
            _passes(sentence, parser.check, options.skip_long)
        to_parse = wanted() if kept is None else kept
        if not total:
            log.warning("there is no sentence to parse")
    bar = progress("parsing", total)
    for number, result in enumerate(parser.parse_all(to_parse)):
        language = None if number else result.sentence.comment("language")
        if language and not result.sentence.comment("sent_id"):
            _say_the_language(language)
        yield result
        bar.update(len(result.words) if total else 1)


def _passes(sentence: "Sentence", check: Callable[["Sentence"], object], skip_long: bool) -> bool:
    """False for a sentence that is too long and may be skipped. Any other fault is raised."""
    try:
        check(sentence)
    except TooLongError:
        if not skip_long:
            raise
        return False
    return True


def _counted(sentences: Iterable["Sentence"], skip_long: bool) -> tuple[int, list["Sentence"] | None]:
    """How many tokens will be parsed. Also gives the sentences, if they are few enough to keep."""
    from deltaparse.treebank.select import check_scorable

    total = 0
    kept: list[Sentence] | None = []
    for sentence in sentences:
        if _passes(sentence, check_scorable, skip_long):
            total += len(sentence.forms)
        else:
            # The parser names it when it is read again.
            kept = None
        if total > _MOST_TOKENS_KEPT:
            kept = None
        if kept is not None:
            kept.append(sentence)
    return total, kept


def _has_no_syntax(path: Path) -> bool:
    """Whether it is CoNLL-U with no head, relation or empty node, so that it only gains by being given trees."""
    from deltaparse.treebank.read import read
    from deltaparse.treebank.sentence import DEPREL, DEPS, HEAD, ID, Row

    def is_bare(row: Row) -> bool:
        return "." not in row[ID] and row[HEAD] == row[DEPS] == "_" and row[DEPREL] in ("_", "dep")

    if path.suffix.lower() != ".conllu":
        return False
    with suppress(InputError):
        return all(is_bare(row) for sentence in read(path) for row in sentence.rows)
    return False


@takes_options
def parse(
    options: Options,
    file: Annotated[str | None, Argument(help="Text, CoNLL or Malt-TAB, maybe gzipped; - is standard input.")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write here instead of standard output.")] = None,
    confidence: Annotated[bool, Option("--confidence", help="Write each head's probability as HeadProb.")] = False,
) -> None:
    """Parse sentences, and write their trees as CoNLL-U."""
    from deltaparse.treebank.write import Labeller

    source = None if options.text is not None else file or "-"
    only_adds = not (options.max_words or options.skip_long or options.retag)
    is_in_place = output and source and guarding.is_same_file(output, source)
    if output and is_in_place and only_adds and _has_no_syntax(output):
        source = None
    inputs = [source, options.lexicon, options.trained, options.config]
    guarding.protect(output, guarding.CONLLU, inputs)
    parser = parser_for(file, options)
    labeller = Labeller()
    if confidence:
        parser.require_heads("--confidence")
    with writing(output) as stream:
        for result in parses(parser, file, options):
            stream.write(result.to_conllu(labeller, confidence=confidence))
            stream.flush()
