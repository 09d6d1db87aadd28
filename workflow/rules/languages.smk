# The third study: twenty languages, and a model's layers. Its scores and trees are large, so its results read counts.
MULTILINGUAL, LAYERS = study.config.languages, study.config.languages.layers
COUNTED = {
    "languages": {label: f"counts/{name}.parquet" for label, name in study.compared.items()},
    "beside": {name: f"counts/{name}.parquet" for name in MULTILINGUAL.beside},
}
COUNTS = in_results(path for files in COUNTED.values() for path in files.values())
LANGUAGE_RESULTS = []


rule count:
    """For each sentence of a dataset, how many edges, heads, relations and tags each system got right."""
    input:
        sentences=lambda wildcards: sentences_of([wildcards.dataset]),
        trees=lambda wildcards: trees_of([wildcards.dataset], MULTILINGUAL.systems),
    output:
        counts="<results>/counts/{dataset}.parquet",
        record="<results>/provenance/counts/{dataset}.json",
    log:
        "<results>/logs/counts/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("count"),
        settings=settings.counting,
    shell:
        RUN


if COUNTS and MULTILINGUAL.systems:
    LANGUAGE_RESULTS += ["tables/languages", "figures/languages"]

    rule languages_table:
        """UUAS and UAS of each system in each language."""
        input:
            counts=COUNTS,
        output:
            **table("languages"),
        log:
            "<results>/logs/tables/languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("languages.table", **COUNTED, control=MULTILINGUAL.control),
        shell:
            RUN

    use rule languages_table as languages_figure with:
        output:
            **figure("languages"),
        log:
            "<results>/logs/figures/languages.log",
        params:
            step=step("figure"),
            settings=settings.made_by("languages.figure", **COUNTED, control=MULTILINGUAL.control),


if study.layered:
    LANGUAGE_RESULTS += ["figures/layers"]
    LAYERED = study.datasets[LAYERS.dataset]

    rule parse_by_layer:
        """Train heads on each layer of one model, and parse with each."""
        input:
            encoder="<results>/models/{model}.json",
            treebanks=[treebank_file(LAYERED.train)],
            sentences=sentences_of([LAYERS.dataset])[0],
        output:
            trees="<results>/layers/{model}.parquet",
            record="<results>/provenance/layers/{model}.json",
        log:
            "<results>/logs/layers/{model}.log",
        conda:
            ENVIRONMENT
        threads: study.config.threads
        resources:
            gpu=1,
            mem_mb=lambda wildcards, attempt: 16000 * attempt,
            runtime=minutes(60),
        params:
            step=step("layers"),
            settings=settings.layers,
        shell:
            RUN

    use rule count as count_layers with:
        input:
            sentences=sentences_of([LAYERS.dataset]),
            trees=expand(rules.parse_by_layer.output.trees, model=study.layered)
            + trees_of([LAYERS.dataset], [MULTILINGUAL.control] if MULTILINGUAL.control else []),
        output:
            counts="<results>/counts/layers/all.parquet",
            record="<results>/provenance/counts/layers/all.json",
        log:
            "<results>/logs/counts/layers/all.log",

    rule layers:
        """What syntax does each model know, and where?"""
        input:
            counts=rules.count_layers.output.counts,
        output:
            **figure("layers"),
        log:
            "<results>/logs/figures/layers.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("figure"),
            settings=settings.made_by(
                "languages.by_layer", counts="counts/layers/all.parquet", control=MULTILINGUAL.control
            ),
        shell:
            RUN


rule languages:
    """The whole study."""
    input:
        in_results(f"{result}.tsv" for result in LANGUAGE_RESULTS),
