# The study of contextualised pointwise mutual information (CPMI).
CPMI_RESULTS = []


if CPMI.english and CPMI.compare:
    ENGLISH = [study.english]
    HEADLINE = cpmi_rows(ENGLISH, ["adjacent", *CPMI.compare], "headline")
    MODELS = cpmi_rows(ENGLISH, ["random"], "headline") + HEADLINE
    MODELS += cpmi_rows(ENGLISH, study.compared_by(["pos-pmi"]), "released")
    VARIANTS = cpmi_rows(ENGLISH, CPMI.compare, "variants")
    CPMI_RESULTS += expand("tables/cpmi-{table}", table=["models", "variants", "training"])
    CPMI_RESULTS += expand("figures/cpmi-{figure}", figure=["lengths", "relations", "agreement"])

    rule:
        """UUAS of CPMI trees, by model."""
        name:
            "cpmi-models"
        input:
            counts=counts_of(MODELS),
            controls=controls_of(MODELS),
        output:
            **table("cpmi-models"),
        log:
            "<results>/logs/tables/cpmi-models.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=MODELS),
        script:
            "../scripts/cpmi_models.py"

    rule:
        """CPMI signed and absolute, under each symmetrisation and decoder."""
        name:
            "cpmi-variants"
        input:
            counts=counts_of(VARIANTS),
            controls=controls_of(VARIANTS),
        output:
            **table("cpmi-variants"),
        log:
            "<results>/logs/tables/cpmi-variants.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=VARIANTS),
        script:
            "../scripts/cpmi_variants.py"

    rule:
        """Held-out perplexity and tagging accuracy of the trained models."""
        name:
            "cpmi-training"
        input:
            summaries=training_summaries(study.compared_by(["pos-pmi", "lstm-pmi"])),
        output:
            **table("cpmi-training"),
        log:
            "<results>/logs/tables/cpmi-training.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/cpmi_training.py"

    rule:
        """The lengths of gold and of predicted arcs."""
        name:
            "cpmi-lengths"
        input:
            counts=counts_of(HEADLINE),
        output:
            **figure("cpmi-lengths"),
        log:
            "<results>/logs/figures/cpmi-lengths.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=HEADLINE),
        script:
            "../scripts/cpmi_lengths.py"

    rule:
        """UUAS by relation, beside the adjacent baseline."""
        name:
            "cpmi-relations"
        input:
            counts=counts_of(HEADLINE),
        output:
            **figure("cpmi-relations"),
        log:
            "<results>/logs/figures/cpmi-relations.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=HEADLINE),
        script:
            "../scripts/cpmi_relations.py"

    rule:
        """The share of edges that two systems' trees have in common."""
        name:
            "cpmi-agreement"
        input:
            counts=counts_of(HEADLINE),
            trees=trees_of(HEADLINE),
            sentences=sentences_of(HEADLINE),
        output:
            **figure("cpmi-agreement"),
        log:
            "<results>/logs/figures/cpmi-agreement.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=HEADLINE),
        script:
            "../scripts/cpmi_agreement.py"


if CPMI.languages and CPMI.multilingual:
    BY_LANGUAGE = cpmi_rows(study.languages, ["adjacent", "random", CPMI.multilingual], "languages")
    BY_LANGUAGE += rows(study.languages, CPMI.systems)
    CPMI_RESULTS += ["tables/cpmi-languages", "figures/cpmi-languages"]

    rule cpmi_languages_table:
        """CPMI trees in each language, against the adjacent baseline."""
        input:
            counts=counts_of(BY_LANGUAGE),
            controls=controls_of(BY_LANGUAGE),
        output:
            **table("cpmi-languages"),
        log:
            "<results>/logs/tables/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=BY_LANGUAGE, names=list(study.languages.items())),
        script:
            "../scripts/cpmi_languages_table.py"

    rule cpmi_languages_figure:
        """The same as a figure."""
        input:
            counts=counts_of(BY_LANGUAGE),
            controls=controls_of(BY_LANGUAGE),
        output:
            **figure("cpmi-languages"),
        log:
            "<results>/logs/figures/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=BY_LANGUAGE, names=list(study.languages.items())),
        script:
            "../scripts/cpmi_languages_figure.py"

    rule:
        name:
            "cpmi-languages"
        input:
            rules.cpmi_languages_table.output,
            rules.cpmi_languages_figure.output,


rule cpmi:
    """The CPMI study."""
    input:
        expand("<results>/{result}.tsv", result=CPMI_RESULTS),
