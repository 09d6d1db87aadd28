"""Plans the delta-energy paper's tables and figures, and ours that go with them."""

from itertools import product

from deltaparse.config.decoding import Constraints
from deltaparse.errors import ConfigError
from deltaparse.pipeline.entries import entry, only, present, published
from deltaparse.pipeline.plan import Plan
from deltaparse.report.entry import Entry

_PERTURBED = {
    "released": Constraints(softmax="released", gold_root=True),
    "corrected": Constraints(softmax="corrected", gold_root=True),
    "corrected-no-root": Constraints(softmax="corrected"),
}


def _listed(plan: Plan, table: str, dataset: str) -> list[Entry]:
    systems = plan.config.all_systems().items()
    scored = table not in ("table1", "grid")
    return [
        entry(plan, dataset, name, each) for name, each in systems if table in each.tables and (scored or each.scores)
    ]


def _ablation(plan: Plan) -> list[Entry]:
    """All eight cells, from two stored scorers."""
    config, dataset, name = plan.config, plan.config.report.dataset, plan.config.report.system
    system = config.all_systems()[name]
    scorer = plan.scorer(dataset, system.scores[0].scorer) if len(system.scores) == 1 else None
    if not scorer or not getattr(scorer, "pos", False):
        raise ConfigError(f"config: report.system: the ablation needs one scorer with pos: true, which {name} lacks")
    free = system.scores[0].model_copy(update={"scorer": f"{system.scores[0].scorer}-no-pos"})
    plan.derived[dataset, free.scorer] = scorer.model_copy(update={"pos": False})
    full, entries = config.constraints[system.constraints], []
    for pos, adjacent, function in product((True, False), repeat=3):
        off: dict[str, object] = ({} if adjacent else {"adjacent": None}) | (
            {} if function else {"halve": (), "leaves": (), "sides": {}}
        )
        rules = system.constraints + ("" if adjacent else "-no-adjacent") + ("" if function else "-no-function")
        entries.append(
            entry(
                plan,
                dataset,
                name if pos else f"{name}-no-pos",
                system if pos else system.model_copy(update={"scores": (free,)}),
                (rules, full.model_copy(update=off)),
                cited=name if pos and not off else "",
                pos=pos,
                adjacent=adjacent,
                function=function,
            )
        )
    return entries


def _grid(plan: Plan) -> list[Entry]:
    config = plan.config
    return [
        entry(
            plan, row.dataset, row.system, config.all_systems()[row.system], (name, config.constraints[name]), cited=""
        )
        for row in _listed(plan, "grid", config.report.dataset)
        for name in config.report.grid
    ]


def plan_paper(plan: Plan) -> dict[str, list[str]]:
    """The files of each target."""
    config, report, systems = plan.config, plan.config.report, plan.config.all_systems()
    datasets = [name for name, dataset in config.datasets.items() if dataset.tables]
    separation, ablation, grid = _listed(plan, "table1", report.dataset), _ablation(plan), _grid(plan)
    accuracy = _listed(plan, "table2", report.dataset)
    everything = [row for dataset in datasets for row in _listed(plan, "table4", dataset)]
    perturbed = [
        entry(plan, dataset, f"{report.perturbed}-decoders", only(report.perturbed), pair, label=pair[0], cited=cited)
        for dataset in datasets
        for pair, cited in zip(_PERTURBED.items(), ("", "perturbed-masking", ""), strict=True)
    ]
    effects = {row.system: published(row.cite, f"{row.system} d") for row in separation}
    contrast = [entry(plan, report.dataset, name, systems[name]) for name in (report.system, report.rival)]
    example = entry(plan, report.example, report.system, systems[report.system])
    pairs = [*report.comparisons, *((name, report.system) for name in systems if name != report.system)]
    shown = [row for row in (*accuracy, *grid) if not row.obstacle]
    evidence = {
        row.system: plan.scores(row.dataset, term.scorer, config.seeds[0]).replace(".parquet", ".evidence.parquet")
        for row in shown
        for term in systems[row.system].scores[:1]
        if plan.scorer(row.dataset, term.scorer).stored
    }
    targets = {
        "table1": present(plan, "table", "table1", "tables.separation", separation, published=effects),
        "table2": present(plan, "table", "table2", "tables.accuracy", accuracy),
        "table3": present(plan, "table", "table3", "tables.ablation", ablation),
        "table4": present(plan, "table", "table4", "tables.all_datasets", everything),
        "table5": present(plan, "table", "table5", "tables.perturbed", perturbed),
        "grid": present(plan, "table", "grid", "tables.grid", grid),
        "comparisons": present(plan, "table", "comparisons", "tables.comparisons", everything, pairs=pairs),
        "summary": present(plan, "table", "summary", "tables.summary", [*everything, *accuracy, *grid, *ablation]),
        "figure1": present(plan, "figure", "figure1", "figures.heatmap", [example]),
        "figure2": present(plan, "figure", "figure2", "figures.separation_by_length", separation),
        "figure3": present(plan, "figure", "figure3", "figures.accuracy_by_length", separation),
        "figure4": present(plan, "figure", "figure4", "figures.contrast", contrast),
        "figure5": present(plan, "figure", "figure5", "figures.ablation", ablation),
    }
    page = present(
        plan, "explorer", report.dataset, "explorer.from_results", shown, evidence.values(), evidence=evidence
    )
    return targets | {"explorer": page}
