# The delta-energy paper. Its plan has the rows of each table and figure, which name the results that it shows.
PAPER = plans.paper
TABLE1 = PAPER.table1
TABLE2 = PAPER.table2
TABLE3 = PAPER.table3
TABLE4 = PAPER.table4
TABLE5 = PAPER.table5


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
        "../scripts/paper/table1.py"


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
        "../scripts/paper/table2.py"


rule table4:
    """UUAS of the paper's systems on each dataset."""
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
        settings=cheap(rows=TABLE4, are_chosen=bool(inventory.config.only.systems)),
    script:
        "../scripts/paper/table4.py"


rule every_system:
    """UUAS of every system on every dataset."""
    input:
        counts=counts_of(TABLE4),
        controls=controls_of(TABLE4),
    output:
        **table("every-system"),
    log:
        "<results>/logs/tables/every-system.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE4),
    script:
        "../scripts/paper/every_system.py"


rule pair_scores:
    """The score of every pair of words under each system of Table 1, for checking the tables from outside."""
    input:
        counts=counts_of(TABLE1),
        trees=trees_of(TABLE1),
        sentences=sentences_of(TABLE1),
    output:
        pairs="<results>/tables/pair-scores.tsv.gz",
        record="<results>/provenance/tables/pair-scores.json",
    log:
        "<results>/logs/tables/pair-scores.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=TABLE1),
    script:
        "../scripts/paper/pair_scores.py"


if TABLE3:

    rule table3:
        """Every combination of the switches that config lists under `ablation`."""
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
            settings=cheap(rows=TABLE3, switches=PAPER.ablation.switches),
        script:
            "../scripts/paper/table3.py"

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
            settings=cheap(rows=TABLE3, switches=PAPER.ablation.switches),
        script:
            "../scripts/paper/figure5.py"


if TABLE5:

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
            "../scripts/paper/table5.py"


if PAPER.figure1:

    rule figure1:
        """One sentence's scores over its gold tree."""
        input:
            counts=counts_of(PAPER.figure1),
            trees=trees_of(PAPER.figure1),
            sentences=sentences_of(PAPER.figure1),
        output:
            **figure("figure1"),
        log:
            "<results>/logs/figures/figure1.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=PAPER.figure1),
        script:
            "../scripts/paper/figure1.py"


rule figure2:
    """Cohen's d by the distance between two words."""
    input:
        counts=counts_of(PAPER.by_length),
        trees=trees_of(PAPER.by_length),
        sentences=sentences_of(PAPER.by_length),
    output:
        **figure("figure2"),
    log:
        "<results>/logs/figures/figure2.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPER.by_length),
    script:
        "../scripts/paper/figure2.py"


rule figure3:
    """UUAS by the length of the gold edge."""
    input:
        counts=counts_of(PAPER.by_length),
        controls=controls_of(PAPER.by_length),
    output:
        **figure("figure3"),
    log:
        "<results>/logs/figures/figure3.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPER.by_length),
    script:
        "../scripts/paper/figure3.py"


if PAPER.figure4:

    rule figure4:
        """The relations on which two systems differ."""
        input:
            counts=counts_of(PAPER.figure4),
        output:
            **figure("figure4"),
        log:
            "<results>/logs/figures/figure4.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=PAPER.figure4),
        script:
            "../scripts/paper/figure4.py"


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
        counts=counts_of(PAPER.grid),
        controls=controls_of(PAPER.grid),
    output:
        **table("grid"),
    log:
        "<results>/logs/tables/grid.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPER.grid, definitions=PAPER.definitions()),
    script:
        "../scripts/paper/grid.py"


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
        settings=cheap(rows=TABLE4, pairs=PAPER.tested_pairs),
    script:
        "../scripts/paper/comparisons.py"


rule effects:
    """Paired differences between systems in Cohen's d and UUAS."""
    input:
        counts=counts_of(PAPER.effects),
        trees=trees_of(PAPER.effects),
        sentences=sentences_of(PAPER.effects),
    output:
        **table("effects"),
    log:
        "<results>/logs/tables/effects.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPER.effects, pairs=PAPER.effect_pairs),
    script:
        "../scripts/paper/effects.py"


rule ladder:
    """Cohen's d and UUAS of ever closer estimates, against their cost."""
    input:
        counts=counts_of(PAPER.ladder),
        trees=trees_of(PAPER.ladder),
        sentences=sentences_of(PAPER.ladder),
    output:
        **figure("ladder"),
    log:
        "<results>/logs/figures/ladder.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPER.ladder),
    script:
        "../scripts/paper/ladder.py"


SUMMARY = TABLE4 + TABLE2 + PAPER.grid + TABLE3
ALSO_SUMMED = COUNT_FILES if LANGUAGES.config.in_summary else {}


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
        "../scripts/paper/summary.py"


rule explorer:
    """The page for browsing trees."""
    input:
        sentences=sentences_of(SUMMARY),
        trees=trees_of(SUMMARY),
        controls=controls_of(SUMMARY, ".parquet"),
        evidence=evidence_of(SUMMARY),
    output:
        page=f"<results>/explorer/{PAPER.dataset}.html",
        record=f"<results>/provenance/explorer/{PAPER.dataset}.json",
    log:
        "<results>/logs/explorer.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(first=PAPER.dataset),
    script:
        "../scripts/paper/explorer.py"
