"""Tags untagged words with a token-classification model."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any

import transformers
from torch import Tensor

from deltaparse.errors import ModelError
from deltaparse.models.engine import Engine
from deltaparse.treebank.tags import universal
from deltaparse.treebank.text import Text


class Tagger(Engine):
    kind = "token-classification model, which is what --tagger needs"

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        classifies = any(name.endswith("ForTokenClassification") for name in config.architectures or ())
        return transformers.AutoModelForTokenClassification if classifies else None

    @cached_property
    def tags(self) -> dict[int, str]:
        labels = {index: label.removeprefix("B-").removeprefix("I-") for index, label in self.config.id2label.items()}
        tags = {index: universal(label) for index, label in labels.items()}
        if sum(map(bool, tags.values())) <= len(tags) / 2:
            examples = ", ".join(list(labels.values())[:4])
            raise ModelError(f"{self.name} does not predict universal or Penn tags; its labels are {examples}, ...")
        return {index: tag or "X" for index, tag in tags.items()}

    def tag(self, texts: Sequence[Text]) -> list[list[str]]:
        """A word takes the tag of its first piece."""
        tags, encoded = self.tags, self.encode(texts)
        inputs = [pieces.ids for pieces in encoded]

        def run(batch: list[int]) -> Tensor:
            ids, mask = self.padded([inputs[index] for index in batch])
            logits: Tensor = self.model(input_ids=ids, attention_mask=mask).logits
            return logits

        reads = [[min(start, len(pieces.ids) - 1) for start, _ in pieces.spans] for pieces in encoded]
        labels = iter(self.read_padded(inputs, reads, run).argmax(-1).tolist())
        return [[tags[next(labels)] for _ in text.words] for text in texts]
