# The study of contextualised pointwise mutual information (CPMI).
CPMI = plans.cpmi
CPMI_RESULTS = []


if CPMI.headline:
    CPMI_RESULTS += expand("tables/cpmi-{table}", table=["models", "variants", "training"])
    CPMI_RESULTS += expand("figures/cpmi-{figure}", figure=["lengths", "relations", "agreement"])

    rule cpmi_models:
        """UUAS of CPMI trees, by model."""
        input:
            counts=counts_of(CPMI.models),
            controls=controls_of(CPMI.models),
        output:
            **table("cpmi-models"),
        log:
            "<results>/logs/tables/cpmi-models.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.models),
        script:
            "../scripts/cpmi/cpmi_models.py"

    rule cpmi_variants:
        """CPMI signed and absolute, under each symmetrisation and decoder."""
        input:
            counts=counts_of(CPMI.variants),
            controls=controls_of(CPMI.variants),
        output:
            **table("cpmi-variants"),
        log:
            "<results>/logs/tables/cpmi-variants.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.variants),
        script:
            "../scripts/cpmi/cpmi_variants.py"

    rule cpmi_training:
        """Held-out perplexity and tagging accuracy of the trained models."""
        input:
            summaries=expand(rules.train_model.output.summary, dataset=CPMI.english, scorer=CPMI.trained_scorers()),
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
            "../scripts/cpmi/cpmi_training.py"

    rule cpmi_lengths:
        """The lengths of gold and of predicted arcs."""
        input:
            counts=counts_of(CPMI.headline),
        output:
            **figure("cpmi-lengths"),
        log:
            "<results>/logs/figures/cpmi-lengths.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.headline),
        script:
            "../scripts/cpmi/cpmi_lengths.py"

    rule cpmi_relations:
        """UUAS by relation, beside the adjacent baseline."""
        input:
            counts=counts_of(CPMI.headline),
        output:
            **figure("cpmi-relations"),
        log:
            "<results>/logs/figures/cpmi-relations.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.headline),
        script:
            "../scripts/cpmi/cpmi_relations.py"

    rule cpmi_agreement:
        """The share of edges that two systems' trees have in common."""
        input:
            counts=counts_of(CPMI.headline),
            trees=trees_of(CPMI.headline),
            sentences=sentences_of(CPMI.headline),
        output:
            **figure("cpmi-agreement"),
        log:
            "<results>/logs/figures/cpmi-agreement.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.headline),
        script:
            "../scripts/cpmi/cpmi_agreement.py"


if CPMI.by_language:
    CPMI_RESULTS += ["tables/cpmi-languages", "figures/cpmi-languages"]

    rule cpmi_languages_table:
        """CPMI trees in each language, against the adjacent baseline."""
        input:
            counts=counts_of(CPMI.by_language),
            controls=controls_of(CPMI.by_language),
        output:
            **table("cpmi-languages"),
        log:
            "<results>/logs/tables/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.by_language, names=list(CPMI.languages.items())),
        script:
            "../scripts/cpmi/cpmi_languages_table.py"

    rule cpmi_languages_figure:
        """The same as a figure."""
        input:
            counts=counts_of(CPMI.by_language),
            controls=controls_of(CPMI.by_language),
        output:
            **figure("cpmi-languages"),
        log:
            "<results>/logs/figures/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(rows=CPMI.by_language, names=list(CPMI.languages.items())),
        script:
            "../scripts/cpmi/cpmi_languages_figure.py"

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
