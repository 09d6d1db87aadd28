MAIN = [REPORT.dataset]
TABLE1, TABLE2, TABLE4, GRID = map(study.listed, ["table1", "table2", "table4", "grid"])
PAPERS_OWN = [name for name in REPORT.paper if name in TABLE1]
TESTS = [
    *REPORT.comparisons,
    *((name, REPORT.system) for name in TABLE4 if REPORT.system not in (name, None)),
]
EFFECTS = distinct([(REPORT.system, REPORT.rival)] * bool(REPORT.system and REPORT.rival), REPORT.effects)


rule table1:
    """How well each score separates dependencies from other pairs of words."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, TABLE1),
    output:
        **table("table1"),
    log:
        "<results>/logs/tables/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.separation"),
    shell:
        RUN


rule table2:
    """UUAS of each system, beside its control."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, TABLE2),
        controls=controls_of(MAIN, TABLE2),
    output:
        **table("table2"),
    log:
        "<results>/logs/tables/table2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.accuracy"),
    shell:
        RUN


if REPORT.system:

    rule table3:
        """The constraint ablation."""
        input:
            sentences=sentences_of(MAIN),
            trees=expand(
                rules.decode.output.trees,
                dataset=MAIN,
                system=study.ablated_systems,
                constraints=study.ablated_constraints,
            ),
            controls=controls_of(MAIN, [REPORT.system], study.ablated_constraints),
        output:
            **table("table3"),
        log:
            "<results>/logs/tables/table3.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("tables.ablation"),
        shell:
            RUN


rule table4:
    """UUAS of every system on every dataset."""
    input:
        sentences=sentences_of(DATASETS),
        trees=trees_of(DATASETS, TABLE4),
        controls=controls_of(DATASETS, TABLE4),
    output:
        **table("table4"),
    log:
        "<results>/logs/tables/table4.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.all_datasets"),
    shell:
        RUN


if REPORT.perturbed:

    rule table5:
        """Perturbed masking with its released and its corrected softmax."""
        input:
            sentences=sentences_of(DATASETS),
            trees=trees_of(DATASETS, [study.perturbed], PERTURBED_DECODERS),
            controls=controls_of(DATASETS, [study.perturbed], PERTURBED_DECODERS),
        output:
            **table("table5"),
        log:
            "<results>/logs/tables/table5.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("tables.perturbed"),
        shell:
            RUN


if REPORT.system and REPORT.example:

    rule figure1:
        """One sentence's scores over its gold tree."""
        input:
            sentences=sentences_of([REPORT.example]),
            trees=trees_of([REPORT.example], [REPORT.system]),
        output:
            **figure("figure1"),
        log:
            "<results>/logs/figures/figure1.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("figures.heatmap"),
        shell:
            RUN


rule figure2:
    """Cohen's d by the distance between two words."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, PAPERS_OWN or TABLE1),
    output:
        **figure("figure2"),
    log:
        "<results>/logs/figures/figure2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("figure"),
        settings=settings.made_by("figures.separation_by_length"),
    shell:
        RUN


rule figure3:
    """UUAS by the length of the gold edge."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, PAPERS_OWN or TABLE1),
    output:
        **figure("figure3"),
    log:
        "<results>/logs/figures/figure3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("figure"),
        settings=settings.made_by("figures.accuracy_by_length"),
    shell:
        RUN


if REPORT.system and REPORT.rival:

    rule figure4:
        """The relations on which two systems differ."""
        input:
            sentences=sentences_of(MAIN),
            trees=trees_of(MAIN, [REPORT.system, REPORT.rival]),
        output:
            **figure("figure4"),
        log:
            "<results>/logs/figures/figure4.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("figures.contrast"),
        shell:
            RUN


