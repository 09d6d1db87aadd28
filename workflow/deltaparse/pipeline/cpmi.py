"""Plans the CPMI study (Hoover et al. 2021), on the same scorers, store and decoders."""

from itertools import product
from typing import get_args

from deltaparse.config.data import Dataset, Source
from deltaparse.config.decoding import Constraints, Symmetrisation, System, Term
from deltaparse.config.scorers import LstmPmi, Pmi, PosPmi, Random
from deltaparse.errors import ConfigError, unknown
from deltaparse.files import resource_table
from deltaparse.pipeline.entries import entry, present
from deltaparse.pipeline.plan import Plan
from deltaparse.report.entry import Entry

_DECODERS = {"projective": Constraints(projective=True), "mst": Constraints()}
_SIGNS = ("signed", "abs")


def _reading(
    plan: Plan,
    dataset: str,
    scorer: str,
    sign: str = "signed",
    how: Symmetrisation = "sum",
    decoder: str = "projective",
    *,
    quantity: str = "score",
    cite: str = "wsj-22",
    language: str | None = None,
) -> Entry:
    """One way to read one scorer's matrices. The defaults are those of the study's headline figures."""
    how = "none" if scorer == "random" else how
    system = System(scores=(Term(scorer=scorer, quantity=quantity),), absolute=sign == "abs", symmetrise=how)
    label = scorer if quantity == "score" else f"{scorer} ({quantity} pooling)"
    cited = f"{'cpmi' if language and scorer == plan.config.cpmi.multilingual else scorer} {sign} {decoder}"
    return entry(
        plan,
        dataset,
        f"cpmi-{scorer}",
        system,
        (f"cpmi-{decoder}", _DECODERS[decoder]),
        label=label,
        variant=f"{quantity}-{sign}-{how}-{decoder}",
        cited=cited
        if (how == "sum" or scorer == "random") and quantity == plan.scorer(dataset, scorer).quantities[-1]
        else "",
        cite=cite,
        sign=sign,
        symmetrise=how,
        decoder=decoder,
        language=language,
    )


def _language(plan: Plan, language: str) -> str:
    """The name of the language's dataset, which is added to the plan if it is a PUD treebank."""
    cpmi = plan.config.cpmi
    if language in plan.config.datasets:
        return language
    known = [pin["repo"][3:-4] for pin in resource_table("pins.tsv") if pin["repo"].endswith("-PUD")]
    if language not in known:
        raise ConfigError(f"config: cpmi.languages: {unknown('language', language, [*known, *plan.config.datasets])}")
    source, name = Source(ud=f"{language}-PUD", release=cpmi.release), f"pud-{language.lower()}"
    lexicon = {"subsample": cpmi.subsample, "lexicon": "held-out"} if cpmi.subsample else {}
    plan.datasets.setdefault(name, Dataset.model_validate({"source": source, "max_words": cpmi.max_words, **lexicon}))
    return name


def _languages(plan: Plan, scorer: str) -> list[Entry]:
    entries = []
    for language in plan.config.cpmi.languages:
        name = _language(plan, language)
        if name not in plan.config.datasets:
            plan.derived[name, "random"] = Random(subsample=plan.scorer(name, scorer).subsample)
        entries += [
            _reading(plan, name, each, sign, "sum", decoder, cite=name, language=language)
            for each, sign, decoder in (
                ("adjacent", "signed", "projective"),
                ("random", "signed", "projective"),
                *product([scorer], _SIGNS, _DECODERS),
            )
        ]
        systems = plan.config.all_systems()
        entries += [entry(plan, name, each, systems[each], language=language) for each in plan.config.cpmi.systems]
    return entries


def _english(plan: Plan) -> dict[str, list[str]]:
    cpmi = plan.config.cpmi
    dataset = next((name for name in cpmi.english if plan.datasets[name].source.available), cpmi.english[0])
    scorers = {name: plan.scorer(dataset, name) for name in cpmi.compare}
    headline = [_reading(plan, dataset, name) for name in ("random", "adjacent", *scorers)]
    released = [
        _reading(plan, dataset, name, quantity="released") for name, each in scorers.items() if isinstance(each, PosPmi)
    ]
    variants = [
        _reading(plan, dataset, name, sign, how, decoder)
        for name, each in scorers.items()
        for sign, how, decoder in product(_SIGNS, get_args(Symmetrisation), _DECODERS)
        # A model that reads left to right scores one direction only, so all four symmetrisations are one.
        if how == "sum" or not (isinstance(each, LstmPmi) or (isinstance(each, Pmi) and each.causal))
    ]
    summaries = {
        row.label: plan.trained(dataset, row.label).replace(".safetensors", ".json")
        for row in headline
        if not row.obstacle and isinstance(scorers.get(row.label), LstmPmi | PosPmi)
    }
    return {
        "cpmi-models": present(plan, "table", "cpmi-models", "cpmi_tables.models", headline + released),
        "cpmi-variants": present(plan, "table", "cpmi-variants", "cpmi_tables.variants", variants),
        "cpmi-training": present(
            plan, "table", "cpmi-training", "cpmi_tables.training", [], summaries.values(), summaries=summaries
        ),
        **{
            f"cpmi-{name}": present(plan, "figure", f"cpmi-{name}", f"cpmi_figures.{name}", headline[1:])
            for name in ("lengths", "relations", "agreement")
        },
    }


def plan_cpmi(plan: Plan) -> dict[str, list[str]]:
    """The files of each target."""
    cpmi = plan.config.cpmi
    targets = _english(plan) if cpmi.english and cpmi.compare else {}
    if cpmi.languages and cpmi.multilingual:
        entries = _languages(plan, cpmi.multilingual)
        targets["cpmi-languages"] = [
            *present(plan, "table", "cpmi-languages", "cpmi_tables.languages", entries),
            *present(plan, "figure", "cpmi-languages", "cpmi_figures.languages", entries),
        ]
    return targets
