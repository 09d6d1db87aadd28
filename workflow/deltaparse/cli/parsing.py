"""The commands that parse: `parse`, `explore` and `probe`."""

import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import wraps
from inspect import Signature, signature
from itertools import islice
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal

from typer import Argument, Option

from deltaparse import guarding
from deltaparse.cli.output import writing
from deltaparse.config import base
from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.files import rereadable
from deltaparse.progress import log, progress

if TYPE_CHECKING:
    from deltaparse.parser.parser import Parser
    from deltaparse.parser.result import Parse
    from deltaparse.study.explorer import Shown
    from deltaparse.treebank.sentence import Sentence


_PAGE = Path("explorer.html")
Target = Annotated[str | None, Option(help="The causal model: a hub name or a folder.", show_default="gpt2")]
Proposal = Annotated[str | None, Option(help="The masked model: a hub name or a folder.")]
Tagger = Annotated[
    str | None, Option(help="student, student-small, one-pass or a token-classification model, for text with no tags.")
]
Config = Annotated[Path | None, Option(help="A config file with more scorers, constraints or systems.")]
MaxWords = Annotated[int | None, Option(min=2, help="Keep only sentences of 2 to this many non-punctuation words.")]
Seed = Annotated[int, Option(min=0, help="Seeds the random draws.")]
Device = Annotated[str | None, Option(help="auto, cpu, cuda or mps.")]
Precision = Annotated[
    base.Precision | None,
    Option(help="Of the models' bodies.", show_default="int8 for the students and one-pass, else float32"),
]
Language = Annotated[str | None, Option(help="The text's ISO 639 code, for splitting it.", show_default="identified")]
Pretokenized = Annotated[bool, Option("--pretokenized", help="Split words on white space and nothing else.")]


@dataclass
class Options:
    """What `parse` and `explore` share. From `scorer` on, they are the arguments of `Parser`."""

    text: Annotated[str | None, Option(help="Parse this text instead of a file.")] = None
    max_words: MaxWords = None
    kind: Annotated[Literal["auto", "conll", "text"], Option("--format", help="The input's format.")] = "auto"
    scorer: Annotated[str | None, Option(help="A scorer, such as forward-cmi, delta-energy or pmi.")] = None
    system: Annotated[
        str | None, Option(help="A configured system, such as student-small or rules.", show_default="student")
    ] = None
    target: Target = None
    proposal: Proposal = None
    lexicon: Annotated[
        Path | None, Option(help="A tagged treebank, other than the one parsed, for the pos constraint.")
    ] = None
    constraints: Annotated[str | None, Option(help="none, or some of pos,adjacent,function.")] = None
    tagger: Tagger = None
    trained: Annotated[
        Path | None,
        Option("--trained", "--grammar", help="A file from adapt, or a grammar or weights of the workflow."),
    ] = None
    config: Config = None
    window: Annotated[int | None, Option(min=1, help="Score only pairs at most this many tokens apart.")] = None
    seed: Seed = 0
    device: Device = None
    precision: Precision = None
    encoder: Annotated[
        str | None, Option(help="The model that --trained is for, if it is a folder or not the default.")
    ] = None
    retag: Annotated[bool, Option("--retag", help="Ignore the input's tags, and tag it again.")] = False
    split_sentences: Annotated[
        bool, Option("--split-sentences", help="Text is wrapped: a sentence may go on in the next line.")
    ] = False
    lines: Annotated[bool, Option("--lines", help="Each line is one sentence, whatever it holds.")] = False
    language: Language = None
    pretokenized: Pretokenized = False
    skip_long: Annotated[
        bool, Option("--skip-long", help="Name the sentences that are too long, and parse the rest.")
    ] = False
    keep_heads: Annotated[
        bool, Option("--keep-heads", help="Keep the input's heads and relations, and parse around them.")
    ] = False


def _takes_options(command: Callable[..., None]) -> Callable[..., None]:
    """Show Typer the fields of `Options` in place of the command's first argument."""
    shared = signature(Options).parameters
    _, *others = signature(command).parameters.values()

    @wraps(command)
    def run(**given: Any) -> None:
        command(Options(**{name: given.pop(name) for name in shared}), **given)

    run.__signature__ = Signature([*others, *shared.values()])  # type: ignore[attr-defined]
    return run


