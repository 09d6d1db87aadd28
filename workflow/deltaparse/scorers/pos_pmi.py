"""POS-CPMI: CPMI's masks, with a probe's probability of the gold tag in place of the word's.

`score` pools a word's m pieces by `log mean p`, as intended. `released` is what the study's code computes,
`log((1 + sum p) / m)`.
"""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import torch

from deltaparse.config.scorers import PosPmi
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.scorers.dependence import log_sum_exp
from deltaparse.scorers.pmi import chain_rule_reads, differences
from deltaparse.training import probe as probes
from deltaparse.training.probe import TAG_IDS, Probe
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text


def _intended(log_p: Matrix) -> float:
    return float(log_sum_exp(log_p).item() - np.log(len(log_p)))


def _released(log_p: Matrix) -> float:
    return float(np.log((1 + np.exp(log_p).sum()) / len(log_p)))


def train(sentences: Sequence[Sentence], settings: PosPmi, resources: Resources, weights: Path) -> dict[str, Any]:
    return probes.train(sentences, settings.training, resources.seed, resources.proposal, weights)


def score(texts: Sequence[Text], settings: PosPmi, resources: Resources) -> list[Scores]:
    engine = resources.proposal
    probe = resources.once("probe", lambda: Probe.load(resources.trained).to(engine.device))
    questions = chain_rule_reads(texts, settings.window, engine)
    steps = [(number, word, read) for (number, word, _), run in questions.items() for read, _ in run]
    states, rows = engine.states([read for *_, read in steps])
    counts = np.bincount([number for number, *_ in steps], minlength=len(texts))
    # The bottleneck samples at test time too.
    noise = [
        resources.rng(text).standard_normal((count, states.shape[1]), dtype=np.float32)
        for text, count in zip(texts, counts, strict=True)
    ]
    wanted = engine.tensor([(rows[read], TAG_IDS[(texts[number].tags or ())[word]]) for number, word, read in steps])
    log_p, _ = probe(states[wanted[:, 0]], torch.from_numpy(np.concatenate(noise)).to(engine.device))
    values = log_p.gather(1, wanted[:, 1:])[:, 0].cpu().numpy()
    sizes = {question: len(run) for question, run in questions.items()}
    both = (differences(texts, sizes, values, pool) for pool in (_intended, _released))
    return [Scores({"score": intended, "released": released}) for intended, released in zip(*both, strict=True)]
