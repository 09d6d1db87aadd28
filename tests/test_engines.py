import json
import random
import shutil
from dataclasses import replace

import numpy as np
import pytest
import torch
from transformers import XLMTokenizer

import tiny
from deltaparse.errors import InputError, ModelError
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import PerturbedMasking
from deltaparse.methods.scoring import score
from deltaparse.models.align import Aligner, as_rows
from deltaparse.models.causal import CausalEngine
from deltaparse.models.device import _has_bfloat16
from deltaparse.models.hub import locate
from deltaparse.models.masked import MaskedEngine
from deltaparse.models.trie import Trie
from deltaparse.treebank.text import Text
from deltaparse.treebank.words import tokenise

DEVICES = ["cpu", pytest.param("cuda", marks=pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU"))]


def branching(count, longest, seed=0):
    rng, sequences = random.Random(seed), [(2, 7)]
    for _ in range(count):
        stem = rng.choice(sequences)
        sequences.append(
            (*stem[: rng.randint(1, len(stem))], *rng.choices(range(6, 12), k=rng.randint(0, 25)))[:longest]
        )
    return sequences


@pytest.mark.parametrize("name", tiny.CAUSAL)
@pytest.mark.parametrize("budget", [40, 1024])
@pytest.mark.parametrize("where", DEVICES)
def test_the_causal_engine_equals_plain_calls(resources, name, budget, where):
    engine, sequences = resources(name, device_name=where).target, branching(40, 90)
    engine.batch_tokens, plain = budget, engine.load().cpu()
    totals, others = engine.log_probs(sequences, [(0, 2, [8, 9])])
    assert [total[-1] for total in totals] == pytest.approx(
        [tiny.plain_log_prob(plain, ids) for ids in sequences], abs=2e-3
    )
    assert engine.totals(as_rows(sequences)) == pytest.approx([total[-1] for total in totals], abs=2e-3)
    assert others + totals[0][-1] == pytest.approx(
        [tiny.plain_log_prob(plain, (2, 7, last)) for last in (8, 9)], abs=1e-3
    )
    assert engine.packs == (name not in ("bloom", "gemma2", "mamba", "rwkv", "lfm2", "qwen3_5_text"))


def test_each_prefix_runs_once(resources):
    engine, sequences = resources().target, branching(30, 60)
    prefixes = {ids[:stop] for ids in sequences for stop in range(1, len(ids))}
    engine.log_probs(sequences)
    assert len(Trie(as_rows([ids[:-1] for ids in sequences]))) == len(prefixes)
    assert len(prefixes) <= engine.tokens_run < len(prefixes) + 32


@pytest.mark.slow
def test_the_real_gpt2_equals_plain_calls():
    engine = CausalEngine.open(locate("distilbert/distilgpt2"))
    texts = [tokenise("I don't like green eggs.").substitute({3: word}) for word in ("like", "recalibrate", "eat")]
    sequences, plain = [pieces.ids for pieces in engine.encode(texts)], engine.load()
    totals, _ = engine.log_probs(sequences)
    assert engine.packs
    assert [total[-1] for total in totals] == pytest.approx(
        [tiny.plain_log_prob(plain, ids) for ids in sequences], abs=2e-3
    )


@pytest.mark.parametrize("where", DEVICES)
@pytest.mark.parametrize(
    "settings", [ForwardCmi(), DeltaEnergy(candidates=500), Pmi(), PerturbedMasking()], ids=lambda s: s.method
)
def test_half_precision_stays_near_and_leaves_the_head_alone(resources, texts, settings, where):
    half = resources(precision="half", device_name=where)
    found, expected = (score(texts[:1], settings, each)[0].matrices["score"] for each in (half, resources()))
    assert np.nanmean(np.abs(found - expected)) < 0.1 * np.nanmean(np.abs(expected))
    assert half.target.output.weight.dtype == half.proposal.model.get_output_embeddings().weight.dtype == torch.float32


@pytest.mark.parametrize("native", [True, False])
def test_bfloat16_is_not_used_where_it_is_emulated(monkeypatch, native):
    monkeypatch.setattr(torch.ops.mkldnn, "_is_mkldnn_bf16_supported", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx512_supported", lambda: True)
    monkeypatch.setattr(torch.cpu, "_is_avx512_bf16_supported", lambda: native)
    assert _has_bfloat16() == native


@pytest.mark.parametrize("name", ["gpt2", "opt", "llama", "gemma2", "granite", "cohere"])
def test_the_gpus_way_to_half_precision_on_the_cpu(resources, texts, monkeypatch, name):
    expected = score(texts[:1], DeltaEnergy(candidates=500), resources(name))[0].matrices["score"]
    tiny.as_on_a_gpu(monkeypatch)
    half = resources(name, precision="half")
    found = score(texts[:1], DeltaEnergy(candidates=500), half)[0].matrices["score"]
    assert 0 < np.nanmean(np.abs(found - expected)) < 0.15 * np.nanmean(expected)
    assert torch.bfloat16 in {value.dtype for value in half.target.model.parameters()}
    assert half.target.model.get_output_embeddings().weight.dtype == torch.float32


def test_running_out_of_memory_halves_the_batch(resources):
    engine, sequences = resources().target, branching(40, 60)
    expected, _ = engine.log_probs(sequences)

    def refuse_large(_, __, inputs):
        if inputs["input_ids"].numel() > limit:
            raise torch.OutOfMemoryError("CUDA out of memory")

    engine.model.base_model.register_forward_pre_hook(refuse_large, with_kwargs=True)
    limit = 160
    assert np.concatenate(engine.log_probs(sequences)[0]) == pytest.approx(np.concatenate(expected), abs=1e-3)
    assert engine.batch_tokens <= limit
    limit = 0
    with pytest.raises(ModelError, match="does not fit"):
        engine.log_probs(sequences)


@pytest.mark.parametrize("name", tiny.MASKED)
def test_padding_changes_no_masked_state(resources, name):
    engine = resources(proposal=name).proposal
    short, long = (3, 9, 5, 10, 11, 12, 13, 4), (3, 9, 10, 5, 11, 12, 13, 14, 4)
    together, rows = engine.states([(short, 2), (long, 3)])
    assert engine.tokens_run == 2 * len(long)
    assert torch.allclose(together[rows[short, 2]], engine.states([(short, 2)])[0][0], atol=1e-4)


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "spm"])
@pytest.mark.parametrize(
    "text",
    [tokenise("I know John's (big) dog."), Text.of(["25 000", "walked"])],
    ids=["clitics", "spaced form"],
)
def test_pieces_are_those_of_the_running_text(kind, text):
    tokenizer = tiny.tokeniser(kind)
    (pieces,) = Aligner(tokenizer).align([text])
    expected = tokenizer(str(text), add_special_tokens=False, return_offsets_mapping=True)
    assert list(pieces.ids) == expected.input_ids
    assert sorted({place for word in range(len(text)) for place in pieces.positions(word)}) == list(
        range(len(pieces.ids))
    )
    end = 0
    for word, (start, stop) in zip(text.words, pieces.spans, strict=True):
        end = str(text).index(word, end) + len(word)
        assert expected.offset_mapping[start][0] < end <= expected.offset_mapping[stop - 1][1]


@pytest.mark.parametrize("kind", ["wordpiece", "bpe", "spm"])
@pytest.mark.parametrize("text", [tokenise("I don't know, you cannot go."), Text.of(["我们", "喜欢", "猫", "。"])])
def test_no_two_words_share_a_piece(kind, text):
    tokenizer = tiny.tokeniser(kind)
    (pieces,) = Aligner(tokenizer).align([text])
    places = [place for word in text.scored for place in pieces.positions(word)]
    assert len(places) == len(set(places)) and all(pieces.positions(word) for word in text.scored)
    assert "".join(tokenizer.decode(pieces.ids).split()) == "".join(text.words)


def test_xlms_tokeniser_has_no_offsets_and_is_aligned_word_by_word(tmp_path):
    entries = ["<s>", "</s>", "<pad>", "<unk>", "a", "b</w>", "c</w>"]
    (tmp_path / "vocab.json").write_text(json.dumps({entry: index for index, entry in enumerate(entries)}))
    (tmp_path / "merges.txt").write_text("")
    (pieces,) = Aligner(XLMTokenizer(tmp_path / "vocab.json", tmp_path / "merges.txt")).align([Text.of(["ab", "c"])])
    assert (pieces.ids, pieces.spans) == ((4, 5, 6), ((0, 2), (2, 3)))


def test_special_tokens_in_the_text_stay_text_and_there_is_one_bos(resources):
    held, text = resources(), Text.of(["[BOS]", "and", "[MASK]"])
    assert held.target.encode([text])[0].ids.count(held.target.bos) == 1
    assert held.proposal.mask not in held.proposal.encode([text])[0].ids


@pytest.mark.slow
def test_the_real_wordpiece_tokeniser():
    engine = MaskedEngine.open(locate("distilbert/distilbert-base-uncased"))
    text = Text(("I", "can", "not", "\u200b", "☃"), (False, True, False, True, True), (False,) * 5)
    (pieces,) = engine.encode([text])
    assert pieces.spans == ((1, 2), (2, 3), (3, 4), (4, 4), (4, 5))
    assert engine.check(text, "here") == 2
    assert np.isfinite(score([text], Pmi(), type("Held", (), {"proposal": engine}))[0].matrices["score"][3, :3]).all()


def test_a_long_sentence_is_named_before_the_weights_load(resources):
    engine = resources().target
    with pytest.raises(InputError, match=r"file, line 3: the sentence makes \d+ pieces and tiny-gpt2 takes 200"):
        engine.check(Text.of(["xq"] * 150), "file, line 3")
    assert "model" not in vars(engine)


def test_models_of_the_wrong_kind(resources):
    with pytest.raises(ModelError, match=r"tiny-gpt2 .* is not a masked language model"):
        _ = resources(proposal="gpt2").proposal
    with pytest.raises(ModelError, match=r"tiny-bert .* is not a causal language model"):
        _ = resources(target="bert").target
    with pytest.raises(ModelError, match=r"is not a masked language model.*no weights for"):
        _ = resources(proposal="tagger").proposal.model


def test_pickles_and_remote_code_are_never_loaded_unasked(model, resources, tmp_path):
    shutil.copytree(model("gpt2"), folder := tmp_path / "pickled")
    (folder / "model.safetensors").unlink()
    torch.save(resources().target.load().state_dict(), folder / "pytorch_model.bin")
    with pytest.raises(ModelError, match="allow_pickle"):
        locate(str(folder))
    checkpoint = locate(str(folder), allow_pickle=True)
    assert CausalEngine.open(checkpoint).log_probs([(2, 7, 8)])[0][0][-1] < 0
    (folder / "config.json").write_text(json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.Config"}}))
    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    with pytest.raises(ModelError, match="its own Python code"):
        CausalEngine.open(replace(checkpoint))
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize("name", ["gpt2", "llama", "qwen2_moe"])
def test_on_a_gpu_all_large_weights_but_the_output_layers_are_halved(resources, monkeypatch, name):
    rows = as_rows(branching(6, 4))
    expected = resources(name).target.totals(rows)
    tiny.as_on_a_gpu(monkeypatch)
    engine = resources(name, precision="half").target
    assert engine.totals(rows) == pytest.approx(expected, rel=0.03)
    matrices = {key: values for key, values in engine.model.named_parameters() if values.ndim > 1}
    left = [
        key for key, values in matrices.items() if values.dtype == torch.float32 and values is not engine.output.weight
    ]
    assert all(key.endswith(("wpe.weight", "mlp.gate.weight")) for key in left), left
    assert "NewGELUActivation" not in {type(module).__name__ for module in engine.model.modules()}
