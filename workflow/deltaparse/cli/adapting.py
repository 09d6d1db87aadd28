"""The command that teaches a student from corrected trees."""

from pathlib import Path
from typing import Annotated, Literal

from typer import Option

from deltaparse.cli.options import Device, Seed


def adapt(
    trees: Annotated[list[Path], Option(help="CoNLL-U with corrected heads, relations and tags. Repeat it.")],
    output: Annotated[Path, Option("--output", "-o", help="The new parser, such as mine.safetensors.")],
    system: Annotated[Literal["student", "student-small"], Option(help="The parser to start from.")] = "student",
    trained: Annotated[Path | None, Option(help="Start from this student's file instead.")] = None,
    encoder: Annotated[str | None, Option(help="The model that --trained is for, if it is a folder.")] = None,
    device: Device = None,
    seed: Seed = 0,
) -> None:
    """Teach the parser from trees that you have corrected.

    This is supervised training. Give its output to parse --trained.
    """
    from deltaparse.parser import adapting

    print(adapting.adapt(trees, output, system=system, trained=trained, encoder=encoder, device=device, seed=seed))
