"""The masked engine: every distinct input runs once, and the output layer only where it is read."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import torch
import transformers
from torch import Tensor

from deltaparse.errors import ModelError
from deltaparse.models.align import Ids, Pieces
from deltaparse.models.device import linear
from deltaparse.models.engine import Engine
from deltaparse.models.output import OutputLayer, stock_output
from deltaparse.treebank.text import Text

# An input, and the position in it whose state is wanted.
Read = tuple[Ids, int]
# Given a mask of two dimensions, transformers waits for the device to learn whether anything is padded.
_TAKE_A_READY_MASK = ("bert", "distilbert", "roberta", "xlm-roberta")


class MaskedEngine(Engine):
    kind = "masked language model, such as bert-base-cased, which is what --proposal and models.proposal need"

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        if tokenizer.mask_token_id is None:
            return None
        if config.model_type == "xlnet":
            return transformers.AutoModelForCausalLM
        return transformers.AutoModelForMaskedLM if type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING else None

    @cached_property
    def mask(self) -> int:
        return int(self.aligner.tokenizer.mask_token_id)

    def own_pieces(self) -> Ids:
        return (self.mask,)

    def prepare(self, model: Any) -> None:
        self._template = self.run_body(model, input_ids=self.tensor([[self.mask] * 2]))
        if isinstance(output := model.get_output_embeddings(), torch.nn.Linear):
            output.forward = linear(output.weight, output.bias)  # type: ignore[assignment]

    @cached_property
    def output(self) -> OutputLayer:
        model = self.model
        output = stock_output(model, self._template, self.tensor([[self.mask] * 2]))
        output.allow_tf32(self.dtype != torch.float32 and self.device.type == "cuda")
        return output

    def take_less_memory(self) -> bool:
        self.output.most_rows = max(self.output.most_rows // 2, 1)
        return super().take_less_memory()

    def hide(self, ids: Ids, positions: Iterable[int]) -> Ids:
        masked = list(ids)
        for position in positions:
            masked[position] = self.mask
        return tuple(masked)

    def slots(self, requests: Sequence[tuple[Text, Sequence[int]]]) -> list[tuple[Ids, dict[int, int]]]:
        """Inputs in which the given words are one mask each, whatever their length, and where each mask is."""
        texts = [text.substitute(dict.fromkeys(words, "a")) for text, words in requests]
        return [
            self._one_mask_each(pieces, words) for pieces, (_, words) in zip(self.encode(texts), requests, strict=True)
        ]

    def _one_mask_each(self, pieces: Pieces, words: Sequence[int]) -> tuple[Ids, dict[int, int]]:
        ids: list[int] = []
        places, done = {}, 0
        for word in sorted(words):
            start, stop = pieces.spans[word]
            ids += pieces.ids[done:start]
            places[word], done = len(ids), stop
            ids.append(self.mask)
        return (*ids, *pieces.ids[done:]), places

    def states(self, reads: Sequence[Read], layer: int = -1) -> tuple[Tensor, Mapping[Read, int]]:
        """The states [distinct reads, width] of a layer, and the row of each read."""
        states, rows = self.unchecked_states(reads, layer)
        return self.finite(states), rows

    def unchecked_states(self, reads: Sequence[Read], layer: int = -1) -> tuple[Tensor, Mapping[Read, int]]:
        """The same, without waiting for the device. The caller must check that what it makes of them is finite."""
        wanted: dict[Ids, dict[int, None]] = {}
        for ids, position in reads:
            wanted.setdefault(ids, {})[position] = None
        inputs, positions = list(wanted), [list(places) for places in wanted.values()]
        states = self.read_padded(inputs, positions, lambda batch: self._run([inputs[index] for index in batch], layer))
        distinct = ((ids, position) for ids, places in wanted.items() for position in places)
        return states, {read: row for row, read in enumerate(distinct)}

    def _run(self, inputs: Sequence[Ids], layer: int) -> Tensor:
        ids, mask = self.padded(inputs)
        options: dict[str, Any] = {"output_hidden_states": layer != -1}
        if getattr(self.config, "is_encoder_decoder", False):
            options["use_cache"] = False
        if self.config.model_type == "xlnet":
            return self._run_permuted(ids, mask, layer)
        if self.config.model_type in _TAKE_A_READY_MASK and self.model.config._attn_implementation == "sdpa":
            mask = mask.bool()[:, None, None, :]
        output = self.run_body(self.model, input_ids=ids, attention_mask=mask, **options)
        if layer == -1:
            last: Tensor = output[0]
            return last
        layers: Sequence[Tensor] = output.get("hidden_states") or output["encoder_hidden_states"]
        if not -len(layers) <= layer < len(layers):
            raise ModelError(f"{self.name} has layers 0 to {len(layers) - 1}, and no layer {layer}")
        return layers[layer]

    def _run_permuted(self, ids: Tensor, mask: Tensor, layer: int) -> Tensor:
        """XLNet hides the masked positions from all, and predicts them from its query stream."""
        if layer != -1:
            raise ModelError(f"{self.name}: only the last layer of XLNet can be read")
        hidden, length = ids == self.mask, ids.shape[1]
        output = self.run_body(
            self.model,
            input_ids=ids,
            attention_mask=mask.float(),
            perm_mask=hidden[:, None, :].expand(-1, length, -1).float(),
            target_mapping=torch.eye(length, device=self.device).expand(len(ids), -1, -1),
            use_mems=False,
        )
        states: Tensor = output[0]
        return states
