# Input functions: which files a job reads, given its wildcards, and what it asks of a cluster.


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
    return {role: f"<results>/models/{model_file(each)}.json" for role, each in models}


def other_needs_of(wildcards):
    """What a scorer reads besides its sentences and models."""
    dataset, name = wildcards.dataset, wildcards.scorer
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
    return {"encoder": f"<results>/models/{encoder}.json", "treebanks": treebanks}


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


def shard_minutes(wildcards, input, attempt):
    estimate = costs.minutes((wildcards.dataset, wildcards.scorer, int(wildcards.shards)))
    return min(attempt * estimate, study.config.max_minutes)


def minutes(first):
    return lambda wildcards, attempt: min(attempt * first, study.config.max_minutes)


def decoder_inputs(dataset, system, name=None):
    """A system that cannot run on the dataset reads nothing."""
    if study.obstacle(dataset, system):
        return {}
    scorers = {scorer: study.scorer(dataset, scorer) for scorer in system.scorers}
    files = {"sentences": sentences_of([dataset])[0]}
    files["scores"] = [
        f"<results>/scores/{dataset}/{scorer}/seed{seed}.parquet"
        for scorer, own in scorers.items()
        for seed in (study.seeds(own) if own.stored else [])
    ]
    if any("treebank" in own.needs for own in scorers.values()):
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


def decoding(variants_of):
    return lambda wildcards: settings.decoding(variants_of(study, **wildcards))


def sentences_of(datasets):
    available = [name for name in datasets if study.datasets[name].source.available]
    return expand("<results>/sentences/{dataset}.conllu", dataset=available)


def cells(datasets, systems, constraints):
    """Each system on each dataset, under each of `constraints` or else under its own."""
    for dataset, system in product(datasets, systems):
        own = study.systems[system].constraints
        for each in [own] if constraints is None else constraints:
            yield dataset, system, each


def trees_of(datasets, systems, constraints=None):
    return [
        f"<results>/trees/{dataset}/{system}/{each}.parquet"
        for dataset, system, each in cells(datasets, systems, constraints)
    ]


def controls_of(datasets, systems, constraints=None):
    return distinct(
        f"<results>/controls/{dataset}/{each}.parquet"
        for dataset, system, each in cells(datasets, systems, constraints)
        if not study.obstacle(dataset, study.systems[system])
    )


def distinct(*lists):
    return list(dict.fromkeys(item for items in lists for item in items))


def variants_to_collect(wildcards):
    dataset, system = wildcards.dataset, wildcards.system
    in_grid = dataset == REPORT.dataset and system in study.listed("grid")
    grid = trees_of([dataset], [system], REPORT.grid if in_grid else [])
    return distinct(trees_of([dataset], [system]), grid)


def collected_trees():
    listed = {dataset: study.listed("table4") for dataset in DATASETS}
    tables = ("table1", "table2", "table4", "grid")
    listed[REPORT.dataset] = distinct(*map(study.listed, tables))
    return [
        f"<results>/trees/{dataset}/{system}.parquet"
        for dataset, systems in listed.items()
        for system in systems
        if not study.obstacle(dataset, study.systems[system])
    ]


def evidence_of(datasets, systems):
    """The substitutes of each system's first scorer."""
    scores = (
        decoder_inputs(dataset, study.systems[name], name).get("scores") for dataset, name in product(datasets, systems)
    )
    return [own[0].replace(".parquet", ".evidence.parquet") for own in scores if own]


def readings(datasets, scorers, name):
    trees = rules.decode_cpmi.output.trees
    return expand(trees, dataset=datasets, scorer=scorers, readings=name)


def cpmi_controls(datasets, decoders):
    available = [name for name in datasets if study.datasets[name].source.available]
    controls = "<results>/controls/{dataset}/cpmi-{decoder}.parquet"
    return expand(controls, dataset=available, decoder=decoders)


def training_summaries(scorers):
    return {
        scorer: f"trained/{study.english}/{scorer}.json"
        for scorer in scorers
        if not study.obstacle(study.english, System.of(scorer))
    }


def in_results(paths):
    return expand("<results>/{path}", path=distinct(paths))
