# The verdicts, the findings and the document. They take in the other two studies where those have been run.
PAPERS_ROWS = TABLE4 + TABLE2 + TABLE1 + TABLE3 + TABLE5 + PAPER.effects
MAIN_ROWS = TABLE2 + PAPER.sampler[:1]
OVERVIEW = TABLE2 + TABLE4


rule claims:
    """A verdict on each claim of resources/claims.yaml."""
    input:
        unpack(claims_inputs),
    output:
        **table("claims"),
    log:
        "<results>/logs/tables/claims.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=claims_settings,
    script:
        "../scripts/paper/claims.py"


rule findings:
    """What the run found, in at most ten sentences."""
    input:
        claims=rules.claims.output.tsv,
        counts=counts_of(MAIN_ROWS + papers_own_grid()),
        controls=controls_of(MAIN_ROWS),
    output:
        **table("findings"),
    log:
        "<results>/logs/tables/findings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=findings_settings,
    script:
        "../scripts/paper/findings.py"


rule overview:
    """Our UUAS and Cohen's d beside the published ones."""
    input:
        counts=counts_of(OVERVIEW),
        controls=controls_of(OVERVIEW),
        trees=trees_of(PAPER.by_length),
        sentences=sentences_of(PAPER.by_length),
    output:
        **figure("overview"),
    log:
        "<results>/logs/figures/overview.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=OVERVIEW, with_d=[(row["dataset"], row["label"]) for row in PAPER.by_length]),
    script:
        "../scripts/paper/overview.py"


rule settings_table:
    """Each system's models and settings, for the appendix."""
    input:
        counts=counts_of(PAPERS_ROWS + PAPER.ladder),
        gathered=lambda wildcards: claims_inputs(wildcards)["gathered"][:1],
    output:
        **table("settings"),
    log:
        "<results>/logs/tables/settings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPERS_ROWS + PAPER.ladder, data=datasets_in_words()),
    script:
        "../scripts/paper/settings.py"


rule replication:
    """The replication as one document."""
    input:
        parts=replication_parts,
    output:
        document="<results>/replication.pdf",
        record="<results>/provenance/replication.json",
    log:
        "<results>/logs/replication.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(other_treebank=PAPER.other_data and PAPER.dataset),
    script:
        "../scripts/paper/replication.py"
