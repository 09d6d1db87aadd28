"""The schema and the key reference, both made from the one definition of config. `make schema` stores them."""

import json
from typing import Any

import yaml

from deltaparse.config.data import Dataset, Model, Source
from deltaparse.decode.constraints import Constraints
from deltaparse.files import project_file
from deltaparse.methods import BUILT_IN
from deltaparse.methods.base import Scorer
from deltaparse.methods.custom import Custom
from deltaparse.methods.dmv import GrammarTraining
from deltaparse.methods.one_pass import CoTraining
from deltaparse.methods.rules import ArcRule, RuleTable, SecondOrder
from deltaparse.methods.rules.refinements import Refinements
from deltaparse.methods.shipped import TrainingText
from deltaparse.methods.student import Teaching
from deltaparse.study.config import Compare, Config, Cpmi, Languages, Layers, Only, Profile, Rates, Report
from deltaparse.systems import Prior, System, Term

_INTRODUCTION = """\
# Configuration keys

`config.yaml` holds the three studies at full size. The other files here are merged over it
with `--configfile`. [docs/reproduce.md](../docs/reproduce.md) has worked examples. Defaults below are those of
a key that no file sets. `make schema` generates this page.

[The glossary](../docs/methods.md#glossary) explains the terms.
"""
_SECTIONS: dict[str, Any] = {
    "Top level": Config,
    "`rates`": Rates,
    "`models.ROLE`": Model,
    "`datasets.NAME`": Dataset,
    "A dataset's `source`, `train` or `lexicon`": Source,
    "`constraints.NAME`": Constraints,
    "`systems.NAME`": System,
    "An item of a system's `scores`": Term,
    "A system's `prior`": Prior,
    "A system's `grammar`": GrammarTraining,
    "`report`": Report,
    "`only`": Only,
    "`compare`": Compare,
    "`cpmi`": Cpmi,
    "`languages`": Languages,
    "`languages.layers`": Layers,
    "`profile`": Profile,
    "`scorers.NAME`": Scorer,
    **{
        "Method " + " or ".join(f"`{name}`" for name in BUILT_IN if BUILT_IN[name] is kind): kind
        for kind in BUILT_IN.values()
    },
    "Any other method": Custom,
    "`table` of `rules`": RuleTable,
    "An item of the table's `arcs`": ArcRule,
    "The table's `second_order`": SecondOrder,
    "`refinements` of `refined-rules`": Refinements,
    **{
        f"`training` of `{name}`": kind.model_fields["training"].annotation
        for name, kind in BUILT_IN.items()
        if "training" in kind.model_fields and name not in ("one-pass", "student")
    },
    "`training` of `one-pass`": CoTraining,
    "`training` of `student`": Teaching,
    "An item of their `texts`": TrainingText,
}


def _default(field: Any) -> str:
    return "required" if field.is_required() else "" if field.default_factory else f"`{json.dumps(field.default)}`"


def reference() -> str:
    parts = [_INTRODUCTION]
    for heading, section in _SECTIONS.items():
        section.model_rebuild()
        inherited = Scorer.model_fields if section is not Scorer and issubclass(section, Scorer) else {}
        fields = {key: field for key, field in section.model_fields.items() if key not in inherited}
        meanings = {key: " ".join(field.description.split()) for key, field in fields.items()}
        rows = [f"| `{key}` | {_default(field)} | {meanings[key]} |\n" for key, field in fields.items()]
        table = "\n| key | default | meaning |\n| --- | --- | --- |\n" + "".join(rows) if rows else ""
        parts.append(f"## {heading}\n\n{section.__doc__}\n{table}")
    return "\n".join(parts)


def schema() -> str:
    """The JSON schema for editors, which `make schema` stores. It requires no key, since config files merge."""
    document = {"$schema": "https://json-schema.org/draft/2020-12/schema", **Config.model_json_schema()}
    for section in document["$defs"].values():
        section.pop("required", None)
    for name, shorthand in (("Source", "url"), ("Model", "name"), ("Term", "scorer")):
        mapping = document["$defs"][name]
        document["$defs"][name] = {"anyOf": [{"type": "string", "title": shorthand}, mapping]}
    for section in (document["$defs"]["Source"], document["properties"]["compare"]):
        section["anyOf"].append({"type": "array", "items": {"type": "string"}})
    removable = [document["properties"][name] for name in ("models", "datasets", "scorers", "constraints", "systems")]
    for section in (*removable, document["$defs"]["Cpmi"]["properties"]["scorers"]):
        entry = section.get("additionalProperties") or next(iter(section.pop("patternProperties").values()))
        section["additionalProperties"] = {"anyOf": [*entry.get("oneOf", [entry]), {"type": "null"}]}
    del document["required"]
    return yaml.safe_dump(document, sort_keys=False, width=120)


if __name__ == "__main__":
    project_file("workflow/schemas/config.schema.yaml").write_text(schema(), encoding="utf-8")
    project_file("config/README.md").write_text(reference(), encoding="utf-8")
