"""Runs every scorer on the stand-in for a CUDA device, which needs a process of its own.

python under_cuda.py CAUSAL MASKED TAGGER [FAULT]
"""

import sys
from pathlib import Path
from unittest import mock

import torch

from deltaparse import Parser, read, score_pairs
from deltaparse.bench import Setting
from deltaparse.bench.gpu import agreement_with_the_cpu
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.one_pass.readout import untrained_readout
from deltaparse.methods.student.lessons import from_trees
from deltaparse.methods.student.network import untrained
from deltaparse.methods.student.pruning import busiest_units
from deltaparse.methods.student.tuning import Schedule, fine_tune
from deltaparse.methods.student.weights import Weights
from deltaparse.models.engine import Engine
from pretend_cuda import CUDA, SENT, pretend_cuda
from tiny import DEMO, TRAIN


def check_the_scorers(setting):
    found = agreement_with_the_cpu(setting).data
    assert found["passed"].all(), found.to_string()
    print(f"{found['scorer'].nunique()} scorers agree")


def check_the_parsers(setting, causal, masked, tagger):
    untrained_readout(OnePass(), setting.resources).save(heads := Path(setting.scratch.name, "parser.safetensors"))
    (config := heads.with_name("config.yaml")).write_text("scorers: {one-pass: {layers: [2, 2]}}")
    untrained(setting.resources).save(student := heads.with_name("student.safetensors"))
    sentences = [str(sentence.text) for sentence in read(DEMO)][:3]
    for options in (
        {"system": "one-pass", "encoder": masked, "trained": heads, "config": config},
        {"encoder": masked, "trained": student},
        {"scorer": "forward-cmi", "target": causal, "tagger": tagger, "lexicon": TRAIN},
    ):
        parsers = (Parser(**options, device=device, precision="float32") for device in ("cuda:0", "cpu"))
        on_device, on_host = ([parse.heads for parse in parser.parse_all(sentences)] for parser in parsers)
        assert on_device == on_host
    print("the parsers agree")


def check_a_students_training(setting):
    encoder, sentences = setting.resources.encoder.cut(2, alter=Weights().alter), list(read(DEMO))[:3]
    start = Weights(*busiest_units(encoder, [sentence.text for sentence in sentences], 8))
    tuned = fine_tune(from_trees(sentences), encoder, start, Schedule(1, 1, 1e-3, 100), 0)
    assert {values.device.type for part in (tuned.readout, tuned.changes) for values in part.values()} == {"cpu"}


def check_the_pairs(*models):
    for model in models:
        runs = (score_pairs("resources/pairs.tsv", model, device=device, resume=False) for device in ("cuda:0", "cpu"))
        on_device, on_host = (scores.items["log_prob_good"] for scores in runs)
        assert (on_device - on_host).abs().max() < 1e-3
    print("the pairs agree")


def check_that_weights_arrive_halved(setting):
    SENT.clear()
    weight = setting.resources.target.model.base_model.h[0].mlp.c_fc.weight
    assert weight.device == CUDA and SENT[tuple(weight.shape)] == {torch.float16}


def main(causal, masked, tagger, fault=None):
    if fault == "inputs stay on the host":
        Engine.tensor = lambda _, values: torch.as_tensor(values, dtype=torch.long)
    elif fault == "a trie's arrays stay on the host":
        mock.patch("deltaparse.models.trie.send", lambda tensor, _: tensor).start()
    with pretend_cuda():
        setting = Setting.of(causal, masked, DEMO, TRAIN, "cuda:0", "half")
        check_that_weights_arrive_halved(setting)
        check_the_scorers(setting)
        check_the_parsers(setting, causal, masked, tagger)
        check_the_pairs(causal, masked)
        check_a_students_training(setting)


if __name__ == "__main__":
    main(*sys.argv[1:])
