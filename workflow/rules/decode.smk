rule decode:
    """Make a system's trees under every constraint set that the tables show, and count what is right in them."""
    input:
        unpack(system_inputs),
    output:
        **decoded("trees/{dataset}/{system}"),
    log:
        "<results>/logs/trees/{dataset}/{system}.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        settings=settings.decoding(plans.results.of_system),
    script:
        "../scripts/pipeline/decode.py"


# The nearest words under the same constraints, with no language model.
use rule decode as decode_control with:
    input:
        sentences=rules.select_sentences.output.sentences,
    output:
        **decoded("controls/{dataset}"),
    log:
        "<results>/logs/controls/{dataset}.log",
    params:
        settings=settings.decoding(plans.results.of_control),


# A scorer under the CPMI study's readings: signed or absolute, symmetrised, projective or not.
use rule decode as decode_cpmi with:
    input:
        unpack(scorer_inputs),
    output:
        **decoded("trees/{dataset}/{scorer}/cpmi/{readings}"),
    log:
        "<results>/logs/trees/{dataset}/{scorer}/cpmi/{readings}.log",
    params:
        settings=settings.decoding(plans.cpmi.decodings),


# Any one constraint set can be asked for by its path, for a system or for the control.
use rule decode as decode_one with:
    output:
        **decoded("trees/{dataset}/{system}/{constraints}"),
    log:
        "<results>/logs/trees/{dataset}/{system}/{constraints}.log",


use rule decode_control as decode_one_control with:
    output:
        **decoded("controls/{dataset}/{constraints}"),
    log:
        "<results>/logs/controls/{dataset}/{constraints}.log",
