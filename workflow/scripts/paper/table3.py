"""Table 3: the ablation. The first result has every switch on."""

from collections.abc import Sequence

import pandas as pd

from deltaparse.report.render import Table
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, accuracy
from deltaparse.study.analysis.layout import beside_published, key, share, why_not_run, with_interval
from deltaparse.study.analysis.paired import paired
from deltaparse.study.counts import each_result, facts_of, read_controls, read_counts
from deltaparse.study.job import recorded
from deltaparse.study.runs.compat import is_on


def states(switch: Facts, results: Sequence[Facts], data: pd.DataFrame) -> list[bool | None]:
    """Whether a switch is on in each row. A control has only those of its constraints."""
    of_systems = [is_on(facts, switch["name"]) for facts in results]
    of_sets = {facts["constraints"]: state for facts, state in zip(results, of_systems, strict=True)}
    control_sets = data.loc[data["is_control"], "constraints"]
    of_controls = [of_sets[name] if switch["of_constraints"] else None for name in control_sets]
    return [*of_systems, *of_controls]


def changes_from_the_first(counts: pd.DataFrame) -> pd.DataFrame:
    """Each result's paired difference from the one with every switch on."""
    (full_facts, full), *others = each_result(counts)
    tests: list[Facts] = [{}]
    for facts, sentences in others:
        have_run = not (facts["not_run"] or full_facts["not_run"])
        tests.append(paired(sentences, full) if have_run else {})
    return pd.DataFrame(tests, columns=["p", "gain", *GAIN_INTERVAL], dtype=float)


with recorded(snakemake, __file__) as job:
    counts = read_counts(job)
    results = facts_of(counts)
    # The switches that change the scores come first, since the rows are grouped by them.
    switches = sorted(job.settings["switches"], key=lambda switch: switch["of_constraints"])

    data = accuracy(counts, read_controls(job))[NAMES + MEASURES]
    changes = changes_from_the_first(counts)
    data.insert(list(data.columns).index("note"), "p_against_full", changes["p"])
    data[["change", "change_low", "change_high"]] = changes[["gain", *GAIN_INTERVAL]]
    for place, switch in enumerate(switches, len(NAMES)):
        column = f"{switch['name']}_is_on" if switch["name"] in data else switch["name"]
        data.insert(place, column, pd.Series(states(switch, results, data), dtype=object))

    titles = [switch["title"] for switch in switches]
    shown = [[*titles, "UUAS", "published", "control", "precision", "against all on"]]
    shown.append([notes.called(results[0])])
    systems = data.query("not is_control")
    for facts, row in zip(results, systems.to_dict("records"), strict=True):
        cells = ["on" if is_on(facts, switch["name"]) else "off" for switch in switches]
        cells += beside_published(row, systems["sentences"].max())
        shown.append([*cells, share(row["precision"]), with_interval(row, "change")])
    for switch in switches:
        if not is_on(results[0], switch["name"]):
            shown.append([f"The system has no {switch['title']} constraint to turn off"])

    caption = key(results)
    if (systems["precision"] != systems["uuas"]).any():
        caption += " Precision differs from UUAS where zero scores leave a forest."
    Table(
        f"Table 3. The constraints, on and off, on {notes.scope(results)}",
        data,
        shown + why_not_run(results),
        caption=caption,
    ).save(job.outputs[0])
