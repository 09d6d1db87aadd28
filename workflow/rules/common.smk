# What the rules of every study use: the files behind a table's rows, a table's own files, and time limits.
# Those that only one study needs are in functions/, since Snakemake's linter wants no function among rules.


def treebank_file(source):
    return f"<results>/treebanks/{source.name}.conllu"


def stop_if_no_retry_can_help(attempt):
    if attempt > 1 and GPU_NOTE.exists():
        raise WorkflowError(f"deltaparse: {GPU_NOTE.read_text()}")


def minutes(first):
    """A time limit that grows with each attempt, up to config's limit."""
    return lambda wildcards, attempt: min(attempt * first, inventory.config.max_minutes)


def distinct(items):
    return list(dict.fromkeys(items))


def that_can_run(rows):
    return [row for row in rows if "file" in row]


def counts_of(rows):
    return distinct(f"<results>/{row['file']}.counts.parquet" for row in that_can_run(rows))


def controls_of(rows, ending=".counts.parquet"):
    return distinct(f"<results>/{row['control']}{ending}" for row in that_can_run(rows))


def trees_of(rows):
    return distinct(f"<results>/{row['file']}.parquet" for row in that_can_run(rows))


def sentences_of(rows):
    return distinct(f"<results>/sentences/{row['dataset']}.conllu" for row in that_can_run(rows))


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


def outputs_of(names):
    """The outputs of those of these rules that config gives something to do."""
    return [getattr(rules, name).output for name in names if workflow.is_rule(name)]


def document_parts(outputs):
    """Those files of some tables and figures that a document takes in."""
    forms = ("tsv", "typ", "pdf", "caption")
    return [file for output in outputs for form, file in output.items() if form in forms]
