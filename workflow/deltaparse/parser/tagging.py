"""Supplies tags to text that has none: from the shipped tagger, or from a token-classification model."""

from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from deltaparse.config.scorers import Scorer
from deltaparse.models.hub import locate
from deltaparse.scorers.base import Resources, check, score
from deltaparse.treebank.text import Text

if TYPE_CHECKING:
    from deltaparse.models.tagger import Tagger

SHIPPED = "one-pass"


class ShippedTagger:
    def __init__(self, scorer: Scorer, resources: Resources) -> None:
        self._scorer, self._resources = scorer, resources

    def check(self, text: Text, origin: str) -> int:
        return check(text, origin, self._scorer, self._resources)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return [each.tags or [] for each in score(texts, self._scorer, self._resources)]


class ModelTagger:
    """Finds its model on first use."""

    def __init__(self, name: str, device: str) -> None:
        self._name, self._device = name, device

    @cached_property
    def _engine(self) -> "Tagger":
        from deltaparse.models.device import choose
        from deltaparse.models.tagger import Tagger

        return Tagger.open(locate(self._name, prefer_cache=True), choose(self._device))

    def check(self, text: Text, origin: str) -> int:
        return self._engine.check(text, origin)

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        return self._engine.tag(texts)
