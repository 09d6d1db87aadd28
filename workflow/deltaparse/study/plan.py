"""From config to results: the ways in which each system is decoded, and the rows that tables ask for.

A result is one system on one dataset, decoded in one way, which is called its variant.
"""

from collections.abc import Iterable, Mapping
from functools import cache
from itertools import product
from typing import Any, get_args

from deltaparse.config.base import ROLES
from deltaparse.files import published
from deltaparse.hashes import digest
from deltaparse.methods.cpmi import LstmPmi, Pmi
from deltaparse.models.hub import display_name
from deltaparse.progress import log
from deltaparse.study import Study, model_label
from deltaparse.systems import Symmetrisation, System, Term

# What is known about a result. `counts.FACTS` lists the keys.
Facts = dict[str, Any]
# The system as it is decoded, and the facts, which name the constraint set.
Decoding = tuple[System, Facts]
_warn_once = cache(log.warning)


def _facts(study: Study, dataset: str, name: str, system: System, constraint_set: str) -> Facts:
    data, constraints = study.datasets[dataset], study.constraints[constraint_set]
    scorers = [study.scorer(dataset, scorer) for scorer in system.scorers]
    targets = [study.models(dataset, scorer)["target"] for scorer in scorers if "target" in scorer.roles]
    facts = {
        "dataset": dataset,
        "system": name,
        "variant": constraint_set,
        "constraints": constraint_set,
        "not_run": study.obstacle(dataset, system),
        "subsample": data.subsample,
        "max_words": data.max_words,
        "target": ", ".join(dict.fromkeys(display_name(model.name) for model in targets)),
        "pos": any(scorer.has_pos for scorer in scorers),
        "adjacent": bool(constraints.adjacent),
        "function": constraints.needs_tags,
        "gold_root": constraints.gold_root,
        "prior": bool(system.prior),
        "retag": system.retag,
    }
    if system.mismatch(data.language_code):
        facts |= {"suits": system.language, "language_code": data.language_code}
    if system.grammar and data.train:
        facts |= {"trained_on": data.train.file, "trained_up_to": system.grammar.max_words}
    return {key: value for key, value in facts.items() if value}


def of_system(study: Study, dataset: str, system: str, constraints: str | None = None) -> list[Decoding]:
    """Under one constraint set, or else under all that the tables show."""
    settings = study.systems[system]
    if mismatch := settings.mismatch(study.datasets[dataset].language_code):
        _warn_once(f"deltaparse: {system} on {dataset}: {mismatch}")
    names = [constraints] if constraints else study.constraint_sets(dataset, system)
    return [
        (settings, _facts(study, dataset, system, settings, name) | {"is_own": name == settings.constraints})
        for name in names
    ]


def of_control(study: Study, dataset: str, constraints: str | None = None) -> list[Decoding]:
    names = [constraints] if constraints else study.control_sets(dataset) or ["none"]
    control = System.of("distance")
    return [(control, _facts(study, dataset, "distance", control, name)) for name in names]


def _readings(study: Study, dataset: str, name: str, readings: str) -> list[tuple[str, str, Symmetrisation, str]]:
    """Quantities, signs, symmetrisations and decoders."""
    scorer = study.scorer(dataset, name)
    if readings == "all":
        wanted = ["headline", "languages"]
        if name in study.config.cpmi.compare and dataset == study.english:
            wanted += ["variants", "released"] if "released" in scorer.quantities else ["variants"]
        return list(dict.fromkeys(reading for part in wanted for reading in _readings(study, dataset, name, part)))
    if name == "random":
        return [("score", "signed", "none", "projective")]
    if readings == "released":
        return [("released", "signed", "sum", "projective")]
    if readings == "headline" or name == "adjacent":
        return [("score", "signed", "sum", "projective")]
    # A model that reads left to right scores one direction only, so all four symmetrisations are one.
    one_way = isinstance(scorer, LstmPmi) or (isinstance(scorer, Pmi) and scorer.causal)
    symmetrisations = ("sum",) if one_way or readings == "languages" else get_args(Symmetrisation)
    return list(product(["score"], ("signed", "abs"), symmetrisations, ("projective", "mst")))


def of_cpmi(study: Study, dataset: str, scorer: str, readings: str) -> list[Decoding]:
    """`readings` is `headline`, `released` (that with the study's own pooling), `variants`, `languages` or `all`."""
    decodings = []
    for quantity, sign, how, decoder in _readings(study, dataset, scorer, readings):
        system = System(scores=(Term(scorer=scorer, quantity=quantity),), absolute=sign == "abs", symmetrise=how)
        facts = _facts(study, dataset, f"cpmi-{scorer}", system, f"cpmi-{decoder}")
        facts |= {"variant": f"{quantity}-{sign}-{how}-{decoder}", "sign": sign, "symmetrise": how, "decoder": decoder}
        decodings.append((system, facts))
    return decodings


