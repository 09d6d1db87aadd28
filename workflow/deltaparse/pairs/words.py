"""Each word's surprisal, in bits, under a causal or a masked model."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from deltaparse.errors import InputError
from deltaparse.models.align import Ids, Pieces
from deltaparse.models.causal import CausalEngine, Floats
from deltaparse.models.masked import MaskedEngine
from deltaparse.pairs.passages import Passage, as_text
from deltaparse.pairs.regions import LanguageModel, encoded, pseudo_totals
from deltaparse.treebank.text import Text

# A model that could read more is given no more at once, since memory grows with the square of it.
LONGEST_WINDOW = 2048


class Word(NamedTuple):
    surprisal: float
    """NaN if the word has no piece of its own."""
    pieces: int
    is_unknown: bool


def _words(pieces: Pieces, totals: Sequence[float] | Floats, unknown: int | None) -> list[Word]:
    """`totals[t]` is the log probability of the first t + 1 pieces. A piece belongs to the word in which it starts."""
    ends = [pieces.spans[0][0], *(stop for _, stop in pieces.spans)]
    words = []
    for (start, stop), span in zip(pairwise(ends), pieces.spans, strict=True):
        bits = (totals[start - 1] - totals[stop - 1]) / math.log(2) if stop > start else math.nan
        was_dropped = span[0] == span[1]
        words.append(Word(float(bits), stop - start, was_dropped or unknown in pieces.ids[slice(*span)]))
    return words


def windows(length: int, size: int) -> list[tuple[int, int, int]]:
    """Cover `length` pieces by windows of at most `size`: where each starts, where its new pieces start, and its end.

    Every window but the first starts with half a window of pieces that are only context.

    >>> windows(9, 4)
    [(0, 0, 4), (2, 4, 6), (4, 6, 8), (6, 8, 9)]
    """
    found = [(0, 0, min(size, length))]
    while (done := found[-1][2]) < length:
        start = done - size // 2
        found.append((start, done, min(start + size, length)))
    return found


def _in_windows(sequences: Sequence[Ids], engine: CausalEngine, endings: Ids) -> list[tuple[Floats, Floats]]:
    """As `CausalEngine.steps`, for sequences of any length. Each window starts with the piece that opens a text."""
    size = min(engine.limit, LONGEST_WINDOW) - 1
    plans = [windows(len(ids) - 1, size) for ids in sequences]
    inputs = []
    for ids, plan in zip(sequences, plans, strict=True):
        inputs += [(ids[0], *ids[1 + start : 1 + stop]) for start, _, stop in plan]
    scored = iter(engine.steps(inputs, endings))
    found = []
    for plan in plans:
        of_pieces, of_endings = [np.zeros(1)], [np.zeros(1)]
        for start, new, _ in plan:
            pieces, ends = next(scored)
            of_pieces.append(pieces[1 + new - start :])
            of_endings.append(ends[1 + new - start :])
        found.append((np.concatenate(of_pieces), np.concatenate(of_endings)))
    return found


def _of_causal_model(texts: Sequence[Text], engine: CausalEngine, endings: Ids) -> list[list[Word]]:
    """`endings` are the pieces that show a word to have ended. With none, a word is just its pieces.

    A word is charged for the chance that it ends where it does, and the next word is let off the same. So the words of
    a text add up to the whole text and its last word's end (Oh and Schuler 2024; Pimentel and Meister 2024).
    """
    framed = encoded(texts, engine)
    scored = _in_windows([pieces.ids for pieces in framed], engine, endings)
    is_an_ending = set(endings)
    found = []
    for pieces, (of_pieces, of_endings) in zip(framed, scored, strict=True):
        totals = of_pieces.cumsum()
        if endings:
            # Where the next word goes straight on, as `n't` does after `do`, no end is marked.
            ends = {stop for _, stop in pieces.spans if stop > 1}
            marked = [stop - 1 for stop in ends if stop == len(pieces.ids) or pieces.ids[stop] in is_an_ending]
            totals[marked] += of_endings[marked]
        found.append(_words(pieces, totals, engine.aligner.tokenizer.unk_token_id))
    return found


def _with_context(story: Sequence[Passage], engine: MaskedEngine) -> list[Text]:
    """Each sentence after as many of those before it as the model can take."""
    room = engine.limit - len(engine.frame((), Pieces((), ())).ids)
    sizes = list(map(len, engine.aligner.ids([as_text([passage]) for passage in story])))
    texts = []
    for place in range(len(story)):
        first = place
        while first > 0 and sum(sizes[first - 1 : place + 1]) <= room:
            first -= 1
        # After a space, a sentence's first word may have more pieces than alone.
        while first < place and len(engine.aligner.ids([as_text(story[first : place + 1])])[0]) > room:
            first += 1
        texts.append(as_text(story[first : place + 1]))
    return texts


def _of_masked_model(stories: Sequence[Sequence[Passage]], engine: MaskedEngine) -> list[list[Word]]:
    texts = [text for story in stories for text in _with_context(story, engine)]
    passages = [passage for story in stories for passage in story]
    framed = encoded(texts, engine)
    own = [Pieces(pieces.ids, pieces.spans[-len(each.words) :]) for pieces, each in zip(framed, passages, strict=True)]
    totals = pseudo_totals(texts, framed, engine, [pieces.spans[0][0] for pieces in own])
    unknown = engine.aligner.tokenizer.unk_token_id
    return [_words(pieces, sums, unknown) for pieces, sums in zip(own, totals, strict=True)]


def check(passages: Sequence[Passage], engine: LanguageModel) -> None:
    """Refuse what the model cannot read. This needs only its tokenizer."""
    for passage in passages:
        (pieces,) = encoded([as_text([passage])], engine)
        if isinstance(engine, MaskedEngine) and len(pieces.ids) > engine.limit:
            size = f"the sentence makes {len(pieces.ids)} pieces, and {engine.name} takes {engine.limit}"
            raise InputError(f"{passage.origin}: {size}")
        engine.require_embeddings(pieces.ids)


def of_stories(stories: Sequence[Sequence[Passage]], engine: LanguageModel, endings: Ids) -> list[Word]:
    """Every word of these stories, in order. A sentence sees those before it in its story."""
    if isinstance(engine, CausalEngine):
        by_text = _of_causal_model(list(map(as_text, stories)), engine, endings)
    else:
        by_text = _of_masked_model(stories, engine)
    return [word for words in by_text for word in words]
