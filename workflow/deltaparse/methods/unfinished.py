"""What a method has done so far on sentences that it has not finished, so that an interruption loses only minutes."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from numpy.typing import NDArray

from deltaparse.errors import InputError
from deltaparse.progress import log
from deltaparse.stored import load_weights, save_weights
from deltaparse.treebank.text import Text

_KIND = "unfinished"


@dataclass(frozen=True)
class Unfinished:
    """A file of arrays for each sentence. `folder` belongs to one scorer, with its settings, models and seed."""

    folder: Path

    def _path(self, text: Text) -> Path:
        return self.folder / f"{text.key}.safetensors"

    def load(self, text: Text) -> dict[str, NDArray[Any]] | None:
        try:
            arrays, _ = load_weights(self._path(text), _KIND)
        except FileNotFoundError:
            return None
        except InputError:
            log.warning("%s cannot be read, so its sentence starts again", self._path(text))
            return None
        return arrays

    def save(self, text: Text, arrays: Mapping[str, NDArray[Any]]) -> None:
        save_weights(self._path(text), _KIND, arrays, {})

    def forget(self, text: Text) -> None:
        self._path(text).unlink(missing_ok=True)
