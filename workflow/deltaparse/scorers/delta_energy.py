"""Delta-energy, `E_P log p - E_Q log p`, by any of three estimators.

P is the joint distribution of two words given the rest, and Q the product of its marginals. The difference equals
KL(P||Q) + KL(Q||P). Conditional mutual information is the first term alone, and is stored as `cmi`.
"""

from collections.abc import Sequence

from deltaparse.config.scorers import DeltaEnergy
from deltaparse.scorers import joint, metropolis, sweep
from deltaparse.scorers.base import Resources, Scores
from deltaparse.treebank.text import Text

_ESTIMATORS = {"mh": metropolis.estimate, "sweep": sweep.estimate, "joint": joint.estimate}


def score(texts: Sequence[Text], settings: DeltaEnergy, resources: Resources) -> list[Scores]:
    estimate = _ESTIMATORS[settings.estimator]
    return estimate([text.in_ascii_punctuation() for text in texts], settings, resources)
