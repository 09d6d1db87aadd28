"""Tells when a student is lost, in a language that its encoder does not know.

The sign is how sure it is of its relations. On dev sentences its best relation has a probability of about .8 to .9.
With their letters exchanged, so that the encoder cannot read them, that falls to about .45, and UAS to about .35.
"""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from deltaparse.methods.base import Scores
from deltaparse.treebank.text import Matrix, Text

# Below this sureness, fewer than half of the heads were right in those sentences.
_LOST = 0.6
# Fewer words than this say too little about their language.
_FEWEST_WORDS = 30
# At each sureness, the factor for arcs' scores with which the mean probability of a head matched the accuracy.
_SURENESS, _FACTORS = (0.4, 0.8), (0.3, 1.0)

LOST = (
    "the parser does not seem to know this language, so most of its heads and tags will be wrong. "
    "Give it CoNLL-U with tags, or correct some of its trees and run deltaparse adapt on them"
)


def _of_words(text: Text, scores: Scores) -> Matrix:
    """For each word that is not punctuation, the probability of its best relation."""
    assert scores.relations is not None
    chances: Matrix = np.exp(scores.relations[list(text.scored)].max(axis=1))
    return chances


def is_lost(texts: Sequence[Text], scores: Sequence[Scores]) -> bool:
    """Whether the student's trees for these sentences are likely to be noise."""
    by_word = [chance for text, own in zip(texts, scores, strict=True) for chance in _of_words(text, own)]
    return len(by_word) >= _FEWEST_WORDS and bool(np.mean(by_word) < _LOST)


def calibrated(text: Text, scores: Scores) -> Scores:
    """Flatter scores for a sentence that the student is unsure of. The best tree is the same, and less probable."""
    if not text.scored:
        return scores
    factor = np.interp(_of_words(text, scores).mean(), _SURENESS, _FACTORS)
    return replace(scores, matrices={"score": factor * scores.matrices["score"]})
