"""A table with a row for each word of a file, and its surprisal under a model."""

import math
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import TYPE_CHECKING

import pandas as pd

from deltaparse.config.base import Precision
from deltaparse.config.data import language_of_file
from deltaparse.guarding import Kind
from deltaparse.pairs import frequencies
from deltaparse.pairs.passages import COLUMNS, Passage, read_passages, stories
from deltaparse.pairs.target import target_for
from deltaparse.progress import log, progress
from deltaparse.treebank.language import identify, name_of
from deltaparse.treebank.splitting import Splitting

if TYPE_CHECKING:
    from deltaparse.pairs.regions import LanguageModel

OUTPUT = Kind.by_start("a table of surprisals", r".*sentence_id([\t,])position\1word\1surprisal\1")
# A batch has about this many words, unless one story has more.
_WORDS_A_BATCH = 2000
_SENTENCES_IDENTIFIED = 100


def _batches(all_stories: Sequence[list[Passage]]) -> Iterator[list[list[Passage]]]:
    batch: list[list[Passage]] = []
    size = 0
    for story in all_stories:
        batch.append(story)
        size += sum(len(passage.words) for passage in story)
        if size >= _WORDS_A_BATCH:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _log_frequency(word: str, code: str | None) -> float:
    """A word of several parts, such as `half-life`, has the frequency of the rarest."""
    return min(frequencies.log_frequencies(word, code), default=math.nan) if code else math.nan


class Surprisals:
    """Reads and checks a file as it is made. Going through it then runs the model, and gives the table in parts."""

    def __init__(
        self,
        file: str | Path,
        target: str | Path | None,
        splitting: Splitting,
        *,
        context: bool,
        word_end: bool,
        device: str,
        precision: Precision,
    ) -> None:
        self._passages = read_passages(file, splitting)
        self._stories = [[passage] for passage in self._passages]
        if context:
            self._stories = stories(self._passages)
        opening = self._passages[:_SENTENCES_IDENTIFIED]
        start = " ".join(word for passage in opening for word in passage.words)
        self._language = splitting.language or language_of_file(str(file)) or identify(start)
        self._frequency_code = frequencies.listed_code(self._language) if self._language else None
        self._has_context, self._counts_the_end = context, word_end

        self._checkpoint = target_for(target, [self._language])
        # These import torch, which bad input need not wait for.
        from deltaparse.models.device import choose
        from deltaparse.models.kinds import language_model
        from deltaparse.pairs import words

        self._engine: LanguageModel = language_model(self._checkpoint, choose(device), precision)
        words.check(self._passages, self._engine)

    def _endings(self) -> tuple[int, ...]:
        """The pieces that show a word to have ended. In a treebank, punctuation is a word of its own, so it does."""
        from deltaparse.models.causal import CausalEngine

        if not (self._counts_the_end and isinstance(self._engine, CausalEngine)):
            return ()
        aligner = self._engine.aligner
        is_tokenised = self._passages[0].is_tokenised
        return tuple(aligner.word_endings if is_tokenised else aligner.word_starts)

    @property
    def notes(self) -> list[str]:
        """What a reader of the table must know, in sentences."""
        from deltaparse.models.causal import CausalEngine

        engine = self._engine
        model = f"{self._checkpoint.name} (revision {self._checkpoint.revision[:12]})"
        if isinstance(engine, CausalEngine):
            end = "counts its end" if self._counts_the_end else "is the sum over its pieces"
            notes = [f"A word's surprisal under {model} is in bits, and {end}."]
            notes.append(f"A text starts from the piece {engine.first_piece}.")
        else:
            notes = [f"{model} is masked, so these are pseudo-surprisals, in bits: a word sees those after it too."]
        if self._has_context:
            notes.append(f"Each sentence sees those before it in its story; there are {len(self._stories)}.")
        if self._frequency_code:
            notes.append(f"Frequencies are those of {name_of(self._frequency_code)}.")
        elif self._language:
            notes.append(f"There are no word frequencies for {name_of(self._language)} here.")
        else:
            notes.append("The text does not show its language, so there are no frequencies; --language names one.")
        return notes

    def __iter__(self) -> Iterator[pd.DataFrame]:
        from deltaparse.pairs import words

        endings = self._endings()
        columns = [*self._passages[0].cells, *COLUMNS]
        bar = progress(f"scoring with {self._engine.name}", len(self._passages))
        unknown = 0
        for batch in _batches(self._stories):
            scored = iter(words.of_stories(batch, self._engine, endings))
            rows = []
            for passage in (passage for story in batch for passage in story):
                for position, form in enumerate(passage.words, 1):
                    word = next(scored)
                    frequency = _log_frequency(form, self._frequency_code)
                    measures = word.surprisal, word.pieces, frequency, word.is_unknown
                    rows.append((*passage.cells.values(), passage.name, position, form, *measures))
                    unknown += word.is_unknown
                bar.update()
            yield pd.DataFrame(rows, columns=columns)
        bar.close()
        if unknown:
            log.warning("%d words have a piece that the model does not know; is_unknown marks them", unknown)


def surprisal(
    file: str | Path,
    target: str | Path | None = None,
    *,
    context: bool = False,
    word_end: bool = True,
    language: str | None = None,
    lines: bool = False,
    split_sentences: bool = False,
    device: str = "auto",
    precision: Precision = "float32",
) -> pd.DataFrame:
    """Each word's surprisal in bits, from a file of text, of CoNLL-U, or a table with a column `sentence`.

    With `context`, a sentence sees those before it in its story. With `word_end=False`, a word is the plain sum over
    its pieces. `lines` and `split_sentences` say how text is cut into sentences, as for `Parser`. The frame's
    `attrs["notes"]` names the model, and says if it is masked. With no `target` it is gpt2, for English alone.

    >>> surprisal("stimuli.csv")[["condition", "word", "surprisal"]]  # doctest: +SKIP
    """
    splitting = Splitting.of(split_sentences, language, lines=lines)
    parts = Surprisals(file, target, splitting, context=context, word_end=word_end, device=device, precision=precision)
    table = pd.concat(parts, ignore_index=True)
    table.attrs["notes"] = parts.notes
    return table
