"""Prefixes that are kept between calls change what a call costs, and never what it gives."""

from types import SimpleNamespace

import numpy as np
import pytest
import torch

import tiny
from deltaparse.methods.delta_energy import DeltaEnergy, metropolis
from deltaparse.models.align import as_rows
from deltaparse.models.causal import CausalEngine
from deltaparse.models.device import spare_bytes
from deltaparse.models.trie import BLOCK, Prefixes
from test_engines import DEVICES, branching


@pytest.mark.parametrize("name", tiny.CAUSAL)
@pytest.mark.parametrize(("capacity", "budget"), [(0, 1024), (25, 40), (2000, 40), (2000, 1024)])
@pytest.mark.parametrize("where", DEVICES)
def test_calls_that_share_prefixes_equal_plain_calls(resources, name, capacity, budget, where):
    engine, sequences, rng = resources(name, device_name=where).target, branching(24, 70), np.random.default_rng(0)
    engine.batch_tokens, plain, prefixes = budget, engine.load().cpu(), Prefixes(capacity)
    expected = np.array([tiny.plain_log_prob(plain, ids) for ids in sequences])
    for _ in range(8):
        chosen = rng.choice(len(sequences), rng.integers(1, 12))
        rows, lengths = as_rows([sequences[index] for index in chosen]), rng.integers(0, 70, len(chosen))
        assert engine.totals(rows, (prefixes, lengths)) == pytest.approx(expected[chosen], abs=2e-3)


@pytest.mark.parametrize("name", ["gpt2", "llama"])
def test_prefixes_are_kept_in_the_gpus_way_to_half_precision(resources, monkeypatch, name):
    tiny.as_on_a_gpu(monkeypatch)
    engine, rows = resources(name, precision="half").target, as_rows(branching(10, 20))
    keep = Prefixes(1000), np.full(len(rows), 6)
    assert engine.totals(rows, keep) == pytest.approx(engine.totals(rows, keep), rel=0.01)
    assert torch.bfloat16 in {table.dtype for table in keep[0].tables.values()}


@pytest.mark.parametrize(("kept", "blocks_run"), [(0, 2), (BLOCK, 1), (2 * BLOCK, 0)])
def test_only_what_follows_a_kept_prefix_runs_again(resources, kept, blocks_run):
    engine, prefixes, stem = resources().target, Prefixes(100_000), (2, *[7] * (2 * BLOCK - 1))
    engine.totals(as_rows([(*stem, 8)]), (prefixes, np.array([kept])))
    engine.tokens_run = 0
    engine.totals(as_rows([(*stem, 9)]), (prefixes, np.array([kept])))
    assert engine.tokens_run == blocks_run * BLOCK


def test_the_sampler_walks_the_same_chain_for_fewer_tokens(resources, texts, monkeypatch):
    settings = DeltaEnergy(estimator="mh", samples=30, thinning=1, burn_in=0)
    pairs = [(text, i, j) for text in texts[:2] for i, j in text.pairs()]

    def run():
        held = resources()
        return np.array(metropolis.estimate_pairs(pairs, settings, held)), held.target.tokens_run

    found, tokens = run()
    monkeypatch.setattr(CausalEngine, "room_for_prefixes", lambda *_: 0)
    expected, tokens_without = run()
    assert found == pytest.approx(expected, abs=1e-3)
    assert tokens < 0.8 * tokens_without


@pytest.mark.parametrize("room", [50, 100_000])
def test_joint_gives_the_same_scores_when_it_takes_up_what_the_sweep_ran(resources, texts, monkeypatch, room):
    def run(capacity):
        monkeypatch.setattr(CausalEngine, "room_for_prefixes", lambda *_: capacity)
        held = resources()
        results = DeltaEnergy(estimator="joint", candidates=6).score(texts[:2], held)
        return np.hstack([result.matrices["score"].ravel() for result in results]), held.target.tokens_run

    (found, tokens), (expected, tokens_without) = run(room), run(0)
    assert found == pytest.approx(expected, abs=1e-3, nan_ok=True)
    assert tokens < tokens_without


def test_the_kept_prefixes_stay_within_their_memory(resources, monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(available=2**23))
    engine, prefixes = resources().target, Prefixes(1)
    engine.totals(as_rows([(2, 7, 8)]), (prefixes, np.array([2])))
    bytes_each = sum(table.nbytes for table in prefixes.tables.values())
    assert engine.room_for_prefixes() == 2**21 // bytes_each


def test_a_gpus_caches_take_a_quarter_of_what_is_free_or_has_been_freed(monkeypatch):
    for name, answer in {"mem_get_info": (600, 2000), "memory_reserved": 500, "memory_allocated": 300}.items():
        monkeypatch.setattr(torch.cuda, name, lambda _, answer=answer: answer)
    assert spare_bytes(torch.device("cuda")) == 200
