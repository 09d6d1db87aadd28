"""The command that teaches a student from corrected trees."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Argument, Option

from deltaparse.cli.options import Device, Seed

_Start = Literal["transfer", "student", "student-small"]


def adapt(
    output: Annotated[Path, Option("--output", "-o", help="The new parser, such as mine.safetensors.")],
    files: Annotated[
        list[Path] | None, Argument(help="CoNLL-U with corrected heads, relations and tags, or a folder of it.")
    ] = None,
    trees: Annotated[list[Path] | None, Option(help="One more such file.")] = None,
    system: Annotated[_Start, Option(help="The parser to start from.")] = "transfer",
    trained: Annotated[Path | None, Option(help="Start from this student's file instead.")] = None,
    encoder: Annotated[str | None, Option(help="The model that --trained is for, if it is a folder.")] = None,
    device: Device = None,
    seed: Seed = 0,
) -> None:
    """Teach the parser from trees that you have corrected.

    This is supervised training. Give its output to parse --trained.
    """
    from deltaparse.parser import adapting

    corrected = [*(files or ()), *(trees or ())]
    print(adapting.adapt(corrected, output, system=system, trained=trained, encoder=encoder, device=device, seed=seed))
