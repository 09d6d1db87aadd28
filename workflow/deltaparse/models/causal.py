"""The causal engine: every distinct prefix of a set of sequences goes through the model once."""

from collections.abc import Sequence
from functools import cached_property
from itertools import accumulate
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor

from deltaparse.errors import InputError, ModelError
from deltaparse.models.align import Ids, Pieces
from deltaparse.models.engine import Engine
from deltaparse.models.head import Head, LinearHead
from deltaparse.models.kernels import accelerate
from deltaparse.models.trie import BLOCK, Pack, Trie, attending_to
from deltaparse.progress import log

Floats = NDArray[np.float64]


class CausalEngine(Engine):
    kind = "causal language model, such as gpt2, which is what --target and models.target need"
    packs: bool
    _head: Head

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        encoder = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING and not getattr(config, "is_decoder", False)
        causal = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING and config.model_type != "xlnet"
        return transformers.AutoModelForCausalLM if causal and not encoder else None

    @cached_property
    def bos(self) -> int:
        tokenizer = self.aligner.tokenizer
        for token in (tokenizer.bos_token_id, tokenizer.eos_token_id, self.config.bos_token_id):
            if token is not None:
                return int(token)
        raise ModelError(f"{self.name} has no token to start a text with")

    @property
    def head(self) -> Head:
        _ = self.model
        return self._head

    def frame(self, left: Ids, pieces: Pieces) -> Pieces:
        return pieces.framed([self.bos, *left])

    def prepare(self, model: Any) -> None:
        """Compare the shortcuts with a plain call, and give up those that this architecture does not allow."""
        size = model.get_input_embeddings().num_embeddings
        probes = [tuple(token % size for token in probe) for probe in ((4, 5, 6, 7), (4, 5, 8, 9), (4, 10, 11, 6))]
        ids = self.tensor(probes)
        expected = model(input_ids=ids).logits.log_softmax(-1).flatten(0, 1)

        def agrees(head: Head, states: Tensor) -> bool:
            return torch.allclose(head.logits(states).log_softmax(-1), expected, atol=2e-3, rtol=1e-4)

        wanted, self.dtype = self.dtype, torch.float32
        plain = self.run_body(model, input_ids=ids)[0].flatten(0, 1)
        output = model.get_output_embeddings()
        self._head = LinearHead(output.weight, output.bias)
        if not agrees(self._head, plain):
            self._head = Head(lambda states: _through_own_head(model, ids[:1, :1], states))
            if not agrees(self._head, plain):
                raise ModelError(f"{self.name}: the output head of a {self.config.model_type} model is not supported")
        trie = Trie(probes)
        try:
            self.packs = agrees(self._head, self._packed(model, trie, 0, len(trie))[self.tensor(trie.paths).flatten()])
        except (RuntimeError, TypeError, ValueError, KeyError, IndexError):
            self.packs = False
        # Such models mask by place in the input, which a short probe cannot show.
        self.packs &= self.config.model_type not in ("gpt_neo", "llama4_text")
        if not self.packs:
            log.warning("%s cannot share prefixes, so it runs in padded batches, which is slower", self.name)
        self.dtype, self.tokens_run, self._head.rows_run = wanted, 0, 0
        accelerate(model.base_model, self.dtype)

    def _packed(self, model: Any, trie: Trie, start: int, stop: int) -> Tensor:
        pack = Pack.of(trie, start, stop, self.device)
        with attending_to(pack, model.config):
            output = self.run_body(model, input_ids=pack.tokens, position_ids=pack.depths, use_cache=False)
        states: Tensor = output[0][0, pack.wanted].float()
        return states

    def states(self, sequences: Sequence[Ids]) -> tuple[Tensor, list[list[int]]]:
        """States [nodes, width] and paths: `states[paths[k][t]]` predicts what follows `sequences[k][: t + 1]`."""
        model, trie = self.model, Trie(sequences)
        if (longest := max(map(len, sequences))) > self.limit:
            raise InputError(f"with a substitute, a sentence makes {longest} pieces; {self.name} takes {self.limit}")
        if self.packs:

            def size(start: int) -> int:
                """Equal packs of whole blocks, so that the last is not a small and slow one."""
                above, left = int(trie.depths[start]), len(trie) - start
                even = -(-left // -(-left // self.batch_tokens))
                return even + -(even + above) % BLOCK

            parts = self.in_batches(len(trie), size, lambda start, stop: self._packed(model, trie, start, stop))
            return torch.cat(list(parts)), trie.paths
        inputs, reads, covered = [], [], 0
        for index in sorted(range(len(sequences)), key=sequences.__getitem__):
            if new := [at for at, node in enumerate(trie.paths[index]) if node >= covered]:
                inputs.append(sequences[index])
                reads.append(new)
                covered += len(new)
        return self.states_hiding(inputs, [()] * len(inputs), reads), trie.paths

    def states_hiding(
        self, inputs: Sequence[Ids], hidden: Sequence[Sequence[int]], reads: Sequence[Sequence[int]]
    ) -> Tensor:
        """The states at `reads[k]` when no position of input k may attend to those in `hidden[k]`."""

        def run(batch: list[int]) -> Tensor:
            ids, mask = self.padded([inputs[index] for index in batch])
            options = {}
            if cells := [(row, at) for row, index in enumerate(batch) for at in hidden[index]]:
                mask[self.tensor(cells).unbind(1)] = 0
                options["position_ids"] = torch.arange(ids.shape[1], device=self.device).expand_as(ids)
            states: Tensor = self.run_body(self.model, input_ids=ids, attention_mask=mask, use_cache=False, **options)[
                0
            ]
            return states

        return self.read_padded(inputs, reads, run)

    def log_probs(
        self, sequences: Sequence[Ids], alternatives: Sequence[tuple[int, int, Sequence[int]]] = ()
    ) -> tuple[list[Floats], Floats]:
        """For each sequence, the log probability of its first t + 1 tokens at [t]; the first token is given.

        An alternative (k, t, pieces) asks for each piece's log probability in place t of sequence k. These come
        second, joined in one array. A last token needs no node unless an alternative follows it.
        """
        needed = [max(len(sequence) - 1, 1) for sequence in sequences]
        for index, place, _ in alternatives:
            needed[index] = max(needed[index], place)
        states, paths = self.states([sequence[:count] for sequence, count in zip(sequences, needed, strict=True)])
        rows = [node for path, sequence in zip(paths, sequences, strict=True) for node in path[: len(sequence) - 1]]
        pieces = [token for sequence in sequences for token in sequence[1:]]
        for index, place, others in alternatives:
            rows += [paths[index][place - 1]] * len(others)
            pieces += others
        values = self.head.log_probs(states, self.tensor(rows), self.tensor(pieces)).cpu().numpy().astype(np.float64)
        *own, rest = np.split(values, list(accumulate(len(sequence) - 1 for sequence in sequences)))
        return [np.concatenate([[0], part.cumsum()]) for part in own], rest


def _through_own_head(model: Any, dummy: Tensor, states: Tensor) -> Tensor:
    """Feed `states` to the model's output layer, keeping whatever scaling the model applies after it."""
    with model.get_output_embeddings().register_forward_pre_hook(lambda *_: states[None]), torch.inference_mode():
        logits: Tensor = model(input_ids=dummy).logits[0]
    return logits
