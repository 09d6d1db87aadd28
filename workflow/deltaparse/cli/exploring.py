"""The command that shows trees: as a page, or one of them as a drawing."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from deltaparse.cli.output import protect, writing
from deltaparse.cli.parsing import (
    Config,
    Constraints,
    Device,
    Encoder,
    Kind,
    Language,
    Lexicon,
    MaxWords,
    Precision,
    Pretokenized,
    Proposal,
    Retag,
    Scorer,
    Seed,
    SkipLong,
    SplitSentences,
    System,
    Tagger,
    Target,
    Text,
    Trained,
    Window,
    parses,
)
from deltaparse.errors import ConfigError, InputError
from deltaparse.progress import log

if TYPE_CHECKING:
    from deltaparse.report.explorer import Shown


def _parsed(file: str | None, options: dict[str, Any], only: int | None) -> "Shown":
    from deltaparse.report.explorer import NO_SUBSTITUTES, Shown, View

    found = list(parses(file, options, only))
    evidence = {n: {f"{i},{j}": own for (i, j), own in each.evidence.items()} for n, each in enumerate(found)}
    trees = {options["constraints"] or "default": {number: each.tree for number, each in enumerate(found)}}
    view = View("", dict(trees), evidence, "" if any(evidence.values()) else NO_SUBSTITUTES)
    name = options["system"] or options["scorer"] or "forward-cmi"
    return Shown(Path(file or "text").name, [each.sentence for each in found], {name: view})


def explore(
    context: typer.Context,
    file: Annotated[
        str | None, Argument(help="A results folder, a file to parse, or gold trees.", show_default="results")
    ] = None,
    predicted: Annotated[
        list[Path] | None, Argument(help="Files of predicted trees, to set against the gold ones.")
    ] = None,
    text: Text = None,
    output: Annotated[Path, Option("--output", "-o", help="A page, or one sentence as .svg or .tex.")] = Path(
        "explorer.html"
    ),
    sentence: Annotated[int, Option(min=1, help="The sentence to draw as .svg or .tex, counting from 1.")] = 1,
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
    dataset: Annotated[str | None, Option(help="Only this dataset of a results folder.")] = None,
) -> None:
    """Write a page for browsing trees and scores offline, or draw one sentence as SVG or TikZ."""
    from deltaparse.pipeline.explore import from_files, from_folder
    from deltaparse.report import arcs
    from deltaparse.report.explorer import page

    drawings = {".html": None, ".htm": None, ".svg": arcs.to_svg, ".tex": arcs.to_tikz, ".tikz": arcs.to_tikz}
    if output.suffix and output.suffix.lower() not in drawings:
        raise ConfigError(f"{output}: the output's name must end in one of {', '.join(drawings)}")
    protect(output, file, lexicon, trained, config, *predicted or ())
    draw, number, absent = drawings.get(output.suffix.lower()), sentence - 1, ""
    if predicted:
        shown = [from_files(str(file), predicted, max_words)]
    elif text is None and (file is None or Path(file).is_dir()):
        wanted = {"dataset": dataset} | ({"system": system or scorer, "constraints": constraints} if draw else {})
        shown, absent = from_folder(Path(file or "results"), wanted, first_only=bool(draw))
    else:
        shown, number = [_parsed(file, context.params, sentence if draw else None)], 0
    if draw:
        if not (tree := shown[0].first_tree(number)):
            raise InputError(f"there is no tree for sentence {sentence}")
        content = draw(shown[0].sentences[number], tree)
    else:
        content = page(shown, absent, system or scorer)
    with writing(output) as stream:
        stream.write(content)
    log.info("wrote %s", output)
