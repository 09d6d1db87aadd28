rule train_grammar:
    """Fit a DMV or an LC-DMV to tag sequences."""
    input:
        plan.inputs("grammars"),
    output:
        grammar="<results>/grammars/{name}.json",
        record="<results>/provenance/grammars/{name}.json",
    log:
        "<results>/logs/grammars/{name}.log",
    wildcard_constraints:
        name=plan.names("grammars"),
    conda:
        "../../envs/deltaparse.yaml"
    resources:
        mem_mb=lambda wildcards, attempt: 4000 * attempt,
        runtime=lambda wildcards, attempt: 60 * attempt,
    params:
        job=plan.job("grammars"),
    shell:
        RUN


rule train_model:
    """Train a tag probe or a recurrent language model."""
    input:
        plan.inputs("trained"),
    output:
        weights="<results>/trained/{name}.safetensors",
        summary="<results>/trained/{name}.json",
        record="<results>/provenance/trained/{name}.json",
    log:
        "<results>/logs/trained/{name}.log",
    wildcard_constraints:
        name=plan.names("trained", gpu=True),
    conda:
        "../../envs/deltaparse.yaml"
    threads: plan.config.threads
    resources:
        gpu=1,
        mem_mb=plan.megabytes("trained"),
        runtime=lambda wildcards, attempt: 720 * attempt,
    params:
        job=plan.job("trained"),
    shell:
        RUN


# Word2Vec.
use rule train_model as train_on_cpu with:
    wildcard_constraints:
        name=plan.names("trained", gpu=False),
    resources:
        gpu=0,
        mem_mb=plan.megabytes("trained"),
        runtime=lambda wildcards, attempt: 60 * attempt,
