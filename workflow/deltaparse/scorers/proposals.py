"""The sampler's proposals: the masked model's distribution at one gap, given the word in the other."""

from collections import defaultdict
from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor

from deltaparse.models.align import Integers
from deltaparse.models.device import send
from deltaparse.models.masked import MaskedEngine, Read
from deltaparse.scorers.base import Matrix
from deltaparse.scorers.candidates import WordClass
from deltaparse.scorers.fillings import Gaps

_REMEMBERED_LOGITS = 250_000_000


class Proposals:
    """Logits stay on the model's device, and are remembered there. Only the words drawn come back to the host."""

    def __init__(self, pairs: Sequence[Gaps], engine: MaskedEngine) -> None:
        self.pairs, self.engine = pairs, engine
        self._masked = engine.slots([(gaps.text, gaps.words) for gaps in pairs])
        self._logits: dict[tuple[Read, WordClass], Tensor] = {}
        self._size = 0
        # For each slot, the pairs whose gap there has each class.
        self._groups: list[dict[WordClass, list[int]]] = [defaultdict(list), defaultdict(list)]
        for number, gaps in enumerate(pairs):
            for groups, members in zip(self._groups, gaps.classes, strict=True):
                groups[members].append(number)
        self._columns = {members: engine.tensor(members.ids) for groups in self._groups for members in groups}

    def reads(self, slot: int, others: Integers | None) -> list[Read]:
        """Each pair's input for one slot, with the other filled by these words or else masked too."""
        reads = []
        for number, (gaps, (masked, places)) in enumerate(zip(self.pairs, self._masked, strict=True)):
            ids = list(masked)
            if others is not None:
                ids[places[gaps.words[1 - slot]]] = int(gaps.classes[1 - slot].ids[others[number]])
            reads.append((tuple(ids), places[gaps.words[slot]]))
        return reads

    def _by_class(self, slot: int, others: Integers | None) -> list[tuple[list[int], Tensor]]:
        """For each class, its pairs and their logits [pairs, words of the class]."""
        if self._size > _REMEMBERED_LOGITS:
            self._logits, self._size = {}, 0
        reads, groups = self.reads(slot, others), self._groups[slot]
        new = {
            members: [reads[number] for number in numbers if (reads[number], members) not in self._logits]
            for members, numbers in groups.items()
        }
        if any(new.values()):
            self._learn({members: asked for members, asked in new.items() if asked})
        return [
            (numbers, torch.stack([self._logits[reads[number], members] for number in numbers]))
            for members, numbers in groups.items()
        ]

    def _learn(self, new: dict[WordClass, list[Read]]) -> None:
        reads = [read for asked in new.values() for read in asked]
        states, rows = self.engine.states(reads)
        table = self.engine.head.logits(states[self.engine.tensor([rows[read] for read in reads])])
        for (members, asked), part in zip(new.items(), table.split(list(map(len, new.values()))), strict=True):
            logits = part.index_select(1, self._columns[members])
            self._logits.update(zip(((read, members) for read in asked), logits.unbind(), strict=True))
            self._size += logits.numel()

    def likeliest(self, slot: int) -> Integers:
        """Each pair's likeliest word for the slot, with both gaps masked."""
        words = np.zeros(len(self.pairs), dtype=np.int64)
        for numbers, logits in self._by_class(slot, None):
            words[numbers] = logits.argmax(1).cpu().numpy()
        return words

    def draw(self, slot: int, states: Integers, temperature: float, uniform: Matrix) -> tuple[Integers, Matrix]:
        """A word for each of `uniform` [pairs, tries], then the present word; and log q of them, unnormalised."""
        device = self.engine.device
        exact = torch.float32 if device.type == "mps" else torch.float64
        groups = self._by_class(slot, states[:, 1 - slot])
        order, sizes = np.concatenate([numbers for numbers, _ in groups]), [len(numbers) for numbers, _ in groups]
        points = send(torch.from_numpy(uniform[order]).to(exact), device).split(sizes)
        presents = self.engine.tensor(states[order, slot, None]).split(sizes)

        words, log_qs = [], []
        for (_, logits), point, present in zip(groups, points, presents, strict=True):
            log_q = logits.to(exact) / temperature
            cumulative = log_q.softmax(1).cumsum(1)
            words.append(torch.cat([torch.searchsorted(cumulative, point * cumulative[:, -1:]), present], 1))
            log_qs.append(log_q.gather(1, words[-1]))
        by_pair = order.argsort()
        return torch.cat(words).cpu().numpy()[by_pair], torch.cat(log_qs).cpu().numpy()[by_pair]
