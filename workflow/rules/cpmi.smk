# A scorer's trees under a set of the study's readings: signed or absolute, symmetrised, projective or not.
use rule decode as decode_cpmi with:
    input:
        unpack(scorer_inputs),
    output:
        trees="<results>/trees/{dataset}/{scorer}/cpmi/{readings}.parquet",
        record="<results>/provenance/trees/{dataset}/{scorer}/cpmi/{readings}.json",
    log:
        "<results>/logs/trees/{dataset}/{scorer}/cpmi/{readings}.log",
    params:
        step=step("decode"),
        settings=decoding(variants.of_cpmi),


CPMI_RESULTS = []


if CPMI.english and CPMI.compare:
    ENGLISH, COMPARED = [study.english], ["adjacent", *CPMI.compare]
    PROBES = study.compared_by(["pos-pmi"])
    SUMMARIES = training_summaries(study.compared_by(["pos-pmi", "lstm-pmi"]))
    CPMI_RESULTS += expand("tables/cpmi-{table}", table=["models", "variants", "training"])
    CPMI_RESULTS += expand("figures/cpmi-{figure}", figure=["lengths", "relations", "agreement"])

    rule:
        """UUAS of CPMI trees, by model."""
        name:
            "cpmi-models"
        input:
            sentences=sentences_of(ENGLISH),
            trees=readings(ENGLISH, ["random", *COMPARED], "headline") + readings(ENGLISH, PROBES, "released"),
            controls=cpmi_controls(ENGLISH, ["projective"]),
        output:
            **table("cpmi-models"),
        log:
            "<results>/logs/tables/cpmi-models.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("cpmi_tables.models"),
        shell:
            RUN

    rule:
        """CPMI signed and absolute, under each symmetrisation and decoder."""
        name:
            "cpmi-variants"
        input:
            sentences=sentences_of(ENGLISH),
            trees=readings(ENGLISH, CPMI.compare, "variants"),
            controls=cpmi_controls(ENGLISH, ["projective", "mst"]),
        output:
            **table("cpmi-variants"),
        log:
            "<results>/logs/tables/cpmi-variants.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("cpmi_tables.variants"),
        shell:
            RUN

    rule:
        """Held-out perplexity and tagging accuracy of the trained models."""
        name:
            "cpmi-training"
        input:
            summaries=in_results(SUMMARIES.values()),
        output:
            **table("cpmi-training"),
        log:
            "<results>/logs/tables/cpmi-training.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("cpmi_tables.training", summaries=list(SUMMARIES.items())),
        shell:
            RUN

    rule:
        """The lengths of gold and of predicted arcs."""
        name:
            "cpmi-lengths"
        input:
            sentences=sentences_of(ENGLISH),
            trees=readings(ENGLISH, COMPARED, "headline"),
        output:
            **figure("cpmi-lengths"),
        log:
            "<results>/logs/figures/cpmi-lengths.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("cpmi_figures.lengths"),
        shell:
            RUN

    rule:
        """UUAS by relation, beside the adjacent baseline."""
        name:
            "cpmi-relations"
        input:
            sentences=sentences_of(ENGLISH),
            trees=readings(ENGLISH, COMPARED, "headline"),
        output:
            **figure("cpmi-relations"),
        log:
            "<results>/logs/figures/cpmi-relations.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("cpmi_figures.relations"),
        shell:
            RUN

    rule:
        """The share of edges that two systems' trees have in common."""
        name:
            "cpmi-agreement"
        input:
            sentences=sentences_of(ENGLISH),
            trees=readings(ENGLISH, COMPARED, "headline"),
        output:
            **figure("cpmi-agreement"),
        log:
            "<results>/logs/figures/cpmi-agreement.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("cpmi_figures.agreement"),
        shell:
            RUN


if CPMI.languages and CPMI.multilingual:
    LANGUAGES, SCORERS = list(study.languages), [
        "adjacent",
        "random",
        CPMI.multilingual,
    ]
    BY_LANGUAGE = dict(
        sentences=sentences_of(LANGUAGES),
        trees=readings(LANGUAGES, SCORERS, "languages") + trees_of(LANGUAGES, CPMI.systems),
        controls=cpmi_controls(LANGUAGES, ["projective", "mst"]) + controls_of(LANGUAGES, CPMI.systems),
    )
    CPMI_RESULTS += ["tables/cpmi-languages", "figures/cpmi-languages"]

    rule cpmi_languages_table:
        """CPMI trees in each language, against the adjacent baseline."""
        input:
            **BY_LANGUAGE,
        output:
            **table("cpmi-languages"),
        log:
            "<results>/logs/tables/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("cpmi_tables.languages", names=list(study.languages.items())),
        shell:
            RUN

    rule cpmi_languages_figure:
        """The same as a figure."""
        input:
            **BY_LANGUAGE,
        output:
            **figure("cpmi-languages"),
        log:
            "<results>/logs/figures/cpmi-languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by("cpmi_figures.languages", names=list(study.languages.items())),
        shell:
            RUN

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
