"""Plans the rows of tables and the series of figures: each a system on a dataset, with its control and caveats."""

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any

from deltaparse.config.decoding import Constraints, System, Term
from deltaparse.files import resource_table
from deltaparse.models.hub import display_name
from deltaparse.pipeline.plan import Plan
from deltaparse.report.entry import CONTROL, Entry


def only(scorer: str, **options: Any) -> System:
    return System(scores=(Term(scorer=scorer),), **options)


def published(dataset: str, key: str) -> float | None:
    rows = resource_table("published.tsv")
    return next((float(row["value"]) for row in rows if (row["dataset"], row["result"]) == (dataset, key)), None)


def _remarks(plan: Plan, dataset: str, system: System, constraints: Constraints) -> str:
    parts = []
    for term in system.scores:
        scorer = plan.scorer(dataset, term.scorer)
        names = [display_name(model.name) for model in plan.models(dataset, scorer).values()]
        half = ["half precision"] if names and (scorer.precision or plan.config.precision) == "half" else []
        if details := ", ".join([*names, *scorer.remarks(), *half]):
            parts.append(details if len(system.scores) == 1 else f"{term.scorer} ({details})")
    if system.grammar and (source := plan.datasets[dataset].train):
        parts.append(f"trained on the tags of {source.file}, sentences of up to {system.grammar.max_words} words")
    if constraints.gold_root:
        parts.append("the decoder is given the gold root")
    return "; ".join(parts)


def entry(
    plan: Plan,
    dataset: str,
    name: str,
    system: System,
    constraints: tuple[str, Constraints] | None = None,
    *,
    label: str | None = None,
    variant: str | None = None,
    cited: str | None = None,
    cite: str | None = None,
    **extra: Any,
) -> Entry:
    """`constraints` replaces the system's own. `cited` and `cite` name a published result and its dataset."""
    set_name, rules = constraints or (system.constraints, plan.config.constraints[system.constraints])
    data = plan.datasets[dataset]
    cite = cite or data.cite or dataset
    obstacle = plan.obstacle(dataset, system)
    if not obstacle:
        plan.trees(dataset, name, variant or set_name, system, rules)
        plan.trees(dataset, CONTROL, set_name, only("distance"), rules)
    return Entry(
        label=label or name,
        dataset=dataset,
        system=name,
        variant=variant or set_name,
        constraints=set_name,
        remarks="" if obstacle else _remarks(plan, dataset, system, rules),
        obstacle=obstacle,
        subsample=data.subsample,
        max_words=data.max_words,
        published=published(cite, cited or name) if cited != "" else None,
        cite=cite,
        extra=extra,
    )


def present(
    plan: Plan, step: str, name: str, maker: str, entries: Iterable[Entry], more: Iterable[str] = (), **options: Any
) -> list[str]:
    """Plan a table or figure that `maker`, a function of `deltaparse.report`, makes from these entries."""
    entries = list(entries)
    inputs = {path for each in entries if not each.obstacle for path in each.files} | set(more)
    return plan.present(
        step, name, list(inputs), {"maker": maker, "entries": list(map(asdict, entries)), "options": options}
    )
