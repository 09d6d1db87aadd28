# For paper.smk and replication.smk: what the explorer, the verdicts and the document take in.


def evidence_of(rows):
    """The files with the substitutes of each system's first scorer."""
    files = []
    for row in rows:
        inputs = decoder_inputs(row["dataset"], inventory.systems[row["system"]], row["system"])
        if scores := inputs.get("scores"):
            files.append(scores[0].replace(".parquet", ".evidence.parquet"))
    return distinct(files)


def papers_results():
    """Those of the paper's tables and figures that config gives something to show."""
    names = ["table2", "table4", "every_system", "summary", "compare_table", "compare_figure"]
    if len(PAPER.listed("table4")) > 1:
        names.append("comparisons")
    names += ["table3", "table5", "figure1", "figure4", "figure5"]
    if TABLE1:
        names += ["table1", "figure2", "figure3", "pair_scores"]
    if len(TABLE1) > len(PAPER.by_length):
        names += ["separation_by_length", "accuracy_by_length"]
    if PAPER.grid:
        names.append("grid")
    if PAPER.effects:
        names.append("effects")
    if PAPER.ladder:
        names.append("ladder")
    return outputs_of(names)


@cache
def other_results():
    """The other two studies' tables and figures that this run asks for, or that an earlier one made."""
    records = RESULTS / "provenance"
    found = []
    for target, names in (("cpmi", CPMI_RESULTS), ("languages", LANGUAGE_RESULTS)):
        is_asked = target in workflow.dag_settings.targets
        found += [name for name in names if is_asked or (records / f"{name}.json").exists()]
    return found


def claimed_rows():
    """The rows that claims may rest on."""
    rows = PAPERS_ROWS + PAPER.sampler
    if "tables/cpmi-models" in other_results():
        rows += CPMI.models
    if "tables/cpmi-languages" in other_results():
        rows += CPMI.by_language
    return rows


def claimed_languages():
    """The file with the counts of each language's whole treebank, if that study is part of the run."""
    return COUNT_FILES["languages"] if "tables/languages" in other_results() else {}


def claims_inputs(wildcards):
    rows = claimed_rows()
    return {
        "counts": counts_of(rows + PAPER.equal_terms),
        "trees": trees_of(rows),
        "sentences": sentences_of(rows),
        "gathered": expand("<results>/{path}", path=claimed_languages().values()),
    }


def claims_settings(wildcards):
    claims = read_yaml(project_file("resources/claims.yaml"))
    setups = claims.pop("published_with")
    return with_library(
        {
            "rows": claimed_rows(),
            "equal_terms": PAPER.equal_terms,
            "other_data": PAPER.other_data,
            "languages": claimed_languages(),
            "claims": list(claims.items()),
            "published_with": list(setups.items()),
            "sampler": PAPER.report.sampler,
        }
    )


def datasets_in_words():
    return {name: datasets.in_words(inventory.datasets[name]) for name in [PAPER.dataset, *PAPER.datasets]}


def papers_own_grid():
    """The grid's rows of the scores that the paper sets against each other."""
    return [row for row in PAPER.grid if row["system"] in PAPER.report.paper]


def findings_settings(wildcards):
    others = distinct(row["dataset"] for row in that_can_run(TABLE4) if row["dataset"] != PAPER.dataset)
    return with_library(
        {
            "rows": MAIN_ROWS,
            "grid": papers_own_grid(),
            "table2": PAPER.listed("table2"),
            "dataset": PAPER.dataset,
            "data": datasets_in_words()[PAPER.dataset],
            "other_data": PAPER.other_data,
            "other_datasets": others,
            "main_systems": distinct([PAPER.report.system, *PAPER.report.paper]),
            "sampler": PAPER.report.sampler,
        }
    )


def replication_parts(wildcards):
    files = document_parts([*papers_results(), *outputs_of(["claims", "findings", "overview", "settings_table"])])
    for name in other_results():
        suffixes = ["tsv", "typ"] if name.startswith("tables/") else ["pdf", "caption.txt"]
        files += [f"<results>/{name}.{suffix}" for suffix in suffixes]
    return files
