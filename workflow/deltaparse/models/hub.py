"""Finds a model on the hub or in a folder, and says exactly which it is and how large. Imports no torch."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from pathlib import Path
from typing import Any

from deltaparse.errors import ModelError
from deltaparse.files import remembered_sha256
from deltaparse.hashes import digest

_PATTERNS = ["*.json", "*.txt", "*.model", "*.safetensors"]
# Some publishers add the same weights again, in a form for their own library.
_NOT_NEEDED = ["*/*", "consolidated*"]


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
                name, revision=revision, allow_patterns=patterns, ignore_patterns=_NOT_NEEDED, local_files_only=offline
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
        causes = [error, error.__cause__]
        statuses = {cause.response.status_code for cause in causes if isinstance(cause, errors.HfHubHTTPError)}
        if any(isinstance(cause, errors.GatedRepoError) for cause in causes):
            raise ModelError(
                f"{name} is gated: accept its terms on its page at the model hub, and log in with `hf auth login`"
            ) from None
        if HTTPStatus.TOO_MANY_REQUESTS in statuses:
            raise ModelError(f"the model hub refuses {name} for too many requests; wait, or log in") from None
        if isinstance(error, errors.HFValidationError) or statuses & {401, 403, 404}:
            raise ModelError(
                f"no model called {name!r} is available on the hub, and there is no such folder; "
                "check the spelling, or log in if the model is private"
            ) from None
        raise ModelError(
            f"the model hub cannot be reached and {name} is not cached; check the network, or give a model folder"
        ) from None


# Millions of parameters, by the first pattern that a model's name matches.
_BY_NAME = {"distil": 80, "gpt2-xl": 1560, "gpt2-large": 774, "mgpt": 1400, "xlm-mlm": 670, "large|medium": 360}


def _from_name(name: str) -> float:
    if stated := re.search(r"(\d+(?:\.\d+)?)([mb])\b", name.lower()):
        return float(stated[1]) * (1e6 if stated[2] == "m" else 1e9)
    return 1e6 * next((size for pattern, size in _BY_NAME.items() if re.search(pattern, name.lower())), 125)


def _from_config(config: dict[str, Any]) -> float:
    """Counts the matrices of a transformer, under the names that the model families give their sizes."""
    config = config.get("text_config") or config

    def size(*keys: str, default: int = 0) -> int:
        return next((config[key] for key in keys if isinstance(config.get(key), int) and config[key] > 0), default)

    width = size("hidden_size", "n_embd", "n_embed", "d_model", "dim", "emb_dim")
    layers = size("encoder_layers", "num_hidden_layers", "n_layer", "n_layers", "num_layers") + size("decoder_layers")
    inner = size("intermediate_size", "n_inner", "ffn_dim", "d_inner", "hidden_dim", "encoder_ffn_dim") or 4 * width
    gated = "num_key_value_heads" in config or config.get("hidden_act") == "silu"
    experts = size("num_local_experts", "num_experts", "n_routed_experts", default=1)
    layer = 4 * width**2 + (3 if gated else 2) * width * inner * experts
    embeddings = (1 if config.get("tie_word_embeddings", True) else 2) * size("vocab_size") * width
    return float(layers * layer + embeddings)


def _config_file(name: str, revision: str | None, *, cached: bool) -> object:
    if is_folder(name):
        return Path(name).expanduser() / "config.json"
    if not cached:
        return None
    from huggingface_hub import try_to_load_from_cache

    return try_to_load_from_cache(name, "config.json", revision=revision)


def parameters(name: str, revision: str | None = None, *, cached: bool = True) -> float:
    """From the config in the model's folder, or with `cached` in the hub's cache, or else from the name."""
    with suppress(OSError, ValueError):
        if isinstance(path := _config_file(name, revision, cached=cached), str | Path):
            return _from_config(json.loads(Path(path).read_bytes())) or _from_name(name)
    return _from_name(name)
