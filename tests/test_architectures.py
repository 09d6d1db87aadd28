"""Every method on every architecture of `tiny`: it agrees with plain calls of the model, or is refused in one line."""

from itertools import pairwise
from types import SimpleNamespace

import numpy as np
import pytest
import torch
import transformers

import tiny
from deltaparse.errors import ModelError
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding, PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.scoring import score
from deltaparse.models.align import PAD, as_rows
from deltaparse.models.causal import CausalEngine
from deltaparse.models.encoder import Encoder
from deltaparse.models.hub import locate
from deltaparse.models.masked import MaskedEngine
from deltaparse.models.output import OutputLayer
from deltaparse.treebank.text import Text

TEXT = Text.of(["The", "dog", "saw", "a", "cat", "."], ["DET", "NOUN", "VERB", "DET", "NOUN", "PUNCT"])
# Words of about one length, so that no substitute takes all the probability.
LEXICON = {tag: dict.fromkeys(letters, 1) for tag, letters in (("DET", "abcd"), ("NOUN", "fghl"), ("VERB", "mpst"))}
CHAIN = DeltaEnergy(estimator="mh", samples=24, thinning=1, burn_in=0, tries=2)
CAUSAL_METHODS = [ForwardCmi(), DeltaEnergy(), DeltaEnergy(estimator="joint"), CHAIN]
MASKED_METHODS = [Pmi(), PerturbedMasking(), MaskedEmbedding(), MlmBias(sweeps=2, window=1)]
CANNOT_HIDE = {"rwkv"}
# This OPT, like opt-350m, narrows its last layer's states.
NO_ENCODER = {"mamba", "rwkv", "lfm2", "qwen3_5_text", "opt", "bart", "t5"}


def on_demand(names):
    """The first of each kind runs with the quick tests."""
    return [pytest.param(name, marks=[pytest.mark.slow] if place else []) for place, name in enumerate(names)]


class PlainCausal(CausalEngine):
    """Calls the stock model once for each sequence. Its states are the logits themselves."""

    def prepare(self, model):
        self.stock, self._head = self.load(), OutputLayer(lambda logits: logits)
        self.called = {}

    def logits(self, ids, hidden=()):
        _ = self.model
        if (given := (tuple(ids), tuple(hidden))) not in self.called:
            self.called[given] = self.call(ids, hidden)
        return self.called[given]

    def call(self, ids, hidden):
        options = {"attention_mask": torch.tensor([[place not in hidden for place in range(len(ids))]]).long()}
        if hidden:
            options["position_ids"] = torch.arange(len(ids))[None]
        return self.stock(input_ids=torch.tensor([ids]), **options).logits[0]

    def states(self, sequences):
        starts = np.cumsum([0, *map(len, sequences)])
        paths = as_rows([tuple(range(start, stop)) for start, stop in pairwise(starts)])
        return torch.cat([self.logits(ids) for ids in sequences]), paths

    def states_hiding(self, inputs, hidden, reads):
        return torch.cat([self.logits(*given)[list(at)] for *given, at in zip(inputs, hidden, reads, strict=True)])

    def log_probs(self, sequences, alternatives=(), keep=None):
        tables = [self.logits(ids).log_softmax(-1).double().numpy() for ids in sequences]
        steps = [table[range(len(ids) - 1), ids[1:]] for table, ids in zip(tables, sequences, strict=True)]
        others = [tables[index][place - 1, piece] for index, place, pieces in alternatives for piece in pieces]
        return [np.append(0, values.cumsum()) for values in steps], np.array(others)

    def totals(self, rows, keep=None):
        running, _ = self.log_probs([row[row != PAD].tolist() for row in rows])
        return np.array([totals[-1] for totals in running])


def scores(settings, held):
    return score([TEXT], settings, held)[0].matrices["score"]


def assert_refused(action, name):
    with pytest.raises(ModelError) as refusal:
        action()
    assert f"tiny-{name}" in str(refusal.value) and "\n" not in str(refusal.value)


def test_the_table_is_long():
    assert len(tiny.CAUSAL) + len(tiny.MASKED) >= 30 and "text_config" in tiny.CAUSAL["gemma3"]


