"""Randomly initialised models of the paper's shapes, for timing on a machine with no network."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer, models, pre_tokenizers

from deltaparse.errors import ModelError, unknown
from deltaparse.models.hub import Checkpoint

PREFIX = "random:"
_BERT_LARGE = {"hidden_size": 1024, "num_hidden_layers": 24, "num_attention_heads": 16, "intermediate_size": 4096}
_SHAPES: dict[str, tuple[str, dict[str, int]]] = {
    "gpt2": ("gpt2", {}),
    "gpt2-large": ("gpt2", {"n_embd": 1280, "n_layer": 36, "n_head": 20}),
    "bert-base": ("bert", {"vocab_size": 28996}),
    "bert-large": ("bert", {"vocab_size": 28996, **_BERT_LARGE}),
}


def word_tokenizer(words: Sequence[str]) -> Any:
    """One piece a word."""
    special = {f"{role}_token": f"[{role.upper()}]" for role in ("pad", "unk", "bos", "cls", "sep", "mask")}
    vocabulary = {word: index for index, word in enumerate(dict.fromkeys([*special.values(), *words]))}
    backend = Tokenizer(models.WordLevel(vocabulary, unk_token="[UNK]"))
    backend.pre_tokenizer = pre_tokenizers.Whitespace()
    return transformers.PreTrainedTokenizerFast(tokenizer_object=backend, **special)


def _save(kind: str, shape: dict[str, int], folder: Path) -> Any:
    config = transformers.AutoConfig.for_model(kind, **shape)
    transformers.logging.disable_progress_bar()
    torch.manual_seed(0)
    auto: Any = transformers.AutoModelForCausalLM if kind == "gpt2" else transformers.AutoModelForMaskedLM
    auto.from_config(config).save_pretrained(folder)
    return config


def random_checkpoint(name: str, words: Sequence[str], folder: Path) -> Checkpoint:
    """`words` come commonest first, and are kept as far as the vocabulary has room."""
    if name.removeprefix(PREFIX) not in _SHAPES:
        raise ModelError(unknown("shape", name, (PREFIX + shape for shape in _SHAPES)))
    config = _save(*_SHAPES[name.removeprefix(PREFIX)], folder)
    word_tokenizer(list(dict.fromkeys(words))[: config.vocab_size - 6]).save_pretrained(folder)
    return Checkpoint(name, name, folder)
