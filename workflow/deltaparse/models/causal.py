"""The causal engine: every distinct prefix of a set of sequences goes through the model once."""

import re
from collections import defaultdict
from collections.abc import Sequence
from copy import copy
from functools import cached_property, partial
from math import ceil
from typing import Any

import numpy as np
import torch
import transformers
from numpy.typing import NDArray
from torch import Tensor

from deltaparse.errors import InputError, ModelError
from deltaparse.models.align import PAD, Ids, Integers, Pieces, SpacedAligner, as_rows
from deltaparse.models.device import spare_bytes
from deltaparse.models.engine import CPU, Engine
from deltaparse.models.output import LinearOutput, OutputLayer, stock_output
from deltaparse.models.trie import BLOCK, Pack, Prefixes, Recall, Trie, attending_to, trie_attention
from deltaparse.models.turns import fetch
from deltaparse.progress import log

Floats = NDArray[np.float64]
# A store, and for each row the length of a prefix that is worth keeping there for later calls.
Keep = tuple[Prefixes, Integers]
_MARKS_A_TURN = re.compile(r"im_start|im_end|eot_id|_of_turn|<\|end\|>")


class CausalEngine(Engine):
    kind = "causal language model, such as gpt2, which is what --target and models.target need"
    packs: bool
    _head: OutputLayer

    @classmethod
    def auto_class(cls, config: Any, tokenizer: Any) -> Any:
        has_a_masked_form = type(config) in transformers.MODEL_FOR_MASKED_LM_MAPPING
        encoder = has_a_masked_form and not getattr(config, "is_decoder", False)
        has_a_causal_form = type(config) in transformers.MODEL_FOR_CAUSAL_LM_MAPPING
        causal = has_a_causal_form and config.model_type != "xlnet"
        return transformers.AutoModelForCausalLM if causal and not encoder else None

    @cached_property
    def bos(self) -> int:
        """The piece from which a text starts. For a chat model it is its base model's, and no mark of a turn."""
        tokenizer = self.aligner.tokenizer
        in_config = getattr(self.config, "bos_token_id", None)
        # A config may keep its architecture's default, which in this vocabulary is an ordinary piece.
        special_in_config = in_config if in_config in tokenizer.added_tokens_decoder else None
        end_of_text = tokenizer.get_added_vocab().get("<|endoftext|>")
        starts = [tokenizer.bos_token_id, special_in_config]
        ends = [tokenizer.eos_token_id, end_of_text]
        candidates = [*starts, *ends, in_config]
        known = [int(piece) for piece in candidates if piece is not None]
        if not known:
            raise ModelError(f"{self.name} has no token to start a text with")
        written = {piece: tokenizer.convert_ids_to_tokens(piece) or "" for piece in known}
        plain = [piece for piece in known if not _MARKS_A_TURN.search(written[piece])]
        return (plain or known)[0]

    @property
    def first_piece(self) -> str:
        """`bos` as it is written."""
        return str(self.aligner.tokenizer.convert_ids_to_tokens(self.bos))

    @property
    def started_otherwise_before(self) -> bool:
        """Whether scores that were stored up to release 0.3.0 have another first piece, and so cannot be reused."""
        tokenizer = self.aligner.tokenizer
        in_config = getattr(self.config, "bos_token_id", None)
        before = (tokenizer.bos_token_id, tokenizer.eos_token_id, in_config)
        return self.bos != next((piece for piece in before if piece is not None), None)

    @cached_property
    def opening(self) -> Ids:
        """What stands before every text."""
        return (self.bos,)

    @cached_property
    def own_opening(self) -> Ids:
        """The special pieces that the tokeniser itself puts before a text. GPT-2's has none, and OPT's has one."""
        tokenizer = self.aligner.tokenizer
        framed = tokenizer.encode("a", add_special_tokens=True)
        bare = tokenizer.encode("a", add_special_tokens=False)
        return tuple(framed[: framed.index(bare[0])])

    @cached_property
    def with_own_opening(self) -> "CausalEngine":
        """The same model, with `own_opening` before each text. If that is empty, the first piece is not scored."""
        _ = self.model
        engine = copy(self)
        engine.opening = self.own_opening
        return engine

    @cached_property
    def on_bare_tokens(self) -> "CausalEngine":
        """As `with_own_opening`, and reading tokens joined by spaces."""
        engine = copy(self.with_own_opening)
        engine.aligner = SpacedAligner(self.aligner.tokenizer)
        return engine

    def room_for_prefixes(self) -> int:
        """How many prefixes one piece of work may keep."""
        shape = self.model.config.get_text_config()
        key_bytes = torch.float32.itemsize if self.device.type == "cpu" else self.dtype.itemsize
        # Each layer's key and value, and the final state in float32.
        bytes_a_dimension = 2 * shape.num_hidden_layers * key_bytes + torch.float32.itemsize
        bytes_each = shape.hidden_size * bytes_a_dimension
        return int(spare_bytes(self.device) // bytes_each)

    @property
    def output(self) -> OutputLayer:
        _ = self.model
        return self._head

    def take_less_memory(self) -> bool:
        self.output.most_rows = max(self.output.most_rows // 2, 1)
        return super().take_less_memory()

    def frame(self, left: Ids, pieces: Pieces) -> Pieces:
        return pieces.framed([*self.opening, *left])

    def examine(self, model: Any) -> None:
        """Compare the shortcuts with a plain call, and give up those that this architecture does not allow."""
        size = model.get_input_embeddings().num_embeddings
        branching = (4, 5, 6, 7), (4, 5, 8, 9), (4, 10, 6, 7)
        probes = [tuple(token % size for token in probe) for probe in branching]
        ids = torch.tensor(probes)
        host = copy(self)
        host.device, host.dtype = CPU, torch.float32
        expected = model(input_ids=ids).logits.log_softmax(-1).flatten(0, 1)
        host.finite(expected.exp())
        plain = host.run_body(model, input_ids=ids, use_cache=False)[0].flatten(0, 1)

        def agrees(output: OutputLayer, states: Tensor) -> bool:
            found = output.logits(states).log_softmax(-1)
            return torch.allclose(found, expected, atol=2e-3, rtol=1e-4)

        output = host._output_layer(model, is_linear=True)
        self._has_linear_output = agrees(output, plain)
        if not self._has_linear_output:
            output = host._output_layer(model, is_linear=False)
            if not agrees(output, plain):
                raise ModelError(f"{self.name}: the output layer of a {self.config.model_type} model is not supported")
        trie = Trie(as_rows(probes))
        try:
            with trie_attention(model.config):
                packed = host._packed(model, trie, Recall.nothing(trie), 0, len(trie))
            self.packs = agrees(output, packed[trie.paths.flatten()])
        except (RuntimeError, TypeError, ValueError, KeyError, IndexError):
            self.packs = False
        # Such models mask by place in the input, which a short probe cannot show.
        self.packs &= self.config.model_type not in ("gpt_neo", "llama4_text")
        if not self.packs:
            log.warning("%s cannot share prefixes, so it runs in padded batches, which is slower", self.name)

        # The first and the last probe differ only in their second piece.
        first, _, last = host._run_hiding(model, probes, [(1,)] * len(probes))[:, 2:]
        self._can_hide = torch.allclose(first, last, atol=1e-3)

    def _output_layer(self, model: Any, *, is_linear: bool) -> OutputLayer:
        if is_linear:
            layer = model.get_output_embeddings()
            return LinearOutput(layer.weight, layer.bias)
        ids = self.tensor([[0]])
        return stock_output(model, self.run_body(model, input_ids=ids, use_cache=False), ids)

    def prepare(self, model: Any) -> None:
        self._head = self._output_layer(model, is_linear=self._has_linear_output)
        self._head.allow_tf32(self.dtype != torch.float32 and self.device.type == "cuda")
        if isinstance(self._head, LinearOutput) and self._head.tf32:
            # The model's own output layer is never called again, so its matrix need not be kept beside the centred one.
            centred = torch.nn.Parameter(self._head.weight, requires_grad=False)
            model.get_output_embeddings().weight = centred
        if isinstance(self._head, LinearOutput) and self.type_that_runs == "int8":
            self._head.normalise_in_int8(self._typical_states(model))

    def _typical_states(self, model: Any) -> Tensor:
        """Final states for random text, which is always the same. Most vocabularies list their common pieces first."""
        common = min(self.config.vocab_size, 5000)
        ids = np.random.default_rng(0).integers(common, size=(8, min(16, self.limit)))
        states: Tensor = self.run_body(model, input_ids=self.tensor(ids), use_cache=False)[0]
        return states[:, 1:].flatten(0, 1)

    def _can_pack(self, trie: Trie) -> bool:
        """Attention along a trie knows no window, so text that is longer than a model's runs in padded batches."""
        _ = self.model  # loading it shows whether it packs
        reach = getattr(self.config, "sliding_window", None) or self.limit
        return self.packs and trie.depths.max() < reach

    def _packed(self, model: Any, trie: Trie, recall: Recall, start: int, stop: int) -> Tensor:
        pack = Pack.of(trie, recall.new[start:stop], recall.known, self.device)
        inputs = {"input_ids": pack.tokens, "position_ids": pack.positions}
        with attending_to(pack, recall.for_attention(pack)):
            output = self.run_body(model, **inputs, use_cache=False)
        states: Tensor = output[0][0, pack.wanted].float()
        return states

    def states(self, sequences: Sequence[Ids]) -> tuple[Tensor, Integers]:
        """States [nodes, width] and paths: `states[paths[k, t]]` predicts what follows `sequences[k][: t + 1]`."""
        trie = Trie(as_rows(sequences))
        return self.finite(torch.cat(self._new_states(trie, Recall.nothing(trie)))), trie.paths

    def _new_states(self, trie: Trie, recall: Recall) -> list[Tensor]:
        """The states of the nodes that are not known, a pack at a time."""
        model, longest = self.model, int(trie.depths.max()) + 1
        if longest > self.limit:
            raise InputError(f"with a substitute, a sentence makes {longest} pieces; {self.name} takes {self.limit}")
        if not self._can_pack(trie):
            return [self._padded_states(trie)]
        size = partial(self._pack_size, trie, recall)
        run = partial(self._packed, model, trie, recall)
        with trie_attention(model.config):
            return list(self.in_batches(len(recall.new), size, run))

    def _pack_size(self, trie: Trie, recall: Recall, start: int) -> int:
        """Equal packs of whole blocks, so that the last is not a small and slow one."""
        first, nodes_left = recall.new[start], len(recall.new) - start
        packs_left = ceil(nodes_left / self.batch_tokens)
        above = trie.paths[trie.owners[first], : trie.depths[first]]
        ancestors = int((~recall.known[above]).sum())
        blocks = ceil((ancestors + ceil(nodes_left / packs_left)) / BLOCK)
        return blocks * BLOCK - ancestors

    def _padded_states(self, trie: Trie) -> Tensor:
        """For a model that cannot attend along a trie: each node is read from the row that owns it."""
        depths_by_row: dict[int, list[int]] = defaultdict(list)
        for row, depth in zip(trie.owners.tolist(), trie.depths.tolist(), strict=True):
            depths_by_row[row].append(depth)
        lengths = {row: depths[-1] + 1 for row, depths in depths_by_row.items()}
        inputs = [tuple(trie.rows[row, :length].tolist()) for row, length in lengths.items()]
        return self.states_hiding(inputs, [()] * len(inputs), list(depths_by_row.values()))

    def states_hiding(
        self, inputs: Sequence[Ids], hidden: Sequence[Sequence[int]], reads: Sequence[Sequence[int]]
    ) -> Tensor:
        """The states at `reads[k]` when no position of input k may attend to those in `hidden[k]`."""

        model = self.model
        if any(hidden) and not self._can_hide:
            raise ModelError(
                f"{self.name} (a {self.config.model_type} model) cannot hide a word, which causal PMI needs"
            )

        def run(batch: list[int]) -> Tensor:
            its_inputs = [inputs[index] for index in batch]
            its_hidden = [hidden[index] for index in batch]
            return self._run_hiding(model, its_inputs, its_hidden)

        return self.finite(self.read_padded(inputs, reads, run))

    def _run_hiding(self, model: Any, inputs: Sequence[Ids], hidden: Sequence[Sequence[int]]) -> Tensor:
        ids, mask = self.padded(inputs)
        options = {}
        if cells := [(row, at) for row, places in enumerate(hidden) for at in places]:
            mask[self.tensor(cells).unbind(1)] = 0
            options["position_ids"] = torch.arange(ids.shape[1], device=self.device).expand_as(ids)
        output = self.run_body(model, input_ids=ids, attention_mask=mask, use_cache=False, **options)
        states: Tensor = output[0]
        return states

    def log_probs(
        self,
        sequences: Sequence[Ids],
        alternatives: Sequence[tuple[int, int, Sequence[int] | Integers]] = (),
        keep: Prefixes | None = None,
    ) -> tuple[list[Floats], Floats]:
        """For each sequence, the log probability of its first t + 1 tokens at [t]; the first token is given.

        An alternative (k, t, pieces) asks for each piece's log probability in place t of sequence k. These come
        second, joined in one array. A last token needs no node unless an alternative follows it.
        """
        last_places = [max(len(sequence) - 1, 1) for sequence in sequences]
        needed = list(last_places)
        for index, place, _ in alternatives:
            needed[index] = max(needed[index], place)
        contexts = [sequence[:count] for sequence, count in zip(sequences, needed, strict=True)]
        trie = Trie(as_rows(contexts))

        # Each sequence's last piece is asked for as one more alternative, before the others.
        lasts = [(index, last_places[index], ids[-1:]) for index, ids in enumerate(sequences)]
        indices, places, others = zip(*lasts, *alternatives, strict=True)
        nodes = trie.paths[indices, np.array(places) - 1].repeat(list(map(len, others)))
        pieces = np.concatenate(others).astype(np.int64)
        by_node, asked = self._walk(trie, (keep, np.array(needed)) if keep else None, nodes, pieces)

        running = []
        for sequence, path, of_last in zip(sequences, trie.paths, asked, strict=False):
            before_last = by_node[path[: len(sequence) - 1]]
            steps = np.append(before_last, of_last) if len(sequence) > 1 else np.zeros(1)
            running.append(steps.cumsum())
        return running, asked[len(sequences) :]

    def steps(self, sequences: Sequence[Ids], endings: Ids) -> list[tuple[Floats, Floats]]:
        """Two arrays for each sequence, with a value for each place.

        The first has the log probability of the piece there, which is 0 for the first piece. The second has that of one
        of `endings` coming next.
        """
        trie = Trie(as_rows(sequences))
        # Each node but a root is predicted by the node before it.
        children = np.flatnonzero(trie.depths > 0)
        parents = trie.paths[trie.owners[children], trie.depths[children] - 1]
        of_pieces, of_endings = np.zeros(len(trie)), np.zeros(len(trie))
        members = self.tensor(endings)
        start = 0
        for states in self._new_states(trie, Recall.nothing(trie)):
            stop = start + len(states)
            are_here = (parents >= start) & (parents < stop)
            rows = self.tensor(parents[are_here] - start)
            pieces = self.tensor(trie.tokens[children[are_here]])
            found, masses = self.output.log_probs_and_mass(states, rows, pieces, members)
            of_pieces[children[are_here]], of_endings[start:stop] = fetch(found), fetch(masses)
            start = stop
        self.require_finite(of_pieces + of_endings)
        paths = [path[: len(ids)] for path, ids in zip(trie.paths, sequences, strict=True)]
        return [(of_pieces[path], of_endings[path]) for path in paths]

    def totals(self, rows: Integers, keep: Keep | None = None) -> Floats:
        """The log probability of each padded row, given its first token. It takes no Python step for each row."""
        every_row = np.arange(len(rows))
        last = (rows != PAD).sum(1) - 1
        # Nothing is predicted from a last token, so it needs no node.
        contexts = rows.copy()
        contexts[every_row, last] = PAD
        contexts[:, 0] = rows[:, 0]
        trie = Trie(contexts)
        before_last = trie.paths[every_row, np.maximum(last - 1, 0)]
        by_node, of_last = self._walk(trie, keep, before_last, rows[every_row, last])
        before_the_last = by_node[trie.paths].sum(1, where=trie.paths != PAD)
        result: Floats = before_the_last + np.where(last > 0, of_last, 0)
        return result

    def _walk(self, trie: Trie, keep: Keep | None, nodes: Integers, pieces: Integers) -> tuple[Floats, Floats]:
        """The log probability of every node's own piece, and of each of `pieces` after its node in `nodes`."""
        if keep and self._can_pack(trie):
            prefixes, lengths = keep
            recall = prefixes.recall(trie, lengths)
        else:
            recall = Recall.nothing(trie)
        children = recall.new[trie.depths[recall.new] > 0]
        parents = trie.paths[trie.owners[children], trie.depths[children] - 1]
        states, places = recall.states(self._new_states(trie, recall), np.hstack([parents, nodes]))
        wanted = np.hstack([trie.tokens[children], pieces])
        values = fetch(self.output.log_probs(states, self.tensor(places), self.tensor(wanted)))
        self.require_finite(values)

        by_node = np.zeros(len(trie))
        by_node[children] = values[: len(children)]
        return recall.with_known_log_probs(by_node), values[len(children) :].astype(np.float64)
