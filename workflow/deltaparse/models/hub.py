"""Finds a model on the hub or in a folder, and says exactly which one it is. Imports no torch."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from deltaparse.errors import ModelError
from deltaparse.files import digest, remembered_sha256

_PATTERNS = ["*.json", "*.txt", "*.model", "*.safetensors"]


@dataclass(frozen=True)
class Checkpoint:
    """`revision` is the hub's commit, or a hash of a folder's files."""

    name: str
    revision: str
    folder: Path
    allow_pickle: bool = False


def is_folder(name: str) -> bool:
    return name.startswith((".", "/", "~")) or Path(name).is_dir()


def display_name(name: str) -> str:
    """A hub name as it is, and a folder without its path."""
    return Path(name).expanduser().resolve().name if is_folder(name) else name


def folder_files(name: str) -> list[Path]:
    folder = Path(name).expanduser()
    return sorted(path for pattern in (*_PATTERNS, "*.bin") for path in folder.glob(pattern))


def folder_revision(name: str) -> str:
    return digest({path.name: remembered_sha256(path) for path in folder_files(name)})


def locate(
    name: str,
    revision: str | None = None,
    *,
    allow_pickle: bool = False,
    offline: bool = False,
    prefer_cache: bool = False,
) -> Checkpoint:
    """Download what is not cached. `offline` only looks in the cache, and `prefer_cache` looks there first."""
    if prefer_cache:
        with suppress(ModelError):
            return locate(name, revision, allow_pickle=allow_pickle, offline=True)
    if is_folder(name):
        folder = Path(name).expanduser()
        if not (folder / "config.json").is_file():
            raise ModelError(f"{name}: not a model folder, since it has no config.json")
        revision = folder_revision(name)
    else:
        folder = _snapshot(name, revision, _PATTERNS, offline)
        if allow_pickle and not any(folder.glob("*.safetensors")):
            folder = _snapshot(name, folder.name, [*_PATTERNS, "pytorch_model*.bin"], offline)
        revision = folder.name
    if not any(folder.glob("*.safetensors")) and not allow_pickle:
        raise ModelError(
            f"{name} has no safetensors weights, and pickled weights can run code when they load; "
            "if you trust it, set allow_pickle: true for this model in config"
        )
    try:
        json.loads((folder / "config.json").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ModelError(f"{name}: its config.json cannot be read ({error})") from None
    return Checkpoint(display_name(name), revision, folder, allow_pickle)


def _snapshot(name: str, revision: str | None, patterns: list[str], offline: bool) -> Path:
    from huggingface_hub import errors, snapshot_download

    try:
        return Path(
            snapshot_download(
                name, revision=revision, allow_patterns=patterns, ignore_patterns=["*/*"], local_files_only=offline
            )
        )
    except errors.RevisionNotFoundError:
        raise ModelError(f"the model {name} has no revision {revision!r}") from None
    except (errors.HFValidationError, errors.HfHubHTTPError, errors.LocalEntryNotFoundError) as error:
        if offline:
            raise ModelError(
                f"{name} at revision {revision} is not in this machine's model cache; "
                "point HF_HOME at a folder that the submitting machine and the nodes share"
            ) from None
        if isinstance(error, errors.HFValidationError) or re.search(r"\b40[134]\b", f"{error} {error.__cause__}"):
            raise ModelError(
                f"no model called {name!r} is available on the hub, and there is no such folder; "
                "check the spelling, or log in if the model is private or gated"
            ) from None
        raise ModelError(
            f"the model hub cannot be reached and {name} is not cached; check the network, or give a model folder"
        ) from None
