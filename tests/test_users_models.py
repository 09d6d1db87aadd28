"""Models as users have them: fine-tuned with an adapter, tuned for chat, or quantised."""

import json
import shutil

import pytest
from transformers import AutoTokenizer

from deltaparse import DeltaparseError
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.resources import Resources
from deltaparse.models.causal import CausalEngine
from deltaparse.models.hub import locate
from deltaparse.study.runs.faults import is_wrong
from deltaparse.treebank.text import Text


@pytest.fixture
def folder(model, tmp_path):
    return shutil.copytree(model("qwen2"), tmp_path / "mine")


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_an_adapter_is_refused_beside_its_base_model_and_alone(folder):
    (folder / "adapter_config.json").write_text('{"peft_type": "LORA"}')
    for _ in range(2):
        with pytest.raises(DeltaparseError, match=r"has an adapter.*merge_and_unload"):
            locate(str(folder))
        (folder / "config.json").unlink(missing_ok=True)


def test_quantised_weights_are_refused_in_one_line(folder):
    edit(folder / "config.json", quantization_config={"quant_method": "gptq", "bits": 4})
    with pytest.raises(DeltaparseError, match=r"^[^\n]* is quantised[^\n]*$"):
        locate(str(folder))


@pytest.mark.parametrize(
    ("tokens", "in_config"),
    [
        ({"bos_token": None, "eos_token": "<|im_end|>"}, "<|endoftext|>"),
        ({"bos_token": "<|im_start|>", "eos_token": "<|im_end|>"}, "<|im_start|>"),
        ({"bos_token": None, "eos_token": "<|endoftext|>"}, "cat"),
    ],
)
def test_a_chat_model_starts_from_its_base_models_piece_and_its_old_scores_are_not_reused(folder, tokens, in_config):
    tokenizer = AutoTokenizer.from_pretrained(folder)
    tokenizer.add_tokens(["<|endoftext|>", "<|im_start|>", "<|im_end|>"], special_tokens=True)
    tokenizer.save_pretrained(folder)
    edit(folder / "tokenizer_config.json", **tokens)
    edit(folder / "config.json", bos_token_id=tokenizer.convert_tokens_to_ids(in_config))
    checkpoint = locate(str(folder))
    assert CausalEngine.open(checkpoint).first_piece == "<|endoftext|>"

    resources = Resources(models={"target": checkpoint}, device_name="cpu")
    was_a_chat_model = tokens["eos_token"] == "<|im_end|>"
    assert is_wrong(Text.of(["a", "b"]), ForwardCmi(), 3, resources) == was_a_chat_model
