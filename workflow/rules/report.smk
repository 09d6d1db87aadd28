rule table:
    """Write a table as TSV, Markdown and LaTeX."""
    input:
        plan.inputs("tables"),
    output:
        tsv=report(
            "<results>/tables/{name}.tsv",
            caption="../report/result.rst",
            category="Tables",
            subcategory="{name}",
            labels={"file": "data"},
        ),
        markdown=report(
            "<results>/tables/{name}.md",
            caption="../report/result.rst",
            category="Tables",
            subcategory="{name}",
            labels={"file": "table"},
        ),
        latex="<results>/tables/{name}.tex",
        record="<results>/provenance/tables/{name}.json",
    log:
        "<results>/logs/tables/{name}.log",
    wildcard_constraints:
        name=plan.names("tables"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("tables"),
    shell:
        RUN


rule figure:
    """Draw a figure as PDF and PNG, with its data."""
    input:
        plan.inputs("figures"),
    output:
        pdf="<results>/figures/{name}.pdf",
        png=report(
            "<results>/figures/{name}.png",
            caption="../report/result.rst",
            category="Figures",
            subcategory="{name}",
            labels={"file": "figure"},
        ),
        tsv=report(
            "<results>/figures/{name}.tsv",
            caption="../report/result.rst",
            category="Figures",
            subcategory="{name}",
            labels={"file": "data"},
        ),
        record="<results>/provenance/figures/{name}.json",
    log:
        "<results>/logs/figures/{name}.log",
    wildcard_constraints:
        name=plan.names("figures"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("figures"),
    shell:
        RUN


rule explorer_page:
    """Write the page for browsing trees."""
    input:
        plan.inputs("explorer"),
    output:
        page="<results>/explorer/{name}.html",
        record="<results>/provenance/explorer/{name}.json",
    log:
        "<results>/logs/explorer/{name}.log",
    wildcard_constraints:
        name=plan.names("explorer"),
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    params:
        job=plan.job("explorer"),
    shell:
        RUN


rule chain:
    """Audit a table or a figure, and keep its chain of provenance for the report."""
    input:
        result="<results>/{kind}/{name}.tsv",
    output:
        chain=report(
            "<results>/chains/{kind}/{name}.txt",
            caption="../report/chain.rst",
            category=plan.category,
            subcategory="{name}",
            labels={"file": "provenance"},
        ),
    log:
        "<results>/logs/chains/{kind}/{name}.log",
    localrule: True
    conda:
        "../../envs/deltaparse.yaml"
    shell:
        AUDIT