def _parser(file: str | None, options: Options) -> "Parser":
    from deltaparse.config.data import language_of_file
    from deltaparse.parser.parser import Parser

    text = options.text
    if file is not None and text is not None:
        raise ConfigError("give a file or --text, not both")
    if file is None and text is None and sys.stdin.isatty():
        raise ConfigError("give a file, --text, or - for standard input")
    if file and options.lexicon and Path(file).resolve() == Path(options.lexicon).resolve():
        log.warning("the lexicon comes from the file being parsed, so an evaluation of these trees is not held out")
    arguments = {name: value for name, value in vars(options).items() if name in signature(Parser).parameters}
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
    from deltaparse.treebank.select import check_scorable, within

    text, limit, kind = options.text, options.max_words, options.kind

    def sentences() -> Iterator["Sentence"]:
        how: dict[str, Any] = {"trees": parser.trees, "splitting": parser.splitting}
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
        total = _checked(wanted(), check_scorable, options.skip_long)
        _checked(wanted(), parser.check, options.skip_long)
        if not total:
            log.warning("there is no sentence to parse")
    bar = progress("parsing", total)
    for number, result in enumerate(parser.parse_all(wanted())):
        if not number and (language := result.sentence.comment("language")) and not result.sentence.comment("sent_id"):
            _say_the_language(language)
        yield result
        bar.update(len(result.words) if total else 1)


def _checked(sentences: Iterable["Sentence"], check: Callable[["Sentence"], object], skip_long: bool) -> int:
    """Check each sentence, and count their tokens."""
    total = 0
    for sentence in sentences:
        try:
            check(sentence)
            total += len(sentence.forms)
        except TooLongError:
            if not skip_long:
                raise
    return total


def _has_no_syntax(path: Path) -> bool:
    """Whether it is CoNLL-U with no head, relation or empty node, so that it only gains by being given trees."""
    from deltaparse.treebank.read import read
    from deltaparse.treebank.sentence import DEPREL, DEPS, HEAD, ID, Row

    def is_bare(row: Row) -> bool:
        return "." not in row[ID] and row[HEAD] == row[DEPS] == "_" and row[DEPREL] in ("_", "dep")

    with suppress(InputError):
        return path.suffix.lower() == ".conllu" and all(is_bare(row) for each in read(path) for row in each.rows)
    return False


@_takes_options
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
    if output and source and only_adds and guarding.is_same_file(output, source) and _has_no_syntax(output):
        source = None
    guarding.protect(output, guarding.CONLLU, [source, options.lexicon, options.trained, options.config])
    parser, labeller = _parser(file, options), Labeller()
    if confidence:
        parser.require_heads("--confidence")
    with writing(output) as stream:
        for result in parses(parser, file, options):
            stream.write(result.to_conllu(labeller, confidence=confidence))
            stream.flush()


def _parsed(file: str | None, options: Options, only: int | None) -> "Shown":
    from deltaparse.study.explorer import NO_SUBSTITUTES, Shown, View

    parser = _parser(file, options)
    found = list(parses(parser, file, options, only))
    evidence = {n: {f"{i},{j}": words for (i, j), words in parse.evidence.items()} for n, parse in enumerate(found)}
    trees = {options.constraints or "default": {number: parse.tree for number, parse in enumerate(found)}}
    view = View("", dict(trees), evidence, "" if any(evidence.values()) else NO_SUBSTITUTES)
    return Shown(Path(file or "text").name, [parse.sentence for parse in found], {parser.name: view})


