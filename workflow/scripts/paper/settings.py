"""The appendix: each system's models and settings in full."""

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study.analysis import notes
from deltaparse.study.counts import facts_of, read_counts, that_ran
from deltaparse.study.job import recorded


def listed(datasets: "pd.Series[str]") -> str:
    return ", ".join(datasets.unique())


with recorded(snakemake, __file__) as job:
    results = facts_of(that_ran(read_counts(job)))
    rows = [(facts["system"], facts["title"], facts["dataset"], notes.models_and_settings(facts)) for facts in results]
    data = pd.DataFrame(rows, columns=["system", "name", "datasets", "settings"]).query("settings != ''")
    data = data.groupby(["system", "settings"], sort=False, as_index=False).agg({"name": "first", "datasets": listed})
    shown = [["name", "key in config", "datasets", "models and settings"]]
    shown += data[["name", "system", "datasets", "settings"]].to_numpy().tolist()
    Table("The models and settings of each system", data, shown).save(job.outputs[0])
