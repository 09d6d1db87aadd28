rule fetch_treebank:
    """Copy a treebank from the mirror or a local path, or download it, and check it."""
    input:
        plan.inputs("treebanks"),
    output:
        treebank="<results>/treebanks/{name}.conllu",
        record="<results>/provenance/treebanks/{name}.json",
    log:
        "<results>/logs/treebanks/{name}.log",
    wildcard_constraints:
        name=plan.names("treebanks"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("treebanks"),
    shell:
        RUN


rule fetch_model:
    """Download a model once, where there is internet, and record its revision."""
    input:
        plan.inputs("models"),
    output:
        model="<results>/models/{name}.json",
        record="<results>/provenance/models/{name}.json",
    log:
        "<results>/logs/models/{name}.log",
    wildcard_constraints:
        name=plan.names("models"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("models"),
    shell:
        RUN


rule select_sentences:
    """Keep a dataset's sentences."""
    input:
        plan.inputs("sentences"),
    output:
        sentences="<results>/sentences/{name}.conllu",
        record="<results>/provenance/sentences/{name}.json",
    log:
        "<results>/logs/sentences/{name}.log",
    wildcard_constraints:
        name=plan.names("sentences"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("sentences"),
    shell:
        RUN


rule build_lexicon:
    """Count words by tag, in sentences that are not evaluated."""
    input:
        plan.inputs("lexicons"),
    output:
        lexicon="<results>/lexicons/{name}.json",
        record="<results>/provenance/lexicons/{name}.json",
    log:
        "<results>/logs/lexicons/{name}.log",
    wildcard_constraints:
        name=plan.names("lexicons"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("lexicons"),
    shell:
        RUN
