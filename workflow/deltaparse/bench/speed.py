"""Every scorer side by side in one process, on the same sentences and models."""

import random
from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

import numpy as np
import pandas as pd
import torch

from deltaparse.bench.meters import matmul_rate, operations, timed
from deltaparse.bench.plain import PlainSampler
from deltaparse.bench.setting import Setting
from deltaparse.config.scorers import DeltaEnergy, ForwardCmi, MaskedEmbedding, PerturbedMasking, Pmi, Scorer
from deltaparse.progress import log
from deltaparse.report.cells import number
from deltaparse.report.render import Table
from deltaparse.scorers.base import Resources, batches, score
from deltaparse.scorers.metropolis import Chain, Oracle, sample
from deltaparse.treebank.text import Text

PAPER = DeltaEnergy(estimator="mh")
_CHAINS, _PLAIN_STEPS = 16, 2
_COLUMNS = ["work", "seconds", "tokens", "peak_gb", "matmul_share", "unit", "seconds_each", "times_cheaper"]


class Bench:
    """Collects a row for each piece of work."""

    def __init__(self, resources: Resources) -> None:
        self.resources, self.rows = resources, list[dict[str, Any]]()
        self.engines: list[Any] = [resources.target]
        self.rates: list[list[float]] = []

    def _gauge(self) -> list[float]:
        """The rates for the body's type and the head's. A shared machine's speed drifts, so each row has its own."""
        engine = self.resources.target
        rates = {dtype: matmul_rate(engine, dtype) for dtype in {engine.dtype, torch.float32}}
        self.rates.append([rates[engine.dtype], rates[torch.float32]])
        return self.rates[-1]

    def _counters(self) -> Any:
        return np.sum([[engine.tokens_run, *operations(engine)] for engine in self.engines], 0)

    def measure(self, name: str, work: Callable[[], object], count: float, unit: str = "pair") -> dict[str, Any]:
        log.info("timing %s", name)
        before, rates = self._counters(), self._gauge()
        seconds, peak = timed(work, self.resources.device)
        tokens, *done = self._counters() - before
        share = float(np.divide(done, np.mean([rates, self._gauge()], 0)).sum()) / seconds
        self.rows.append(dict(zip(_COLUMNS, (name, seconds, tokens, peak, share, unit, seconds / count), strict=False)))
        return self.rows[-1]

    def scorer(self, name: str, texts: Sequence[Text], settings: Scorer, unit: str = "pair") -> None:
        def work(part: Sequence[Text]) -> None:
            for batch in batches(part, settings, self.resources):
                score(batch, settings, self.resources)

        # Word classes are built once in a run, so they are built before the clock starts.
        tags = sorted({tag for text in texts for tag in text.tags or () if tag != "PUNCT"})
        work(
            [
                Text(("a", "-", "a"), (False, False, spaced), (False, True, False), ("NOUN", "PUNCT", tag))
                for tag in tags
                for spaced in (True, False)
            ]
        )
        count = sum(len(text.pairs(settings.window) if unit == "pair" else text.scored) for text in texts)
        self.measure(name, partial(work, texts), count, unit)


def _of_length(texts: Sequence[Text], length: int, count: int) -> list[Text]:
    """The sentences' words end to end, cut anew."""
    stream = cycle(chain.from_iterable([(t.words[at], (t.tags or ())[at]) for at in t.scored] for t in texts))
    parts = [list(islice(stream, length)) for _ in range(count)]
    return [Text.of([word for word, _ in part], [tag for _, tag in part]) for part in parts]


def _samplers(bench: Bench, texts: Sequence[Text], steps: int) -> tuple[float, int]:
    """Times short chains on the same pairs. Returns the baseline's seconds a pair, and the number of pairs."""
    resources = bench.resources
    every = [(text, i, j) for text in texts for i, j in text.pairs()]
    pairs = random.Random(0).sample(every, min(_CHAINS, len(every)))
    chains = [Chain.of(*pair, PAPER, resources) for pair in pairs]
    short = PAPER.model_copy(update={"burn_in": 0, "samples": steps, "thinning": 1})
    bench.measure("mh", lambda: sample(chains, short, Oracle(resources)), len(pairs) * steps / PAPER.steps)
    plain = PlainSampler(resources)

    def run(some: Sequence[Chain]) -> None:
        for each in some:
            plain.run(each, _PLAIN_STEPS, PAPER)

    run(chains[:1])
    plain.tokens_run = 0
    row = bench.measure("baseline: plain mh", partial(run, chains), len(pairs) * _PLAIN_STEPS / PAPER.steps)
    row |= {"tokens": plain.tokens_run, "matmul_share": None}
    return row["seconds_each"], len(pairs)


def benchmark(setting: Setting, sentences: int, steps: int) -> Table:
    resources, texts = setting.resources, [sentence.text for sentence in setting.sample(sentences)]
    bench, engine = Bench(resources), resources.target
    # The causal model goes first, so that these rows' peak memory is its alone.
    bench.scorer("forward-cmi, 12 candidates", texts, ForwardCmi())
    for length in (10, 100):
        long = _of_length(texts, length, max(sentences // 10, 1) * 100 // length)
        bench.scorer(f"forward-cmi, window 8, {length} words", long, ForwardCmi(window=8), "word")
    words = list(resources.lexicon.words("NOUN"))[:12]
    variants = [
        pieces.ids for pieces in engine.encode([t.substitute({i: w}) for t in texts for i in t.scored for w in words])
    ]
    row = bench.measure("causal engine alone", lambda: engine.log_probs(variants), 1, "token")
    row["seconds_each"] /= row["tokens"]
    bench.engines.append(resources.proposal)
    bench.scorer("sweep, 24 candidates", texts, DeltaEnergy())
    for settings in (Pmi(), PerturbedMasking(), MaskedEmbedding()):
        bench.scorer(settings.method, texts, settings)
    baseline, chains = _samplers(bench, texts, steps)

    data = pd.DataFrame([bench.rows[-1], *bench.rows[:-1]], columns=_COLUMNS)
    data["times_cheaper"] = (baseline / data["seconds_each"]).where(data["unit"] == "pair")
    rows = [["work", "seconds", "tokens", "peak GB", "share of matmul rate", "seconds each", "times cheaper"]]
    for name, seconds, tokens, peak, share, unit, each, ratio in data.itertuples(index=False):
        figures = [f"{seconds:.1f}", f"{tokens:,.0f}", f"{peak:.1f}", number(share, ".0%")]
        rows.append(
            [
                name,
                *figures,
                f"{each:{',.0f' if each > 100 else '.3g'}} a {unit}",
                number(ratio, ",.0f" if ratio > 100 else ".1f"),
            ]
        )
    ours, stock = np.median(bench.rates, 0)[0], matmul_rate(engine, torch.float32, stock=True)
    notes = [
        f"{len(texts)} sentences of {setting.name}, with {sum(len(text.pairs()) for text in texts)} pairs; {setting}.",
        f"Each share is of the matrix-multiply rate measured around its row: a median {ours / 1e9:,.0f} GFLOP/s with "
        f"our kernels. Torch's stock float32 product, which the baseline uses, ran at {stock / 1e9:,.0f}.",
        f"Both samplers ran short chains on the same {chains} pairs, scaled to the paper's {PAPER.steps} steps: "
        f"{_PLAIN_STEPS} steps for the baseline and {steps} for mh. The final estimate is timed for neither.",
    ]
    return Table("Cost of each scorer", data, rows, notes)
