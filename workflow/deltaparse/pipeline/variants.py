"""What a tree file holds: one or more ways to decode a system, each with what a table must say about it."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache
from itertools import product
from typing import Any, get_args

from deltaparse.config.data import Model
from deltaparse.config.decoding import Symmetrisation, System, Term
from deltaparse.config.scorers import LstmPmi, Pmi
from deltaparse.config.scorers.base import ROLES
from deltaparse.files import digest
from deltaparse.models.hub import display_name
from deltaparse.pipeline.study import Study
from deltaparse.progress import log
from deltaparse.report.entry import Entry, published
from deltaparse.store.precision import placeholder

_warn_once = cache(log.warning)


@dataclass(frozen=True)
class Variant:
    system: System
    entry: Entry


def _remarks(study: Study, dataset: str, system: System, constraints: str) -> str:
    parts = []
    for term in system.scores:
        scorer = study.scorer(dataset, term.scorer)
        names = [display_name(model.name) for model in study.models(dataset, scorer).values()]
        precision = [placeholder(term.scorer)] if names else []
        if details := ", ".join([*names, *scorer.remarks(), *precision]):
            parts.append(details if len(system.scores) == 1 else f"{term.scorer} ({details})")
    if system.prior:
        parts.append("with the rules as a prior")
    if mismatch := system.mismatch(study.datasets[dataset].language_code):
        parts.append(mismatch)
    if system.retag:
        parts.append("with its own tags")
    if system.grammar and (source := study.datasets[dataset].train):
        parts.append(f"trained on the tags of {source.file}, sentences of up to {system.grammar.max_words} words")
    if study.constraints[constraints].gold_root:
        parts.append("the decoder is given the gold root")
    return "; ".join(parts)


def _describe(study: Study, dataset: str, name: str, system: System, constraints: str) -> Entry:
    data, rules, obstacle = study.datasets[dataset], study.constraints[constraints], study.obstacle(dataset, system)
    scorers = [study.scorer(dataset, scorer) for scorer in system.scorers]
    targets = [study.models(dataset, scorer)["target"] for scorer in scorers if "target" in scorer.roles]
    switches = {"pos": any(each.has_pos for each in scorers), "adjacent": bool(rules.adjacent)}
    return Entry(
        label=name,
        dataset=dataset,
        system=name,
        variant=constraints,
        constraints=constraints,
        remarks="" if obstacle else _remarks(study, dataset, system, constraints),
        obstacle=obstacle,
        subsample=data.subsample,
        max_words=data.max_words,
        cite=data.cite or dataset,
        target=", ".join(dict.fromkeys(display_name(model.name) for model in targets)),
        extra=switches | {"function": rules.needs_tags},
    )


def of_system(study: Study, dataset: str, system: str, constraints: str) -> list[Variant]:
    """A published figure stands only beside the system as it was published."""
    own = study.systems[system]
    if mismatch := own.mismatch(study.datasets[dataset].language_code):
        _warn_once(f"deltaparse: {system} on {dataset}: {mismatch}")
    entry = _describe(study, dataset, system, own, constraints)
    result = system if constraints == own.constraints else None
    if system == study.perturbed:
        entry, result = replace(entry, label=constraints), "perturbed-masking" if constraints == "corrected" else None
    return [
        Variant(own, replace(entry, published=published(entry.cite, result), is_own=constraints == own.constraints))
    ]


def of_control(study: Study, dataset: str, constraints: str) -> list[Variant]:
    system = System.of("distance")
    return [Variant(system, _describe(study, dataset, "distance", system, constraints))]


def _flat(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flat(f"{prefix}{key}.", value) if isinstance(value, dict) else {prefix + key: value}
    return flat


def _all_settings(study: Study, dataset: str, name: str) -> dict[str, Any]:
    system = study.systems[name]
    found = _flat("", system.model_dump(mode="json", exclude={"scores", "tables", "constraints", "language"}))
    found |= _flat("constraints.", study.constraints[system.constraints].model_dump(mode="json"))
    for number, term in enumerate(system.scores, 1):
        scorer, prefix = study.scorer(dataset, term.scorer), f"scorer {number}: " * (number > 1)
        own = scorer.model_dump(mode="json", exclude={*ROLES, "shards", "retrain", "training"})
        own |= term.model_dump(exclude={"scorer"}) | {"method": scorer.public_method}
        own["precision"] = (scorer.precision or study.config.precision) if scorer.roles else None
        for role, model in study.models(dataset, scorer).items():
            own[role] = display_name(model.name) + f" at {model.revision}" * bool(model.revision)
        if training := getattr(scorer, "training", None):
            own["training"] = digest(training.model_dump(mode="json"))[:6]
        found |= _flat(prefix, own)
    return found


def differences(study: Study, dataset: str) -> list[str]:
    """Every setting in which the compared systems differ on the dataset, with its value in each."""
    settings = [_all_settings(study, dataset, name) for name in study.rivals.values()]
    values = {key: [own.get(key) for own in settings] for own in settings for key in own}
    differing = {key: own for key, own in values.items() if any(value != own[0] for value in own)}
    return [f"{key} ({' / '.join(_shown(value) for value in own)})" for key, own in differing.items()]


def _shown(value: Any) -> str:
    return "none" if value in (None, []) else " ".join(map(str, value))[:60] if isinstance(value, list) else str(value)


def of_layers(study: Study, model: Model) -> Entry:
    """What the entries for a model's layers share."""
    layers, name = study.config.languages.layers, display_name(model.name)
    data = study.datasets[str(layers.dataset)]
    amount = f"up to {layers.sentences} sentences of " if layers.sentences else ""
    training = f"heads trained on the tags of {amount}{data.train and data.train.file}"
    remarks = ", ".join([training, placeholder("encoder")])
    entry = Entry(label=name, dataset=str(layers.dataset), system=name, variant="", constraints="projective")
    return replace(entry, remarks=remarks, subsample=data.subsample, max_words=data.max_words)


