"""The command that shows trees: as a page to browse, or one sentence as a drawing."""

from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from deltaparse import guarding
from deltaparse.cli.options import Options, takes_options
from deltaparse.cli.output import writing
from deltaparse.cli.parsing import parser_for, parses
from deltaparse.errors import ConfigError, InputError
from deltaparse.files import rereadable
from deltaparse.progress import log

if TYPE_CHECKING:
    from deltaparse.explorer import Shown

# What is written, by the output's suffix.
_KINDS = {
    "": guarding.PAGE,
    ".html": guarding.PAGE,
    ".htm": guarding.PAGE,
    ".svg": guarding.SVG,
    ".tex": guarding.TIKZ,
    ".tikz": guarding.TIKZ,
}


def _parsed(file: str | None, options: Options, only: int | None) -> "Shown":
    """The trees that `parse` would write, with the scores behind them, which CoNLL-U cannot hold."""
    from deltaparse.explorer import NO_SUBSTITUTES, Shown, View

    parser = parser_for(file, options)
    found = list(parses(parser, file, options, only))
    trees = {number: parse.tree for number, parse in enumerate(found)}
    evidence = {}
    for number, parse in enumerate(found):
        evidence[number] = {f"{i},{j}": words for (i, j), words in parse.evidence.items()}
    why_none = "" if any(evidence.values()) else NO_SUBSTITUTES
    view = View("", {options.constraints or "default": trees}, evidence, why_none)
    return Shown(Path(file or "text").name, [parse.sentence for parse in found], {parser.name: view})


def _of_file(file: str | None, options: Options, only: int | None) -> tuple["Shown", bool]:
    """A file's own trees, unless it has none or an option asks for others. Also says whether it was parsed."""
    from deltaparse.explorer.gather import own_trees

    asks_for_a_parse = replace(options, max_words=None, kind="auto") != Options()
    if file and not asks_for_a_parse:
        file = str(rereadable("/dev/stdin" if file == "-" else file))
        if given := own_trees(file, options.kind, options.max_words):
            return given, False
    return _parsed(file, options, only), True


@takes_options
def explore(
    options: Options,
    file: Annotated[
        str | None,
        Argument(help="A results folder, a file of trees, or text to parse.", show_default="results"),
    ] = None,
    predicted: Annotated[list[Path] | None, Argument(help="Predicted trees, to set against the gold ones.")] = None,
    output: Annotated[Path, Option("--output", "-o", help="A page, or one sentence as .svg or .tex.")] = Path(
        "explorer.html"
    ),
    sentence: Annotated[int, Option(min=1, help="The sentence to draw, counting from 1.")] = 1,
    dataset: Annotated[str | None, Option(help="Only this dataset of a results folder.")] = None,
) -> None:
    """Write a page for browsing trees, or draw one of them.

    The page works offline, and also shows scores. A drawing is SVG or TikZ.
    """
    from deltaparse.explorer import page
    from deltaparse.explorer.gather import from_files, from_folder
    from deltaparse.report import arcs

    kind = _KINDS.get(output.suffix.lower())
    if kind is None:
        raise ConfigError(f"{output}: the output's name must end in one of {', '.join(filter(None, _KINDS))}")
    inputs = [file, options.lexicon, options.trained, options.config, *(predicted or ())]
    guarding.protect(output, kind, inputs)
    is_drawing = kind is not guarding.PAGE
    system = options.system or options.scorer

    place = sentence - 1
    left_out = ""
    if predicted:
        shown = [from_files(str(file), predicted, options.max_words)]
    elif options.text is None and (file is None or Path(file).is_dir()):
        wanted = {"dataset": dataset}
        if is_drawing:
            wanted |= {"system": system, "constraints": options.constraints}
        shown, left_out = from_folder(Path(file or "results"), wanted, first_only=is_drawing)
    else:
        of_file, was_parsed = _of_file(file, options, sentence if is_drawing else None)
        shown = [of_file]
        # For a drawing, only that sentence is parsed.
        place = 0 if was_parsed else place

    if not is_drawing:
        content = page(shown, left_out, system)
    elif tree := shown[0].first_tree(place):
        draw = arcs.to_svg if kind is guarding.SVG else arcs.to_tikz
        content = draw(shown[0].sentences[place], tree)
    else:
        raise InputError(f"there is no tree for sentence {sentence}")
    with writing(output) as stream:
        stream.write(content)
    log.info("wrote %s", output)
