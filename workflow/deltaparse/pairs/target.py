"""Finds the model that `pairs` or `surprisal` reads."""

from collections.abc import Iterable
from pathlib import Path

from deltaparse.config.data import Model
from deltaparse.errors import ConfigError
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.treebank.language import name_of

_DEFAULT = "openai-community/gpt2"


def target_for(target: str | Path | None, languages: Iterable[str | None]) -> Checkpoint:
    """The model that the user named. If there is none it is gpt2, which is refused for text in another language."""
    model = Model.named(str(target or _DEFAULT))
    for language in languages:
        if not target and language and model.cannot_read(language):
            raise ConfigError(
                f"the text is in {name_of(language)}, and the default model, {model.name}, knows only English. "
                "Name a model of that language as --target"
            )
    return locate(model.name, model.revision, prefer_cache=True)
