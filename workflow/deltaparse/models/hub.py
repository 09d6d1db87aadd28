"""Finds a model on the hub or in a folder, and says exactly which it is. Imports no torch."""

import json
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
_SECONDS_TO_ANSWER = 5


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
        _refuse_an_adapter(name, folder)
        if not (folder / "config.json").is_file():
            if any(folder.glob("*.gguf")):
                raise ModelError(f"{name}: its weights are in GGUF, which deltaparse does not read")
            raise ModelError(f"{name}: not a model folder, since it has no config.json")
        revision = folder_revision(name)
    else:
        if not offline:
            # Its weights may be many gigabytes.
            _refuse_quantised(name, config_at_the_hub(name, revision))
        folder = _snapshot(name, revision, _PATTERNS, offline)
        _refuse_an_adapter(name, folder)
        if allow_pickle and not any(folder.glob("*.safetensors")):
            folder = _snapshot(name, folder.name, [*_PATTERNS, "pytorch_model*.bin"], offline)
        revision = folder.name
    try:
        config = json.loads((folder / "config.json").read_text(encoding="utf-8"))
    except (OSError, ValueError) as error:
        raise ModelError(f"{name}: its config.json cannot be read ({error})") from None
    _refuse_quantised(name, config)
    if not any(folder.glob("*.safetensors")) and not allow_pickle:
        raise ModelError(
            f"{name} has no safetensors weights, and pickled weights can run code when they load; "
            "if you trust it, set allow_pickle: true for this model in config"
        )
    return Checkpoint(display_name(name), revision, folder, allow_pickle)


def _refuse_an_adapter(name: str, folder: Path) -> None:
    """Any weights beside it would load without it, and give the base model's figures."""
    if (folder / "adapter_config.json").is_file():
        raise ModelError(
            f"{name} has an adapter, such as LoRA, which deltaparse does not apply; merge it into its base model "
            "with peft's merge_and_unload, and save that and its tokenizer in a folder of their own"
        )


def _refuse_quantised(name: str, config: object) -> None:
    settings = config if isinstance(config, dict) else {}
    if settings.get("quantization_config") or settings.get("quantization"):
        raise ModelError(
            f"{name} is quantised, and deltaparse reads only unquantised weights; "
            "give the model that it was made from, with the precision half or int8 if that is too slow"
        )


def refuse_if_unavailable(name: str, revision: str | None, *, allow_pickle: bool) -> None:
    """Raise the error that fetching the model would, without downloading one that is sound."""
    from huggingface_hub import try_to_load_from_cache

    if is_folder(name):
        locate(name, allow_pickle=allow_pickle)
        return
    is_cached = try_to_load_from_cache(name, "config.json", revision=revision)
    if not is_cached and not config_at_the_hub(name, revision):
        # It is most likely missing, and then this says why.
        locate(name, revision, allow_pickle=allow_pickle)


def config_at_the_hub(name: str, revision: str | None) -> dict[str, Any] | None:
    """None if the hub does not give it at once. It is kept out of the hub's cache, which is for whole models."""
    from huggingface_hub import get_session, hf_hub_url
    from huggingface_hub.utils import build_hf_headers  # type: ignore[attr-defined]

    try:
        address = hf_hub_url(name, "config.json", revision=revision)
        answer = get_session().get(address, headers=build_hf_headers(), timeout=_SECONDS_TO_ANSWER)
        return dict(answer.raise_for_status().json())
    except Exception:  # Whoever fetches the model says what is wrong.
        return None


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
        answers = [cause for cause in causes if isinstance(cause, errors.HfHubHTTPError)]
        statuses = {answer.response.status_code for answer in answers}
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
