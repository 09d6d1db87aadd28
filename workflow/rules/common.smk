# Which files a job reads and writes, and what it asks of a cluster.


def treebank_file(source):
    return f"<results>/treebanks/{source.name}.conllu"


def source_of(wildcards):
    return treebank_file(study.datasets[wildcards.dataset].source)


def training_text_of(wildcards):
    return treebank_file(study.datasets[wildcards.dataset].train)


def local_treebank(wildcards):
    files = study.treebanks[wildcards.treebank].local_files()
    for path in files:
        if not path.is_file():
            raise SystemExit(f"deltaparse: config: the treebank {path} is not a file")
    return files


def local_model(wildcards):
    name = study.model_files[wildcards.model].name
    return folder_files(name) if is_folder(name) else []


def models_of(wildcards):
    scorer = study.scorer(wildcards.dataset, wildcards.scorer)
    models = study.models(wildcards.dataset, scorer).items()
    return {role: f"<results>/models/{model_file(model)}.json" for role, model in models}


def other_needs_of(wildcards):
    """What a scorer reads besides its sentences and models."""
    dataset, name = wildcards.dataset, wildcards.scorer
    try:
        study.require_runnable(dataset, name)
    except ConfigError as error:
        raise SystemExit(f"deltaparse: {error}") from None
    data, scorer, files = study.datasets[dataset], study.scorer(dataset, name), {}
    if "lexicon" in scorer.needs:
        words = data.lexicon or data.train
        lexicon = f"{dataset}-held-out" if words == "held-out" else words.name
        files["lexicon"] = f"<results>/lexicons/{lexicon}.json"
    if "corpus" in scorer.needs:
        files["corpus"] = training_text_of(wildcards)
    if "trained" in scorer.needs:
        files["trained"] = f"<results>/trained/{dataset}/{name}.safetensors"
    if "heads" in scorer.needs:
        files["heads"] = f"<results>/heads/{name}.safetensors"
    if scorer.context_words:
        files["treebank"] = source_of(wildcards)
    return files


def heads_inputs(wildcards):
    scorer = study.scorer(None, wildcards.scorer)
    encoder = model_file(study.config.model(scorer.encoder))
    treebanks = [treebank_file(text.source) for text in scorer.training.texts]
    files = {"encoder": f"<results>/models/{encoder}.json", "treebanks": treebanks}
    if teacher := study.teacher(scorer):
        files["teacher"] = f"<results>/models/{model_file(study.config.model(teacher.encoder))}.json"
        if "heads" in teacher.needs:
            files["heads"] = f"<results>/heads/{scorer.training.teacher}.safetensors"
    return files


def scorers_that(test):
    """A wildcard constraint, which sends a job to a GPU rule or leaves it to a CPU rule."""
    everywhere = product(study.scorer_names, study.datasets)
    names = {name for name, dataset in everywhere if test(study.scorer(dataset, name))}
    return "|".join(sorted(names)) or "(?!)"


def shards_of(wildcards):
    count = costs.shards(wildcards.dataset, wildcards.scorer)
    shards = range(1, count + 1)
    return expand(rules.score.output.shard, **wildcards, shard=shards, shards=count)


def megabytes(wildcards, input, attempt):
    """Taking `input` makes Snakemake ask only once the models and sentences are there."""
    return attempt * costs.megabytes(wildcards.dataset, wildcards.scorer)


def stop_if_no_retry_can_help(attempt):
    if attempt > 1 and GPU_NOTE.exists():
        raise WorkflowError(f"deltaparse: {GPU_NOTE.read_text()}")


def shard_minutes(wildcards, input, attempt):
    stop_if_no_retry_can_help(attempt)
    estimate = costs.minutes((wildcards.dataset, wildcards.scorer, int(wildcards.shards)))
    return min(attempt * estimate, study.config.max_minutes)


def minutes(first):
    return lambda wildcards, attempt: min(attempt * first, study.config.max_minutes)


def decoder_inputs(dataset, system, name=None):
    """A system that cannot run on the dataset reads nothing."""
    if study.obstacle(dataset, system):
        return {}
    scorers = {scorer: study.scorer(dataset, scorer) for scorer in system.scorers}
    files = {"sentences": f"<results>/sentences/{dataset}.conllu"}
    files["scores"] = [
        f"<results>/scores/{dataset}/{scorer}/seed{seed}.parquet"
        for scorer, method in scorers.items()
        for seed in (study.seeds(method) if method.stored else [])
    ]
    if any("treebank" in method.needs for method in scorers.values()):
        files["treebank"] = treebank_file(study.datasets[dataset].source)
    if system.grammar:
        treebank = study.datasets[dataset].train.name
        files["grammar"] = f"<results>/grammars/{treebank}/{name}.json"
    return files


def system_inputs(wildcards):
    system = study.systems[wildcards.system]
    return decoder_inputs(wildcards.dataset, system, wildcards.system)


def scorer_inputs(wildcards):
    return decoder_inputs(wildcards.dataset, System.of(wildcards.scorer))


def distinct(*lists):
    return list(dict.fromkeys(item for items in lists for item in items))


def counts_of(rows):
    return distinct(f"<results>/{row['file']}.counts.parquet" for row in rows if "file" in row)


def controls_of(rows, ending=".counts.parquet"):
    return distinct(f"<results>/{row['control']}{ending}" for row in rows if "file" in row)


def trees_of(rows):
    return distinct(f"<results>/{row['file']}.parquet" for row in rows if "file" in row)


