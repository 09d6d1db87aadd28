"""Where treebanks and models come from, and which sentences make a dataset."""

import re
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, PositiveInt, StringConstraints, model_validator

from deltaparse.config.base import Quoted, Section
from deltaparse.files import remembered_sha256, resource_table, user_files
from deltaparse.hashes import digest

_UD = "https://raw.githubusercontent.com/UniversalDependencies"
_UD_LISTINGS = "https://api.github.com/repos/UniversalDependencies"
# A shorter sentence has no edge.
FEWEST_WORDS = 2
Url = Annotated[str, StringConstraints(pattern=r"^https?://")]

_ENGLISH_MODELS = re.compile(
    r"""((openai-community|distilbert|google-bert|FacebookAI|facebook|xlnet|EleutherAI)/)?
    ( (distil)?gpt2(-medium|-large|-xl)? | (distil)?bert-(base|large)-(un)?cased | (distil)?roberta-(base|large)
    | opt-[\d.]+[mb] | bart-(base|large) | xlnet-(base|large)-cased | xlm-mlm-en-2048 | pythia-[\d.]+[mb] )""",
    re.VERBOSE,
)


def slug(name: str) -> str:
    """A name that is safe as part of a path."""
    return re.sub(r"[^A-Za-z0-9_-]+", "_", name).strip("_-")


def language_of_file(name: str) -> str | None:
    """The code that starts the name of a file of Universal Dependencies."""
    found = re.match(r"([a-z]{2,3})_\w+-ud-", PurePosixPath(name).name)
    return found[1] if found else None


def _listed(given: str | tuple[str, ...] | None) -> tuple[str, ...]:
    return (given,) if isinstance(given, str) else given or ()


class Source(Section):
    """A treebank: give one of `ud`, `url` and `path`. A bare string, or a list of them, is a `url` or a `path`."""

    ud: Annotated[str, StringConstraints(pattern=r"^[\w-]+-\w+$")] | None = None
    """A Universal Dependencies treebank, such as English-EWT."""
    release: Annotated[Quoted, StringConstraints(pattern=r"^r?\d+(\.\d+)+$")] | None = None
    """Its release, in quotes: "2.11"."""
    split: Literal["train", "dev", "test"] = "test"
    """Its split."""
    language: Annotated[Quoted, StringConstraints(pattern=r"^[a-z]+$")] | None = None
    """The code that starts its file names. Left out, it is looked up when the treebank is fetched."""
    url: Url | tuple[Url, ...] | None = None
    """An address to download, or a list of them to join."""
    path: str | tuple[str, ...] | None = None
    """A local file, a pattern such as `parts/*.conllu`, or a list of either. Left null, the dataset is not run."""
    sha256: Annotated[Quoted, StringConstraints(pattern=r"^[0-9a-fA-F]{64}$")] | None = None
    """The file's checksum. Without one, that of the first download is recorded and enforced."""
    converter: Quoted | None = None
    """A note for provenance, such as the version of the converter that made the file."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        first = value[0] if isinstance(value, list) and value else value
        return {"url" if "://" in first else "path": value} if isinstance(first, str) else value

    @model_validator(mode="after")
    def _one_origin(self) -> Self:
        if sum(map(bool, (self.ud, self.url, self.path))) > 1:
            raise ValueError("give only one of ud, url and path; set to null one that another config file gave")
        if self.ud and not self.release:
            raise ValueError('a UD treebank needs its release, such as release: "2.11"')
        return self

    @property
    def available(self) -> bool:
        return bool(self.ud or self.url or self.path)

    @property
    def paths(self) -> tuple[str, ...]:
        return _listed(self.path)

    @property
    def urls(self) -> tuple[str, ...]:
        return _listed(self.url)

    def local_files(self) -> list[Path]:
        return [file for path in self.paths for file in user_files(path)]

    def checksums(self) -> dict[str, str]:
        """The name of each of its files whose content is known without a download, by that content's SHA-256."""
        present = [file for file in self.local_files() if file.is_file()]
        known = {remembered_sha256(file): file.name for file in present}
        pinned = self.sha256 or self.pin.get("sha256")
        return known | ({pinned.lower(): self.file} if pinned else {})

    @property
    def own_training_split(self) -> "Source | None":
        """Of a UD treebank that is known to have one. UD gives a dev split only to those that do."""
        stems = [pin["file"].removesuffix(".conllu") for pin in self._pins()]
        splits = {self.split, *(stem.rpartition("-")[2] for stem in stems)}
        if not self.ud or self.split == "train" or splits == {"test"}:
            return None
        return self.model_copy(update={"split": "train", "sha256": None})

    @property
    def listing(self) -> str:
        """Where a UD treebank's files are listed, for when it has none of the usual name."""
        return f"{_UD_LISTINGS}/{self.repository}/contents?ref={self.tag}"

    @property
    def repository(self) -> str:
        return f"UD_{(self.ud or '').removeprefix('UD_')}"

    @property
    def tag(self) -> str:
        return f"r{(self.release or '').removeprefix('r')}"

    def _pins(self) -> list[dict[str, str]]:
        return [pin for pin in resource_table("pins.tsv") if pin["repo"] == self.repository]

    @property
    def file(self) -> str:
        """Its name, or that of its first part. A language that is not known is a `*`."""
        if not self.ud:
            paths = [*(urlsplit(url).path for url in self.urls), *self.paths]
            return PurePosixPath(paths[0]).name if paths else ""
        pinned_languages = (language_of_file(pin["file"]) for pin in self._pins())
        language = self.language or next(pinned_languages, "*")
        return f"{language}_{self.repository.rpartition('-')[2].lower()}-ud-{self.split}.conllu"

    @property
    def pin(self) -> dict[str, str]:
        for pin in self._pins():
            if (pin["tag"], pin["file"]) == (self.tag, self.file):
                return pin
        return {}

    @property
    def address(self) -> str | tuple[str, ...] | None:
        if not self.ud:
            return self.url
        revision = self.pin.get("commit", self.tag)
        return f"{_UD}/{self.repository}/{revision}/{self.file}"

    @property
    def mirrored(self) -> str:
        """Where the file lies in a mirror folder."""
        return f"{self.repository}/{self.tag}/{self.file}" if self.ud else self.file

    @property
    def name(self) -> str:
        stem = self.file.partition(".")[0]
        if self.ud and stem.startswith("*"):
            stem = stem.replace("*", self.repository.removeprefix("UD_").rpartition("-")[0].lower())
        return slug(f"{stem}-{self.tag if self.ud else digest(self.url or self.path)[:6]}")


