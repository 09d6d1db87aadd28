"""No command replaces a file that it did not make, and no private text leaves a run."""

import shutil
import zipfile

import pytest

from deltaparse import DeltaparseError
from deltaparse.study.runs.archive import archive
from deltaparse.study.runs.crate import export
from deltaparse.study.runs.rebuilding import rebuild
from helpers import make, run, tiny_values
from tiny import DEMO, TRAIN

FLAGS = ["--scorer", "adjacent", "--constraints", "none"]
NOTES = "My notes.\n"


def files_in(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    ("command", "mine"),
    [
        (["parse", "--text", "Go home.", *FLAGS, "-o", "mine.txt"], "mine.txt"),
        (["parse", "--text", "Go home.", *FLAGS, "-o", "mine.conllu.gz"], "mine.conllu.gz"),
        (["adapt", "--trees", TRAIN, "-o", "monday.conllu"], "monday.conllu"),
        (["explore", DEMO, "-o", "index.html"], "index.html"),
        (["explore", DEMO, "-o", "paper.tex"], "paper.tex"),
        (["pairs", "resources/pairs.tsv", "-o", "mine.tsv"], "mine.tsv"),
        (["probe", "--text", "The [key] is [here].", "-o", "paper"], "paper.pdf"),
        (["bench", "-o", "README"], "README.md"),
        (["fidelity", "-o", "paper"], "paper.tex"),
        (["gpu-check"], "gpu-check.md"),
        (["profile", "some/model", "-o", "."], "profile.pdf"),
        (["profile", "some/model", "-o", "."], "tables/profile.md"),
    ],
    ids=lambda value: value if isinstance(value, str) else value[0],
)
def test_a_file_of_another_kind_is_left_as_it_was(tmp_path, command, mine):
    (tmp_path / mine).parent.mkdir(exist_ok=True)
    (tmp_path / mine).write_text(NOTES)
    done = run("deltaparse", *command, cwd=tmp_path, check=False)
    assert done.returncode == 1 and f"{mine} is not " in done.stderr
    assert files_in(tmp_path) == {tmp_path / mine: NOTES.encode()}


@pytest.mark.parametrize(
    "name", ["out.conllu", "out.conllu.gz", "page.html", "tree.svg", "tree.tex", "p.TSV", "probed"]
)
def test_an_earlier_output_is_replaced(model, tmp_path, name):
    commands = {
        "out": ["parse", "--text", "Go home.", *FLAGS],
        "p": ["pairs", "resources/pairs.tsv", "--target", model("gpt2"), "--sample", "1"],
        "probed": ["probe", "--text", "The [key] is [here].", "--substitutes", "a, b", "--target", model("gpt2")],
    }
    for _ in range(2):
        run("deltaparse", *commands.get(name.partition(".")[0], ["explore", DEMO]), "-o", tmp_path / name)


@pytest.mark.parametrize("row", ["1\tGo\t_\tVERB\t_\t_\t_\troot\t_\t_\n", "1\tGo\t_\tVERB\t_\t_\t_\t_\t0:root\t_\n"])
def test_an_input_with_any_syntax_is_not_parsed_in_place(tmp_path, row):
    (path := tmp_path / "mine.conllu").write_text(row)
    assert "also an input" in run("deltaparse", "parse", path, *FLAGS, "-o", path, check=False).stderr
    assert path.read_text() == row


def figure1_of(source, model, root):
    values = tiny_values(model, datasets={"example": {"source": str(source)}})
    return make(values, root, "figure1", "tables/table5.tsv")


@pytest.fixture(scope="module")
def private(once, model):
    def build(folder):
        # Neither its folder nor its name makes a treebank public.
        (source := folder / "resources/demo-licensed.conllu").parent.mkdir(parents=True)
        source.write_text(DEMO.read_text().replace("\tdog\t", "\tZyzzyva\t").replace("\tThe\t", "\tZyzzyva\t"))
        figure1_of(source, model, folder / "results")

    return once("a private example", build) / "results"


@pytest.mark.slow
def test_a_sentence_of_a_private_treebank_leaves_in_no_archive_or_crate(private, finished, tmp_path):
    assert "Zyzzyva" in (private / "figures/figure1.tsv").read_text()
    archive(private, tmp_path / "archive")
    export(private, tmp_path / "crate")
    assert not any(b"Zyzzyva" in content for content in files_in(tmp_path).values())
    assert not list(tmp_path.rglob("figures/figure1.p*")) and len(list(tmp_path.rglob("table5.tsv"))) == 2
    export(finished, tmp_path / "public.zip")
    assert {"figures/figure1.pdf", "replication.pdf"} <= set(zipfile.ZipFile(tmp_path / "public.zip").namelist())


@pytest.mark.slow
def test_a_folder_that_holds_another_run_is_left_as_it_was(private, finished, tmp_path):
    archive(finished, stored := tmp_path / "stored")
    archive(finished, stored)
    other = shutil.copytree(private, tmp_path / "other")
    (notes := tmp_path / "paper/tables/table5.tex").parent.mkdir(parents=True)
    notes.write_text(NOTES)
    (tmp_path / "mine.zip").write_text(NOTES)
    before = files_in(tmp_path)
    for copy in (archive, lambda source, to: rebuild(source, to, ["table5"]), export):
        for source, destination in ((finished, other), (private, stored), (finished, tmp_path / "paper")):
            with pytest.raises(DeltaparseError, match="would be replaced"):
                copy(source, destination)
    with pytest.raises(DeltaparseError, match="is not an RO-Crate"):
        export(finished, tmp_path / "mine.zip")
    assert files_in(tmp_path) == before
