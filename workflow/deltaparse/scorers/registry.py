"""Every built-in scoring method. Config, the workflow and the parser all find them here."""

from functools import reduce
from operator import or_
from typing import TYPE_CHECKING, Annotated, Any, get_args

from pydantic import Discriminator, Tag

from deltaparse.config import scorers
from deltaparse.config.scorers import Custom, Scorer

SCORERS: list[type[Scorer]] = [
    scorers.Baseline,
    scorers.Random,
    scorers.Rules,
    scorers.OnePass,
    scorers.ForwardCmi,
    scorers.DeltaEnergy,
    scorers.Pmi,
    scorers.PosPmi,
    scorers.PerturbedMasking,
    scorers.MaskedEmbedding,
    scorers.MlmBias,
    scorers.CorpusPmi,
    scorers.Word2Vec,
    scorers.LstmPmi,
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
