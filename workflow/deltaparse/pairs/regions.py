"""The surprisal of each region of an item: under a causal model or a masked one."""

import json
import math
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import accumulate, islice, pairwise, takewhile
from pathlib import Path

from deltaparse.errors import InputError
from deltaparse.hashes import digest
from deltaparse.models.align import Ids, Pieces
from deltaparse.models.causal import CausalEngine
from deltaparse.models.device import is_out_of_memory
from deltaparse.models.masked import MaskedEngine, Read
from deltaparse.pairs.formula import Surprisals
from deltaparse.pairs.suites import Item
from deltaparse.progress import log, progress
from deltaparse.treebank.text import Text

LanguageModel = CausalEngine | MaskedEngine
# Raise it when the same model gives other numbers, or the saved rows change their form.
VERSION = 1


def _text(regions: dict[int, str]) -> Text:
    """Regions are joined by spaces, and stand as words, so that the aligner finds their pieces."""
    filled = tuple(filter(None, regions.values()))
    return Text(filled, (False, *[True] * (len(filled) - 1)), ())


def _texts(items: Sequence[Item]) -> list[Text]:
    return [_text(regions) for item in items for regions in item.conditions.values()]


def encoded(texts: Sequence[Text], engine: LanguageModel) -> list[Pieces]:
    """The model's whole input for each text, just as its tokenizer cuts it."""
    return [engine.frame((), pieces) for pieces in engine.aligner.running(texts)]


def piece_counts(item: Item, engine: LanguageModel) -> dict[str, int]:
    """How many pieces each condition has, without the special ones."""
    return dict(zip(item.conditions, map(len, engine.aligner.ids(_texts([item]))), strict=True))


def _check(items: Sequence[Item], engine: LanguageModel) -> None:
    owners = (item for item in items for _ in item.conditions)
    for item, pieces in zip(owners, encoded(_texts(items), engine), strict=True):
        if (size := len(pieces.ids)) > engine.limit:
            raise InputError(f"{item.origin}: a sentence makes {size} pieces, and {engine.name} takes {engine.limit}")
        engine.require_embeddings(pieces.ids)


def pseudo_totals(
    texts: Sequence[Text], inputs: Sequence[Pieces], engine: MaskedEngine, starts: Sequence[int]
) -> list[list[float]]:
    """For each input, the pseudo-log-likelihood of its pieces up to each place. Those before its start count nothing.

    Each piece is masked with the later ones of its word (Kauf and Ivanova, 2023). A last zero stands for the place
    before the first piece, for a tokenizer that puts no special one there.
    """
    reads: list[Read] = []
    wanted: list[int] = []
    for text, pieces, start in zip(texts, inputs, starts, strict=True):
        words = dict(enumerate(engine.aligner.word_numbers(text), pieces.spans[0][0]))
        for place in range(start, pieces.spans[-1][1]):
            hidden = [other for other in words if other >= place and words[other] == words[place]]
            reads.append((engine.hide(pieces.ids, hidden), place))
            wanted.append(pieces.ids[place])
    log_probs: list[float] = []
    if reads:
        states, rows = engine.states(reads)
        of_reads = engine.tensor([rows[read] for read in reads])
        log_probs = engine.output.log_probs(states, of_reads, engine.tensor(wanted)).cpu().tolist()
    remaining = iter(log_probs)
    totals = []
    for pieces, start in zip(inputs, starts, strict=True):
        scored = islice(remaining, pieces.spans[-1][1] - start)
        totals.append([*[0.0] * start, *accumulate(scored), 0.0])
    return totals


def _by_region(regions: dict[int, str], pieces: Pieces, totals: Sequence[float]) -> dict[int, float]:
    ends = [pieces.spans[0][0], *(stop for _, stop in pieces.spans)]
    nats = (float(totals[start - 1] - totals[stop - 1]) for start, stop in pairwise(ends))
    bits = (value / math.log(2) for value in nats)
    return {number: next(bits) if words else 0.0 for number, words in regions.items()}


def _of_batch(items: Sequence[Item], engine: LanguageModel) -> list[Surprisals]:
    """An item's conditions run together, so that what they share gets exactly one value, and a tie is a tie."""
    texts = _texts(items)
    inputs = encoded(texts, engine)
    if isinstance(engine, CausalEngine):
        running, _ = engine.log_probs([pieces.ids for pieces in inputs])
        totals = [sums.tolist() for sums in running]
    else:
        totals = pseudo_totals(texts, inputs, engine, [pieces.spans[0][0] for pieces in inputs])
    scored = zip(inputs, totals, strict=True)
    results: list[Surprisals] = []
    for item in items:
        conditions = item.conditions.items()
        results.append({name: _by_region(regions, *next(scored)) for name, regions in conditions})
    return results


