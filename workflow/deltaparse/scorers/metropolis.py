"""Delta-energy by the paper's multi-try Metropolis-Hastings sampler.

All pairs of a batch advance together, so each update is one call to either model. Sentence probabilities and
proposals are remembered, which changes the cost and not the chain.
"""

from collections import OrderedDict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from deltaparse.config.scorers import DeltaEnergy
from deltaparse.models.align import Ids
from deltaparse.models.masked import Read
from deltaparse.progress import Progress
from deltaparse.scorers.base import Matrix, Resources, Scores
from deltaparse.scorers.candidates import WordClass, word_class
from deltaparse.scorers.joint import dependence, log_sum_exp, with_marginals
from deltaparse.treebank.text import Text

# Indices into the two slots' classes.
State = tuple[int, int]
CHAINS_A_BATCH = 256
_SENTENCES_A_CALL = 4096
_REMEMBERED_LOGITS = 250_000_000


@dataclass(eq=False)
class Chain:
    """The sampler of one pair of words."""

    text: Text
    words: tuple[int, int]
    classes: tuple[WordClass, WordClass]
    masked: Ids
    places: tuple[int, int]
    rng: np.random.Generator
    state: State = (0, 0)
    samples: list[State] = field(default_factory=list)
    log_p: dict[State, float] = field(default_factory=dict)

    @classmethod
    def of(cls, text: Text, i: int, j: int, settings: DeltaEnergy, resources: Resources) -> "Chain":
        start = max(i - settings.margin, 0)
        part, words = text.crop(start, j + settings.margin + 1), (i - start, j - start)
        ((masked, places),) = resources.proposal.slots([(part, words)])
        first, second = (word_class(resources, text, word, pos=settings.pos) for word in (i, j))
        return cls(
            part, words, (first, second), masked, (places[words[0]], places[words[1]]), resources.rng(text, i, j)
        )

    def moved(self, slot: int, choice: int) -> State:
        return (self.state[0], choice) if slot else (choice, self.state[1])

    def sentence(self, state: State) -> Text:
        return self.text.substitute({self.words[slot]: self.classes[slot].words[state[slot]] for slot in (0, 1)})

    def question(self, slot: int) -> Read:
        """The masked model's input for one slot, with the other filled."""
        other, ids = 1 - slot, list(self.masked)
        ids[self.places[other]] = int(self.classes[other].ids[self.state[other]])
        return tuple(ids), self.places[slot]


class Oracle:
    """Answers the chains' questions to both models, asking the models only what is new."""

    def __init__(self, resources: Resources) -> None:
        self.resources = resources
        self._logits: OrderedDict[tuple[Read, WordClass], Matrix] = OrderedDict()
        self._size = 0

    def proposals(self, questions: Sequence[tuple[Read, WordClass]]) -> list[Matrix]:
        if new := [question for question in dict.fromkeys(questions) if question not in self._logits]:
            engine = self.resources.proposal
            states, rows = engine.states([read for read, _ in new])
            table = engine.head.logits(states).cpu().numpy()
            for read, members in new:
                self._logits[read, members] = table[rows[read], members.ids]
                self._size += len(members.ids)
        answers = [self._logits[question] for question in questions]
        for question in questions:
            self._logits.move_to_end(question)
        while self._size > _REMEMBERED_LOGITS:
            self._size -= len(self._logits.popitem(last=False)[1])
        return answers

    def evaluate(self, wanted: Iterable[tuple[Chain, State]]) -> None:
        """Make sure that `chain.log_p[state]` is there."""
        new = list(dict.fromkeys((chain, state) for chain, state in wanted if state not in chain.log_p))
        engine = self.resources.target
        for start in range(0, len(new), _SENTENCES_A_CALL):
            batch = new[start : start + _SENTENCES_A_CALL]
            encoded = engine.encode([chain.sentence(state) for chain, state in batch])
            totals, _ = engine.log_probs([pieces.ids for pieces in encoded])
            for (chain, state), total in zip(batch, totals, strict=True):
                chain.log_p[state] = float(total[-1])


def acceptance(weights: Matrix, picked: int, current: float) -> float:
    """W / (W - w(picked) + w(current)), from the logs of the tries' weights and of the current word's."""
    reverse = weights.copy()
    reverse[picked] = current
    return float(np.exp(min((log_sum_exp(weights) - log_sum_exp(reverse)).item(), 0)))


