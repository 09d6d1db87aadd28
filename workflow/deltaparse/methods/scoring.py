"""Runs any method on batches of sentences, and checks what goes in and what comes out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import compress
from typing import TypeVar, cast

import numpy as np

from deltaparse.errors import InputError, ModelError
from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.resources import Resources
from deltaparse.treebank.text import Text

T = TypeVar("T")


def check(text: Text, origin: str, settings: Scorer, resources: Resources) -> int:
    """Refuse a sentence that the method cannot score, and count the words that its models cannot read."""
    if settings.needs_tags and text.tags is None:
        raise InputError(f"{origin}: the sentence has no tags, which {settings.method} needs with these settings")
    engines = [getattr(resources, role) for role in settings.roles]
    return max((int(engine.check(text, origin)) for engine in engines), default=0)


def is_complete(text: Text, scores: Scores, settings: Scorer) -> bool:
    """Whether every pair has a score in some direction. A user's own method may leave out what it likes."""
    if settings.may_leave_gaps:
        return True
    words = np.array(text.scored, dtype=int)
    apart = words - words[:, None]
    wanted = (apart > 0) & (apart <= (settings.window or len(text)))
    either_way = (np.fmax(matrix, matrix.T) for matrix in scores.matrices.values())
    among_words = (matrix[np.ix_(words, words)] for matrix in either_way)
    return not any(np.isnan(matrix[wanted]).any() for matrix in among_words)


def _within_memory(texts: Sequence[Text], settings: Scorer, resources: Resources) -> list[Scores]:
    """Wherever memory runs out, go on with half as many sentences and half as many tokens at once."""
    try:
        return settings.score(texts, resources)
    except RuntimeError as error:
        from deltaparse.models.device import is_out_of_memory

        if not (settings.roles and is_out_of_memory(error)):
            raise
    # Only now is the error gone, and with it the tensors that its traceback held.
    engines = [getattr(resources, role) for role in settings.roles]
    shrunk = [engine.take_less_memory() for engine in engines]
    if len(texts) == 1 and not any(shrunk):
        raise engines[0].does_not_fit()
    resources.batch_share /= 2
    halves = texts[: len(texts) // 2], texts[len(texts) // 2 :]
    results = []
    for half in filter(None, halves):
        results += _within_memory(half, settings, resources)
    return results


def score(texts: Sequence[Text], settings: Scorer, resources: Resources) -> list[Scores]:
    """Score a batch by the method that `settings` names."""
    scorable = [settings.gives_tags or bool(text.pairs(settings.window)) for text in texts]
    to_score = list(compress(texts, scorable))
    made = iter(_within_memory(to_score, settings, resources) if to_score else ())
    blank = partial(Scores.blank, quantities=settings.quantities)
    together = zip(texts, scorable, strict=True)
    results = [next(made) if wanted else blank(text) for text, wanted in together]
    for text, result in zip(texts, results, strict=True):
        result.positive = settings.positive
        infinite = any(np.isinf(matrix).any() for matrix in result.matrices.values())
        if infinite or not is_complete(text, result, settings):
            raise ModelError(f"{settings.method} gave a score that is not finite for {str(text)!r}")
    return results


def equal_runs(items: Sequence[T], sizes: Sequence[float], count: int) -> list[list[T]]:
    """Cut the items, in their order, into at most `count` runs whose sizes add up to about the same."""
    middles = np.cumsum(sizes) - np.divide(sizes, 2)
    numbers = np.minimum(middles * count // (sum(sizes) or 1), count - 1)
    runs: dict[float, list[T]] = {}
    for number, item in zip(numbers, items, strict=True):
        runs.setdefault(number, []).append(item)
    return list(runs.values())


def _on_gpu(settings: Scorer, resources: Resources) -> bool:
    return bool(settings.roles) and resources.device.type != "cpu"


def equal_batches(texts: Sequence[Text], settings: Scorer, resources: Resources) -> Iterator[list[Text]]:
    """As few batches as will hold the sentences, all of one size. A small last one would take as long as the others."""
    shares = [settings.share_of_batch(text, on_gpu=_on_gpu(settings, resources)) for text in texts]
    done = 0
    while done < len(texts):
        room = resources.batch_share
        count = max(math.ceil(sum(shares[done:]) / room), 1)
        for batch in equal_runs(texts[done:], shares[done:], count):
            yield batch
            done += len(batch)
            if resources.batch_share != room:
                break  # Memory ran out, so the rest is cut again.


def batches(
    items: Iterable[T], settings: Scorer, resources: Resources, text: Callable[[T], Text] | None = None
) -> Iterator[list[T]]:
    """Fill batches from a stream of sentences, whose end is not known."""
    on_gpu = _on_gpu(settings, resources)
    batch: list[T] = []
    total = 0.0
    for item in items:
        batch.append(item)
        total += settings.share_of_batch(text(item) if text else cast(Text, item), on_gpu=on_gpu)
        if total >= resources.batch_share:
            yield batch
            batch, total = [], 0.0
    if batch:
        yield batch