@_takes_options
def explore(
    options: Options,
    file: Annotated[
        str | None, Argument(help="A results folder, a file of trees, or text to parse.", show_default="results")
    ] = None,
    predicted: Annotated[list[Path] | None, Argument(help="Predicted trees, to set against the gold ones.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="A page, or one sentence as .svg or .tex.")] = _PAGE,
    sentence: Annotated[int, Option(min=1, help="The sentence to draw as .svg or .tex, counting from 1.")] = 1,
    dataset: Annotated[str | None, Option(help="Only this dataset of a results folder.")] = None,
) -> None:
    """Write a page for browsing trees and scores offline, or draw one sentence as SVG or TikZ."""
    from deltaparse.report import arcs
    from deltaparse.study.explorer import page
    from deltaparse.study.explorer.gather import from_files, from_folder, own_trees

    drawings = {".html": None, ".htm": None, ".svg": arcs.to_svg, ".tex": arcs.to_tikz, ".tikz": arcs.to_tikz}
    if output.suffix and output.suffix.lower() not in drawings:
        raise ConfigError(f"{output}: the output's name must end in one of {', '.join(drawings)}")
    kinds = {None: guarding.PAGE, arcs.to_svg: guarding.SVG, arcs.to_tikz: guarding.TIKZ}
    inputs = [file, options.lexicon, options.trained, options.config, *(predicted or ())]
    guarding.protect(output, kinds[drawings.get(output.suffix.lower())], inputs)
    asks_for_a_parse = replace(options, max_words=None, kind="auto") != Options()
    if file and not asks_for_a_parse and not predicted and not Path(file).is_dir():
        file = str(rereadable("/dev/stdin" if file == "-" else file))
    draw, system = drawings.get(output.suffix.lower()), options.system or options.scorer
    number, absent = sentence - 1, ""
    if predicted:
        shown = [from_files(str(file), predicted, options.max_words)]
    elif options.text is None and (file is None or Path(file).is_dir()):
        wanted = {"dataset": dataset} | ({"system": system, "constraints": options.constraints} if draw else {})
        shown, absent = from_folder(Path(file or "results"), wanted, first_only=bool(draw))
    elif file and not asks_for_a_parse and (given := own_trees(file, options.kind, options.max_words)):
        shown = [given]
    else:
        shown, number = [_parsed(file, options, sentence if draw else None)], 0
    if draw:
        if not (tree := shown[0].first_tree(number)):
            raise InputError(f"there is no tree for sentence {sentence}")
        content = draw(shown[0].sentences[number], tree)
    else:
        content = page(shown, absent, system)
    with writing(output) as stream:
        stream.write(content)
    log.info("wrote %s", output)


def probe(
    items: Annotated[str | None, Argument(help="A CSV or TSV file of items and conditions, or one sentence.")] = None,
    text: Annotated[str | None, Option(help="One sentence: 'The [keys] to the cabinet [are] here.'")] = None,
    output: Annotated[Path | None, Option("--output", "-o", help="Write OUTPUT.tsv, its tests and its plot.")] = None,
    substitutes: Annotated[str | None, Option(help="The words to put in the first place: 'key, keys'.")] = None,
    outcomes: Annotated[str | None, Option(help="The words that may stand in the second: 'is, are'.")] = None,
    draws: Annotated[int, Option(min=16, max=10_000, help="How many substitutes to draw, if none are listed.")] = 512,
    target: Target = None,
    proposal: Proposal = None,
    lexicon: Annotated[Path | None, Option(help="A tagged treebank, to draw substitutes of the same tag from.")] = None,
    tagger: Tagger = None,
    config: Config = None,
    seed: Seed = 0,
    device: Device = None,
    precision: Precision = None,
    language: Language = None,
    pretokenized: Pretokenized = False,
) -> None:
    """Measure how much one marked word tells about another, with a standard error and tests between conditions."""
    from deltaparse.parser.parser import Parser
    from deltaparse.parser.probing import protect_outputs

    if (items is None) == (text is None):
        raise ConfigError("give a table of items, or one sentence with --text")
    given = Path(items) if items and ("[" not in items or Path(items[:255]).is_file()) else [items or text]
    if output:
        protect_outputs(output, [given] if isinstance(given, Path) else [])
    parser = Parser(
        target=target,
        proposal=proposal,
        lexicon=lexicon,
        constraints="pos" if lexicon else "none",
        tagger=tagger,
        config=config,
        seed=seed,
        device=device,
        precision=precision,
        language=language,
        pretokenized=pretokenized,
    )
    found = parser.probe(given, substitutes, outcomes, draws)
    print(found)
    if output:
        found.save(output)