@pytest.mark.parametrize("name", on_demand(tiny.CAUSAL))
def test_causal_methods(resources, model, name):
    held = resources(name, lexicon=LEXICON)
    plain = held.with_target(PlainCausal.open(locate(str(model(name)))))
    plain._memo = {}
    for settings in (*CAUSAL_METHODS, Pmi(causal=True)):
        if settings.method == "pmi" and name in CANNOT_HIDE:
            assert_refused(lambda settings=settings: scores(settings, held), name)
            continue
        expected = scores(settings, plain)
        assert np.nanmax(np.abs(expected)) > 1e-3, "there must be something to get wrong"
        assert scores(settings, held) == pytest.approx(expected, abs=2e-3, rel=1e-2, nan_ok=True), settings


@pytest.mark.parametrize("name", on_demand(tiny.MASKED))
def test_masked_methods(resources, name):
    """The stock model gives the engine's probabilities, and no method depends on what else is in its batch."""
    held, alone = resources(proposal=name), resources(proposal=name)
    engine, alone.proposal.batch_tokens = held.proposal, 1
    ((ids, places),) = engine.slots([(TEXT, [1])])
    if name != "xlnet":  # It is called in its own way, which test_scorers.py checks.
        expected = engine.load()(input_ids=torch.tensor([ids])).logits[0, places[1]]
        assert torch.allclose(engine.output.logits(engine.states([(ids, places[1])])[0])[0], expected, atol=1e-3)
    for settings in MASKED_METHODS:
        found = scores(settings, held)
        assert np.nanmax(np.abs(found)) > 1e-3
        assert found == pytest.approx(scores(settings, alone), abs=2e-3, rel=1e-2, nan_ok=True), settings
    if engine.limit <= 1024:
        assert len(engine.states([((7,) * engine.limit, 0)])[0]) == 1


@pytest.mark.parametrize("name", on_demand([*tiny.CAUSAL, *tiny.MASKED, "t5"]))
def test_the_encoder(model, name):
    def reading(depth):
        encoder = Encoder.open(locate(str(model(name)))).cut(depth)
        return encoder, next(encoder.read([TEXT]))

    if name in NO_ENCODER:
        assert_refused(lambda: reading(None), name)
        return
    encoder, whole = reading(None)
    (pieces,), word = encoder.encode([TEXT]), 2
    plain = encoder.load()(input_ids=torch.tensor([pieces.ids]), output_hidden_states=True, output_attentions=True)
    rows, columns = pieces.positions(word), pieces.positions(1)
    assert torch.allclose(whole.states[1, 0, word], plain.hidden_states[1][0, rows].mean(0), atol=1e-3)
    attention = torch.cat(plain.attentions, 1)[0][:, rows][:, :, columns].sum(-1).mean(-1).sqrt()
    assert torch.allclose(whole.attention[0, word, 1], attention, atol=1e-3)
    first_layer = reading(1)[1].attention
    assert torch.allclose(first_layer, whole.attention[..., : first_layer.shape[-1]], atol=1e-3)


def test_a_model_of_another_kind_is_refused(model):
    for engine, name in ((CausalEngine, "t5"), (MaskedEngine, "t5"), (CausalEngine, "bert"), (MaskedEngine, "gpt2")):
        assert_refused(lambda engine=engine, name=name: engine.open(locate(str(model(name)))), name)


def test_a_model_whose_only_tokenizer_file_is_sentencepieces_opens(tmp_path):
    import sentencepiece

    special = {"pad_id": 0, "bos_id": 1, "eos_id": 2, "unk_id": 3, "user_defined_symbols": ["[MASK]"]}
    special |= {"pad_piece": "[PAD]", "bos_piece": "[CLS]", "eos_piece": "[SEP]", "unk_piece": "[UNK]"}
    with (tmp_path / "spm.model").open("wb") as file:
        options = {"model_writer": file, "vocab_size": 120, "minloglevel": 2}
        sentencepiece.SentencePieceTrainer.train(sentence_iterator=iter(tiny.CORPUS), **options, **special)
    config = transformers.AutoConfig.for_model("deberta-v2", vocab_size=128, **tiny.MASKED["deberta-v2"])
    transformers.AutoModelForMaskedLM.from_config(config).save_pretrained(tmp_path)
    held = SimpleNamespace(proposal=MaskedEngine.open(locate(str(tmp_path))))
    assert held.proposal.check(TEXT, "here") == 0 and np.nanmax(scores(PerturbedMasking(), held)) > 0
