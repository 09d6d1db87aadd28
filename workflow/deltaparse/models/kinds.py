"""Opens a model as whichever kind it is."""

import torch

from deltaparse.config.base import Precision
from deltaparse.errors import WrongKindError
from deltaparse.models.causal import CausalEngine
from deltaparse.models.hub import Checkpoint
from deltaparse.models.masked import MaskedEngine


def language_model(checkpoint: Checkpoint, device: torch.device, precision: Precision) -> CausalEngine | MaskedEngine:
    """No weights are loaded yet. One that can be either, such as BART, is taken as masked."""
    for kind in (MaskedEngine, CausalEngine):
        try:
            return kind.open(checkpoint, device, precision)
        except WrongKindError:
            continue
    raise WrongKindError(f"{checkpoint.name} is neither a causal nor a masked language model")