def _readings(study: Study, dataset: str, name: str, readings: str) -> list[tuple[str, Symmetrisation, str]]:
    """Signs, symmetrisations and decoders."""
    scorer = study.scorer(dataset, name)
    if name == "random":
        return [("signed", "none", "projective")]
    if readings in ("headline", "released") or name == "adjacent":
        return [("signed", "sum", "projective")]
    # A model that reads left to right scores one direction only, so all four symmetrisations are one.
    one_way = isinstance(scorer, LstmPmi) or (isinstance(scorer, Pmi) and scorer.causal)
    symmetrisations = ("sum",) if one_way or readings == "languages" else get_args(Symmetrisation)
    return list(product(("signed", "abs"), symmetrisations, ("projective", "mst")))


def of_cpmi(study: Study, dataset: str, scorer: str, readings: str) -> list[Variant]:
    """`readings` is `headline`, `released` (the headline with the study's own pooling), `variants` or `languages`."""
    quantity = "released" if readings == "released" else "score"
    cite = dataset if readings == "languages" else "wsj-22"
    published_as = "cpmi" if readings == "languages" and scorer == study.config.cpmi.multilingual else scorer
    as_released = quantity == study.scorer(dataset, scorer).quantities[-1]
    variants = []
    for sign, how, decoder in _readings(study, dataset, scorer, readings):
        system = System(scores=(Term(scorer=scorer, quantity=quantity),), absolute=sign == "abs", symmetrise=how)
        comparable = as_released and (how == "sum" or scorer == "random")
        reading: dict[str, Any] = {"sign": sign, "symmetrise": how, "decoder": decoder}
        entry = replace(
            _describe(study, dataset, f"cpmi-{scorer}", system, f"cpmi-{decoder}"),
            label=scorer if quantity == "score" else f"{scorer} ({quantity} pooling)",
            variant=f"{quantity}-{sign}-{how}-{decoder}",
            published=published(cite, f"{published_as} {sign} {decoder}" if comparable else None),
            cite=cite,
            extra=reading,
        )
        variants.append(Variant(system, entry))
    return variants
