"""Table 4, laid out as the paper's: its five systems on its three datasets, and on any of the user's own."""

from collections.abc import Sequence
from typing import Any

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import key, papers_systems, share, why_not_run, with_margin
from deltaparse.study.counts import facts_of, read_controls, read_counts
from deltaparse.study.job import recorded

# The paper has this dataset in Table 2, and not here.
DEV = "ewt-dev-10"
DATASETS_ABREAST = 3
ELSEWHERE = "The appendix has the other systems and datasets."
# A result's row of `accuracy`, with its facts under the key `facts`.
Cell = dict[Any, Any]


def largest(cells: Sequence[Cell]) -> Cell:
    """Of one system's results on the datasets that stand for one of the paper's, that with most sentences."""
    return max(cells, key=lambda cell: 0 if cell["facts"]["not_run"] else cell["facts"]["sentences"])


def run_with(cells: Sequence[Cell]) -> str:
    """What a system ran with. Where that differs from its first column, the dataset is named."""
    ran = [cell for cell in cells if not cell["facts"]["not_run"]]
    usual = ran[0]["run_with"] if ran else ""
    others = [f"on {cell['dataset']}: {cell['run_with']}" for cell in ran if cell["run_with"] != usual]
    return "; ".join([usual, *others])


def grid(cells: Sequence[Cell], cites: Sequence[str], systems: Sequence[str]) -> list[list[str]]:
    """A row for each system, with two columns for each cited dataset: our figure, and the published one."""
    header = ["system", "run with"]
    rows: dict[str, list[Cell]] = {system: [] for system in systems}
    sizes = []
    for cite in cites:
        column = [cell for cell in cells if cell["facts"]["cite"] == cite]
        whole = largest(column)["facts"]
        header += [notes.scope([whole]), "published"]
        sizes.append(whole["dataset_sentences"])
        for system in systems:
            rows[system].append(largest([cell for cell in column if cell["system"] == system]))

    shown = [header]
    for row in rows.values():
        texts = [row[0]["title"], run_with(row)]
        for cell, size in zip(row, sizes, strict=True):
            texts += [with_margin(cell, size), share(cell["published"])]
        shown.append(texts)
    first = rows[systems[0]]
    controls = [text for cell in first for text in (share(cell["control_uuas"]), "")]
    if any(controls):
        shown.append(["Control", f"for {notes.in_prose(first[0]['title'])}", *controls])
    return shown


def shown_systems(results: Sequence[Facts], *, are_chosen: bool) -> list[str]:
    """The paper's five, unless the user has chosen the systems or none of the five ran."""
    everything = list(dict.fromkeys(facts["label"] for facts in results))
    papers = [system for system in papers_systems("Table 4") if system in everything]
    has_one_run = any(facts["label"] in papers and not facts["not_run"] for facts in results)
    return papers if has_one_run and not are_chosen else everything


def shown_datasets(results: Sequence[Facts]) -> list[str]:
    """By the names under which they are cited. Table 2's is left out if another has run."""
    cites = list(dict.fromkeys(facts["cite"] for facts in results))
    if any(facts["cite"] != DEV and not facts["not_run"] for facts in results):
        return [cite for cite in cites if cite != DEV]
    return cites


with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    data: pd.DataFrame = accuracy(counts, read_controls(job))
    systems = shown_systems(results, are_chosen=job.settings.get("are_chosen", False))
    cites = shown_datasets(results)
    rows = data.query("not is_control").to_dict("records")
    cells = [row | {"facts": facts} for row, facts in zip(rows, results, strict=True)]
    cells = [cell for cell in cells if cell["system"] in systems and cell["facts"]["cite"] in cites]

    shown: list[list[str]] = []
    for start in range(0, len(cites), DATASETS_ABREAST):
        shown += [[], *grid(cells, cites[start : start + DATASETS_ABREAST], systems)]
    in_the_table = [
        largest([cell for cell in cells if (cell["facts"]["cite"], cell["system"]) == (cite, system)])["facts"]
        for cite in cites
        for system in systems
    ]
    caption = key(in_the_table)
    if any(facts["label"] not in systems or facts["cite"] not in cites for facts in results):
        caption += f" {ELSEWHERE}"
    Table(
        "Table 4. UUAS on each dataset",
        data[NAMES + MEASURES],
        (shown or [["system", "UUAS"]]) + why_not_run(in_the_table),
        caption=caption,
    ).save(job.outputs[0])
