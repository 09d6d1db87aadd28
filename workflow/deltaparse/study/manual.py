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
from deltaparse.study.config import Compare, Config, Cpmi, Languages, Layers, Only, Profile, Rates, Report, Switch
from deltaparse.systems import Prior, System, Term

_INTRODUCTION = """\
# Configuration keys

`config.yaml` is the delta-energy paper at full size. Change it, or give a file of your own with `--configfile`, as the
other files here are given. Most people need only these keys:

| key | to do what | example |
| --- | --- | --- |
| `datasets.NAME.source` | add a treebank | `{ud: German-GSD, release: "2.11", split: dev}`, or a file |
| `datasets.NAME.max_words` | keep its short sentences | `10` |
| `datasets.NAME.subsample` | keep a sample of them | `200` |
| `datasets.NAME.models` | name a model of its language | `{target: dbmdz/german-gpt2}` |
| `only` | run a part of the paper | `{datasets: [german], systems: [pmi, rules]}` |
| `models.target` | measure another causal model | `openai-community/gpt2` |
| `scorers.delta-energy.estimator` | replace the sampler by a cheaper estimate | `guided` |
| `ablation` | add a switch to Table 3 and Figure 5 | `{forest: {constraints: {forest: false}}}` |
| `seeds` | repeat what draws at random | `[0, 1, 2]` |
| `require_gpu` | run without a GPU | `false` |
| `max_minutes` | fit your cluster's time limit | `240` |
| `pathvars.results` | write the results elsewhere | `results/mine` |

The named scorers, constraint sets and systems are in the package's
[catalogue](../workflow/deltaparse/defaults/catalogue.yaml), and the other studies are beside it. You change any of them
under the same keys. [docs/reproduce.md](../docs/reproduce.md) has worked examples, and
[the glossary](../docs/methods.md#glossary) explains the terms.

The rest of this page lists every key, with the value that it has if no file sets it. `make schema` generates it.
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
    "`ablation.NAME`": Switch,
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
    if field.is_required():
        return "required"
    return "" if field.default_factory else f"`{json.dumps(field.default)}`"


def reference() -> str:
    parts = [_INTRODUCTION]
    for heading, section in _SECTIONS.items():
        section.model_rebuild()
        is_a_method = section is not Scorer and issubclass(section, Scorer)
        inherited = Scorer.model_fields if is_a_method else {}
        fields = {key: field for key, field in section.model_fields.items() if key not in inherited}
        meanings = {key: " ".join(field.description.split()) for key, field in fields.items()}
        table = "\n| key | default | meaning |\n| --- | --- | --- |\n" if fields else ""
        for key, field in fields.items():
            table += f"| `{key}` | {_default(field)} | {meanings[key]} |\n"
        parts.append(f"## {heading}\n\n{section.__doc__}\n{table}")
    return "\n".join(parts)


def schema() -> str:
    """The JSON schema for editors, which `make schema` stores. It requires no key, since config files merge."""
    document: dict[str, Any] = {"$schema": "https://json-schema.org/draft/2020-12/schema"}
    document |= Config.model_json_schema()
    for section in document["$defs"].values():
        section.pop("required", None)
    for name, shorthand in (("Source", "url"), ("Model", "name"), ("Term", "scorer")):
        mapping = document["$defs"][name]
        document["$defs"][name] = {"anyOf": [{"type": "string", "title": shorthand}, mapping]}
    for section in (document["$defs"]["Source"], document["properties"]["compare"]):
        section["anyOf"].append({"type": "array", "items": {"type": "string"}})
    named = ("models", "datasets", "scorers", "constraints", "systems", "ablation")
    removable = [document["properties"][name] for name in named]
    for section in (*removable, document["$defs"]["Cpmi"]["properties"]["scorers"]):
        entry = section.get("additionalProperties")
        if not entry:
            entry, *_ = section.pop("patternProperties").values()
        kinds = entry.get("oneOf", [entry])
        section["additionalProperties"] = {"anyOf": [*kinds, {"type": "null"}]}
    del document["required"]
    return yaml.safe_dump(document, sort_keys=False, width=120)


if __name__ == "__main__":
    project_file("workflow/schemas/config.schema.yaml").write_text(schema(), encoding="utf-8")
    project_file("config/README.md").write_text(reference(), encoding="utf-8")
