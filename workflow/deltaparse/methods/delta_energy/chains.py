"""The paper's multi-try Metropolis-Hastings chains, one for each pair of words.

The chains of a batch advance together as arrays, so each update is one call to either model. Sentence probabilities,
their prefixes and proposals are remembered, which changes the cost and not the chain.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import repeat

import numpy as np

from deltaparse.methods.candidates import log_sum_exp
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.delta_energy.fillings import Fillings, Gaps
from deltaparse.methods.delta_energy.proposals import Proposals
from deltaparse.models.align import Integers
from deltaparse.models.causal import CausalEngine
from deltaparse.models.masked import MaskedEngine
from deltaparse.models.trie import Prefixes
from deltaparse.progress import progress
from deltaparse.treebank.text import Matrix

_FIRST_TEMPERATURE = 1.5
_PREFIXES_A_CHAIN = 4096
_STEPS_DRAWN_AT_ONCE = 64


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


class Sentences:
    """The log probabilities of the sentences that some chains meet. The model sees each only once."""

    def __init__(self, gaps: Sequence[Gaps], engine: CausalEngine) -> None:
        capacity = min(_PREFIXES_A_CHAIN * len(gaps), engine.room_for_prefixes())
        self._fillings = Fillings(gaps, engine, Prefixes(capacity))
        self._known: dict[int, float] = {}
        largest = max(len(members.words) for each in gaps for members in each.classes)
        self._shape = len(gaps), largest, largest

    def log_probs(self, chain: Integers, first: Integers, second: Integers) -> Matrix:
        """Of each chain's sentence with these two words in it. The three arrays broadcast."""
        keys = np.ravel_multi_index((chain, first, second), self._shape)
        distinct, places = np.unique(keys, return_inverse=True)
        values = np.fromiter(map(self._known.get, distinct.tolist(), repeat(np.nan)), float, len(distinct))
        if (new := np.isnan(values)).any():
            values[new] = self._fillings.log_probs(*np.unravel_index(distinct[new], self._shape))
            self._known.update(zip(distinct[new].tolist(), values[new].tolist(), strict=True))
        return values[places].reshape(keys.shape)


@dataclass(frozen=True)
class Walk:
    """How far some chains have come. A state is two indices, into the classes of the chain's two slots."""

    steps: Integers  # [chains]
    states: Integers  # [chains, 2]
    samples: Integers  # [chains, samples, 2]


class Sampler:
    """A chain for each of `gaps`. Before `sample`, a saved chain may be put in its place in `walk`."""

    def __init__(
        self, gaps: Sequence[Gaps], settings: DeltaEnergy, target: CausalEngine, proposal: MaskedEngine
    ) -> None:
        self._settings = settings
        self.sentences = Sentences(gaps, target)
        self._proposals = Proposals(gaps, proposal)
        self.walk = Walk(
            steps=np.zeros(len(gaps), dtype=np.int64),
            states=np.column_stack([self._proposals.likeliest(slot) for slot in (0, 1)]),
            samples=np.zeros((len(gaps), settings.samples, 2), dtype=np.int64),
        )

    def _update(self, chains: Integers, slot: int, temperature: float, uniform: Matrix) -> None:
        """Proposals need no normaliser: it cancels in the choice among the tries and in the acceptance ratio."""
        states = self.walk.states[chains]
        for_tries, for_pick, for_acceptance = uniform[:, :-2], uniform[:, -2], uniform[:, -1]
        words, log_q = self._proposals.draw(chains, slot, states, temperature, for_tries)  # [chains, tries + 1]
        firsts, seconds = (states[:, :1], words) if slot else (words, states[:, 1:])
        weights = self.sentences.log_probs(chains[:, None], firsts, seconds) - log_q
        tries, current = weights[:, :-1], weights[:, -1]
        picked = draw(tries, for_pick)
        accepted = for_acceptance < acceptance(tries, picked, current)
        self.walk.states[chains[accepted], slot] = words[accepted, picked[accepted]]

    def _uniform_numbers(self, rngs: Sequence[np.random.Generator]) -> Iterator[Matrix]:
        """For each step, [chains, 2 slots, tries + 2]."""
        settings = self._settings
        for done in range(0, settings.steps, _STEPS_DRAWN_AT_ONCE):
            shape = min(_STEPS_DRAWN_AT_ONCE, settings.steps - done), 2, settings.tries + 2
            yield from np.stack([rng.random(shape) for rng in rngs], axis=1)

    def sample(self, rngs: Sequence[np.random.Generator], after_step: Callable[[], None] = lambda: None) -> Integers:
        """Take every chain to its end, and return the kept states, [chains, samples, 2].

        Each chain draws from its own generator, so it does not depend on the others. One that is taken up again skips
        the numbers that it has used.
        """
        settings, walk = self._settings, self.walk
        bar = progress(f"sampling {len(rngs)} pairs", settings.steps - int(walk.steps.min()), interval=60)
        temperature = _FIRST_TEMPERATURE
        for step, uniform in enumerate(self._uniform_numbers(rngs), 1):
            if len(chains := np.flatnonzero(walk.steps < step)):
                for slot in (0, 1):
                    self._update(chains, slot, temperature, uniform[chains, slot])
                walk.steps[chains] = step
                kept, steps_since = divmod(step - settings.burn_in, settings.thinning)
                if kept > 0 and not steps_since:
                    walk.samples[chains, kept - 1] = walk.states[chains]
                after_step()
                bar.update()
            temperature = 0.99 * temperature + 0.01
        return walk.samples
