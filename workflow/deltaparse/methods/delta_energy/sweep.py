"""Delta-energy from single substitutions: one pass with a at i gives the distribution at every later j.

    L[a, b] = log p(words before j, with a) + log p(b | them)
              + log p(words after j | a, b0) + log p(words after j | a0, b)

The approximation is that a and b do not interact in their effect on what follows the first piece of b.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import WordClass, gumbel_top_k, log_sum_exp, mean_proposals, word_class
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.resources import Resources
from deltaparse.models.masked import Read
from deltaparse.models.trie import Prefixes
from deltaparse.treebank.text import Matrix, Text

# A sentence's number in the batch, and a position in it.
Slot = tuple[int, int]
# A sentence's number, and the positions that are masked together.
Masking = tuple[int, tuple[int, ...]]
# A sentence's number, positions i and j, and L[a, b].
Table = tuple[int, int, int, Matrix]


@dataclass(frozen=True)
class Draw:
    members: WordClass
    log_weights: Matrix

    @property
    def words(self) -> list[str]:
        return self.members.words


def masked_reads(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> dict[Masking, dict[int, Read]]:
    """The masked model's input with each word masked, and with each pair. It is read at each of its masked words."""
    maskings: list[Masking] = []
    for number, text in enumerate(texts):
        pairs = text.pairs(settings.window)
        alone = sorted({(word,) for pair in pairs for word in pair})
        maskings += [(number, words) for words in (*alone, *pairs)]
    inputs = resources.proposal.slots([(texts[number], words) for number, words in maskings])
    return {
        masking: {word: (ids, place) for word, place in places.items()}
        for masking, (ids, places) in zip(maskings, inputs, strict=True)
    }


def by_slot(reads: dict[Masking, dict[int, Read]]) -> dict[Slot, list[Read]]:
    groups: dict[Slot, list[Read]] = {}
    for (number, _), by_word in reads.items():
        for word, read in by_word.items():
            groups.setdefault((number, word), []).append(read)
    return groups


def draw_from(log_q: Matrix, members: WordClass, count: int, rng: np.random.Generator) -> Draw:
    drawn, log_weights = gumbel_top_k(log_q, count, rng)
    words = [members.words[index] for index in drawn]
    return Draw(WordClass(members.ids[drawn], words), log_weights)


def draw_candidates(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> dict[Slot, Draw]:
    """The proposal at i is the masked model's, averaged over masking i alone and i with each partner."""
    groups = by_slot(masked_reads(texts, settings, resources))
    slots = [(texts[number], word) for number, word in groups]
    classes = [word_class(resources, *slot, pos=settings.pos) for slot in slots]
    proposals = mean_proposals(resources, list(groups.values()), classes)
    draws = {}
    for (number, word), members, log_q in zip(groups, classes, proposals, strict=True):
        rng = resources.rng(texts[number], word)
        draws[number, word] = draw_from(log_q, members, settings.draws, rng)
    return draws


def tables(
    texts: Sequence[Text],
    draws: dict[Slot, Draw],
    window: int | None,
    resources: Resources,
    keep: Prefixes | None = None,
) -> Iterator[Table]:
    """For each sentence and pair, L[a, b] up to a constant."""
    engine = resources.target
    variants: list[Text] = []
    members: dict[Slot, range] = {}
    for (number, word), draw in draws.items():
        members[number, word] = range(len(variants), len(variants) + len(draw.words))
        variants += [texts[number].substitute({word: candidate}) for candidate in draw.words]
    encoded = engine.encode(variants)

    def start(variant: int, word: int) -> int:
        return min(encoded[variant].spans[word][0], len(encoded[variant].ids) - 1)

    # One pass gives the probability of each variant, and that of each candidate's first piece at every later j.
    first_pieces = {}
    for (number, word), rows in members.items():
        first_pieces[number, word] = np.array([encoded[k].ids[start(k, word)] for k in rows])
    pairs = [(number, i, j) for number, text in enumerate(texts) for i, j in text.pairs(window)]
    asked = []
    for number, i, j in pairs:
        asked += [(k, max(start(k, j), 1), first_pieces[number, j]) for k in members[number, i]]
    running_totals, answers = engine.log_probs([pieces.ids for pieces in encoded], asked, keep)

    def after_first_piece(variant: int, word: int) -> float:
        return float(running_totals[variant][-1] - running_totals[variant][start(variant, word)])

    def without(variant: int, word: int) -> float:
        total, (first, stop) = running_totals[variant], encoded[variant].spans[word]
        return float(total[-1] - total[stop - 1] + total[first - 1])

    tails = {}
    for (number, word), rows in members.items():
        tails[number, word] = np.array([after_first_piece(k, word) for k in rows])
    done = 0
    for number, i, j in pairs:
        by_a, by_b = np.array([without(k, j) for k in members[number, i]]), tails[number, j]
        in_a_row = answers[done : done + len(by_a) * len(by_b)]
        next_piece = in_a_row.reshape(len(by_a), len(by_b))  # [a, b]
        done += next_piece.size
        yield number, i, j, by_a[:, None] + next_piece + by_b


def weighted(table: Table, draws: dict[Slot, Draw]) -> Matrix:
    """The log of the joint distribution of the candidates, up to a constant."""
    number, i, j, log_p = table
    result: Matrix = log_p + draws[number, i].log_weights[:, None] + draws[number, j].log_weights
    return result


def to_scores(texts: Sequence[Text], draws: dict[Slot, Draw], found: Iterable[Table]) -> list[Scores]:
    results = [Scores.blank(text, DeltaEnergy.quantities) for text in texts]
    for table in found:
        (number, i, j, _), measured = table, dependence(weighted(table, draws))
        results[number].matrices["score"][i, j] = measured.delta_energy
        results[number].matrices["cmi"][i, j] = measured.cmi
        results[number].explain(i, j, draws[number, i].words, measured.effects)
    return results


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    draws = draw_candidates(texts, settings, resources)
    return to_scores(texts, draws, tables(texts, draws, settings.window, resources))


@dataclass(frozen=True)
class Dependence:
    delta_energy: float
    cmi: float
    effects: Matrix
    """For each row a, KL(P(b | a) || P(b))."""


def dependence(log_weights: Matrix) -> Dependence:
    """Both KL terms, exactly, for the joint distribution proportional to `exp(log_weights)`."""
    by_rows, by_columns = log_sum_exp(log_weights, 1), log_sum_exp(log_weights, 0)
    total = log_sum_exp(by_rows)
    log_conditional = log_weights - by_rows  # log P(b | a)
    pmi = log_conditional - (by_columns - total)
    rows, columns = np.exp(by_rows - total)[:, 0], np.exp(by_columns - total)[0]
    effects = (np.exp(log_conditional) * pmi).sum(1)
    forward = rows @ effects
    reverse = -rows @ pmi @ columns
    return Dependence(max(float(forward + reverse), 0), max(float(forward), 0), effects)


def with_marginals(log_weights: Matrix, rows: Matrix, columns: Matrix) -> Matrix:
    """Rescale rows and columns, which leaves the interaction alone, until the marginals are those given."""
    table = log_weights
    log_rows = np.log(rows / rows.sum())[:, None]
    log_columns = np.log(columns / columns.sum())
    for _ in range(1000):
        table = table + log_rows - log_sum_exp(table, 1)
        gap = log_columns - log_sum_exp(table, 0)
        table = table + gap
        if np.abs(gap).max() < 1e-6:
            break
    return table