class Model(Section):
    """A pretrained model. A bare string is its name."""

    name: str
    """A hub name or a folder."""
    revision: Quoted | None = None
    """A commit, tag or branch of the hub's repository. The commit that was used is recorded either way."""
    allow_pickle: bool = False
    """Load pickled weights if the model has no others."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        return {"name": value} if isinstance(value, str) else value

    def cannot_read(self, language: str | None) -> bool:
        """Whether it is one of the well-known models of English alone, and the language is known to be another."""
        is_another = language not in (None, "und", "en", "eng")
        return is_another and bool(_ENGLISH_MODELS.fullmatch(self.name))

    @classmethod
    def named(cls, reference: str) -> Self:
        """From a folder, a hub name or `name@revision`."""
        name, _, revision = reference.partition("@")
        if name.startswith((".", "/", "~")) or Path(reference).is_dir():
            return cls(name=reference)
        return cls(name=name, revision=revision or None)


class Dataset(Section):
    """Sentences to evaluate on."""

    source: Source
    """The treebank that holds them."""
    language: Quoted | None = None
    """Its language's code, which also starts the file names of its UD sources. Left out, it is taken from the file's
    name, or for a local file identified from its text."""
    train: Source | None = None
    """The treebank for grammars and other trained models, and for the lexicon unless that is given. Left out, it is a
    UD treebank's own train split."""
    lexicon: Literal["held-out"] | Source | None = Field(default=None, union_mode="left_to_right")
    """Another treebank for the lexicon, or `held-out` for the sentences of `source` that are not selected. With no
    `train`, it is `held-out`. If too few are left over, scorers that need it score half, and the rest give it."""
    max_words: Annotated[int, Field(ge=2)] | None = None
    """Keep sentences of 2 to this many words, not counting punctuation."""
    min_words: Annotated[int, Field(ge=FEWEST_WORDS)] = FEWEST_WORDS
    """Leave out shorter sentences."""
    subsample: PositiveInt | None = None
    """Keep a seeded sample of this many sentences."""
    models: dict[str, Model] = Field(default_factory=dict)
    """Other models for this dataset alone, as in `{target: dbmdz/german-gpt2}`."""
    scorers: dict[str, dict[str, Any] | None] = Field(default_factory=dict)
    """Other settings for some scorers on this dataset alone, as in `{forward-cmi: {window: 8}}`."""
    skip: tuple[str, ...] = ()
    """Scorers not to run on it."""
    tables: bool = True
    """Give it a column in Tables 4 and 5."""
    cite: str | None = None
    """The dataset whose published figures stand beside ours, if not the one of this name."""

    @classmethod
    def expand(cls, value: Any) -> Any:
        if not isinstance(value, dict) or not isinstance(value.get("language"), str):
            return value
        expanded = dict(value)
        for key in ("source", "train", "lexicon"):
            source = value.get(key)
            if isinstance(source, dict):
                expanded[key] = source | {"language": source.get("language") or value["language"]}
        return expanded

    @property
    def language_code(self) -> str | None:
        """For a UD treebank whose code is not known, its language's name."""
        source = self.source
        code = self.language or language_of_file(source.file)
        if code or not source.ud:
            return code
        name, _, _ = source.repository.removeprefix("UD_").rpartition("-")
        return name.replace("English", "en")

    @model_validator(mode="after")
    def _separate(self) -> Self:
        for key, other in (("train", self.train), ("lexicon", self.lexicon)):
            if not (isinstance(other, Source) and other.available):
                continue
            advice = "give another split, or leave it out to have a lexicon of held-out sentences"
            if other.name == self.source.name:
                raise ValueError(f"{key} is the evaluated treebank; {advice}")
            evaluated = self.source.checksums()
            for checksum, name in other.checksums().items():
                if checksum in evaluated:
                    raise ValueError(f"{key} takes in {name}, which is evaluated as {evaluated[checksum]}; {advice}")
        return self
