include: "workflow/Snakefile"


# Snakemake ignores a default target that an included file declares.
rule default:
    default_target: True
    input:
        rules.all.input,
