# The delta-energy paper. Each list of rows names the results that a table or a figure shows.
MAIN = [REPORT.dataset]
TABLE1 = rows(MAIN, study.listed("table1"))
TABLE2 = rows(MAIN, study.listed("table2"))
TABLE3 = rows(MAIN, study.ablated_systems, study.ablated_constraints)
TABLE4 = rows(study.tabled, study.listed("table4"))
TABLE5 = rows(study.tabled, [study.perturbed], PERTURBED_DECODERS) if REPORT.perturbed else []
GRID = rows(MAIN, study.listed("grid"), REPORT.grid)
PAPERS_OWN = rows(MAIN, [name for name in REPORT.paper if name in study.listed("table1")])
BY_LENGTH = PAPERS_OWN or TABLE1


rule table1:
    """How well each score separates dependencies from other pairs of words."""
    input:
        counts=counts_of(TABLE1),
        trees=trees_of(TABLE1),
        sentences=sentences_of(TABLE1),
    output:
        **table("table1"),
    log:
        "<results>/logs/tables/table1.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE1, test="Welch"),
    script:
        "../scripts/table1.py"


rule table2:
    """UUAS of each system, beside its control."""
    input:
        counts=counts_of(TABLE2),
        controls=controls_of(TABLE2),
    output:
        **table("table2"),
    log:
        "<results>/logs/tables/table2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE2),
    script:
        "../scripts/table2.py"


rule table4:
    """UUAS of every system on every dataset."""
    input:
        counts=counts_of(TABLE4),
        controls=controls_of(TABLE4),
    output:
        **table("table4"),
    log:
        "<results>/logs/tables/table4.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE4),
    script:
        "../scripts/table4.py"


if REPORT.system:

    rule table3:
        """The constraint ablation."""
        input:
            counts=counts_of(TABLE3),
            controls=controls_of(TABLE3),
        output:
            **table("table3"),
        log:
            "<results>/logs/tables/table3.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=TABLE3),
        script:
            "../scripts/table3.py"

    rule figure5:
        """The relations that each constraint helps."""
        input:
            counts=counts_of(TABLE3),
        output:
            **figure("figure5"),
        log:
            "<results>/logs/figures/figure5.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=TABLE3),
        script:
            "../scripts/figure5.py"


if REPORT.perturbed:

    rule table5:
        """Perturbed masking with its released and its corrected softmax."""
        input:
            counts=counts_of(TABLE5),
            controls=controls_of(TABLE5),
        output:
            **table("table5"),
        log:
            "<results>/logs/tables/table5.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=TABLE5),
        script:
            "../scripts/table5.py"


if REPORT.system and REPORT.example:
    EXAMPLE = rows([REPORT.example], [REPORT.system])

    rule figure1:
        """One sentence's scores over its gold tree."""
        input:
            counts=counts_of(EXAMPLE),
            trees=trees_of(EXAMPLE),
            sentences=sentences_of(EXAMPLE),
        output:
            **figure("figure1"),
        log:
            "<results>/logs/figures/figure1.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=EXAMPLE),
        script:
            "../scripts/figure1.py"


rule figure2:
    """Cohen's d by the distance between two words."""
    input:
        counts=counts_of(BY_LENGTH),
        trees=trees_of(BY_LENGTH),
        sentences=sentences_of(BY_LENGTH),
    output:
        **figure("figure2"),
    log:
        "<results>/logs/figures/figure2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=BY_LENGTH),
    script:
        "../scripts/figure2.py"


rule figure3:
    """UUAS by the length of the gold edge."""
    input:
        counts=counts_of(BY_LENGTH),
        controls=controls_of(BY_LENGTH),
    output:
        **figure("figure3"),
    log:
        "<results>/logs/figures/figure3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=BY_LENGTH),
    script:
        "../scripts/figure3.py"


if REPORT.system and REPORT.rival:
    RIVALS = rows(MAIN, [REPORT.system, REPORT.rival])

    rule figure4:
        """The relations on which two systems differ."""
        input:
            counts=counts_of(RIVALS),
        output:
            **figure("figure4"),
        log:
            "<results>/logs/figures/figure4.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=RIVALS),
        script:
            "../scripts/figure4.py"


