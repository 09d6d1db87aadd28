# The study of many languages, and of a model's layers. Its scores are large, so an archive keeps only its counts.
LANGUAGES = plans.languages
COUNT_FILES = LANGUAGES.count_files()
GATHERED = distinct(f"<results>/{path}" for files in COUNT_FILES.values() for path in files.values())
LANGUAGE_RESULTS = []


rule count:
    """Join the counts of the study's systems on one dataset."""
    input:
        counts=lambda wildcards: counts_of(LANGUAGES.rows(wildcards.dataset)),
    output:
        counts="<results>/counts/{dataset}.parquet",
        record="<results>/provenance/counts/{dataset}.json",
    log:
        "<results>/logs/counts/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=lambda wildcards: with_library({"rows": LANGUAGES.rows(wildcards.dataset)}),
    script:
        "../scripts/languages/gather_counts.py"


rule keep_trees:
    """Join some systems' trees on a sample of one language, without their scores, for an archive."""
    input:
        trees=lambda wildcards: trees_of(LANGUAGES.rows(wildcards.dataset, LANGUAGES.config.kept)),
        sentences=rules.select_sentences.output.sentences,
    output:
        trees="<results>/counts/trees/{dataset}.parquet",
        record="<results>/provenance/counts/trees/{dataset}.json",
    log:
        "<results>/logs/counts/trees/{dataset}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(),
    script:
        "../scripts/languages/keep_trees.py"


if GATHERED and LANGUAGES.config.systems:
    LANGUAGE_RESULTS += ["tables/languages", "figures/languages"]

    rule languages_table:
        """UUAS and UAS of each system in each language."""
        input:
            gathered=GATHERED,
        output:
            **table("languages"),
        log:
            "<results>/logs/tables/languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COUNT_FILES, control=LANGUAGES.config.control, unseen=LANGUAGES.unseen()),
        script:
            "../scripts/languages/languages_table.py"

    rule languages_figure:
        """The same as a figure."""
        input:
            gathered=GATHERED,
        output:
            **figure("languages"),
        log:
            "<results>/logs/figures/languages.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COUNT_FILES, control=LANGUAGES.config.control, unseen=LANGUAGES.unseen()),
        script:
            "../scripts/languages/languages_figure.py"


if LANGUAGES.small and LANGUAGES.config.small_systems:
    LANGUAGE_RESULTS += ["tables/small-treebanks"]
    SMALL_FILES = LANGUAGES.small_count_files()

    rule small_treebanks:
        """UAS and LAS in languages that have only a small test file."""
        input:
            gathered=expand("<results>/{path}", path=SMALL_FILES.values()),
        output:
            **table("small-treebanks"),
        log:
            "<results>/logs/tables/small-treebanks.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(languages=SMALL_FILES, beside={}, control=LANGUAGES.config.small_systems[0]),
        script:
            "../scripts/languages/small_treebanks.py"


if LANGUAGES.layered:
    LANGUAGE_RESULTS += ["figures/layers"]
    LAYERS = LANGUAGES.config.layers

    rule parse_by_layer:
        """Train a readout on each layer of one model, and parse with each."""
        input:
            encoder="<results>/models/{model}.json",
            treebanks=[treebank_file(inventory.datasets[LAYERS.dataset].train)],
            sentences=f"<results>/sentences/{LAYERS.dataset}.conllu",
        output:
            trees=update("<results>/layers/{model}.parquet"),
            record=update("<results>/provenance/layers/{model}.json"),
        log:
            "<results>/logs/layers/{model}.log",
        conda:
            ENVIRONMENT
        threads: inventory.config.threads
        resources:
            gpu=1,
            mem_mb=lambda wildcards, attempt: 16000 * attempt,
            runtime=minutes(60),
        params:
            settings=LANGUAGES.layer_settings,
        script:
            "../scripts/languages/parse_by_layer.py"

    use rule count as count_layers with:
        input:
            sentences=f"<results>/sentences/{LAYERS.dataset}.conllu",
            layers=expand("<results>/layers/{model}.parquet", model=LANGUAGES.layered),
            counts=counts_of(LANGUAGES.level),
        output:
            counts="<results>/counts/layers/all.parquet",
            record="<results>/provenance/counts/layers/all.json",
        log:
            "<results>/logs/counts/layers/all.log",
        params:
            settings=cheap(rows=LANGUAGES.level),

    rule layers:
        """What syntax does each model know, and where?"""
        input:
            gathered=[rules.count_layers.output.counts],
        output:
            **figure("layers"),
        log:
            "<results>/logs/figures/layers.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(control=LANGUAGES.config.control),
        script:
            "../scripts/languages/layers.py"


rule languages:
    """The whole study."""
    input:
        expand("<results>/{result}.tsv", result=LANGUAGE_RESULTS),
        expand(rules.keep_trees.output.trees, dataset=LANGUAGES.samples),
