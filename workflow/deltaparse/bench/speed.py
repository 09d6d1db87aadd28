"""Every scorer side by side in one process, on the same sentences and models."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import chain, cycle, islice
from typing import Any

import numpy as np
import pandas as pd
import torch

from deltaparse.bench import Setting
from deltaparse.bench.baseline import PlainSampler
from deltaparse.bench.meters import matmul_rate, operations, timed
from deltaparse.methods.base import Scorer
from deltaparse.methods.cpmi import Pmi
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.metropolis import Pair, sampler_of
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding, PerturbedMasking
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import batches, score
from deltaparse.models.device import computing_type
from deltaparse.models.engine import Engine
from deltaparse.progress import log
from deltaparse.report.render import Table, number
from deltaparse.treebank.text import Text

PAPER = DeltaEnergy(estimator="mh")
BASELINE = "baseline: batched mh"
# The baseline takes too long for a whole batch of ours.
_CHAINS_ON_A_CPU, _CHAINS_ON_A_GPU = 16, 256
_COLUMNS = ["work", "seconds", "tokens", "peak_gb", "matmul_share", "unit", "seconds_each", "times_cheaper"]


class Bench:
    """Collects a row for each piece of work."""

    def __init__(self, resources: Resources) -> None:
        self.resources, self.rows = resources, list[dict[str, Any]]()
        self.engines: list[Any] = [resources.target]

    def _gauge(self) -> list[float]:
        """The rates for the body's type and the head's. A shared machine's speed drifts, so each row has its own."""
        engine = self.resources.target
        rates = {dtype: matmul_rate(engine, dtype) for dtype in {engine.dtype, torch.float32}}
        return [rates[engine.dtype], rates[torch.float32]]

    def _counters(self) -> Any:
        return np.sum([[engine.tokens_run, *operations(engine)] for engine in self.engines], 0)

    def measure(self, name: str, work: Callable[[], object], count: float, unit: str = "pair") -> dict[str, Any]:
        log.info("timing %s", name)
        before, rates = self._counters(), self._gauge()
        seconds, peak = timed(work, self.resources.device)
        tokens, *done = self._counters() - before
        share = float(np.divide(done, np.mean([rates, self._gauge()], 0)).sum()) / seconds
        cells = name, seconds, tokens, peak, share, unit, seconds / count
        self.rows.append(dict(zip(_COLUMNS, cells, strict=False)))
        return self.rows[-1]

    def scorer(self, name: str, texts: Sequence[Text], settings: Scorer, unit: str = "pair") -> None:
        def work(part: Sequence[Text]) -> None:
            for batch in batches(part, settings, self.resources):
                score(batch, settings, self.resources)

        # Word classes are built once in a run, so they are built before the clock starts.
        tags = sorted({tag for text in texts for tag in text.tags or () if tag != "PUNCT"})
        work([_ending_in(tag, spaced=spaced) for tag in tags for spaced in (True, False)])
        units = (text.pairs(settings.window) if unit == "pair" else text.scored for text in texts)
        count = sum(map(len, units))
        self.measure(name, partial(work, texts), count, unit)


def _ending_in(tag: str, *, spaced: bool) -> Text:
    """The shortest text that makes a scorer build this tag's class of words."""
    spaces, punctuation = (False, False, spaced), (False, True, False)
    return Text(("a", "-", "a"), spaces, punctuation, ("NOUN", "PUNCT", tag))


def _of_length(texts: Sequence[Text], length: int, count: int) -> list[Text]:
    """The sentences' words end to end, cut anew."""
    words = cycle([text.words[at] for text in texts for at in text.scored])
    tags = cycle([tag for text in texts for tag in text.scored_tags])
    return [Text.of(list(islice(words, length)), list(islice(tags, length))) for _ in range(count)]


def _typical_pairs(texts: Sequence[Text], count: int) -> list[list[Pair]]:
    """All the pairs of as many sentences as give `count`, taking first those nearest a mean pair's sentence length."""
    pair_counts = [len(text.pairs()) for text in texts]
    typical = np.average([len(text) for text in texts], weights=pair_counts)
    chosen: list[list[Pair]] = []
    for text in sorted(texts, key=lambda text: abs(len(text) - typical)):
        if sum(map(len, chosen)) < count:
            chosen.append([(text, i, j) for i, j in text.pairs()])
    return chosen


def _short_chain(steps: int) -> DeltaEnergy:
    return PAPER.model_copy(update={"burn_in": steps - 2, "samples": 2, "thinning": 1})


