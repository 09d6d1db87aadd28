"""Roughly how many parameters a model has, without loading it. Imports no torch."""

import json
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

from deltaparse.models.hub import is_folder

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
