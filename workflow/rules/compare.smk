# The user's own comparison of systems or of models, under config's key `compare`.
if plans.comparison:
    COMPARED = plans.comparison.rows
    COMPARING = {
        "rows": COMPARED,
        "labels": list(plans.comparison.rivals.items()),
        "differences": plans.comparison.differences(),
    }

    rule compare_table:
        """Each model or system that config compares, against the first."""
        input:
            counts=counts_of(COMPARED),
        output:
            **table("compare"),
        log:
            "<results>/logs/tables/compare.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COMPARING),
        script:
            "../scripts/paper/compare_table.py"

    rule compare_figure:
        """The same, overall and by relation and length."""
        input:
            counts=counts_of(COMPARED),
        output:
            **figure("compare"),
        log:
            "<results>/logs/figures/compare.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            settings=cheap(**COMPARING),
        script:
            "../scripts/paper/compare_figure.py"

    rule compare:
        input:
            rules.compare_table.output,
            rules.compare_figure.output,
