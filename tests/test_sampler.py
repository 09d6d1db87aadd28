"""The paper's sampler among other chains, when it is interrupted, and on what text it estimates."""

import numpy as np
import pytest
import torch
from tokenizers.processors import TemplateProcessing

import tiny
from deltaparse.methods.delta_energy import CHAINS_ON_A_CPU, DeltaEnergy, chains, metropolis
from deltaparse.methods.scoring import equal_batches, equal_runs, score
from deltaparse.models.align import as_rows
from deltaparse.models.device import has_onednn
from deltaparse.study.runs.journal import Saved, score_missing, score_with_journal
from deltaparse.treebank.read import read
from deltaparse.treebank.text import Text

SHORT = {"estimator": "mh", "samples": 30, "thinning": 2, "burn_in": 10, "tries": 4}


def samples_of(pairs, settings, held):
    return metropolis.sampler_of(pairs, settings, held).sample([held.rng(*pair) for pair in pairs])


def test_a_pair_has_the_same_samples_alone_and_among_many(resources, texts):
    held, settings = resources(), DeltaEnergy(**SHORT)
    pairs = [(text, i, j) for text in texts[:8] for i, j in text.pairs()]
    together = samples_of(pairs, settings, held)
    assert len(pairs) > 80
    for number in (0, 17, len(pairs) - 1):
        (alone,) = samples_of([pairs[number]], settings, held)
        assert alone.tolist() == together[number].tolist()
    assert len(np.unique(together[17], axis=0)) > 1


def test_forgetting_proposals_changes_no_sample(resources, texts, monkeypatch):
    settings, pairs = DeltaEnergy(**SHORT), [(texts[1], i, j) for i, j in texts[1].pairs()]
    expected = samples_of(pairs, settings, resources())
    monkeypatch.setattr("deltaparse.methods.delta_energy.proposals._STATES_A_CHAIN", 2)
    assert samples_of(pairs, settings, resources()).tolist() == expected.tolist()


def test_an_interrupted_batch_goes_on_from_its_last_save_among_other_sentences(resources, tmp_path, monkeypatch):
    settings, sentences = DeltaEnergy(**SHORT), list(read(tiny.DEMO))[:2]
    expected = score([sentence.text for sentence in sentences], settings, resources())
    update, updated = chains.Sampler._update, []

    def counted(sampler, numbers, *arguments):
        updated.append(len(numbers))
        if len(updated) == 2 * 50 + 1:
            raise KeyboardInterrupt
        update(sampler, numbers, *arguments)

    monkeypatch.setattr(chains.Sampler, "_update", counted)
    monkeypatch.setattr(metropolis, "SECONDS_BETWEEN_SAVES", 0)
    with pytest.raises(KeyboardInterrupt):
        score_with_journal(sentences[:1], settings, resources(), tmp_path, "first")
    found = score_with_journal(sentences, settings, resources(), tmp_path, "second")

    first, second = (len(sentence.text.pairs()) for sentence in sentences)
    assert sum(updated[2 * 50 + 1 :]) == 2 * (first * (settings.steps - 50) + second * settings.steps)
    for ours, theirs in zip(found, expected, strict=True):
        assert ours.matrices["score"] == pytest.approx(theirs.matrices["score"], abs=1e-4, nan_ok=True)
    assert not list(tmp_path.rglob("*.safetensors"))


def by_plain_calls(held, pair, settings, sentence, opening):
    """The paper's estimate from the chain's samples. `sentence` writes the text with two words in it."""
    rng = held.rng(*pair)
    (samples,) = metropolis.sampler_of([pair], settings, held).sample([rng])
    firsts, seconds = (members.words for members in metropolis.whole_gaps(pair, settings, held).classes)
    plain, tokenizer = held.target.load(), held.target.aligner.tokenizer

    def mean(columns):
        texts = (sentence.format(firsts[a], seconds[b]) for a, b in columns.T)
        encoded = (tokenizer.encode(text, add_special_tokens=False) for text in texts)
        return np.mean([tiny.plain_log_prob(plain, [*opening, *ids]) for ids in encoded])

    return abs(mean(samples.T) - mean(np.hstack([rng.permuted(samples.T, axis=1) for _ in range(4)])))


