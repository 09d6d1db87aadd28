# For prepare.smk, score.smk and decode.smk: what their jobs read, and what they ask of a cluster.


def source_of(wildcards):
    return treebank_file(inventory.datasets[wildcards.dataset].source)


def training_text_of(wildcards):
    return treebank_file(inventory.datasets[wildcards.dataset].train)


def local_treebank(wildcards):
    files = inventory.treebanks[wildcards.treebank].local_files()
    for path in files:
        if not path.is_file():
            raise SystemExit(f"deltaparse: config: the treebank {path} is not a file")
    return files


def local_model(wildcards):
    name = inventory.model_files[wildcards.model].name
    return folder_files(name) if is_folder(name) else []


def models_of(wildcards):
    scorer = inventory.scorer(wildcards.dataset, wildcards.scorer)
    models = inventory.models(wildcards.dataset, scorer).items()
    return {role: f"<results>/models/{model_file(model)}.json" for role, model in models}


def other_needs_of(wildcards):
    """What a scorer reads besides its sentences and models."""
    dataset, name = wildcards.dataset, wildcards.scorer
    try:
        inventory.require_runnable(dataset, name)
    except ConfigError as error:
        raise SystemExit(f"deltaparse: {error}") from None
    data = inventory.datasets[dataset]
    scorer = inventory.scorer(dataset, name)
    files = {}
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
    scorer = inventory.scorer(None, wildcards.scorer)
    encoder = model_file(inventory.config.model(scorer.encoder))
    treebanks = [treebank_file(text.source) for text in scorer.training.texts]
    files = {"encoder": f"<results>/models/{encoder}.json", "treebanks": treebanks}
    if teacher := inventory.teacher(scorer):
        files["teacher"] = f"<results>/models/{model_file(inventory.config.model(teacher.encoder))}.json"
        if "heads" in teacher.needs:
            files["heads"] = f"<results>/heads/{scorer.training.teacher}.safetensors"
    return files


def scorers_that(test):
    """A wildcard constraint, which sends a job to a GPU rule or leaves it to a CPU rule."""
    everywhere = product(inventory.scorer_names, inventory.datasets)
    names = {name for name, dataset in everywhere if test(inventory.scorer(dataset, name))}
    return "|".join(sorted(names)) or "(?!)"


def shards_of(wildcards):
    count = costs.shards(wildcards.dataset, wildcards.scorer)
    shards = range(1, count + 1)
    return expand(rules.score.output.shard, **wildcards, shard=shards, shards=count)


def megabytes(wildcards, input, attempt):
    """Taking `input` makes Snakemake ask only once the models and sentences are there."""
    return attempt * costs.megabytes(wildcards.dataset, wildcards.scorer)


def shard_minutes(wildcards, input, attempt):
    stop_if_no_retry_can_help(attempt)
    limit = costs.minutes(wildcards.dataset, wildcards.scorer, int(wildcards.shards))
    return min(attempt * limit, inventory.config.max_minutes)


def decoder_inputs(dataset, system, name=None):
    """A system that cannot run on the dataset reads nothing."""
    if inventory.obstacle(dataset, system):
        return {}
    scorers = {scorer: inventory.scorer(dataset, scorer) for scorer in system.scorers}
    files = {"sentences": f"<results>/sentences/{dataset}.conllu"}
    files["scores"] = [
        f"<results>/scores/{dataset}/{scorer}/seed{seed}.parquet"
        for scorer, method in scorers.items()
        for seed in (inventory.seeds(method) if method.stored else [])
    ]
    if any("treebank" in method.needs for method in scorers.values()):
        files["treebank"] = treebank_file(inventory.datasets[dataset].source)
    if system.grammar:
        treebank = inventory.datasets[dataset].train.name
        files["grammar"] = f"<results>/grammars/{treebank}/{name}.json"
    return files


def system_inputs(wildcards):
    system = inventory.systems[wildcards.system]
    return decoder_inputs(wildcards.dataset, system, wildcards.system)


def scorer_inputs(wildcards):
    return decoder_inputs(wildcards.dataset, System.of(wildcards.scorer))


def decoded(name):
    return {
        "trees": f"<results>/{name}.parquet",
        "counts": f"<results>/{name}.counts.parquet",
        "record": f"<results>/provenance/{name}.json",
    }
