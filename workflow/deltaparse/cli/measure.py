"""The commands that measure speed and the estimators' fidelity."""

from collections.abc import Iterable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Literal

from typer import Option

from deltaparse.files import project_file
from deltaparse.guarding import Kind, protect

Target = Annotated[str, Option(help="The causal model, or random:gpt2-large for that shape with no download.")]
Proposal = Annotated[str, Option(help="The masked model, or random:bert-large for that shape with no download.")]
Treebank = Annotated[Path | None, Option(help="Tagged sentences.", show_default="the demo's")]
Lexicon = Annotated[Path | None, Option(help="A tagged treebank.", show_default="the demo's")]
Precision = Annotated[Literal["float32", "half", "float16", "bfloat16"], Option(help="Of the models' bodies.")]
Output = Annotated[Path | None, Option("--output", "-o", help="Also write OUTPUT.tsv, .md and .tex.")]
_MEASUREMENTS = Kind.by_start(
    "a table of measurements", r"\*\*(Cost of each|Fidelity of|Each scorer|Speed from text to trees)"
)
GPT2, BERT = "openai-community/gpt2", "google-bert/bert-base-cased"


def _files(treebank: Path | None, lexicon: Path | None) -> tuple[Path, Path]:
    demo = project_file("resources")
    return treebank or demo / "demo-test.conllu", lexicon or demo / "demo-train.conllu"


def _protect_table(stem: Path | None, inputs: Iterable[Path]) -> None:
    if stem:
        companions = [stem.with_suffix(suffix) for suffix in (".tsv", ".tex", ".typ")]
        protect(stem.with_suffix(".md"), _MEASUREMENTS, inputs, companions)


def bench(
    target: Target = GPT2,
    proposal: Proposal = BERT,
    treebank: Treebank = None,
    lexicon: Lexicon = None,
    sentences: Annotated[int, Option(min=1, help="How many sentences of 2 to 10 words to time.")] = 20,
    steps: Annotated[int, Option(min=2, help="The length of the short chains that are timed.")] = 10,
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto",
    precision: Precision = "float32",
    output: Output = None,
    parsers: Annotated[int, Option(min=0, help="Instead, time whole parsers on this many sentences.")] = 0,
    encoder: Annotated[str | None, Option(help="For --parsers: another model, or random:bert-base.")] = None,
) -> None:
    """Time the scorers or the parsers.

    Scorers stand beside the paper's sampler, and whole parsers beside spaCy.
    """
    from deltaparse.bench import Setting
    from deltaparse.bench.parsers import compare
    from deltaparse.bench.speed import benchmark

    files = _files(treebank, lexicon)
    _protect_table(output, files)
    if parsers:
        with TemporaryDirectory() as scratch:
            table = compare(target, encoder, *files, parsers, device, precision, Path(scratch))
    else:
        table = benchmark(Setting.of(target, proposal, *files, device, precision), sentences, steps)
    print(table.to_markdown())
    if output:
        table.save(output)


def fidelity(
    target: Target = GPT2,
    proposal: Proposal = BERT,
    treebank: Treebank = None,
    lexicon: Lexicon = None,
    pairs: Annotated[int, Option(min=3, help="How many pairs of words to compare in each part.")] = 30,
    sentences: Annotated[int, Option(min=1, help="How many sentences to parse at each number of candidates.")] = 40,
    max_words: Annotated[int, Option(min=2, max=10, help="Take the pairs from sentences this short.")] = 10,
    precision: Precision = "float32",
    output: Output = None,
) -> None:
    """Compare the estimators of delta-energy.

    They are set against the exact value, and against one another.
    """
    from deltaparse.bench import Setting
    from deltaparse.bench.fidelity import compare

    files = _files(treebank, lexicon)
    _protect_table(output, files)
    setting = Setting.of(target, proposal, *files, "auto", precision)
    table = compare(setting, pairs, sentences, max_words)
    print(table.to_markdown())
    if output:
        table.save(output)


def gpu_check(output: Annotated[Path, Option("--output", "-o", help="The report.")] = Path("gpu-check.md")) -> None:
    """Check that every scorer works on this GPU, and time it.

    Its scores are compared with the CPU's, on random models of the paper's shapes.
    """
    from deltaparse.bench.gpu import check

    protect(output, _MEASUREMENTS)
    check("random:gpt2-large", "random:bert-large", *_files(None, None), "gpu", output)
