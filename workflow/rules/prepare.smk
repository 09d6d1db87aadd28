# What scoring needs: treebanks, sentences, lexicons and trained models.
# Outputs marked update() stay as they are while their record shows the same settings and inputs.
rule download_treebank:
    """Copy a treebank from the mirror or a local path, or download it, and check it."""
    input:
        local=local_treebank,
    output:
        treebank="<results>/treebanks/{treebank}.conllu",
        record="<results>/provenance/treebanks/{treebank}.json",
    log:
        "<results>/logs/treebanks/{treebank}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings.download,
    script:
        "../scripts/pipeline/fetch_treebank.py"


rule select_sentences:
    """Keep a dataset's sentences, by their length or as a sample."""
    input:
        treebank=source_of,
    output:
        sentences="<results>/sentences/{dataset}.conllu",
        record="<results>/provenance/sentences/{dataset}.json",
    log:
        "<results>/logs/sentences/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings.selection,
    script:
        "../scripts/pipeline/select_sentences.py"


rule build_lexicon:
    """Count words by tag, in a treebank that is not evaluated."""
    input:
        treebank=rules.download_treebank.output.treebank,
    output:
        lexicon=update("<results>/lexicons/{treebank}.json"),
        record=update("<results>/provenance/lexicons/{treebank}.json"),
    log:
        "<results>/logs/lexicons/{treebank}.log",
    wildcard_constraints:
        treebank=r"[\w-]+(?<!-held-out)",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings.lexicon,
    script:
        "../scripts/pipeline/build_lexicon.py"


# The same from the sentences of a dataset's own treebank that were not selected.
use rule build_lexicon as build_held_out_lexicon with:
    input:
        treebank=source_of,
        evaluated=rules.select_sentences.output.sentences,
    output:
        lexicon=update("<results>/lexicons/{dataset}-held-out.json"),
        record=update("<results>/provenance/lexicons/{dataset}-held-out.json"),
    log:
        "<results>/logs/lexicons/{dataset}-held-out.log",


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
        settings=settings.grammar,
    script:
        "../scripts/pipeline/train_grammar.py"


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
    threads: inventory.config.threads
    resources:
        gpu=1,
        mem_mb=megabytes,
        runtime=minutes(720),
    params:
        settings=settings.training,
    script:
        "../scripts/pipeline/train_model.py"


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
    wildcard_constraints:
        scorer=scorers_that(lambda scorer: scorer.method == "one-pass"),
    conda:
        ENVIRONMENT
    threads: inventory.config.threads
    resources:
        gpu=1,
        mem_mb=lambda wildcards, attempt: 12000 * attempt,
        runtime=minutes(60),
    params:
        settings=settings.heads,
    script:
        "../scripts/pipeline/train_heads.py"


rule train_student:
    """Fine-tune an encoder on the one-pass parser's trees, or the supervised ceiling on gold ones."""
    input:
        unpack(heads_inputs),
    output:
        weights=update("<results>/heads/{scorer}.safetensors"),
        summary=update("<results>/heads/{scorer}.json"),
        record=update("<results>/provenance/heads/{scorer}.json"),
    log:
        "<results>/logs/heads/{scorer}.log",
    wildcard_constraints:
        scorer=scorers_that(lambda scorer: scorer.method == "student"),
    conda:
        ENVIRONMENT
    threads: inventory.config.threads
    resources:
        gpu=1,
        mem_mb=lambda wildcards, attempt: 12000 * attempt,
        runtime=minutes(60),
    params:
        settings=settings.heads,
    script:
        "../scripts/pipeline/train_student.py"
