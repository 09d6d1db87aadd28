# The comparison that `compare` in config asks for.
COMPARISON = []


if study.rivals:
    COMPARED_ON = list(study.config.compare.datasets) or MAIN
    COMPARING = dict(
        labels=list(study.rivals.items()), differences={name: variants.differences(study, name) for name in COMPARED_ON}
    )
    COMPARISON = in_results(["tables/compare.tsv", "figures/compare.tsv"])

    rule compare_table:
        """Each model or system against the first, overall and by relation and length."""
        input:
            sentences=sentences_of(COMPARED_ON),
            trees=trees_of(COMPARED_ON, study.rivals.values()),
        output:
            **table("compare"),
        log:
            "<results>/logs/tables/compare.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            step=step("table"),
            settings=settings.made_by("comparison.table", **COMPARING),
        shell:
            RUN

    use rule compare_table as compare_figure with:
        output:
            **figure("compare"),
        log:
            "<results>/logs/figures/compare.log",
        params:
            step=step("figure"),
            settings=settings.made_by("comparison.figure", **COMPARING),

    rule compare:
        input:
            COMPARISON,
