# For profile.smk.


def profile_text_source(wildcards):
    data = inventory.datasets[profile.DATASET]
    return treebank_file(data.train or data.source)


def profile_megabytes(wildcards, input, attempt):
    """The weights twice while they load, and the states of every layer."""
    model = inventory.model_files[wildcards.model]
    return attempt * round(6000 + MEGABYTES_A_WEIGHT * parameters(model.name, model.revision))


def profile_minutes(wildcards, attempt):
    stop_if_no_retry_can_help(attempt)
    return minutes(480 if inventory.config.profile.full else 60)(wildcards, attempt)


def profile_parts(wildcards):
    if not PROFILE.models:
        example = "--config 'profile=[openai-community/gpt2]'"
        raise SystemExit(f"deltaparse: name the models to profile, as in {example}")
    tables = ["table", "suites", "differences"]
    figures = ["trees", "layers", "relations", "phenomena", "others", "training"]
    return document_parts(outputs_of(f"profile_{name}" for name in tables + figures))
