"""Tags for the words of a parser's input that have none."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING

from deltaparse.methods.base import Scorer
from deltaparse.methods.resources import Resources
from deltaparse.methods.scoring import check, score
from deltaparse.models.hub import locate
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import with_tags

if TYPE_CHECKING:
    from deltaparse.models.encoder import Tagger


class ShippedTagger:
    """The tagger of a student or of one-pass."""

    def __init__(self, scorer: Scorer, resources: Resources) -> None:
        self._scorer, self._resources = scorer, resources

    def check(self, text: Text, origin: str) -> int:
        return check(text, origin, self._scorer, self._resources)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return [scores.tags or [] for scores in score(texts, self._scorer, self._resources)]


class ModelTagger:
    """A token-classification model, which is found on first use."""

    def __init__(self, name: str, device: str) -> None:
        self._name, self._device = name, device

    def __reduce__(self) -> tuple[type, tuple[str, str]]:
        """A pickle has no model."""
        return ModelTagger, (self._name, self._device)

    @cached_property
    def _engine(self) -> "Tagger":
        from deltaparse.models.device import choose
        from deltaparse.models.encoder import Tagger

        return Tagger.open(locate(self._name, prefer_cache=True), choose(self._device))

    def check(self, text: Text, origin: str) -> int:
        return self._engine.check(text, origin)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return self._engine.tag(texts)


@dataclass(frozen=True)
class Tagging:
    """Which words a parser tags. `tagger` is None if it has none but its scorers' own."""

    tagger: ModelTagger | ShippedTagger | None
    ignores_given_tags: bool

    def lacking(self, sentence: Sentence) -> list[bool]:
        """Which tokens should be tagged. X and PUNCT alone are what is written for a sentence that had no tags."""
        lacks_all = self.ignores_given_tags or set(sentence.text.tags or ()) <= {"X", "PUNCT"}
        return [lacks_all or not is_tagged for is_tagged in sentence.is_tagged]

    def filled_in(self, sentence: Sentence, guesses: Sequence[str]) -> Sentence:
        """The sentence with the guessed tag wherever it lacks one."""
        lacking = self.lacking(sentence)
        if not any(lacking):
            return sentence
        given = sentence.text.tags or guesses
        together = zip(given, guesses, lacking, strict=True)
        tags = [guess if lacks else tag for tag, guess, lacks in together]
        return with_tags(sentence, tags)

    def tagged(self, batch: list[Sentence]) -> list[Sentence]:
        """With the tagger's tags wherever they are lacking. Without a tagger, the sentences stay as they are."""
        if not self.tagger:
            return batch
        bare = [sentence.text for sentence in batch if any(self.lacking(sentence))]
        if not bare:
            return batch
        guesses = dict(zip(bare, self.tagger.tag(bare), strict=True))
        return [self.filled_in(sentence, guesses.get(sentence.text, ())) for sentence in batch]