@pytest.mark.parametrize(
    ("conventions", "sentence", "opening"),
    [("text", "We saw, {} {} here today.", [2]), ("authors", "We saw , {} {} here today .", [])],
)
def test_the_estimate_reads_the_whole_sentence_though_the_chain_does_not(resources, conventions, sentence, opening):
    words = ["We", "saw", ",", "the", "dog", "here", "today", "."]
    text = Text.of(words, ["PRON", "VERB", "PUNCT", "DET", "NOUN", "ADV", "NOUN", "PUNCT"])
    held, settings = resources(), DeltaEnergy(**SHORT | {"thinning": 12, "tries": 8}, margin=1, conventions=conventions)
    assert str(metropolis.cropped_gaps((text, 3, 4), settings, held).text) == ", the dog here"
    ((found, _),) = metropolis.estimate_pairs([(text, 3, 4)], settings, held)
    assert found == pytest.approx(by_plain_calls(held, (text, 3, 4), settings, sentence, opening), abs=1e-3)
    assert found > 0.01


def test_under_the_authors_conventions_a_text_starts_as_its_tokeniser_starts_it(resources):
    assert resources().target.on_bare_tokens.opening == ()
    engine = resources("opt").target
    template = TemplateProcessing(single="[SEP] $A [CLS]", special_tokens=[("[SEP]", 4), ("[CLS]", 3)])
    engine.aligner.tokenizer.backend_tokenizer.post_processor = template
    assert engine.with_own_opening.opening == engine.on_bare_tokens.opening == (4,)


def test_a_word_that_never_changes_gets_a_score_of_exactly_zero(resources):
    held = resources("toy-gpt2", "toy-bert", {"NOUN": {"a": 1}, "VERB": dict.fromkeys("bcde", 1)})
    (scores,) = score([Text.of(["a", "d", "c"], ["NOUN", "VERB", "VERB"])], DeltaEnergy(**SHORT), held)
    assert scores.matrices["score"][0, 1:].tolist() == [0, 0] and scores.matrices["score"][1, 2] > 0


def test_only_the_sentences_that_an_earlier_release_cropped_are_sampled_again(resources, tmp_path, monkeypatch):
    settings = DeltaEnergy(**SHORT | {"samples": 2, "margin": 4})
    sentences = sorted(read(tiny.DEMO), key=lambda sentence: len(sentence.text))
    short, long = sentences[0].text, sentences[-1].text
    with monkeypatch.context() as earlier:
        earlier.setattr("deltaparse.study.runs.journal.FAULTS", ["only the first"])
        held = resources()
        score_missing([(short, ""), (long, "")], settings, held, Saved(tmp_path, settings, held).journal, "then")
    saved = Saved(tmp_path, settings, resources())
    saved.turn_to_this_machine()
    found, _ = saved.read({text.key: text for text in (short, long)})
    assert list(found) == [short.key]


def test_batches_are_few_and_equal(resources, texts):
    settings, held = DeltaEnergy(estimator="mh"), resources()
    batches = list(equal_batches(texts, settings, held))
    sizes = [sum(len(text.pairs()) for text in batch) for batch in batches]
    assert [text for batch in batches for text in batch] == texts
    assert len(batches) == -(-sum(sizes) // CHAINS_ON_A_CPU)
    assert max(abs(size - np.mean(sizes)) for size in sizes) <= max(len(text.pairs()) for text in texts)
    assert equal_runs("abcde", [1, 1, 1, 1, 4], 2) == [list("abcd"), ["e"]]


@pytest.mark.skipif(not has_onednn(torch.int8), reason="this build of torch has no int8 products")
def test_normalising_in_int8_is_close_to_the_plain_softmax(resources):
    engine = resources(precision="int8").target
    rows = as_rows([(2, *range(start, start + 9)) for start in range(7, 90, 4)])
    rounded = engine.totals(rows)
    engine.output._rounded_normalisers = None
    assert 0 < np.abs(rounded - engine.totals(rows)).max() < 0.15
