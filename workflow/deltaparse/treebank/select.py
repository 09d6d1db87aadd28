"""Which sentences are evaluated, and the neighbours that give them context."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import islice, tee

from deltaparse.errors import InputError, TooLongError
from deltaparse.hashes import digest
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text

# Well above real use: the longest sentence of EWT has 159 tokens.
LONGEST_SENTENCE = 300


def within(sentence: Sentence, max_words: int | None, min_words: int = 2) -> bool:
    """Whether the sentence has from `min_words` to `max_words` words that are not punctuation."""
    count = len(sentence.text.scored)
    return min_words <= count <= (max_words or count)


def sample_rank(sentence: Sentence, seed: int) -> str:
    """Sorts sentences into the order in which they join a growing sample."""
    return digest([seed, sentence.composed_forms])


def subsample(sentences: Sequence[Sentence], size: int | None, seed: int) -> list[int]:
    """The indices of a seeded sample, in order. A sample holds every smaller one of the same seed."""
    if size is None:
        return list(range(len(sentences)))
    ranked = sorted(range(len(sentences)), key=lambda index: sample_rank(sentences[index], seed))
    return sorted(ranked[:size])


def too_long(origin: str, tokens: str) -> TooLongError:
    size = f"the sentence has {tokens} tokens and the limit is {LONGEST_SENTENCE}"
    return TooLongError(origin, size, "put a blank line where a sentence ends within it, or ")


def check_scorable(sentence: Sentence) -> None:
    if len(sentence.forms) > 1 and set(sentence.forms) == {"_"}:
        raise InputError(
            f"{sentence.origin}: every form is _, so this treebank's text is withheld; "
            "restore it from the licensed source as the treebank's README describes"
        )
    if len(sentence.forms) > LONGEST_SENTENCE:
        raise too_long(sentence.origin, str(len(sentence.forms)))


def with_context(texts: Sequence[Text], index: int, words: int) -> Text:
    """Add neighbours by turns, the previous first, each cut to `words` tokens, until there are `words` in all."""
    total = len(texts[index])
    sides: tuple[list[str], list[str]] = ([], [])
    for step in range(1, len(texts)):
        for side, other in zip(sides, (index - step, index + step), strict=True):
            if total < words and 0 <= other < len(texts):
                neighbour = texts[other].crop(0, words)
                side.append(str(neighbour))
                total += len(neighbour)
        if total >= words:
            break
    return replace(texts[index], left=" ".join(reversed(sides[0])), right=" ".join(sides[1]))


@dataclass(frozen=True)
class Neighbours:
    """The sentences on either side of one, in the order of the text."""

    before: tuple[Text, ...]
    after: tuple[Text, ...]

    def around(self, text: Text, words: int) -> Text:
        return with_context([*self.before, text, *self.after], len(self.before), words) if words else text


def with_neighbours(sentences: Iterable[Sentence], reach: int) -> Iterator[tuple[Sentence, Neighbours]]:
    """Streams. `reach` sentences on either side always hold enough for a context of that many words."""
    current, ahead = tee(sentences)
    before: deque[Text] = deque(maxlen=reach)
    coming = deque(sentence.text for sentence in islice(ahead, reach))
    for sentence in current:
        coming.extend(later.text for later in islice(ahead, 1))
        text = coming.popleft()
        yield sentence, Neighbours(tuple(before), tuple(coming))
        before.append(text)


def hold_out(sentences: Sequence[Sentence], size: int | None, seed: int) -> tuple[list[Sentence], list[Sentence]]:
    """A seeded sample, as nine tenths to train on and a tenth to hold out."""
    usable = [sentence for sentence in sentences if sentence.text.scored]
    chosen = [usable[index] for index in subsample(usable, size, seed)]
    if len(chosen) < 2:
        raise InputError("the training treebank needs at least two sentences")
    held = set(subsample(chosen, max(len(chosen) // 10, 1), seed + 1))
    fitted = [sentence for index, sentence in enumerate(chosen) if index not in held]
    return fitted, [chosen[index] for index in sorted(held)]
