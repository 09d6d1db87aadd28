# The verdicts and the document. They take in the other two studies where those have been run.
PAPERS_ROWS = TABLE4 + TABLE2 + TABLE1 + TABLE3 + TABLE5 + PAPER.effects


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


rule settings_table:
    """Each system's models and settings, for the appendix."""
    input:
        counts=counts_of(PAPERS_ROWS + PAPER.ladder),
    output:
        **table("settings"),
    log:
        "<results>/logs/tables/settings.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(rows=PAPERS_ROWS + PAPER.ladder),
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
        settings=cheap(datasets=distinct([*PAPER.datasets, PAPER.dataset])),
    script:
        "../scripts/paper/replication.py"
