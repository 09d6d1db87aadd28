"""Delta-energy by the paper's multi-try Metropolis-Hastings sampler.

The chains of a batch advance together as arrays, so each update is one call to either model. Sentence probabilities,
their prefixes and proposals are remembered, which changes the cost and not the chain.
"""

from collections import defaultdict
from collections.abc import Sequence
from itertools import repeat

import numpy as np
import torch
from torch import Tensor

from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import WordClass, log_sum_exp, word_class
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.fillings import Fillings, Gaps
from deltaparse.methods.delta_energy.sweep import dependence, with_marginals
from deltaparse.methods.resources import Resources
from deltaparse.models.align import Integers
from deltaparse.models.device import send
from deltaparse.models.masked import MaskedEngine, Read
from deltaparse.models.trie import Prefixes, room_for_prefixes
from deltaparse.progress import progress
from deltaparse.treebank.text import Matrix, Text

# A sentence, and two positions in it.
Pair = tuple[Text, int, int]
CHAINS_A_BATCH = 256
_FIRST_TEMPERATURE = 1.5
_PREFIXES_A_CHAIN = 4096


def acceptance(weights: Matrix, picked: Integers, current: Matrix) -> Matrix:
    """W / (W - w(picked) + w(current)), from the logs of the weights of the tries [chains, tries] and current words."""
    reverse = weights.copy()
    reverse[np.arange(len(weights)), picked] = current
    chances: Matrix = np.exp(np.minimum(log_sum_exp(weights, 1) - log_sum_exp(reverse, 1), 0))[:, 0]
    return chances


def draw(log_weights: Matrix, uniform: Matrix) -> Integers:
    """For each row, the index that its uniform number falls on."""
    cumulative = np.exp(log_weights - log_weights.max(1, keepdims=True)).cumsum(1)
    indices: Integers = (cumulative < uniform[:, None] * cumulative[:, -1:]).sum(1)
    return indices


def gaps_of(pair: Pair, settings: DeltaEnergy, resources: Resources) -> Gaps:
    text, i, j = pair
    start = max(i - settings.margin, 0)
    first, second = (word_class(resources, text, word, pos=settings.pos) for word in (i, j))
    return Gaps(text.crop(start, j + settings.margin + 1), (i - start, j - start), (first, second))


class Sampler:
    """A chain for each pair. A chain's state is two indices, into the classes of its two slots."""

    def __init__(self, pairs: Sequence[Pair], settings: DeltaEnergy, resources: Resources) -> None:
        self.pairs, self.settings = pairs, settings
        self.gaps = [gaps_of(pair, settings, resources) for pair in pairs]
        self.proposals = Proposals(self.gaps, resources.proposal)
        target = resources.target
        capacity = min(_PREFIXES_A_CHAIN * len(pairs), room_for_prefixes(target.model.config, target.device))
        self._fillings = Fillings(self.gaps, target, Prefixes(capacity))
        self._known: dict[int, float] = {}
        largest = max(len(members.words) for gaps in self.gaps for members in gaps.classes)
        self._shape = len(pairs), largest, largest

    def log_probs(self, chain: Integers, first: Integers, second: Integers) -> Matrix:
        """Of the sentences of these states, whose indices broadcast. The model sees only those that are new."""
        keys = np.ravel_multi_index((chain, first, second), self._shape)
        distinct, places = np.unique(keys, return_inverse=True)
        values = np.fromiter(map(self._known.get, distinct.tolist(), repeat(np.nan)), float, len(distinct))
        if (new := np.isnan(values)).any():
            values[new] = self._fillings.log_probs(*np.unravel_index(distinct[new], self._shape))
            self._known.update(zip(distinct[new].tolist(), values[new].tolist(), strict=True))
        return values[places].reshape(keys.shape)

    def _update(self, states: Integers, slot: int, temperature: float, uniform: Matrix) -> None:
        """Proposals need no normaliser: it cancels in the choice among the tries and in the acceptance ratio."""
        chains = np.arange(len(states))
        for_tries, for_pick, for_acceptance = uniform[:, :-2], uniform[:, -2], uniform[:, -1]
        words, log_q = self.proposals.draw(slot, states, temperature, for_tries)  # [chains, tries + 1]
        firsts, seconds = (states[:, :1], words) if slot else (words, states[:, 1:])
        weights = self.log_probs(chains[:, None], firsts, seconds) - log_q
        tries, current = weights[:, :-1], weights[:, -1]
        picked = draw(tries, for_pick)
        accepted = for_acceptance < acceptance(tries, picked, current)
        states[accepted, slot] = words[chains, picked][accepted]

    def sample(self, rngs: Sequence[np.random.Generator]) -> Integers:
        """The kept states, [chains, samples, 2]. Each chain draws from its own generator."""
        settings, samples = self.settings, []
        states = np.column_stack([self.proposals.likeliest(slot) for slot in (0, 1)])
        temperature, bar = _FIRST_TEMPERATURE, progress(f"sampling {len(rngs)} pairs", settings.steps, interval=60)
        for step in range(1, settings.steps + 1):
            uniform = np.array([rng.random((2, settings.tries + 2)) for rng in rngs])
            for slot in (0, 1):
                self._update(states, slot, temperature, uniform[:, slot])
            temperature = 0.99 * temperature + 0.01
            if step > settings.burn_in and (step - settings.burn_in) % settings.thinning == 0:
                samples.append(states.copy())
            bar.update()
        return np.stack(samples, axis=1)

    def _summarise(self, number: int, samples: Integers, rng: np.random.Generator) -> tuple[float, float]:
        """The paper's estimate of delta-energy, and CMI.

        The samples give the marginals, and the model gives the interaction between the words that were sampled.
        CMI is that of the one joint distribution which has both.
        """
        chain, columns = np.array(number), samples.T
        (firsts, first_counts), (seconds, second_counts) = (np.unique(column, return_counts=True) for column in columns)
        table = self.log_probs(chain, firsts[:, None], seconds)
        shuffled = np.hstack([rng.permuted(columns, axis=1) for _ in range(self.settings.shuffles)])
        joint, product = (self.log_probs(chain, *states).mean() for states in (columns, shuffled))
        fitted = with_marginals(table, first_counts.astype(float), second_counts.astype(float))
        return abs(float(joint - product)), dependence(fitted).cmi

    def estimates(self, resources: Resources) -> list[tuple[float, float]]:
        """Delta-energy and CMI of each pair, under the seed of `resources`."""
        rngs = [resources.rng(*pair) for pair in self.pairs]
        samples = self.sample(rngs)
        return [self._summarise(number, samples[number], rng) for number, rng in enumerate(rngs)]


def estimate_pairs(pairs: Sequence[Pair], settings: DeltaEnergy, resources: Resources) -> list[tuple[float, float]]:
    """Delta-energy and CMI of each pair."""
    found = []
    for start in range(0, len(pairs), CHAINS_A_BATCH):
        found += Sampler(pairs[start : start + CHAINS_A_BATCH], settings, resources).estimates(resources)
    return found


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    pairs = [(text, i, j) for text in texts for i, j in text.pairs(settings.window)]
    found = iter(estimate_pairs(pairs, settings, resources))
    results = [Scores.blank(text, settings.quantities) for text in texts]
    for text, result in zip(texts, results, strict=True):
        for pair in text.pairs(settings.window):
            result.matrices["score"][pair], result.matrices["cmi"][pair] = next(found)
    return results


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
        table = self.engine.output.logits(states[self.engine.tensor([rows[read] for read in reads])])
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