def _within_memory(items: Sequence[Item], engine: LanguageModel) -> list[Surprisals]:
    try:
        return _of_batch(items, engine)
    except RuntimeError as error:
        if not is_out_of_memory(error):
            raise
    if not engine.take_less_memory():
        raise engine.does_not_fit()
    halves = items[: len(items) // 2], items[len(items) // 2 :]
    return [found for half in halves if half for found in _within_memory(half, engine)]


class _Saved:
    """Surprisals from earlier runs, by the item's key. Where they cannot be read or saved, the run goes on without."""

    def __init__(self, folder: Path | None, identity: object) -> None:
        self._path = folder / f"pairs-{VERSION}-{digest(identity)}.sqlite" if folder else None

    @contextmanager
    def _trying(self) -> Iterator[None]:
        try:
            yield
        except (OSError, sqlite3.Error) as error:
            cause = getattr(error, "strerror", None) or error
            log.warning("%s cannot be used (%s), so this run's scores are not saved for the next", self._path, cause)
            self._path = None

    def read(self) -> dict[str, str]:
        with self._trying():
            if self._path and self._path.is_file():
                with closing(sqlite3.connect(self._path, timeout=60)) as saved:
                    if saved.execute("select 1 from sqlite_master where name = 'items'").fetchone():
                        return dict(saved.execute("select key, surprisals from items"))
        return {}

    def add(self, rows: dict[str, str]) -> None:
        if not self._path:
            return
        with self._trying():
            self._path.parent.mkdir(parents=True, exist_ok=True)
            with closing(sqlite3.connect(self._path, timeout=60)) as saved, saved:
                saved.execute("create table if not exists items (key text primary key, surprisals text)")
                saved.executemany("insert or ignore into items values (?, ?)", rows.items())


def _shared_start(sequences: Sequence[Ids]) -> int:
    by_place = zip(*sequences, strict=False)
    return sum(1 for _ in takewhile(lambda pieces: len(set(pieces)) == 1, by_place))


def _differ_in(piece: int, sequences: Sequence[Ids]) -> bool:
    """Whether the piece is in what lies between the start and the end that the sequences share."""
    start = _shared_start(sequences)
    backward = [ids[start:][::-1] for ids in sequences]
    end = _shared_start(backward)
    return any(piece in ids[end:] for ids in backward)


def unreadable(items: Sequence[Item], engine: LanguageModel) -> list[bool]:
    """For each item, whether the model has no pieces for the very words in which its conditions differ."""
    unknown = engine.aligner.tokenizer.unk_token_id
    remaining = iter(engine.aligner.ids(_texts(items)))
    found = []
    for item in items:
        sequences = list(islice(remaining, len(item.conditions)))
        if not any(unknown in ids for ids in sequences):
            found.append(False)
        else:
            look_alike = len(set(sequences)) < len(set(_texts([item])))
            found.append(look_alike or _differ_in(unknown, sequences))
    return found


def of_model(items: Sequence[Item], engine: LanguageModel, revision: str, folder: Path | None) -> list[Surprisals]:
    """Each batch is saved in `folder`, so a run that was stopped goes on where it was."""
    keys = [digest(item.conditions) for item in items]
    identity = [revision, str(engine.dtype), engine.type_that_runs]
    if isinstance(engine, CausalEngine) and engine.started_otherwise_before:
        identity.append(engine.first_piece)
    saved = _Saved(folder, identity)
    found = saved.read()
    missing = {key: item for key, item in zip(keys, items, strict=True) if key not in found}
    _check(list(missing.values()), engine)
    # In this order, neighbours share the most of their beginnings.
    order = sorted(missing, key=lambda key: min(map(str, _texts([missing[key]]))))
    size = engine.batch_tokens // (2 if isinstance(engine, CausalEngine) else 16)
    bar = progress(f"scoring with {engine.name}", len(order))
    for start in range(0, len(order), size):
        batch = order[start : start + size]
        scored = _within_memory([missing[key] for key in batch], engine)
        rows = dict(zip(batch, map(json.dumps, scored), strict=True))
        saved.add(rows)
        found |= rows
        bar.update(len(batch))
    bar.close()
    return [_restored(found[key]) for key in keys]


def _restored(saved: str) -> Surprisals:
    """JSON has made strings of the regions' numbers."""
    surprisals = {}
    for name, regions in json.loads(saved).items():
        surprisals[name] = {int(number): bits for number, bits in regions.items()}
    return surprisals
