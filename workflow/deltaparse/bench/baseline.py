"""The benchmark's baseline: the paper's sampler on stock models, with the savings that its authors' code has.

All the pairs of a sentence share each batch, and no sentence's probability is computed twice. Every sentence that is
new goes through the model whole.
"""

from collections.abc import Sequence
from itertools import groupby

import numpy as np
import torch

from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.fillings import Gaps
from deltaparse.methods.delta_energy.metropolis import Pair, cropped_gaps
from deltaparse.methods.resources import Resources
from deltaparse.models.align import Integers
from deltaparse.models.device import computing_type
from deltaparse.models.masked import Read
from deltaparse.treebank.text import Matrix, Text


def _draw(log_weights: Matrix, count: int, rng: np.random.Generator) -> list[int]:
    cumulative = np.exp(log_weights - log_weights.max()).cumsum()
    drawn: list[int] = np.searchsorted(cumulative, rng.random(count) * cumulative[-1]).tolist()
    return drawn


class PlainSampler:
    def __init__(self, settings: DeltaEnergy, resources: Resources) -> None:
        self.settings, self.resources, self.tokens_run = settings, resources, 0
        self.target, self.proposal = (
            engine.load().to(computing_type(engine.device, engine.dtype))
            for engine in (resources.target, resources.proposal)
        )
        self._known: dict[str, float] = {}

    def _proposal_logits(self, chains: Sequence[Gaps], slot: int, states: Integers | None) -> list[Matrix]:
        """Over each chain's class for the slot. The other slot has its word from `states`, or else a mask."""
        engine, reads = self.resources.proposal, list[Read]()
        slots = engine.slots([(gaps.text, gaps.words) for gaps in chains])
        for number, (masked, places) in enumerate(slots):
            gaps, ids, other = chains[number], list(masked), 1 - slot
            if states is not None:
                ids[places[gaps.words[other]]] = int(gaps.classes[other].ids[states[number, other]])
            reads.append((tuple(ids), places[gaps.words[slot]]))
        inputs, mask = engine.padded([ids for ids, _ in reads])
        self.tokens_run += inputs.numel()
        logits = self.proposal(input_ids=inputs, attention_mask=mask).logits
        table = logits[range(len(reads)), [place for _, place in reads]].float().cpu().numpy()
        together = zip(table, chains, strict=True)
        return [row[gaps.classes[slot].ids].astype(np.float64) for row, gaps in together]

    def _log_probs(self, sentences: Sequence[Text]) -> Matrix:
        engine = self.resources.target
        new = {str(text): text for text in sentences if str(text) not in self._known}
        encoded = list(zip(new, engine.encode(list(new.values())), strict=True))
        encoded.sort(key=lambda entry: len(entry[1].ids))
        # Sentences of one length go together, so nothing is spent on padding.
        for length, group in groupby(encoded, key=lambda entry: len(entry[1].ids)):
            same_length, size = list(group), max(engine.batch_tokens // length, 1)
            for start in range(0, len(same_length), size):
                batch = same_length[start : start + size]
                ids = engine.tensor([pieces.ids for _, pieces in batch])
                logits = self.target(input_ids=ids[:, :-1], use_cache=False).logits
                table = logits.log_softmax(-1, dtype=torch.float32)
                totals = table.gather(-1, ids[:, 1:, None]).sum((1, 2))
                self._known.update(zip((name for name, _ in batch), totals.tolist(), strict=True))
                self.tokens_run += ids[:, :-1].numel()
        return np.array([self._known[str(text)] for text in sentences])

    def _update(
        self, chains: Sequence[Gaps], states: Integers, slot: int, temperature: float, rngs: list[np.random.Generator]
    ) -> None:
        log_qs = [logits / temperature for logits in self._proposal_logits(chains, slot, states)]
        # The tries, and last the present word.
        options = [
            [*_draw(log_q, self.settings.tries, rng), state[slot]]
            for log_q, rng, state in zip(log_qs, rngs, states, strict=True)
        ]
        sentences = [
            gaps.filled(first, word) if slot else gaps.filled(word, second)
            for gaps, (first, second), words in zip(chains, states, options, strict=True)
            for word in words
        ]
        log_ps = self._log_probs(sentences).reshape(len(chains), -1)
        by_chain = zip(states, options, log_ps, log_qs, rngs, strict=True)
        for state, words, log_p, log_q, rng in by_chain:
            log_weights = log_p - log_q[words]
            (picked,) = _draw(log_weights[:-1], 1, rng)
            weights = np.exp(log_weights - log_weights.max())
            if rng.random() * np.delete(weights, picked).sum() < weights[:-1].sum():
                state[slot] = words[picked]

    @torch.inference_mode()
    def last_states(self, pairs: Sequence[Pair]) -> Integers:
        """Where each pair's chain ends, [pairs, 2]."""
        chains = [cropped_gaps(pair, self.settings, self.resources) for pair in pairs]
        self._known = {}
        rngs, temperature = [self.resources.rng(*pair) for pair in pairs], 1.5
        both_masked = [self._proposal_logits(chains, slot, None) for slot in (0, 1)]
        states = np.transpose([list(map(np.argmax, logits)) for logits in both_masked])
        for _ in range(self.settings.steps):
            for slot in (0, 1):
                self._update(chains, states, slot, temperature, rngs)
            temperature = 0.99 * temperature + 0.01
        return states