def _samplers(bench: Bench, texts: Sequence[Text], steps: int) -> int:
    """Times both samplers on the same short chains, and returns their number."""
    resources, short = bench.resources, _short_chain(steps)
    chains = _CHAINS_ON_A_CPU if resources.device.type == "cpu" else _CHAINS_ON_A_GPU
    by_sentence = _typical_pairs(texts, chains)
    pairs = list(chain.from_iterable(by_sentence))
    whole_chains = len(pairs) * steps / PAPER.steps
    rngs = [resources.rng(*pair) for pair in pairs]
    bench.measure("mh", lambda: sampler_of(pairs, short, resources).sample(rngs), whole_chains)

    plain = PlainSampler(short, resources)
    plain.last_states(pairs[:1])
    plain.tokens_run = 0
    row = bench.measure(BASELINE, lambda: list(map(plain.last_states, by_sentence)), whole_chains)
    row |= {"tokens": plain.tokens_run, "matmul_share": None}
    return len(pairs)


def _our_rate_and_stock(engine: Engine) -> tuple[float, float]:
    """Read in turn, so that a drift in the machine's speed moves both."""
    stock_type = computing_type(engine.device, engine.dtype)
    readings = []
    for _ in range(3):
        ours = matmul_rate(engine, engine.dtype)
        readings.append((ours, matmul_rate(engine, stock_type, stock=True)))
    ours, stock = np.median(readings, 0)
    return float(ours), float(stock)


def benchmark(setting: Setting, sentences: int, steps: int) -> Table:
    resources, texts = setting.resources, [sentence.text for sentence in setting.sample(sentences)]
    bench, engine = Bench(resources), resources.target
    # The causal model goes first, so that these rows' peak memory is its alone.
    bench.scorer("forward-cmi, 12 candidates", texts, ForwardCmi())
    for length in (10, 100):
        long = _of_length(texts, length, max(sentences // 10, 1) * 100 // length)
        bench.scorer(f"forward-cmi, window 8, {length} words", long, ForwardCmi(window=8), "word")
    words = list(resources.lexicon.words("NOUN"))[:12]
    changed = [text.substitute({i: word}) for text in texts for i in text.scored for word in words]
    variants = [pieces.ids for pieces in engine.encode(changed)]
    row = bench.measure("causal engine alone", lambda: engine.log_probs(variants), 1, "token")
    row["seconds_each"] /= row["tokens"]
    bench.engines.append(resources.proposal)
    bench.scorer("sweep, 24 candidates", texts, DeltaEnergy())
    a_quarter = texts[: max(sentences // 4, 1)]
    bench.scorer("joint, 96 candidates", a_quarter, DeltaEnergy(estimator="joint"))
    bench.scorer("guided, 384 candidates", a_quarter, DeltaEnergy(estimator="guided"))
    for settings in (Pmi(), PerturbedMasking(), MaskedEmbedding()):
        bench.scorer(settings.method, texts, settings)
    chains = _samplers(bench, texts, steps)

    *others, sampler, baseline = bench.rows
    data = pd.DataFrame([baseline, sampler, *others], columns=_COLUMNS)
    ratios = baseline["seconds_each"] / data["seconds_each"]
    data["times_cheaper"] = ratios.where(data["unit"] == "pair")
    rows = [["work", "seconds", "tokens", "peak GB", "share of matmul rate", "seconds each", "times cheaper"]]
    for name, seconds, tokens, peak, share, unit, seconds_each, ratio in data.itertuples(index=False):
        figures = [f"{seconds:.1f}", f"{tokens:,.0f}", number(peak, ".1f"), number(share, ".0%")]
        cost = f"{number(seconds_each, ',.0f' if seconds_each > 100 else '.3g')} a {unit}"
        rows.append([name, *figures, cost, number(ratio, ",.0f" if ratio > 100 else ".1f")])
    ours, stock = _our_rate_and_stock(engine)
    pairs = sum(len(text.pairs()) for text in texts)
    notes = [
        f"{len(texts)} sentences of {setting.name}, with {pairs} pairs; {setting}.",
        f"Each share is of the matrix-multiply rate measured around its row. Side by side, our kernels ran at "
        f"{ours / 1e9:,.0f} GFLOP/s, and torch's stock product, which the baseline uses, at {stock / 1e9:,.0f}.",
        f"Both samplers ran the same {chains} chains of {steps} steps, scaled to the paper's {PAPER.steps} steps. The "
        "baseline batches all the pairs of a sentence and caches sentence probabilities. The final estimate is timed "
        "for neither. joint and guided ran on a quarter of the sentences.",
    ]
    return Table("Cost of each scorer", data, rows, notes)
