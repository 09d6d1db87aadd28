"""The paper's sampler written plainly, as the benchmark's baseline: stock models, whole sentences, no reuse."""

from typing import Any

import numpy as np
import torch

from deltaparse.config.scorers import DeltaEnergy
from deltaparse.scorers.base import Resources
from deltaparse.scorers.metropolis import Chain, acceptance, draw


class PlainSampler:
    def __init__(self, resources: Resources) -> None:
        self.resources, self.tokens_run = resources, 0
        self.target, self.proposal = resources.target.load(), resources.proposal.load()

    @torch.inference_mode()
    def update(self, chain: Chain, slot: int, temperature: float, tries: int, current: float) -> float:
        """One update of one slot. `current` is the log probability of the chain's sentence; the new one is returned."""
        engine, (ids, place) = self.resources.target, chain.question(slot)
        logits = self.proposal(input_ids=engine.tensor([ids])).logits[0, place]
        log_q = logits.cpu().numpy()[chain.classes[slot].ids].astype(np.float64) / temperature
        words = draw(log_q, tries, chain.rng)
        log_p = self.log_probs(chain, [chain.moved(slot, word) for word in words])
        self.tokens_run += len(ids)
        weights = log_p - log_q[words]
        (picked,) = draw(weights, 1, chain.rng)
        if chain.rng.random() >= acceptance(weights, picked, current - log_q[chain.state[slot]]):
            return current
        chain.state = chain.moved(slot, words[picked])
        return float(log_p[picked])

    @torch.inference_mode()
    def log_probs(self, chain: Chain, states: list[tuple[int, int]]) -> Any:
        engine = self.resources.target
        ids, mask = engine.padded([pieces.ids for pieces in engine.encode(list(map(chain.sentence, states)))])
        table = self.target(input_ids=ids, attention_mask=mask, use_cache=False).logits[:, :-1].log_softmax(-1)
        self.tokens_run += ids.numel()
        return (table.gather(-1, ids[:, 1:, None])[..., 0] * mask[:, 1:]).sum(1).cpu().numpy().astype(np.float64)

    def run(self, chain: Chain, steps: int, settings: DeltaEnergy) -> None:
        current, temperature = float(self.log_probs(chain, [chain.state])[0]), 1.5
        for _ in range(steps):
            for slot in (0, 1):
                current = self.update(chain, slot, temperature, settings.tries, current)
            temperature = 0.99 * temperature + 0.01
