"""A user's project: its config, profile and results, and a few lines that include the installed workflow."""

import re
import shutil
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.files import project_file, resource_table
from deltaparse.hashes import digest
from deltaparse.progress import log
from deltaparse.stored import write_text

_COPIED = ("Snakefile", "config", "profiles", "workflow/schemas")
_SAMPLES = ("agreement.csv", "demo-test.conllu", "demo-train.conllu", "example.conllu", "pairs.tsv")
_INCLUDING = """\
# The rules are those of the installed deltaparse, so they always match it. Rules of your own can follow.
from deltaparse.files import project_file


include: str(project_file("workflow/Snakefile"))
"""
BACKUP = "before-upgrade"
# What a rule of an earlier release could call, and today's cannot.
_GONE = re.compile(r"\b(RUN|plan\.|step\(|made_by|trees_of|controls_of|deltaparse\.pipeline)")


def init(folder: Path) -> None:
    for name in (*_COPIED, "workflow/Snakefile", "resources", "slurm"):
        if (folder / name).exists():
            raise InputError(f"{folder / name} exists already; nothing was written")
    write_text(folder / "workflow/Snakefile", _INCLUDING)
    (folder / "resources").mkdir()
    for name in (*_COPIED, *(f"resources/{sample}" for sample in _SAMPLES)):
        source = project_file(name)
        (shutil.copytree if source.is_dir() else shutil.copyfile)(source, folder / name)
    (folder / "slurm").symlink_to("profiles/slurm")


def statements(text: str) -> list[str]:
    """The top-level statements of a Snakefile, each with all that is indented under it."""
    return [part.strip() for part in re.split(r"\n(?=[^\s)\]}])(?!else:|except|elif )", text) if part.strip()]


def short_hash(text: str) -> str:
    return digest(text.split())[:10]


def opening(statement: str) -> str:
    """What names a statement, so that an edited one is still known by it."""
    return re.split(r" = |\(|\n", statement)[0] if not statement.startswith(("include:", "rule:")) else statement


def _edits(folder: Path) -> tuple[list[str], list[str], list[Path]]:
    """The user's own statements that can go on working, those that cannot, and the release's files that hold either."""
    released = resource_table("released-rules.tsv")
    names, wholes, openings = ({row[key] for row in released} for key in ("file", "statement", "opening"))
    files = [folder / name for name in sorted(names) if (folder / name).is_file()]
    portable, stranded = [], []
    for file in (file for file in files if file.suffix in ("", ".smk")):
        for statement in statements(file.read_text(encoding="utf-8")):
            if short_hash(statement) in wholes:
                continue
            included = re.fullmatch(r"include:\s*['\"](.+)['\"]", statement)
            rules = (file.parent / included[1]).read_text(encoding="utf-8") if included else statement
            if short_hash(opening(statement)) in openings or _GONE.search(rules):
                stranded.append(f"{file.relative_to(folder)}: {statement.splitlines()[0]}")
            elif file.suffix:
                # It moves up from workflow/rules, so a script or an environment is one folder nearer.
                portable.append(re.sub(r"""((?:script|conda):\s*['"])\.\./""", r"\1", statement))
            else:
                portable.append(statement)
    return portable, stranded, files


def upgrade(folder: Path) -> None:
    """Put the few lines in place of the rules that an earlier release copied here. Those are moved, not deleted."""
    snakefile = folder / "workflow/Snakefile"
    if not snakefile.is_file():
        raise InputError(f"{folder} has no workflow/Snakefile, so it is no project that `deltaparse init` laid out")
    if (folder / "workflow/deltaparse").exists():
        raise InputError(f"{folder} is a checkout of deltaparse, which git upgrades")
    if 'project_file("workflow/Snakefile")' in snakefile.read_text(encoding="utf-8"):
        log.info("%s includes the installed workflow already", folder)
        return
    portable, stranded, files = _edits(folder)
    environment = folder / "envs/deltaparse.yaml"
    unedited = {row["statement"] for row in resource_table("released-rules.tsv")}
    if environment in files and short_hash(environment.read_text(encoding="utf-8")) not in unedited:
        files.remove(environment)
    for file in files:
        (backup := folder / BACKUP / file.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy2(file, backup)
    write_text(snakefile, "\n\n".join([_INCLUDING, *(f"{statement}\n" for statement in portable)]))
    for file in set(files) - {snakefile}:
        file.unlink()
    shutil.copytree(project_file("workflow/schemas"), folder / "workflow/schemas", dirs_exist_ok=True)
    log.info("upgraded; config, profiles and results are untouched, and the old rules are in %s", folder / BACKUP)
    if portable:
        log.info("your own additions to the rules are now in %s", snakefile)
    for place in stranded:
        log.warning("this edit rests on the old rules, so it is only in %s now: %s", BACKUP, place)
