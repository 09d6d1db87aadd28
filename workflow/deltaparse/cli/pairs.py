"""The commands that read a model's probabilities of sentences: `pairs` and `surprisal`."""

import json
import os
from pathlib import Path
from typing import Annotated, Any

from typer import Argument, Option

from deltaparse.cli.evaluating import AsJson
from deltaparse.cli.options import Device, Lines, NumberFormat, Seed, SplitSentences
from deltaparse.cli.output import writing
from deltaparse.errors import ConfigError
from deltaparse.guarding import protect
from deltaparse.progress import log

SETS = "Files or folders of minimal pairs, or blimp or syntaxgym."
_WON_BY_FREQUENCY = 0.75
_KEY = (
    f"The control knows only how frequent words are, and * marks where it wins at least {_WON_BY_FREQUENCY:.0%} of "
    "the items. A tie counts as half."
)
Target = Annotated[
    str | None,
    Option(help="A causal or masked model: a hub name, name@revision or a folder.", show_default="gpt2, for English"),
]
Language = Annotated[str | None, Option(help="The text's ISO 639 code.", show_default="identified")]


def _separator(output: Path | None) -> str:
    return "," if output and ".csv" in Path(output.name.lower()).suffixes else "\t"


def _line(name: str, found: dict[str, Any]) -> list[str]:
    control = "" if found["control"] is None else f"{found['control']:.3f}"
    if (found["control"] or 0) >= _WON_BY_FREQUENCY:
        control += " *"
    accuracy = "no evidence"
    if found["items"]:
        accuracy = "{accuracy:.3f} [{ci_low:.3f}, {ci_high:.3f}]".format_map(found)
    return [name, str(found["items"]), accuracy, str(found["ties"]), control]


def _print(summary: dict[str, Any]) -> None:
    from tabulate import tabulate

    by_suite = []
    for name, suite in summary["suites"].items():
        by_suite.append(_line(name, suite))
        for number, prediction in enumerate(suite.get("predictions", [])[1:], 2):
            share = f"{prediction['accuracy']:.3f}"
            by_suite.append([f"{name}, prediction {number}", str(suite["items"]), share])
    by_phenomenon = [_line(*named) for named in summary["phenomena"].items()]
    if gym := summary.get("syntaxgym"):
        by_phenomenon.append(_line(f"SyntaxGym, mean of {gym['mean_of_suites']} suites", gym))
    if "mean_of_suites" not in summary:
        by_phenomenon.append(_line("all", summary))
    for heading, rows in (("suite", by_suite), ("phenomenon", by_phenomenon)):
        header = [heading, "items", "accuracy [95% interval]", "ties", "control"]
        print(tabulate(rows, header, disable_numparse=True), end="\n\n")
    print(f"{summary['model']}, in {summary['precision']}.", *summary["notes"], _KEY)


def _two_columns(given: str | None) -> tuple[str, str] | None:
    if given is None:
        return None
    good, _, bad = (name.strip() for name in given.partition(","))
    if not good or not bad or "," in bad:
        raise ConfigError("--columns takes two names with a comma between them: the good sentence's, and the bad one's")
    return good, bad


def pairs(
    files: Annotated[list[str], Argument(help=SETS)],
    target: Target = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write a row for each pair or region, as TSV or CSV.")
    ] = None,
    sample: Annotated[int | None, Option(min=1, help="Take a seeded sample of this many items of each suite.")] = None,
    columns: Annotated[str | None, Option(help="The columns of the two sentences, as GOOD,BAD.")] = None,
    normalise: Annotated[
        bool, Option("--normalise", "--normalize", help="Compare the mean log-probability for each piece.")
    ] = False,
    language: Language = None,
    as_json: AsJson = False,
    seed: Seed = 0,
    device: Device = None,
    precision: NumberFormat = "float32",
) -> None:
    """Test whether a model prefers grammatical sentences.

    It reads BLiMP, SyntaxGym and their like in other languages, or a table of your own.
    """
    from deltaparse.pairs.results import score_pairs
    from deltaparse.pairs.sources import SCORES, local_files
    from deltaparse.report.render import as_tsv

    protect(output, SCORES, [file for name in files for file in local_files(name)])
    # The output is opened first, so that a path that cannot be written costs no scoring.
    with writing(output) as stream:
        scores = score_pairs(
            files,
            target,
            sample=sample,
            seed=seed,
            language=language,
            device=device or "auto",
            precision=precision,
            columns=_two_columns(columns),
            normalise=normalise,
        )
        if output:
            stream.write(as_tsv(scores.table(), _separator(output)))
    if as_json:
        print(json.dumps(scores.summary(), indent=1))
    elif str(output) != "-":
        _print(scores.summary())


def surprisal(
    file: Annotated[str, Argument(help="Text, CoNLL-U, or a table with a column `sentence`; - is standard input.")],
    target: Target = None,
    output: Annotated[
        Path | None, Option("--output", "-o", help="Write TSV or CSV here instead of standard output.")
    ] = None,
    context: Annotated[bool, Option("--context", help="Let each sentence see those before it in its story.")] = False,
    word_end: Annotated[bool, Option(help="Count the chance that each word ends where it does.")] = True,
    language: Language = None,
    lines: Lines = False,
    split_sentences: SplitSentences = False,
    device: Device = None,
    precision: NumberFormat = "float32",
) -> None:
    """Give each word's surprisal under a model, in bits.

    A row also has the word's number of pieces, its log frequency, and a table's own columns.
    """
    from deltaparse.pairs.surprisals import OUTPUT, Surprisals
    from deltaparse.report.render import as_tsv
    from deltaparse.treebank.splitting import Splitting

    # torch keeps a kernel for each size of batch that it has met, and here hardly any size comes twice.
    for cache in ("ONEDNN_PRIMITIVE_CACHE_CAPACITY", "LRU_CACHE_CAPACITY"):
        os.environ.setdefault(cache, "32")
    protect(output, OUTPUT, [file])
    splitting = Splitting.of(split_sentences, language, lines=lines)
    with writing(output) as stream:
        parts = Surprisals(
            file, target, splitting, context=context, word_end=word_end, device=device or "auto", precision=precision
        )
        log.info("%s", " ".join(parts.notes))
        for number, part in enumerate(parts):
            stream.write(as_tsv(part, _separator(output), header=number == 0))
