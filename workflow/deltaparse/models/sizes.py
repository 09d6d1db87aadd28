"""How large a model is, and into how many pieces it cuts text, for planning a run. Imports no torch."""

import json
import re
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import platformdirs

from deltaparse.errors import InputError
from deltaparse.hashes import digest
from deltaparse.models.hub import config_at_the_hub, is_folder
from deltaparse.stored import read_document, write_document

_SIZE_FORMAT = "deltaparse-model-size"
# Millions of parameters, by the first pattern that a model's name matches.
_BY_NAME = {"distil": 80, "gpt2-xl": 1560, "gpt2-large": 774, "mgpt": 1400, "xlm-mlm": 670, "large|medium": 360}


def _from_name(name: str) -> float:
    if stated := re.search(r"(\d+(?:\.\d+)?)([mb])\d?\b", name.lower()):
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


def _file_at_hand(name: str, revision: str | None, file: str) -> Path | None:
    """In the model's folder, or among what has been downloaded."""
    if is_folder(name):
        path: object = Path(name).expanduser() / file
    else:
        from huggingface_hub import try_to_load_from_cache

        path = try_to_load_from_cache(name, file, revision=revision)
    return Path(path) if isinstance(path, str | Path) and Path(path).is_file() else None


def _asked_of_the_hub(name: str, revision: str | None) -> float:
    """0 if the hub does not give the model's config. Its answer is remembered."""
    note = platformdirs.user_cache_path("deltaparse") / "sizes" / f"{digest([name, revision])}.json"
    with suppress(OSError, InputError):
        return float(read_document(note, _SIZE_FORMAT, 1)["parameters"])
    if size := _from_config(config_at_the_hub(name, revision) or {}):
        with suppress(OSError):
            write_document(note, _SIZE_FORMAT, 1, {"parameters": size})
    return size


@cache
def parameters(name: str, revision: str | None = None) -> float:
    """From the model's config. Only if that cannot be had is the size guessed from the name."""
    size = 0.0
    with suppress(OSError, ValueError):
        if path := _file_at_hand(name, revision, "config.json"):
            size = _from_config(json.loads(path.read_bytes()))
        elif not is_folder(name):
            size = _asked_of_the_hub(name, revision)
    return size or _from_name(name)


@cache
def _tokenizer(path: Path) -> Any:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(str(path))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return tokenizer


def count_pieces(name: str, revision: str | None, texts: Sequence[str]) -> int | None:
    """In all these texts, or None if the model's tokenizer is not at hand."""
    # The library raises a bare Exception for a file that it cannot read.
    with suppress(Exception):
        if path := _file_at_hand(name, revision, "tokenizer.json"):
            encodings = _tokenizer(path).encode_batch_fast(list(texts), add_special_tokens=False)
            return sum(len(encoding.ids) for encoding in encodings)
    return None
