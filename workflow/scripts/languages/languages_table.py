"""UUAS and UAS of each system in each language."""

import pandas as pd

from deltaparse.report.render import Table, number
from deltaparse.study.analysis.languages import COLUMNS, by_language, caption
from deltaparse.study.analysis.layout import Row, each_row, pivot
from deltaparse.study.job import recorded

MORE = "The TSV file also has UAS intervals, LAS, the tagger's accuracy, and paired tests against the control."


def cell(row: Row) -> str:
    if pd.isna(row["uuas"]):
        return str(row["note"])
    return f"{row['uuas']:.3f} [{row['ci_low']:.3f}, {row['ci_high']:.3f}] / {number(row['uas'])}"


with recorded(snakemake, __file__) as job:
    unseen = job.settings.get("unseen", [])
    data = by_language(job)
    shown = pivot(data[["language", "system"]].assign(text=each_row(data, cell)))
    described = data[data["uuas"].notna() & (data["note"] != "")].drop_duplicates(["system", "note"])
    shown += [[], ["system", "run with"], *described[["system", "note"]].to_numpy().tolist()]
    footnotes = [*caption(data, unseen), MORE]
    Table("UUAS [95% interval] / UAS, by language", data[COLUMNS], shown, footnotes).save(job.outputs[0])