def draw(log_weights: Matrix, count: int, rng: np.random.Generator) -> list[int]:
    cumulative = np.exp(log_weights - log_weights.max()).cumsum()
    drawn: list[int] = np.searchsorted(cumulative, rng.random(count) * cumulative[-1]).tolist()
    return drawn


def _update(chains: Sequence[Chain], slot: int, temperature: float, tries: int, oracle: Oracle) -> None:
    """Proposals need no normaliser: it cancels in the choice among the tries and in the acceptance ratio."""
    logits = oracle.proposals([(chain.question(slot), chain.classes[slot]) for chain in chains])
    proposals = [row.astype(np.float64) / temperature for row in logits]
    options = [
        [*draw(log_q, tries, chain.rng), chain.state[slot]] for chain, log_q in zip(chains, proposals, strict=True)
    ]
    oracle.evaluate(
        (chain, chain.moved(slot, word)) for chain, row in zip(chains, options, strict=True) for word in row
    )
    for chain, log_q, row in zip(chains, proposals, options, strict=True):
        weights = np.array([chain.log_p[chain.moved(slot, word)] for word in row]) - log_q[row]
        (picked,) = draw(weights[:-1], 1, chain.rng)
        if chain.rng.random() < acceptance(weights[:-1], picked, weights[-1]):
            chain.state = chain.moved(slot, row[picked])


def sample(chains: Sequence[Chain], settings: DeltaEnergy, oracle: Oracle) -> None:
    both = [((chain.masked, chain.places[slot]), chain.classes[slot]) for chain in chains for slot in (0, 1)]
    likeliest = [int(logits.argmax()) for logits in oracle.proposals(both)]
    for index, chain in enumerate(chains):
        chain.state = likeliest[2 * index], likeliest[2 * index + 1]
    temperature, progress = 1.5, Progress(f"sampling {len(chains)} pairs", settings.steps, interval=60)
    for step in range(1, settings.steps + 1):
        for slot in (0, 1):
            _update(chains, slot, temperature, settings.tries, oracle)
        temperature = 0.99 * temperature + 0.01
        if step > settings.burn_in and (step - settings.burn_in) % settings.thinning == 0:
            for chain in chains:
                chain.samples.append(chain.state)
        progress.advance()


def summarise(chain: Chain, shuffles: int, oracle: Oracle) -> tuple[float, float]:
    """The paper's estimate of delta-energy, and CMI.

    The samples give the marginals, and the model gives the interaction between the words that were sampled.
    CMI is that of the one joint distribution which has both.
    """
    columns = np.array(chain.samples).T
    (firsts, first_counts), (seconds, second_counts) = (np.unique(column, return_counts=True) for column in columns)
    oracle.evaluate((chain, (a, b)) for a in firsts.tolist() for b in seconds.tolist())
    shuffled = [
        state for _ in range(shuffles) for state in zip(*chain.rng.permuted(columns, axis=1).tolist(), strict=True)
    ]
    joint, product = (np.mean([chain.log_p[state] for state in states]) for states in (chain.samples, shuffled))
    table = np.array([[chain.log_p[a, b] for b in seconds.tolist()] for a in firsts.tolist()])
    fitted = with_marginals(table, first_counts.astype(float), second_counts.astype(float))
    return abs(float(joint - product)), dependence(fitted).cmi


def estimate_pairs(
    pairs: Sequence[tuple[Text, int, int]], settings: DeltaEnergy, resources: Resources
) -> list[tuple[float, float]]:
    """Delta-energy and CMI of each pair."""
    found = []
    for start in range(0, len(pairs), CHAINS_A_BATCH):
        chains = [Chain.of(*pair, settings, resources) for pair in pairs[start : start + CHAINS_A_BATCH]]
        oracle = Oracle(resources)
        sample(chains, settings, oracle)
        found += [summarise(chain, settings.shuffles, oracle) for chain in chains]
    return found


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    pairs = [(text, i, j) for text in texts for i, j in text.pairs(settings.window)]
    found = iter(estimate_pairs(pairs, settings, resources))
    results = [Scores.blank(text, settings.quantities) for text in texts]
    for text, result in zip(texts, results, strict=True):
        for pair in text.pairs(settings.window):
            result.matrices["score"][pair], result.matrices["cmi"][pair] = next(found)
    return results
