"""The encoder: one pass of any model's first layers over a sentence, with its states and attention pooled by word."""

from collections.abc import Callable, Iterator, Sequence
from copy import deepcopy
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

import torch
import transformers
from torch import Tensor

from deltaparse.errors import ModelError, WrongKindError
from deltaparse.models.align import Pieces, membership
from deltaparse.models.engine import Engine
from deltaparse.treebank.sentence import universal
from deltaparse.treebank.text import Text


@dataclass(frozen=True)
class Reading:
    """What the model made of a batch of sentences, padded with zeros to the one with most tokens."""

    numbers: list[int]
    """The sentences' places among those that were asked for."""
    states: Tensor
    """[layer, sentence, token, width]: the mean over each token's pieces. Layer 0 is the embeddings."""
    attention: Tensor
    """[sentence, source, target, head], for the heads of all layers in turn: the square root of the attention that
    one of the source's pieces pays, on average, to all the target's."""


class Encoder(Engine):
    kind = "masked or causal language model"
    depth: int | None = None
    """Load only this many layers."""
    untrained = False
    """Take the model's shape and tokeniser, with random weights."""
    alter: Callable[[Any], None] | None = None
    """Turns the pretrained model into a student's. No attention is read from that."""

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        if type(config) not in transformers.MODEL_MAPPING or config.is_encoder_decoder:
            return None
        has_layers = hasattr(config.get_text_config(), "num_hidden_layers")
        return transformers.AutoModel if has_layers else None

    def cut(
        self, depth: int | None, *, untrained: bool = False, alter: Callable[[Any], None] | None = None
    ) -> "Encoder":
        layers = self.config.num_hidden_layers
        if depth and depth > layers:
            raise ModelError(f"{self.name} has {layers} layers, so it has no layer {depth}")
        self.depth, self.untrained, self.alter = depth, untrained, alter
        return self

    def _on_the_host(self) -> Any:
        config = deepcopy(self.whole_config)
        if self.depth is not None:
            shape, depth = config.get_text_config(), max(self.depth, 1)
            if kinds := vars(shape).get("layer_types"):
                shape.layer_types = kinds[:depth]
            shape.num_hidden_layers = depth
        if self.alter:
            self.alter(model := self._load(config=config))
            return model
        if not self.untrained:
            return self._load(config=config, attn_implementation="eager")
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            return transformers.AutoModel.from_config(config, attn_implementation="eager", dtype=torch.float32)

    def examine(self, model: Any) -> None:
        """State-space and recurrent models, and hybrids of them, have layers that do not attend."""
        if self.alter:
            return
        output = model(input_ids=torch.zeros((1, 3), dtype=torch.long), **self._wanted)
        given = output.get("attentions") or ()
        maps = [weights for weights in given if getattr(weights, "ndim", 0) == 4]
        kind = self.config.model_type
        if len({states.shape[-1] for states in output.hidden_states}) > 1:
            raise WrongKindError(f"{self.name} (a {kind} model) has layers of several widths, which an encoder may not")
        if len(maps) != len(output.hidden_states) - 1:
            raise WrongKindError(
                f"{self.name} (a {kind} model) does not give attention for each layer, which an encoder must"
            )

    @property
    def _wanted(self) -> dict[str, bool]:
        no_cache = {"use_cache": False} if hasattr(self.config, "use_cache") else {}
        return {"output_hidden_states": True, "output_attentions": True, **no_cache}

    def encode(self, texts: Sequence[Text]) -> list[Pieces]:
        """A causal model starts from its beginning-of-text piece, which takes the attention that is for no word."""
        tokenizer, apart = self.aligner.tokenizer, self.aligner.apart(texts)
        if tokenizer.cls_token_id is None and tokenizer.bos_token_id is not None:
            return [pieces.framed([tokenizer.bos_token_id]) for pieces in apart]
        return [self.frame((), pieces) for pieces in apart]

    def _pooling(self, encoded: Sequence[Pieces]) -> tuple[Tensor, Tensor]:
        """[sentence, token, piece]: the weights that give the sum, and the mean, over each token's pieces."""
        sums = self.tensor(membership(encoded)).float()
        return sums, sums / sums.sum(-1, keepdim=True).clamp(min=1)

    def read(self, texts: Sequence[Text]) -> Iterator[Reading]:
        encoded = self.encode(texts)
        inputs = [pieces.ids for pieces in encoded]

        def run(batch: list[int]) -> Reading:
            ids, mask = self.padded([inputs[number] for number in batch])
            output = self.run_body(self.model, input_ids=ids, attention_mask=mask, **self._wanted)
            sums, means = self._pooling([encoded[number] for number in batch])
            states = means @ torch.stack(output.hidden_states).float()
            attention = means[:, None] @ torch.cat(output.attentions, 1).float() @ sums.mT[:, None]
            return Reading(batch, self.finite(states), attention.sqrt().movedim(1, -1))

        return self.by_length(inputs, run)

    def by_token(self, model: Callable[..., Any], encoded: Sequence[Pieces]) -> Tensor:
        """[sentence, token, width]: the mean of the last layer's states over each token's pieces."""
        ids, mask = self.padded([pieces.ids for pieces in encoded])
        _, means = self._pooling(encoded)
        states: Tensor = model(input_ids=ids, attention_mask=mask).last_hidden_state.float()
        return means @ states

    def last_states(self, texts: Sequence[Text]) -> Iterator[tuple[list[int], Tensor]]:
        """Batch by batch, some sentences' places among those that were asked for, and their states by token."""
        encoded, model = self.encode(texts), partial(self.run_body, self.model)

        def run(batch: list[int]) -> tuple[list[int], Tensor]:
            return batch, self.finite(self.by_token(model, [encoded[number] for number in batch]))

        return self.by_length([pieces.ids for pieces in encoded], run)


class Tagger(Engine):
    kind = "token-classification model, which is what --tagger needs"

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        architectures = config.architectures or ()
        classifies = any(name.endswith("ForTokenClassification") for name in architectures)
        return transformers.AutoModelForTokenClassification if classifies else None

    @cached_property
    def tags(self) -> dict[int, str]:
        labels = {}
        for index, label in self.config.id2label.items():
            labels[index] = label.removeprefix("B-").removeprefix("I-")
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

        reads = []
        for pieces in encoded:
            last = len(pieces.ids) - 1
            reads.append([min(start, last) for start, _ in pieces.spans])
        labels = iter(self.finite(self.read_padded(inputs, reads, run)).argmax(-1).tolist())
        return [[tags[next(labels)] for _ in text.words] for text in texts]
