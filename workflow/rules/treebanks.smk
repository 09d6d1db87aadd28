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
        step=step("fetch"),
        settings=settings.download,
    shell:
        RUN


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
        step=step("select"),
        settings=settings.selection,
    shell:
        RUN


rule build_lexicon:
    """Count words by tag, in a treebank that is not evaluated."""
    input:
        treebank=rules.download_treebank.output.treebank,
    output:
        lexicon="<results>/lexicons/{treebank}.json",
        record="<results>/provenance/lexicons/{treebank}.json",
    log:
        "<results>/logs/lexicons/{treebank}.log",
    wildcard_constraints:
        treebank=r"[\w-]+(?<!-held-out)",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("lexicon"),
        settings=settings.lexicon,
    shell:
        RUN


# The same from the sentences of a dataset's own treebank that were not selected.
use rule build_lexicon as build_held_out_lexicon with:
    input:
        treebank=source_of,
        evaluated=rules.select_sentences.output.sentences,
    output:
        lexicon="<results>/lexicons/{dataset}-held-out.json",
        record="<results>/provenance/lexicons/{dataset}-held-out.json",
    log:
        "<results>/logs/lexicons/{dataset}-held-out.log",
