"""What the author of a scorer is given."""

import numpy as np
import pytest
import torch
import transformers

from deltaparse import DeltaparseError, Parser, Text
from deltaparse.methods.custom import Custom

TEXT = Text.of(["The", "unquestionable", "dog", "barked", "."])


@pytest.mark.parametrize(("role", "name"), [("target", "gpt2"), ("proposal", "bert")])
def test_attention_between_tokens_is_that_of_their_pieces(role, name, resources, model):
    engine = getattr(resources(), role)
    pieces = engine.pieces(TEXT)
    plain = transformers.AutoModel.from_pretrained(model(name), attn_implementation="eager")
    long, later = list(pieces.positions(1)), list(pieces.positions(3))
    assert len(long) > 1 and engine.aligner.tokenizer.decode([pieces.ids[at] for at in long]).strip() == TEXT.words[1]
    maps = torch.cat(plain(torch.tensor([pieces.ids]), output_attentions=True).attentions).detach().numpy()
    expected = maps[:, :, later][..., long].sum(-1).mean(-1)
    assert np.allclose(engine.attentions(TEXT)[:, :, 3, 1], expected, atol=1e-5) and expected.min() > 0


def test_a_model_without_attention_says_so(resources):
    with pytest.raises(DeltaparseError, match="does not give its attention"):
        resources("mamba").target.attentions(TEXT)


@pytest.mark.parametrize(
    ("code", "message"),
    [
        (
            "import json\ndef mine(text, _):\n    return json.loads('')",
            r"line 3: .* on 'It rained.': JSONDecode",
        ),
        ("\nundefined\n", "line 2: the method .* cannot be loaded: NameError"),
        ("def mine(text, _):\n    return 'many'", "mine.py: .* ValueError"),
    ],
)
def test_an_error_names_the_authors_line(code, message, tmp_path):
    (path := tmp_path / "mine.py").write_text(code)
    with pytest.raises(DeltaparseError, match=message):
        Parser(f"{path}:mine").parse("It rained.")


def test_options_are_in_the_note():
    assert Custom(method="a.py:b", options={"layer": 3, "pool": "max"}).describe() == ["layer 3", "pool 'max'"]
