"""What all sections of the configuration share."""

from typing import Annotated, Any, Literal, get_args

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from deltaparse.errors import unknown

Tag = Literal[
    "ADJ", "ADP", "ADV", "AUX", "CCONJ", "DET", "INTJ", "NOUN", "NUM",
    "PART", "PRON", "PROPN", "PUNCT", "SCONJ", "SYM", "VERB", "X",
]  # fmt: skip
UPOS: tuple[Tag, ...] = get_args(Tag)
FUNCTION_TAGS: tuple[Tag, ...] = ("ADP", "AUX", "CCONJ", "DET", "PART", "SCONJ")
Precision = Literal["float32", "half", "float16", "bfloat16", "int8"]
# What a method may use a pretrained model as.
ROLES = ("target", "proposal", "encoder")
Shards = Annotated[int, Field(gt=0, le=10_000)]
# Names become parts of paths.
Name = Annotated[str, StringConstraints(pattern=r"^[A-Za-z0-9][A-Za-z0-9_-]*$")]


def _quoted(value: object) -> object:
    if isinstance(value, bool | int | float):
        raise ValueError(f"put this value in quotes: YAML read it as {value!r}")
    return value


# Text that YAML would change if it were left bare: the release 2.10, the language code no.
Quoted = Annotated[str, BeforeValidator(_quoted)]


class Section(BaseModel):
    """A group of settings that refuses unknown keys and names the nearest valid one."""

    model_config = ConfigDict(extra="forbid", frozen=True, use_attribute_docstrings=True, defer_build=True)

    @model_validator(mode="before")
    @classmethod
    def _known_keys(cls, value: Any) -> Any:
        value = cls.expand(value)
        for key in value if isinstance(value, dict) else ():
            if key not in cls.model_fields:
                raise ValueError(unknown("key", key, cls.model_fields))
        return value

    @classmethod
    def expand(cls, value: Any) -> Any:
        """Turn a section's shorthand, if it has one, into its mapping."""
        return value