if REPORT.system:

    rule figure5:
        """The relations that each constraint helps."""
        input:
            sentences=sentences_of(MAIN),
            trees=rules.table3.input.trees,
        output:
            **figure("figure5"),
        log:
            "<results>/logs/figures/figure5.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("figures.ablation"),
        shell:
            RUN


# Figure 2 with every system of Table 1.
use rule figure2 as separation_by_length with:
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, TABLE1),
    output:
        **figure("separation-by-length"),
    log:
        "<results>/logs/figures/separation-by-length.log",


# Figure 3 with every system of Table 1.
use rule figure3 as accuracy_by_length with:
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, TABLE1),
    output:
        **figure("accuracy-by-length"),
    log:
        "<results>/logs/figures/accuracy-by-length.log",


rule grid:
    """UUAS of every scorer under every constraint set."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, GRID, REPORT.grid),
        controls=controls_of(MAIN, GRID, REPORT.grid),
    output:
        **table("grid"),
    log:
        "<results>/logs/tables/grid.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.grid"),
    shell:
        RUN


rule comparisons:
    """Paired tests between systems, and against their controls."""
    input:
        sentences=sentences_of(DATASETS),
        trees=trees_of(DATASETS, TABLE4),
        controls=controls_of(DATASETS, TABLE4),
    output:
        **table("comparisons"),
    log:
        "<results>/logs/tables/comparisons.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.comparisons", pairs=TESTS),
    shell:
        RUN


rule effects:
    """Paired differences between systems in Cohen's d and UUAS."""
    input:
        sentences=sentences_of(MAIN),
        trees=trees_of(MAIN, distinct(*EFFECTS)),
    output:
        **table("effects"),
    log:
        "<results>/logs/tables/effects.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.effects", pairs=EFFECTS),
    shell:
        RUN


# With `only.systems`, the default target is each system under its own constraints, and little more.
PAPER = ["table1", "table3", "table5", "figure1", "figure2", "figure3", "figure4", "figure5", "grid", "effects"]
PAPER += ["separation_by_length", "accuracy_by_length"] * bool(PAPERS_OWN)
LACKING = ["table1", "figure2", "figure3", "separation_by_length", "accuracy_by_length"] * (not TABLE1)
LACKING += ["grid"] * (not GRID or not REPORT.grid) + ["effects"] * (not EFFECTS)
WANTED = ["table4", "table2", *([] if ONLY.systems else PAPER), *["comparisons"] * (len(TABLE4) > 1)]
MADE = {name: getattr(rules, name) for name in WANTED if name not in LACKING and workflow.is_rule(name)}
SUMMED_UP = [MADE[name].input for name in ("table4", "table2", "grid", "table3") if name in MADE]
ALSO_SUMMED = COUNTED | {"control": None} if MULTILINGUAL.in_summary else {}


rule summary:
    """Every UUAS of the run."""
    input:
        sentences=distinct(*(each.sentences for each in SUMMED_UP)),
        trees=distinct(*(each.trees for each in SUMMED_UP)),
        controls=distinct(*(each.controls for each in SUMMED_UP)),
        counts=COUNTS if ALSO_SUMMED else [],
    output:
        **table("summary"),
    log:
        "<results>/logs/tables/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("table"),
        settings=settings.made_by("tables.summary", **ALSO_SUMMED),
    shell:
        RUN


rule explorer:
    """The page for browsing trees."""
    input:
        sentences=distinct(*(each.sentences for each in SUMMED_UP)),
        trees=distinct(*(each.trees for each in SUMMED_UP)),
        controls=distinct(*(each.controls for each in SUMMED_UP)),
        evidence=distinct(evidence_of(DATASETS, TABLE4), evidence_of(MAIN, distinct(TABLE2, GRID))),
    output:
        page=f"<results>/explorer/{REPORT.dataset}.html",
        record=f"<results>/provenance/explorer/{REPORT.dataset}.json",
    log:
        "<results>/logs/explorer.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("explorer"),
        settings=settings.exploring,
    shell:
        RUN
