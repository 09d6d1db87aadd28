"""The masked model's proposals for many chains at once."""

from collections.abc import Iterator, Sequence
from itertools import repeat

import numpy as np
import torch
from torch import Tensor

from deltaparse.methods.delta_energy.fillings import Gaps
from deltaparse.models.align import Integers
from deltaparse.models.device import send
from deltaparse.models.masked import MaskedEngine, Read
from deltaparse.models.turns import fetch
from deltaparse.treebank.text import Matrix

# Stands for the other slot's word while that slot is masked too.
_MASKED = -1
# A whole chain asks for about 260 different inputs.
_STATES_A_CHAIN = 384


class Proposals:
    """A chain is known by its number in `pairs`, and a word by its index in the class of its slot.

    The model's final state for each input is remembered on the device. Only the words drawn come back to the host.
    """

    def __init__(self, pairs: Sequence[Gaps], engine: MaskedEngine) -> None:
        self._pairs, self._engine = pairs, engine
        self._masked = engine.slots([(gaps.text, gaps.words) for gaps in pairs])
        classes = list(dict.fromkeys(members for gaps in pairs for members in gaps.classes))
        self._class_numbers = np.array([[classes.index(members) for members in gaps.classes] for gaps in pairs])
        self._columns = [engine.tensor(members.ids) for members in classes]
        self._shape = len(pairs), 2, 1 + max(len(members.ids) for members in classes)
        self._capacity = _STATES_A_CHAIN * len(pairs)
        self._states: Tensor | None = None
        self._rows: dict[int, int] = {}

    def _read(self, chain: int, slot: int, other: int) -> Read:
        gaps, (masked, places) = self._pairs[chain], self._masked[chain]
        ids = list(masked)
        if other != _MASKED:
            ids[places[gaps.words[1 - slot]]] = int(gaps.classes[1 - slot].ids[other])
        return tuple(ids), places[gaps.words[slot]]

    @torch.inference_mode()
    def _states_of(self, chains: Integers, slot: int, others: Integers) -> Tensor:
        """[chains, width]. The model sees only the inputs that are new."""
        if len(self._rows) + len(chains) > self._capacity:
            self._rows.clear()
        keys = np.ravel_multi_index((chains, np.full_like(chains, slot), others - _MASKED), self._shape)
        rows = np.fromiter(map(self._rows.get, keys.tolist(), repeat(-1)), np.int64, len(keys))
        if len(new := np.flatnonzero(rows < 0)):
            reads = list(map(self._read, chains[new].tolist(), repeat(slot), others[new].tolist()))
            states, places = self._engine.unchecked_states(reads)
            if self._states is None:
                self._states = states.new_empty((self._capacity, states.shape[1]))
            start = len(self._rows)
            self._states[start : start + len(new)] = states[self._engine.tensor([places[read] for read in reads])]
            rows[new] = start + np.arange(len(new))
            self._rows.update(zip(keys[new].tolist(), rows[new].tolist(), strict=True))
        assert self._states is not None
        return self._states[self._engine.tensor(rows)]

    def _by_class(self, chains: Integers, slot: int, others: Integers) -> Iterator[Tensor]:
        """For chains that are sorted by their slot's class: each class's logits, [its chains, its words]."""
        logits = self._engine.output.logits(self._states_of(chains, slot, others))
        numbers, sizes = np.unique(self._class_numbers[chains, slot], return_counts=True)
        for number, part in zip(numbers.tolist(), logits.split(sizes.tolist()), strict=True):
            yield part.index_select(1, self._columns[number])

    def likeliest(self, slot: int) -> Integers:
        """Each chain's likeliest word for the slot, with both slots masked."""
        order = self._class_numbers[:, slot].argsort(kind="stable")
        words = [logits.argmax(1) for logits in self._by_class(order, slot, np.full_like(order, _MASKED))]
        return fetch(torch.cat(words))[order.argsort()]

    def draw(
        self, chains: Integers, slot: int, states: Integers, temperature: float, uniform: Matrix
    ) -> tuple[Integers, Matrix]:
        """A word for each of `uniform` [chains, tries], and then the present word of `states` [chains, 2].

        Returns those words and their log q, which lacks its normaliser. Both are [chains, tries + 1].
        """
        engine = self._engine
        exact = torch.float32 if engine.device.type == "mps" else torch.float64
        order = self._class_numbers[chains, slot].argsort(kind="stable")
        by_class = list(self._by_class(chains[order], slot, states[order, 1 - slot]))
        sizes = list(map(len, by_class))
        points = send(torch.from_numpy(uniform[order]).to(exact), engine.device).split(sizes)
        presents = engine.tensor(states[order, slot, None]).split(sizes)

        words, log_qs = [], []
        for logits, point, present in zip(by_class, points, presents, strict=True):
            log_q = logits.to(exact) / temperature
            cumulative = log_q.softmax(1).cumsum(1)
            # After an overflow the search ends past the last word. The check below reports it.
            drawn = torch.searchsorted(cumulative, point * cumulative[:, -1:]).clamp_(max=logits.shape[1] - 1)
            words.append(torch.cat([drawn, present], 1))
            log_qs.append(log_q.gather(1, words[-1]))
        both = fetch(torch.stack([torch.cat(words).to(exact), torch.cat(log_qs)]))
        engine.require_finite(both)
        found_words, found_log_qs = both[:, order.argsort()]
        return found_words.astype(np.int64), found_log_qs
