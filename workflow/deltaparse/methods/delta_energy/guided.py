"""Delta-energy as `joint` finds it, but with a search for the pairs of words that the sampler would visit.

Two words that depend strongly on each other have substitutes that fit only together, such as "to change" for "on here".
`joint` misses those in two ways, and each is mended here.

- Its candidates for one word are drawn with the other word as it is, or masked. Here the masked model is also asked
  with the other word's likeliest substitutes in place, and its distribution is flattened.
- It chooses all its cells by `sweep`'s table. Here they are chosen in rounds, each by what the earlier ones showed.

The aim is the sampler's score, which is zero if one of the two words never changes. So the score is lowered by the
chance of that. The constants were chosen against the sampler: see `benchmarks/estimators.py`.
"""

from collections.abc import Sequence

import numpy as np
from scipy.special import softmax

from deltaparse.methods.base import Scores
from deltaparse.methods.candidates import log_sum_exp, mean_proposals, word_class
from deltaparse.methods.delta_energy import PARTNERS, DeltaEnergy, joint, sweep
from deltaparse.methods.delta_energy.sweep import Draw, Slot
from deltaparse.methods.resources import Resources
from deltaparse.models.masked import Read
from deltaparse.treebank.text import Matrix, Text

_FLATTENING = 0.7
# The sampler's 128 samples depend on one another, and so are worth fewer.
_INDEPENDENT_SAMPLES = 32


def _with_partner(read: Read, partners_place: int, piece: int) -> Read:
    ids, place = read
    return (*ids[:partners_place], piece, *ids[partners_place + 1 :]), place


def draw_candidates(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> dict[Slot, Draw]:
    """Half of a word's proposal is `sweep`'s. The other half is the mean over its partners' likeliest substitutes."""
    reads = sweep.masked_reads(texts, settings, resources)
    groups = sweep.by_slot(reads)
    classes = [word_class(resources, texts[number], word, pos=settings.pos) for number, word in groups]
    unguided = mean_proposals(resources, list(groups.values()), classes)
    likeliest = {
        slot: members.ids[np.argsort(-log_q, kind="stable")[:PARTNERS]].tolist()
        for slot, members, log_q in zip(groups, classes, unguided, strict=True)
    }

    beside_partners: dict[Slot, list[Read]] = {slot: [] for slot in groups}
    for (number, words), by_word in reads.items():
        if len(words) == 1:
            continue
        for word, partner in (words, words[::-1]):
            _, partners_place = by_word[partner]
            for piece in likeliest[number, partner]:
                beside_partners[number, word].append(_with_partner(by_word[word], partners_place, piece))
    guided = mean_proposals(resources, list(beside_partners.values()), classes)

    draws = {}
    for (number, word), members, first, second in zip(groups, classes, unguided, guided, strict=True):
        log_q = _FLATTENING * np.logaddexp(first - log_sum_exp(first), second - log_sum_exp(second))
        draws[number, word] = sweep.draw_from(log_q, members, settings.draws, resources.rng(texts[number], word))
    return draws


def chance_that_both_change(log_weights: Matrix) -> float:
    """That neither word is its likeliest substitute in all of a chain's samples."""
    joint = softmax(log_weights)
    likeliest = np.array([joint.sum(1).max(), joint.sum(0).max()]).clip(max=1)
    return float(np.prod(1 - likeliest**_INDEPENDENT_SAMPLES))


def estimate(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    draws = draw_candidates(texts, settings, resources)
    tables = list(joint.tables(texts, draws, settings, resources))
    results = sweep.to_scores(texts, draws, tables)
    for table in tables:
        number, i, j, _ = table
        chance = chance_that_both_change(sweep.weighted(table, draws))
        for matrix in results[number].matrices.values():
            matrix[i, j] *= chance
    return results
