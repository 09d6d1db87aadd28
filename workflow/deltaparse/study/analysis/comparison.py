"""The user's own comparison: each system against the first, overall and by length and by relation."""

from collections.abc import Mapping, Sequence

import pandas as pd

from deltaparse.evaluate import holm
from deltaparse.evaluate.compare import LONGEST
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.paired import DIFFERENCE, paired, paired_by
from deltaparse.study.counts import each_result, first_seed, read_counts
from deltaparse.study.job import Job

_COLUMNS = ["dataset", "a", "b", "by", "group", "sentences", *DIFFERENCE, "p", "p_corrected"]


def _correct_together(data: pd.DataFrame, chosen: "pd.Series[bool]") -> None:
    """Fill in `p_corrected` for the chosen rows, by Holm's method."""
    data.loc[chosen, "p_corrected"] = holm(data.loc[chosen, "p"].tolist())


def _differences(counts: Mapping[str, pd.DataFrame], first: int, second: int) -> pd.DataFrame:
    """Between two results, given by their numbers. p is corrected over all the lengths and relations together."""
    parts = []
    for by, frame in counts.items():
        ours = first_seed(frame[frame["result"] == first])
        theirs = first_seed(frame[frame["result"] == second])
        part = paired_by(by, ours, theirs, LONGEST if by == "length" else None)
        parts.append(part.rename(columns={by: "group"}).astype({"group": str}).assign(by=by))
    data = pd.concat(parts, ignore_index=True)
    _correct_together(data, data["by"] != "all")
    return data


def against_the_first(job: Job) -> pd.DataFrame:
    """On each dataset, each system less the first. The overall differences are corrected together."""
    label_of = {system: label for label, system in job.settings["labels"]}
    counts = {
        "all": read_counts(job).assign(all="all"),
        "length": read_counts(job, "length"),
        "relation": read_counts(job, "relation"),
    }
    frames = []
    for dataset, rows in counts["all"].groupby("dataset", sort=False):
        (baseline, baseline_counts), *others = each_result(rows)
        for facts, sentences in others:
            if baseline["not_run"] or facts["not_run"]:
                continue
            frame = _differences(counts, sentences["result"].iloc[0], baseline_counts["result"].iloc[0])
            frame["dataset"] = str(dataset)
            frame["a"] = label_of[facts["system"]]
            frame["b"] = label_of[baseline["system"]]
            frame["sentences"] = paired(sentences, baseline_counts)["sentences"]
            frames.append(frame)
    data = pd.concat(frames, ignore_index=True)[_COLUMNS] if frames else pd.DataFrame(columns=_COLUMNS)
    _correct_together(data, data["by"] == "all")
    return data


def _in_words(value: object) -> str:
    if isinstance(value, list):
        return " ".join(map(str, value)) or "none"
    return "none" if value is None else str(value)


def what_differs(results: Sequence[Facts], differences: Mapping[str, Mapping[str, list[object]]]) -> list[str]:
    """For a caption. `differences` has, by dataset, the settings that differ, with each system's value."""
    lines = ["Differences in UUAS are paired, on the sentences that both have, with 95% bootstrap intervals."]
    for dataset, settings in differences.items():
        values = {key: " / ".join(map(_in_words, each)) for key, each in settings.items()}
        if len(set(settings.get("method", ()))) > 1:
            lines.append(f"On {dataset} they are different methods: {values['method']}.")
        else:
            listed = "; ".join(f"{key} ({text})" for key, text in values.items())
            lines.append(f"On {dataset} they differ in: {listed or 'nothing'}. All other settings are the same.")
    for facts in results:
        if facts["not_run"]:
            lines.append(f"{facts['label']} was not run on {facts['dataset']}: {facts['not_run']}.")
    return [*lines, *notes.samples(results), *notes.supervision(results)]
