"""For the appendix: each dataset's origin, and each system's models and settings in full."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.counts import FACTS, facts_of, read_counts, stored_results, that_ran
from deltaparse.study.job import recorded

OF_A_DATASET = ["source", "language", "lengths", "lexicon"]


def listed(datasets: "pd.Series[str]") -> str:
    return ", ".join(datasets.unique())


with recorded(snakemake, __file__) as job:
    results = facts_of(that_ran(read_counts(job)))
    sizes = {facts["dataset"]: facts["dataset_sentences"] for facts in results}
    # The study of languages runs the same systems in every language, so one file describes them.
    for path in job.input["gathered"]:
        in_every_language = {"dataset": "each language"}
        results += [FACTS | facts | in_every_language for facts, _ in stored_results(path) if not facts.get("not_run")]

    rows = [(facts["system"], facts["title"], facts["dataset"], notes.models_and_settings(facts)) for facts in results]
    data = pd.DataFrame(rows, columns=["system", "name", "datasets", "settings"]).query("settings != ''")
    data = data.groupby(["system", "settings"], sort=False, as_index=False).agg({"name": "first", "datasets": listed})

    shown = []
    if described := job.settings.get("data"):
        shown.append(["dataset", "sentences", "from", "language", "lengths", "lexicon from"])
        for name, size in sizes.items():
            shown.append([name, f"{size:,}", *(described[name][key].removeprefix("of ") for key in OF_A_DATASET)])
    shown += [[], ["system", "key in config", "datasets", "models and settings"]]
    shown += data[["name", "system", "datasets", "settings"]].to_numpy().tolist()
    Table("The data, and the models and settings of each system", data, shown).save(job.outputs[0])
