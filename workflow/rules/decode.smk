rule decode:
    """Make one system's trees under one constraint set. If the system cannot run there, the file says why."""
    input:
        unpack(system_inputs),
    output:
        trees="<results>/trees/{dataset}/{system}/{constraints}.parquet",
        record="<results>/provenance/trees/{dataset}/{system}/{constraints}.json",
    log:
        "<results>/logs/trees/{dataset}/{system}/{constraints}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        step=step("decode"),
        settings=decoding(variants.of_system),
    shell:
        RUN


# The nearest words under the same constraints, with no language model.
use rule decode as decode_control with:
    input:
        sentences=rules.select_sentences.output.sentences,
    output:
        trees="<results>/controls/{dataset}/{constraints}.parquet",
        record="<results>/provenance/controls/{dataset}/{constraints}.json",
    log:
        "<results>/logs/controls/{dataset}/{constraints}.log",
    params:
        step=step("decode"),
        settings=decoding(variants.of_control),


# One file with a system's trees under its own constraints and those of the grid, for programs to read.
use rule decode as collect_trees with:
    input:
        trees=variants_to_collect,
    output:
        trees="<results>/trees/{dataset}/{system}.parquet",
        record="<results>/provenance/trees/{dataset}/{system}.json",
    log:
        "<results>/logs/trees/{dataset}/{system}.log",
    params:
        step=step("collect"),
        settings=settings.none,
