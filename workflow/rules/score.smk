rule fetch_model:
    """Download a model once, where there is internet, and record its revision."""
    input:
        local=local_model,
    output:
        model=update("<results>/models/{model}.json"),
        record=update("<results>/provenance/models/{model}.json"),
    log:
        "<results>/logs/models/{model}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings.model,
    script:
        "../scripts/pipeline/fetch_model.py"


rule score:
    """Score one shard on a GPU. Progress is saved under <results>/cache, which Snakemake does not clear."""
    input:
        unpack(models_of),
        unpack(other_needs_of),
        sentences=rules.select_sentences.output.sentences,
    output:
        shard=update("<results>/shards/{dataset}/{scorer}/seed{seed}-{shard}of{shards}.parquet"),
        record=update("<results>/provenance/shards/{dataset}/{scorer}/seed{seed}-{shard}of{shards}.json"),
    log:
        "<results>/logs/shards/{dataset}/{scorer}/seed{seed}-{shard}of{shards}.log",
    wildcard_constraints:
        scorer=scorers_that(lambda scorer: scorer.roles),
    conda:
        ENVIRONMENT
    threads: inventory.config.threads
    resources:
        gpu=1,
        mem_mb=megabytes,
        runtime=shard_minutes,
    params:
        settings=settings.scoring,
    script:
        "../scripts/pipeline/score.py"


# Scorers that load no pretrained model.
use rule score as score_on_cpu with:
    wildcard_constraints:
        scorer=NAME,
    resources:
        gpu=0,
        mem_mb=megabytes,
        runtime=minutes(60),


ruleorder: score > score_on_cpu


rule gather_scores:
    """Join the shards into one score file."""
    input:
        shards=shards_of,
    output:
        scores="<results>/scores/{dataset}/{scorer}/seed{seed}.parquet",
        evidence="<results>/scores/{dataset}/{scorer}/seed{seed}.evidence.parquet",
        record="<results>/provenance/scores/{dataset}/{scorer}/seed{seed}.json",
    log:
        "<results>/logs/scores/{dataset}/{scorer}/seed{seed}.log",
    localrule: True
    conda:
        ENVIRONMENT
    script:
        "../scripts/pipeline/gather_scores.py"
