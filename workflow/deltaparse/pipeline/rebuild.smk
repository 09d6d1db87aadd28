# What `deltaparse rebuild` runs. The jobs that share their sentences or their trees are replayed in one process.
import shlex

REPLAY = shlex.join(config["command"]).replace("{", "{{").replace("}", "}}")
RECORDS = config["records"]


rule all:
    input:
        expand("datasets/{dataset}", dataset=RECORDS["datasets"]),
        expand("results/{result}", result=RECORDS["results"]),


rule fetch_treebank:
    output:
        touch("treebanks/{treebank}"),
    params:
        records=lambda wildcards: RECORDS["treebanks"][wildcards.treebank],
    shell:
        REPLAY + " {params.records:q}"


use rule fetch_treebank as select_and_decode with:
    input:
        expand("treebanks/{treebank}", treebank=RECORDS["treebanks"]),
    output:
        touch("datasets/{dataset}"),
    params:
        records=lambda wildcards: RECORDS["datasets"][wildcards.dataset],


use rule fetch_treebank as table_or_figure with:
    input:
        expand("datasets/{dataset}", dataset=RECORDS["datasets"]),
    output:
        touch("results/{result}"),
    params:
        records=lambda wildcards: RECORDS["results"][wildcards.result],
