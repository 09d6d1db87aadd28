"""Trained weights on disk: safetensors, with a versioned header."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from safetensors import SafetensorError, safe_open
from safetensors.numpy import save

from deltaparse.errors import InputError, repair
from deltaparse.files import canonical, check_format, write_bytes
from deltaparse.seal import BLANK, check_seal, sealed

VERSION = 1


def save_weights(path: Path, kind: str, arrays: Mapping[str, Any], header: dict[str, Any]) -> None:
    metadata = {"deltaparse": canonical({"format": f"deltaparse-{kind}", "version": VERSION, "seal": BLANK, **header})}
    write_bytes(path, sealed(save(dict(arrays), metadata)))


def load_weights(path: Path, kind: str) -> tuple[dict[str, Any], dict[str, Any]]:
    check_seal(path, path.read_bytes())
    try:
        with safe_open(path, "numpy") as stored:
            header = json.loads((stored.metadata() or {}).get("deltaparse", "{}"))
            check_format(path, header, f"deltaparse-{kind}", VERSION)
            header.pop("seal", None)
            return {name: stored.get_tensor(name) for name in stored.offset_keys()}, header
    except (SafetensorError, ValueError) as error:
        raise InputError(f"{path}: not a deltaparse-{kind} file ({error}). {repair(path)}") from None
