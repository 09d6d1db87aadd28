# What syntax some models know: `snakemake profile`, which `deltaparse profile` runs.
PROFILE = plans.profile
PROFILE_SENTENCES = f"<results>/sentences/{profile.DATASET}.conllu"


if PROFILE.models:

    rule profile_items:
        """Fetch and check the minimal pairs, and take a sample of each suite."""
        output:
            suites="<results>/suites/profile.json",
            record="<results>/provenance/suites/profile.json",
        log:
            "<results>/logs/suites/profile.log",
        priority: 1
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=PROFILE.suites,
        script:
            "../scripts/profile/profile_items.py"

    rule profile_text:
        """The tagged text from which substitutes, word order and readouts are learnt."""
        input:
            treebank=profile_text_source,
            sentences=PROFILE_SENTENCES,
        output:
            text="<results>/tagged/profile.conllu",
            record="<results>/provenance/tagged/profile.json",
        log:
            "<results>/logs/tagged/profile.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=PROFILE.text,
        script:
            "../scripts/profile/profile_text.py"

    rule profile_baselines:
        """Trees with no model."""
        input:
            sentences=PROFILE_SENTENCES,
            text=rules.profile_text.output.text,
        output:
            trees="<results>/profiles/baselines.parquet",
            record="<results>/provenance/profiles/baselines.json",
        log:
            "<results>/logs/profiles/baselines.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(facts=PROFILE.facts),
        script:
            "../scripts/profile/profile_baselines.py"

    rule profile_direct:
        """Trees read straight from one model."""
        input:
            encoder=rules.fetch_model.output.model,
            sentences=PROFILE_SENTENCES,
            text=rules.profile_text.output.text,
        output:
            trees=update("<results>/profiles/{model}/direct.parquet"),
            record=update("<results>/provenance/profiles/{model}/direct.json"),
        log:
            "<results>/logs/profiles/{model}/direct.log",
        conda:
            ENVIRONMENT
        threads: inventory.config.threads
        resources:
            gpu=1,
            mem_mb=profile_megabytes,
            runtime=profile_minutes,
        params:
            settings=PROFILE.direct,
        script:
            "../scripts/profile/profile_direct.py"

    rule profile_by_layer:
        """Trees from each layer of one model, with its trained weights or with random ones."""
        input:
            encoder=rules.fetch_model.output.model,
            sentences=PROFILE_SENTENCES,
            treebanks=[rules.profile_text.output.text],
        output:
            trees=update("<results>/profiles/{model}/{weights}.parquet"),
            record=update("<results>/provenance/profiles/{model}/{weights}.json"),
        log:
            "<results>/logs/profiles/{model}/{weights}.log",
        wildcard_constraints:
            weights="trained|random",
        conda:
            ENVIRONMENT
        threads: inventory.config.threads
        resources:
            gpu=1,
            mem_mb=profile_megabytes,
            runtime=profile_minutes,
        params:
            settings=PROFILE.layers,
        script:
            "../scripts/languages/parse_by_layer.py"

    rule profile_pairs:
        """One model's verdicts on the minimal pairs."""
        input:
            encoder=rules.fetch_model.output.model,
            suites=rules.profile_items.output.suites,
        output:
            verdicts=update("<results>/counts/profiles/{model}/pairs.parquet"),
            record=update("<results>/provenance/counts/profiles/{model}/pairs.json"),
        log:
            "<results>/logs/counts/profiles/{model}/pairs.log",
        conda:
            ENVIRONMENT
        threads: inventory.config.threads
        resources:
            gpu=1,
            mem_mb=profile_megabytes,
            runtime=profile_minutes,
        params:
            settings=PROFILE.pairs,
        script:
            "../scripts/profile/profile_pairs.py"

    rule profile_counts:
        """What is right in one model's trees, and in their controls."""
        input:
            encoder=rules.fetch_model.output.model,
            sentences=PROFILE_SENTENCES,
            text=rules.profile_text.output.text,
            baselines=rules.profile_baselines.output.trees,
            direct=rules.profile_direct.output.trees,
            trained="<results>/profiles/{model}/trained.parquet",
            random="<results>/profiles/{model}/random.parquet",
        output:
            counts="<results>/counts/profiles/{model}/trees.parquet",
            record="<results>/provenance/counts/profiles/{model}/trees.json",
        log:
            "<results>/logs/counts/profiles/{model}/trees.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=PROFILE.counts,
        script:
            "../scripts/profile/profile_counts.py"

    rule profile_table:
        """Every figure of the profile, each beside its control. The other tables and figures are drawn from this one."""
        input:
            counts=expand(rules.profile_counts.output.counts, model=PROFILE.models),
            verdicts=expand(rules.profile_pairs.output.verdicts, model=PROFILE.models),
        output:
            **table("profile"),
        log:
            "<results>/logs/tables/profile.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(models=list(PROFILE.labels.values()), **PROFILE.samples),
        script:
            "../scripts/profile/profile_table.py"

    rule profile_trees:
        """Trees read straight from each model, by relation and by length."""
        input:
            tidy=rules.profile_table.output.tsv,
        output:
            **figure("profile-trees"),
        log:
            "<results>/logs/figures/profile-trees.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/profile/profile_trees.py"

    rule profile_layers:
        """UUAS from each layer, beside the same model with random weights."""
        input:
            tidy=rules.profile_table.output.tsv,
        output:
            **figure("profile-layers"),
        log:
            "<results>/logs/figures/profile-layers.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/profile/profile_layers.py"

    rule profile_relations:
        """What each layer adds to random weights, by relation."""
        input:
            tidy=rules.profile_table.output.tsv,
        output:
            **figure("profile-relations"),
        log:
            "<results>/logs/figures/profile-relations.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/profile/profile_relations.py"

    rule profile_phenomena:
        """Minimal pairs by phenomenon, beside the frequency control."""
        input:
            tidy=rules.profile_table.output.tsv,
        output:
            **figure("profile-phenomena"),
        log:
            "<results>/logs/figures/profile-phenomena.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/profile/profile_phenomena.py"

    rule profile_suites:
        """Minimal pairs by suite."""
        input:
            tidy=rules.profile_table.output.tsv,
        output:
            **table("profile-suites"),
        log:
            "<results>/logs/tables/profile-suites.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(),
        script:
            "../scripts/profile/profile_suites.py"

    if PROFILE.reference:

        rule profile_others:
            """The models among those of the reference profile."""
            input:
                tidy=rules.profile_table.output.tsv,
            output:
                **figure("profile-others"),
            log:
                "<results>/logs/figures/profile-others.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                settings=cheap(reference=PROFILE.reference),
            script:
                "../scripts/profile/profile_others.py"

    if len(PROFILE.models) > 1:

        rule profile_differences:
            """Each model against the first."""
            input:
                tidy=rules.profile_table.output.tsv,
            output:
                **table("profile-differences"),
            log:
                "<results>/logs/tables/profile-differences.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                settings=cheap(),
            script:
                "../scripts/profile/profile_differences.py"

    if PROFILE.steps:

        rule profile_training:
            """One model's revisions, as a curve over training."""
            input:
                tidy=rules.profile_table.output.tsv,
            output:
                **figure("profile-training"),
            log:
                "<results>/logs/figures/profile-training.log",
            localrule: True
            conda:
                ENVIRONMENT
            params:
                settings=cheap(steps=list(PROFILE.steps.items())),
            script:
                "../scripts/profile/profile_training.py"


rule profile:
    """The profile as one document, and its figures as one tidy file."""
    input:
        parts=profile_parts,
        models=expand(rules.fetch_model.output.model, model=PROFILE.models),
    output:
        document="<results>/profile.pdf",
        tidy="<results>/profile.tsv",
        record="<results>/provenance/profile.json",
    log:
        "<results>/logs/profile.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=cheap(models=list(PROFILE.labels.values())),
    script:
        "../scripts/profile/profile_document.py"
