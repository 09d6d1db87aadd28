rule decode:
    """Make one system's trees, under every constraint set that a table asks for."""
    input:
        plan.inputs("trees"),
    output:
        trees="<results>/trees/{name}.parquet",
        record="<results>/provenance/trees/{name}.json",
    log:
        "<results>/logs/trees/{name}.log",
    wildcard_constraints:
        name=plan.names("trees"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("trees"),
    shell:
        RUN
