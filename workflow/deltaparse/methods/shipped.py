"""What the one-pass parser and the students share: weights that the package ships, and that the workflow can train."""

from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from pydantic import Field, PositiveInt

from deltaparse.config.base import Section
from deltaparse.config.data import Model, Source, slug
from deltaparse.errors import ConfigError
from deltaparse.files import project_file
from deltaparse.hashes import sha256
from deltaparse.methods.base import PIECES_PER_WORD, Need, Scorer
from deltaparse.methods.resources import Resources
from deltaparse.progress import log
from deltaparse.stored import read_document
from deltaparse.treebank.text import Text

# Each is `resources/NAME.safetensors`, with the record of its training in `resources/NAME.json`, and has this method.
SHIPPED = {"one-pass": "one-pass", "student": "student", "student-small": "student", "transfer": "student"}


def shipped_weights(name: str) -> Path:
    return project_file(f"resources/{name}.safetensors")


@cache
def _shipped_record(name: str) -> dict[str, Any]:
    return read_document(project_file(f"resources/{name}.json"), "deltaparse-provenance", 1)


class TrainingText(Section):
    """A tagged treebank in one language. Its heads may be missing, and only a supervised student reads them."""

    source: Source
    """The treebank."""
    sentences: PositiveInt | None = None
    """Use a seeded sample of this many sentences. Each takes about 100 KB of memory."""

    def credit(self, path: Path, used: list[Text]) -> dict[str, Any]:
        source = self.source
        found: dict[str, Any] = {"file": source.file, "sha256": sha256(path)}
        found |= {"sentences": len(used), "tokens": sum(map(len, used))}
        if source.ud:
            licence = source.pin.get("licence")
            found |= {"treebank": source.repository, "tag": source.tag, "licence": licence}
        return found


class Training(Section):
    texts: Annotated[tuple[TrainingText, ...], Field(min_length=1)]
    """What to train on."""
    max_tokens: PositiveInt = 40
    """Leave out longer sentences."""

    @property
    def named(self) -> str:
        return self.texts[0].source.file if len(self.texts) == 1 else f"{len(self.texts)} treebanks"

    def recorded(self) -> dict[str, Any]:
        """With each treebank named as a record may name it."""
        settings = self.model_dump(mode="json")
        for text, dumped in zip(self.texts, settings["texts"], strict=True):
            if not text.source.ud:
                dumped["source"] = {"path": text.source.file}
        return settings


class EncoderParser(Scorer):
    """Directed scores and tags from one pass of an encoder. Config, paths and records call its weights `heads`."""

    gives_tags = True
    encoder: str = "encoder"
    """A masked or a causal model: a key of `models`, a hub name or a folder."""
    retrain: bool = False
    """Train even if the package's weights were made with just these settings. With any others, training runs anyway."""
    if TYPE_CHECKING:
        training: Training | None = None

    @property
    def shipped_name(self) -> str:
        return self.method

    @property
    def needs(self) -> tuple[Need, ...]:
        return ("encoder", "heads") if self.training and self.retrain else ("encoder",)

    @property
    def is_directed(self) -> bool:
        return True

    @property
    def batch_work(self) -> float:
        return 8_000

    def tokens(self, words: int, pieces_per_word: float = PIECES_PER_WORD) -> dict[Need, float]:
        return {"encoder": words * pieces_per_word + 2}

    def identity(self) -> dict[str, Any]:
        return {key: value for key, value in super().identity().items() if key != "retrain"}

    def recorded(self) -> dict[str, Any]:
        return super().recorded() | {"training": self.training and self.training.recorded()}

    def states(self) -> dict[str, Any]:
        """The settings that say which of the encoder's states are read."""
        raise NotImplementedError

    def recipe(self) -> dict[str, Any]:
        """What the weights depend on, besides the encoder and the seed."""
        return self.states() | {"training": self.training and self.training.recorded()}

    def is_as_shipped(self, encoder: Model, seed: int) -> bool:
        record = _shipped_record(self.shipped_name)
        its_encoder = record["inputs"]["encoder"]["path"]
        same_encoder = its_encoder == f"models/{slug(encoder.name)}.json" and not encoder.revision
        its_training = record["settings"]["scorer"], record["settings"]["seed"]
        return same_encoder and (self.recipe(), seed) == its_training

    def weights(self, resources: Resources) -> Path:
        """Those that were given, or else the package's."""
        return resources.files.get("heads") or shipped_weights(self.shipped_name)

    def fingerprint(self, resources: Resources) -> dict[str, str]:
        return {"heads": sha256(self.weights(resources))}

    def made_for(self, resources: Resources) -> dict[str, Any]:
        """What stored weights say about the states that they read."""
        checkpoint = resources.models["encoder"]
        return {"encoder": checkpoint.name, "revision": checkpoint.revision, **self.states()}

    def require_fit(self, about: dict[str, Any], width: int, resources: Resources) -> None:
        """Weights make nonsense of any states but those that they were trained on."""
        name, checkpoint = self.weights(resources).name, resources.models["encoder"]
        advice = "train heads for it with the workflow (docs/parse.md)"
        if not self.states().items() <= about.items():
            wanted = " and ".join(f"{key}: {str(about[key]).lower()}" for key in self.states())
            raise ConfigError(f"{name} was trained with {wanted}; set those, or {advice}")
        if about["revision"] != checkpoint.revision:
            same_name = about["encoder"].rpartition("/")[2] == checkpoint.name.rpartition("/")[2]
            if not same_name or width != resources.encoder.config.hidden_size:
                raise ConfigError(f"{name} was trained on {about['encoder']}, not on {checkpoint.name}; {advice}")
            log.warning("%s was trained on revision %s of this encoder, and may not fit yours", name, about["revision"])
