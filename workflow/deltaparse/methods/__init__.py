"""The methods that turn a sentence into a matrix, and the list of them, in which config finds each by name."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, get_args

from pydantic import Discriminator, Tag

from deltaparse.methods.base import Scorer
from deltaparse.methods.baselines import Baseline, CorpusPmi, Random
from deltaparse.methods.cpmi import LstmPmi, Pmi, PosPmi, Word2Vec
from deltaparse.methods.custom import Custom
from deltaparse.methods.delta_energy import DeltaEnergy
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.masking import MaskedEmbedding, PerturbedMasking
from deltaparse.methods.mlmbias import MlmBias
from deltaparse.methods.one_pass import OnePass
from deltaparse.methods.rules import Rules
from deltaparse.methods.rules.refinements import RefinedRules
from deltaparse.methods.student import Student

SCORERS: list[type[Scorer]] = [
    Baseline,
    Random,
    Rules,
    RefinedRules,
    OnePass,
    Student,
    ForwardCmi,
    DeltaEnergy,
    Pmi,
    PosPmi,
    PerturbedMasking,
    MaskedEmbedding,
    MlmBias,
    CorpusPmi,
    Word2Vec,
    LstmPmi,
]
BUILT_IN = {method: kind for kind in SCORERS for method in get_args(kind.model_fields["method"].annotation)}


def scorer_settings(value: dict[str, Any]) -> Scorer:
    return BUILT_IN.get(value["method"], Custom).model_validate(value)


def _tag(value: Any) -> str:
    method = value.get("method") if isinstance(value, dict) else getattr(value, "method", None)
    return f"<{BUILT_IN.get(str(method), Custom).__name__}>"


if TYPE_CHECKING:
    AnyScorer = Scorer
else:
    _tagged = [Annotated[kind, Tag(f"<{kind.__name__}>")] for kind in (*SCORERS, Custom)]
    AnyScorer = Annotated[reduce(or_, _tagged), Discriminator(_tag)]