# Figure 2 with every system of Table 1.
use rule figure2 as separation_by_length with:
    input:
        counts=counts_of(TABLE1),
        trees=trees_of(TABLE1),
        sentences=sentences_of(TABLE1),
    output:
        **figure("separation-by-length"),
    log:
        "<results>/logs/figures/separation-by-length.log",
    params:
        settings=cheap(rows=TABLE1),


# Figure 3 with every system of Table 1.
use rule figure3 as accuracy_by_length with:
    input:
        counts=counts_of(TABLE1),
        controls=controls_of(TABLE1),
    output:
        **figure("accuracy-by-length"),
    log:
        "<results>/logs/figures/accuracy-by-length.log",
    params:
        settings=cheap(rows=TABLE1),


rule grid:
    """UUAS of every scorer under every constraint set."""
    input:
        counts=counts_of(GRID),
        controls=controls_of(GRID),
    output:
        **table("grid"),
    log:
        "<results>/logs/tables/grid.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=GRID),
    script:
        "../scripts/grid.py"


rule comparisons:
    """Paired tests between systems, and against their controls."""
    input:
        counts=counts_of(TABLE4),
        controls=controls_of(TABLE4),
    output:
        **table("comparisons"),
    log:
        "<results>/logs/tables/comparisons.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE4, pairs=study.tested_pairs),
    script:
        "../scripts/comparisons.py"


EFFECTS = rows(MAIN, distinct(*study.effect_pairs))


rule effects:
    """Paired differences between systems in Cohen's d and UUAS."""
    input:
        counts=counts_of(EFFECTS),
        trees=trees_of(EFFECTS),
        sentences=sentences_of(EFFECTS),
    output:
        **table("effects"),
    log:
        "<results>/logs/tables/effects.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=EFFECTS, pairs=study.effect_pairs),
    script:
        "../scripts/effects.py"


LADDER = rows(MAIN, REPORT.ladder)


rule ladder:
    """Cohen's d and UUAS of ever closer estimates, against their cost."""
    input:
        counts=counts_of(LADDER),
        trees=trees_of(LADDER),
        sentences=sentences_of(LADDER),
    output:
        **figure("ladder"),
    log:
        "<results>/logs/figures/ladder.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=LADDER),
    script:
        "../scripts/ladder.py"


if study.rivals:
    COMPARED_ON = study.config.compare.datasets or MAIN
    COMPARED = rows(COMPARED_ON, study.rivals.values())
    DIFFERENCES = {dataset: plan.differences(study, dataset) for dataset in COMPARED_ON}
    COMPARING = dict(rows=COMPARED, labels=list(study.rivals.items()), differences=DIFFERENCES)

    rule compare_table:
        """Each model or system that config compares, against the first."""
        input:
            counts=counts_of(COMPARED),
        output:
            **table("compare"),
        log:
            "<results>/logs/tables/compare.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COMPARING),
        script:
            "../scripts/compare_table.py"

    rule compare_figure:
        """The same, overall and by relation and length."""
        input:
            counts=counts_of(COMPARED),
        output:
            **figure("compare"),
        log:
            "<results>/logs/figures/compare.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COMPARING),
        script:
            "../scripts/compare_figure.py"

    rule compare:
        input:
            rules.compare_table.output,
            rules.compare_figure.output,


SUMMARY = TABLE4 + TABLE2 + GRID + TABLE3
ALSO_SUMMED = COUNTED if MULTILINGUAL.in_summary else {}


rule summary:
    """Every UUAS of the run."""
    input:
        counts=counts_of(SUMMARY),
        controls=controls_of(SUMMARY),
        gathered=GATHERED if ALSO_SUMMED else [],
    output:
        **table("summary"),
    log:
        "<results>/logs/tables/summary.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=SUMMARY, **ALSO_SUMMED),
    script:
        "../scripts/summary.py"


rule explorer:
    """The page for browsing trees."""
    input:
        sentences=sentences_of(SUMMARY),
        trees=trees_of(SUMMARY),
        controls=controls_of(SUMMARY, ".parquet"),
        evidence=evidence_of(SUMMARY),
    output:
        page=f"<results>/explorer/{REPORT.dataset}.html",
        record=f"<results>/provenance/explorer/{REPORT.dataset}.json",
    log:
        "<results>/logs/explorer.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(first=REPORT.dataset),
    script:
        "../scripts/explorer.py"