def _row(study: Study, facts: Facts, file: str, label: str, cite: str, published_as: str | None) -> Facts:
    """Where a result and its control lie, and how a table shows it. One that cannot run has no file to ask."""
    dataset, constraints, title = facts["dataset"], facts["constraints"], study.report.names.get(label, label)
    shown = {"label": label, "title": title, "cite": cite, "published": published(cite, published_as)}
    if "not_run" in facts:
        return facts | shown
    control = dataset if constraints in study.control_sets(dataset) else f"{dataset}/{constraints}"
    names = {key: facts[key] for key in ("dataset", "system", "variant", "constraints")}
    return names | shown | {"file": f"trees/{dataset}/{file}", "control": f"controls/{control}"}


def rows(
    study: Study, datasets: Iterable[str], systems: Iterable[str], constraint_sets: Iterable[str] | None = None
) -> list[Facts]:
    """Each system on each dataset, under each of these sets or else under its own."""
    found = []
    for dataset, system in product(datasets, systems):
        configured, cite = study.systems[system].constraints, study.datasets[dataset].cite or dataset
        for name in [configured] if constraint_sets is None else constraint_sets:
            ((_, facts),) = of_system(study, dataset, system, name)
            file = system if name in study.constraint_sets(dataset, system) else f"{system}/{name}"
            # A published figure stands only beside the system as it was published.
            label, published_as = system, system if name == configured else None
            if system == study.perturbed:
                label, published_as = name, "perturbed-masking" if name == "corrected" else None
            found.append(_row(study, facts, file, label, cite, published_as))
    return found


def cpmi_rows(study: Study, datasets: Iterable[str], scorers: Iterable[str], readings: str) -> list[Facts]:
    found = []
    for dataset, scorer in product(datasets, scorers):
        cite = dataset if readings == "languages" else "wsj-22"
        name = "cpmi" if readings == "languages" and scorer == study.config.cpmi.multilingual else scorer
        label = f"{scorer} (released pooling)" if readings == "released" else scorer
        for system, facts in of_cpmi(study, dataset, scorer, readings):
            as_released = system.scores[0].quantity == study.scorer(dataset, scorer).quantities[-1]
            comparable = as_released and (system.symmetrise == "sum" or scorer == "random")
            published_as = f"{name} {facts['sign']} {facts['decoder']}" if comparable else None
            found.append(_row(study, facts, f"{scorer}/cpmi/all", label, cite, published_as))
    return found


def _flat(prefix: str, values: Mapping[str, Any]) -> dict[str, Any]:
    flat: dict[str, Any] = {}
    for key, value in values.items():
        flat |= _flat(f"{prefix}{key}.", value) if isinstance(value, dict) else {prefix + key: value}
    return flat


def _all_settings(study: Study, dataset: str, name: str) -> dict[str, Any]:
    system = study.systems[name]
    found = _flat("", system.model_dump(mode="json", exclude={"scores", "tables", "constraints", "language", "prior"}))
    found["prior"] = system.prior and system.prior.weight
    found |= _flat("constraints.", study.constraints[system.constraints].model_dump(mode="json"))
    for number, term in enumerate(system.scores, 1):
        scorer = study.scorer(dataset, term.scorer)
        settings = scorer.model_dump(mode="json", exclude={*ROLES, "shards", "retrain"})
        settings |= term.model_dump(exclude={"scorer"}) | {"method": scorer.public_method}
        settings["precision"] = (scorer.precision or study.config.precision) if scorer.roles else None
        settings |= {role: model_label(model) for role, model in study.models(dataset, scorer).items()}
        # These are too long to print, so a short hash shows whether they differ.
        settings |= {key: digest(settings[key])[:6] for key in ("training", "table") if settings.get(key)}
        found |= _flat("" if number == 1 else f"scorer {number}: ", settings)
    if system.prior:
        found["prior.rules"] = digest(system.prior.rules.model_dump(mode="json"))[:6]
    return found


def differences(study: Study, dataset: str) -> dict[str, list[Any]]:
    """Every setting in which the compared systems differ on the dataset, with its value in each."""
    systems = [_all_settings(study, dataset, name) for name in study.rivals.values()]
    by_key = {key: [settings.get(key) for settings in systems] for settings in systems for key in settings}
    return {key: values for key, values in by_key.items() if any(value != values[0] for value in values)}
