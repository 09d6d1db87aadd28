"""Lays out a user's project: config, a SLURM profile, and a few lines that include the installed workflow."""

import shutil
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.files import project_file
from deltaparse.stored import write_text

_COPIED = ("Snakefile", "config", "profiles", "workflow/schemas")
_SAMPLES = ("agreement.csv", "demo-test.conllu", "demo-train.conllu", "example.conllu", "pairs.tsv")
_INCLUDING = """\
# The rules are those of the installed deltaparse, so they always match it. Rules of your own can follow.
from deltaparse.files import project_file


include: str(project_file("workflow/Snakefile"))
"""


def init(folder: Path) -> None:
    for name in (*_COPIED, "workflow/Snakefile", "resources", "slurm"):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; nothing was written")
    write_text(folder / "workflow/Snakefile", _INCLUDING)
    (folder / "resources").mkdir()
    for name in (*_COPIED, *(f"resources/{sample}" for sample in _SAMPLES)):
        source = project_file(name)
        if source.is_dir():
            shutil.copytree(source, folder / name)
        else:
            shutil.copyfile(source, folder / name)
    (folder / "slurm").symlink_to("profiles/slurm")