def sentences_of(rows):
    return distinct(f"<results>/sentences/{row['dataset']}.conllu" for row in rows if "file" in row)


def evidence_of(rows):
    """The substitutes of each system's first scorer."""
    scores = (decoder_inputs(row["dataset"], study.systems[row["system"]], row["system"]).get("scores") for row in rows)
    return distinct(files[0].replace(".parquet", ".evidence.parquet") for files in scores if files)


def training_summaries(scorers):
    trained = [scorer for scorer in scorers if not study.obstacle(study.english, System.of(scorer))]
    return expand("<results>/trained/{dataset}/{scorer}.json", dataset=study.english, scorer=trained)


def decoded(name):
    return {
        "trees": f"<results>/{name}.parquet",
        "counts": f"<results>/{name}.counts.parquet",
        "record": f"<results>/provenance/{name}.json",
    }


def result_files(folder, name, **forms):
    """A table's or a figure's outputs. Each form is a suffix, and its label in the report if it is shown there."""

    def shown(path, label, caption="result"):
        place = dict(category=folder.capitalize(), subcategory=name)
        caption = str(project_file(f"workflow/report/{caption}.rst"))
        return report(path, caption=caption, labels={"file": label}, **place)

    files = {}
    for form, label in forms.items():
        path = f"<results>/{folder}/{name}.{'caption.txt' if form == 'caption' else form}"
        files[form] = shown(path, label) if label else path
    chain = shown(f"<results>/chains/{folder}/{name}.txt", "provenance", "chain")
    record = f"<results>/provenance/{folder}/{name}.json"
    return files | {"chain": chain, "record": record}


def table(name):
    return result_files("tables", name, tsv="data", md="table", tex=None, typ=None)


def figure(name):
    return result_files("figures", name, pdf=None, png="figure", tsv="data", caption="caption")


def papers_results():
    """Those of the paper's tables and figures that config gives something to show."""
    names = ["table2", "table4", "summary", "compare_table", "compare_figure"]
    if len(study.listed("table4")) > 1:
        names.append("comparisons")
    names += ["table3", "table5", "figure1", "figure4", "figure5"]
    if TABLE1:
        names += ["table1", "figure2", "figure3"]
    if PAPERS_OWN and len(TABLE1) > len(PAPERS_OWN):
        names += ["separation_by_length", "accuracy_by_length"]
    if GRID:
        names.append("grid")
    if EFFECTS:
        names.append("effects")
    if LADDER:
        names.append("ladder")
    return [getattr(rules, name).output for name in names if workflow.is_rule(name)]


@cache
def other_results():
    """The other two studies' tables and figures that this run asks for, or that an earlier one made."""
    records, found = RESULTS / "provenance", []
    for target, names in (("cpmi", CPMI_RESULTS), ("languages", LANGUAGE_RESULTS)):
        is_asked = target in workflow.dag_settings.targets
        found += [name for name in names if is_asked or (records / f"{name}.json").exists()]
    return found


def claimed():
    """The rows that claims may rest on, and the counts of each language's whole treebank."""
    found = PAPERS_ROWS + SAMPLERS_ROWS
    if "tables/cpmi-models" in other_results():
        found += MODELS
    if "tables/cpmi-languages" in other_results():
        found += BY_LANGUAGE
    return found, COUNTED["languages"] if "tables/languages" in other_results() else {}


def claims_inputs(wildcards):
    found, languages = claimed()
    gathered = expand("<results>/{path}", path=languages.values())
    return dict(counts=counts_of(found), trees=trees_of(found), sentences=sentences_of(found), gathered=gathered)


def claims_settings(wildcards):
    (found, languages), claims = claimed(), read_yaml(project_file("resources/claims.yaml"))
    setups = list(claims.pop("published_with").items())
    stated = dict(claims=list(claims.items()), published_with=setups, sampler=REPORT.sampler)
    return cheap(rows=found, languages=languages, **stated)(wildcards)


def replication_parts(wildcards):
    outputs = [*papers_results(), rules.claims.output, rules.settings_table.output]
    files = [file for output in outputs for form, file in output.items() if form in ("tsv", "typ", "pdf", "caption")]
    forms = {"tables": ("tsv", "typ"), "figures": ("pdf", "caption.txt")}
    return files + [f"<results>/{name}.{form}" for name in other_results() for form in forms[name.partition("/")[0]]]


def profile_text_source(wildcards):
    data = study.datasets[profile.DATASET]
    return treebank_file(data.train or data.source)


def profile_megabytes(wildcards, input, attempt):
    """The weights twice while they load, and the states of every layer."""
    model = study.model_files[wildcards.model]
    return attempt * round(6000 + 8e-6 * parameters(model.name, model.revision))


def profile_minutes(wildcards, attempt):
    stop_if_no_retry_can_help(attempt)
    return minutes(480 if study.config.profile.full else 60)(wildcards, attempt)


def profile_parts(wildcards):
    if not study.profiled:
        raise SystemExit("deltaparse: name the models to profile, as in --config 'profile=[openai-community/gpt2]'")
    tables = ["profile_table", "profile_suites", "profile_differences"]
    figures = ["profile_trees", "profile_layers", "profile_relations", "profile_phenomena", "profile_others"]
    outputs = [
        getattr(rules, name).output for name in (*tables, *figures, "profile_training") if workflow.is_rule(name)
    ]
    return [file for output in outputs for form, file in output.items() if form in ("tsv", "typ", "pdf", "caption")]
