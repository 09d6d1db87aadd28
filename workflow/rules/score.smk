rule score:
    """Score one shard. Progress is saved under <results>/cache, which Snakemake does not clear."""
    input:
        plan.inputs("shards"),
    output:
        scores="<results>/shards/{name}.parquet",
        record="<results>/provenance/shards/{name}.json",
    log:
        "<results>/logs/shards/{name}.log",
    wildcard_constraints:
        name=plan.names("shards", gpu=True),
    conda:
        "../../envs/deltaparse.yaml"
    threads: plan.config.threads
    resources:
        gpu=1,
        mem_mb=plan.megabytes("shards"),
        runtime=plan.minutes,
    params:
        job=plan.job("shards"),
    shell:
        RUN


# Scorers that load no pretrained model.
use rule score as score_on_cpu with:
    wildcard_constraints:
        name=plan.names("shards", gpu=False),
    resources:
        gpu=0,
        mem_mb=plan.megabytes("shards"),
        runtime=lambda wildcards, attempt: 60 * attempt,


rule gather_scores:
    """Join the shards into one score file."""
    input:
        plan.inputs("scores"),
    output:
        scores="<results>/scores/{name}.parquet",
        evidence="<results>/scores/{name}.evidence.parquet",
        record="<results>/provenance/scores/{name}.json",
    log:
        "<results>/logs/scores/{name}.log",
    wildcard_constraints:
        name=plan.names("scores"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("scores"),
    shell:
        RUN
