# The verdicts and the document. They take in the other two studies where those have been run.
PAPERS_ROWS = TABLE4 + TABLE2 + TABLE1 + TABLE3 + TABLE5 + EFFECTS
# The sampler's own system first, then under each ablation, and its true CMI.
SAMPLERS_ROWS = []
if REPORT.sampler:
    SAMPLERS_ROWS += rows(MAIN, [REPORT.sampler])
    SAMPLERS_ROWS += rows(MAIN, [REPORT.sampler], study.ablated_constraints[1:])
    SAMPLERS_ROWS += rows(MAIN, [f"{REPORT.sampler}-cmi"])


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
        "../scripts/claims.py"


rule settings_table:
    """Each system's models and settings, for the appendix."""
    input:
        counts=counts_of(PAPERS_ROWS + LADDER),
    output:
        **table("settings"),
    log:
        "<results>/logs/tables/settings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPERS_ROWS + LADDER),
    script:
        "../scripts/settings.py"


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
        settings=cheap(datasets=distinct(study.tabled, MAIN)),
    script:
        "../scripts/replication.py"
