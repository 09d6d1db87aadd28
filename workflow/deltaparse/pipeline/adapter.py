"""Runs a step on a rule's files and settings, and writes its provenance record.

A step is a plain function. It takes its outputs in the order of the rule, then its inputs and settings by name, and the
results folder if it has an argument `root`. It returns facts for the record.
"""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from inspect import signature
from pathlib import Path
from typing import Any

from deltaparse.errors import InputError
from deltaparse.files import sha256, write_text
from deltaparse.store.audit import audit, check_inputs
from deltaparse.store.environment import environment, now
from deltaparse.store.provenance import Facts, Record, read_record, record_path, write_record

Inputs = Mapping[str, Path | list[Path]]
# The module that holds each step, which is imported only when the step runs.
_STEPS = {
    **dict.fromkeys(("fetch", "model", "select", "lexicon"), "prepare"),
    **dict.fromkeys(("grammar", "train"), "train"),
    **dict.fromkeys(("heads", "layers"), "heads"),
    "count": "count",
    **dict.fromkeys(("score", "gather"), "score"),
    **dict.fromkeys(("decode", "collect"), "decode"),
    **dict.fromkeys(("table", "figure"), "present"),
    "explorer": "explore",
}
# Run again, these could give other bytes for the same settings, and every score that rests on them would be lost.
_KEPT = ("model", "grammar", "train", "heads")


def _hashes(root: Path, paths: Sequence[Path]) -> dict[str, str]:
    return {path.relative_to(root).as_posix(): sha256(path) for path in paths}


def _recorded_inputs(root: Path, inputs: Inputs) -> dict[str, dict[str, str]]:
    """The files of a list are named `role/0`, `role/1` and so on."""
    flat: dict[str, Path] = {}
    for role, given in inputs.items():
        flat |= {role: given} if isinstance(given, Path) else {f"{role}/{n}": path for n, path in enumerate(given)}
    return {role: {"path": path.relative_to(root).as_posix(), "sha256": sha256(path)} for role, path in flat.items()}


def _still_holds(record: Path, wanted: Mapping[str, Any], root: Path, outputs: Sequence[Path]) -> bool:
    try:
        stored = read_record(record)
        same_job = all(stored[key] == value for key, value in wanted.items())
        return same_job and stored["outputs"] == _hashes(root, outputs)
    except (FileNotFoundError, InputError):
        return False


def run(
    step: str, root: Path, outputs: Sequence[Path], inputs: Inputs, settings: Mapping[str, Any], *, keep: bool = False
) -> None:
    """With `keep`, outputs stay as they are if their record shows the same settings and inputs."""
    started, clock = now(), time.monotonic()
    name = outputs[0].relative_to(root).as_posix().partition(".")[0]
    recorded = {key: value for key, value in settings.items() if key != "locations"}
    record: Record = {"step": step, "name": name, "settings": recorded, "inputs": _recorded_inputs(root, inputs)}
    check_inputs(root, record["inputs"].values())
    if keep and _still_holds(root / record_path(name), record, root, outputs):
        return

    function: Callable[..., Facts] = getattr(import_module(f"deltaparse.pipeline.{_STEPS[step]}"), step)
    arguments = {
        **inputs,
        **{key: value for key, value in settings.items() if key not in ("code", "version", "content")},
    }
    if "root" in signature(function).parameters:
        arguments["root"] = root
    facts = function(*outputs, **arguments)

    record |= {"outputs": _hashes(root, outputs), "environment": environment(facts.pop("device", "cpu"))}
    record |= {"facts": facts, "started": started, "seconds": round(time.monotonic() - clock, 1)}
    write_record(root / record_path(name), record)


def run_rule(step: str, input: dict[str, Any], output: dict[str, str], settings: Mapping[str, Any]) -> None:
    """Three names are special: the input `local` is the user's own files, and `record` and `chain` are written here."""
    local, record, chain = input.pop("local", None), output.pop("record"), output.pop("chain", None)
    outputs = list(map(Path, output.values()))
    root = Path(os.path.commonpath([record, outputs[0]]))
    given = {role: files for role, files in input.items() if files}
    inputs = {role: Path(files) if isinstance(files, str) else list(map(Path, files)) for role, files in given.items()}
    run(step, root, outputs, inputs, settings, keep=step in _KEPT and not local)
    if chain:
        found = audit(outputs[0].with_suffix(".tsv"))
        write_text(Path(chain), f"{found}\n")
        if found.problems:
            raise InputError(found.complaint())
