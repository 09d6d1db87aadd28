# Outputs marked update() stay as they are while their record shows the same settings and inputs, since scores rest on them.
rule train_grammar:
    """Fit a DMV or an LC-DMV to tag sequences."""
    input:
        treebank=rules.download_treebank.output.treebank,
    output:
        grammar=update("<results>/grammars/{treebank}/{system}.json"),
        record=update("<results>/provenance/grammars/{treebank}/{system}.json"),
    log:
        "<results>/logs/grammars/{treebank}/{system}.log",
    conda:
        ENVIRONMENT
    resources:
        mem_mb=lambda wildcards, attempt: 4000 * attempt,
        runtime=minutes(60),
    params:
        step=step("grammar"),
        settings=settings.grammar,
    shell:
        RUN


rule train_model:
    """Train a scorer's weights on a GPU: a tag probe or a recurrent language model."""
    input:
        unpack(models_of),
        treebank=training_text_of,
    output:
        weights=update("<results>/trained/{dataset}/{scorer}.safetensors"),
        summary=update("<results>/trained/{dataset}/{scorer}.json"),
        record=update("<results>/provenance/trained/{dataset}/{scorer}.json"),
    log:
        "<results>/logs/trained/{dataset}/{scorer}.log",
    wildcard_constraints:
        scorer=scorers_that(lambda scorer: scorer.trains_on_gpu),
    conda:
        ENVIRONMENT
    threads: study.config.threads
    resources:
        gpu=1,
        mem_mb=megabytes,
        runtime=minutes(720),
    params:
        step=step("train"),
        settings=settings.training,
    shell:
        RUN


# Word2Vec.
use rule train_model as train_on_cpu with:
    wildcard_constraints:
        scorer=NAME,
    resources:
        gpu=0,
        mem_mb=megabytes,
        runtime=minutes(60),


ruleorder: train_model > train_on_cpu


rule train_heads:
    """Train the one-pass parser's heads and tagger, from tagged text in any number of languages."""
    input:
        unpack(heads_inputs),
    output:
        weights=update("<results>/heads/{scorer}.safetensors"),
        summary=update("<results>/heads/{scorer}.json"),
        record=update("<results>/provenance/heads/{scorer}.json"),
    log:
        "<results>/logs/heads/{scorer}.log",
    conda:
        ENVIRONMENT
    threads: study.config.threads
    resources:
        gpu=1,
        mem_mb=lambda wildcards, attempt: 12000 * attempt,
        runtime=minutes(60),
    params:
        step=step("heads"),
        settings=settings.heads,
    shell:
        RUN
