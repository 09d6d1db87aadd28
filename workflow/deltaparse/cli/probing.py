"""The command that measures how two words of a sentence depend on each other."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from deltaparse.cli.options import Config, Device, Language, Precision, Pretokenized, Proposal, Seed, Tagger, Target
from deltaparse.errors import ConfigError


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
    """Measure how much one marked word tells about another.

    It gives a standard error, and tests between conditions.
    """
    from deltaparse.parser.parser import Parser
    from deltaparse.parser.probed import protect_outputs

    if (items is None) == (text is None):
        raise ConfigError("give a table of items, or one sentence with --text")
    # A sentence has a word in brackets, which a file's name seldom has.
    is_a_file = items and ("[" not in items or Path(items[:255]).is_file())
    given = Path(str(items)) if is_a_file else [items or text]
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
