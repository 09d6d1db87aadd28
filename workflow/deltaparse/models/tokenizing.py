"""Opens a model's tokeniser."""

from typing import Any

import transformers

from deltaparse.errors import ModelError
from deltaparse.models.hub import Checkpoint

# The commits of the shipped students' two encoders, which share XLM-R's vocabulary of 250,000 pieces. AutoTokenizer
# reads that up to three times, which takes a third of a parser's start. A test holds the two ways to the same pieces.
_READ_ONCE = ("e73636d4f797dec63c3081bb6ed5c7b0bb3f2089", "e8f8c211226b894fcb81acc59f3b34ba3efd5f42")
_THEIR_SPECIAL_PIECES = {
    "bos_token": "<s>",
    "cls_token": "<s>",
    "eos_token": "</s>",
    "sep_token": "</s>",
    "unk_token": "<unk>",
    "pad_token": "<pad>",
    "mask_token": "<mask>",
}


def open_tokenizer(checkpoint: Checkpoint) -> Any:
    """It downloads nothing, and runs none of the model's own code."""
    if checkpoint.revision in _READ_ONCE:
        file = str(checkpoint.folder / "tokenizer.json")
        return transformers.PreTrainedTokenizerFast(tokenizer_file=file, **_THEIR_SPECIAL_PIECES)
    tokenizer = transformers.AutoTokenizer.from_pretrained(
        checkpoint.folder, local_files_only=True, trust_remote_code=False
    )
    _require_its_files(checkpoint, tokenizer)
    return tokenizer


def _require_its_files(checkpoint: Checkpoint, tokenizer: Any) -> None:
    """Without its files, transformers makes up a tokeniser that knows no word."""
    names = list(tokenizer.vocab_files_names.values())
    if names and not any((checkpoint.folder / name).is_file() for name in (*names, "tokenizer.json")):
        raise ModelError(
            f"{checkpoint.name} has no tokenizer files, such as tokenizer.json or {names[0]}; "
            "save them beside the weights with the tokenizer's save_pretrained"
        )
