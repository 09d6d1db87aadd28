"""Accuracies in many languages: each system's mean over its training seeds, and over the languages."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from deltaparse.evaluate import interval, paired_test, ratio, resampled_ratios
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.counts import COUNTS, Result, each_result, stored_results, tidy
from deltaparse.study.job import Job

_SIZES = ["sentences", "edges", "seeds"]
_MEASURES = [
    *("uuas", "ci_low", "ci_high", "seed_sd"),
    *("uas", "uas_low", "uas_high", "las", "tag_accuracy"),
    *("gain", "gain_low", "gain_high", "p"),
]
# The columns that `over_seeds` fills, and those of the study's TSV file.
OF_A_SYSTEM = ["dataset", "system", "constraints", *_SIZES, *_MEASURES, "note"]
COLUMNS = ["language", *OF_A_SYSTEM]
FOR_CAPTIONS = ["run_with", "is_supervised", "is_sample"]


def _mean_ratio(frames: Sequence[pd.DataFrame], part: str, whole: str) -> tuple[float, float, float]:
    """The mean over datasets of each one's pooled share, and the ends of its interval."""
    shares = [ratio(frame[part].sum(), frame[whole].sum()) or 0 for frame in frames]
    # Treebanks of one size get the same draws, since those of PUD are translations of one text.
    resampled = [resampled_ratios(frame[part], frame[whole]) for frame in frames]
    low, high = interval(np.mean(resampled, axis=0))
    return float(np.mean(shares)), low, high


def _mean_over_seeds(counts: pd.DataFrame) -> pd.DataFrame:
    """A row for each sentence."""
    return counts.groupby("sentence")[COUNTS].mean()


def _uuas_by_seed(counts: pd.DataFrame) -> "pd.Series[float]":
    totals = counts.groupby("seed")[COUNTS].sum()
    return totals["right_edges"] / totals["edges"]


def _gain(frames: Sequence[pd.DataFrame], controls: Sequence[Result]) -> Facts:
    """The paired gain over the control. It is tested only on a single dataset."""
    gains = []
    for frame, (_, control) in zip(frames, controls, strict=True):
        gain = frame["right_edges"] - _mean_over_seeds(control)["right_edges"]
        gains.append(frame.assign(gain=gain).dropna(subset="gain"))
    mean, low, high = _mean_ratio(gains, "gain", "edges")
    p = paired_test(gains[0]["gain"]) if len(gains) == 1 else None
    return {"gain": mean, "gain_low": low, "gain_high": high, "p": p}


def over_seeds(results: Sequence[Result], controls: Sequence[Result]) -> Facts:
    """One system's mean over its seeds and over some datasets. Both arguments have a result for each dataset."""
    described = [facts for facts, _ in results]
    first = described[0]
    row = {"dataset": first["dataset"], "system": first["label"], "constraints": first["constraints"]}
    if reasons := [facts["not_run"] for facts in described if facts["not_run"]]:
        return row | {"note": f"not run: {reasons[0]}"}

    frames = [_mean_over_seeds(counts) for _, counts in results]
    total = pd.concat(frames).sum()
    by_seed = np.mean([_uuas_by_seed(counts) for _, counts in results], axis=0)
    row["sentences"] = sum(map(len, frames))
    row["edges"] = round(total["edges"])
    row["seeds"] = len(by_seed)
    row["seed_sd"] = by_seed.std(ddof=1) if len(by_seed) > 1 else None
    row["note"] = notes.models_and_settings(first)
    row["run_with"] = notes.in_brief(first)
    row["is_supervised"] = bool(notes.supervision([first]))
    row["is_sample"] = any(facts["subsample"] or facts["max_words"] for facts in described)

    row["uuas"], row["ci_low"], row["ci_high"] = _mean_ratio(frames, "right_edges", "edges")
    row["uas"], row["uas_low"], row["uas_high"] = _mean_ratio(frames, "right_heads", "words")
    row["las"] = _mean_ratio(frames, "right_relations", "words")[0] or None
    if total["tagged"]:
        row["tag_accuracy"] = _mean_ratio(frames, "right_tags", "tagged")[0]
    has_controls = len(controls) == len(results)
    if has_controls and controls[0][0]["label"] != first["label"]:
        row |= _gain(frames, controls)
    return row


def by_language(job: Job) -> pd.DataFrame:
    """A row for each system in each language, then their means, and then the datasets that stand beside them.

    The job's settings name a file of counts for each of its `languages` and of `beside`. All have the same systems.
    """
    languages, beside = job.settings["languages"], job.settings["beside"]
    unseen = job.settings.get("unseen")
    results = {}
    for label, path in (languages | beside).items():
        results[label] = list(each_result(tidy(stored_results(job.listed(path)))))

    def rows(labels: Sequence[str], **names: str) -> list[Facts]:
        ran = [result for label in labels for result in results[label] if not result[0]["not_run"]]
        controls = [(facts, counts) for facts, counts in ran if facts["label"] == job.settings.get("control")]
        by_system = zip(*(results[label] for label in labels), strict=True)
        return [over_seeds(system, controls) | names for system in by_system]

    ordered = [row for label in languages for row in rows([label], language=label)]
    if len(languages) > 1:
        ordered += rows(list(languages), language=f"mean of {len(languages)}", dataset="languages-mean")
    if unseen:
        ordered += rows(unseen, language=f"mean of {len(unseen)} unseen", dataset="unseen-mean")
    ordered += [row for label in beside for row in rows([label], language=label)]
    frame = pd.DataFrame(ordered, columns=[*COLUMNS, *FOR_CAPTIONS])
    return frame.astype(dict.fromkeys(_MEASURES, "float64") | dict.fromkeys(_SIZES, "Int64"))


def caption(data: pd.DataFrame, unseen: Sequence[str] = ()) -> list[str]:
    """What a reader must know of the rows of `by_language`."""
    sentences = [notes.OVER_SEEDS]
    if supervised := list(data.loc[data["is_supervised"].eq(True), "system"]):
        sentences.append(f"Gold trees were used to train {notes.listed(supervised)}.")
    if unseen:
        sentences.append(f"The unseen languages are in no system's training text: {notes.listed(unseen)}.")
    if partial := list(data.loc[data["is_sample"].eq(True), "language"]):
        sentences.append(f"Only the shorter sentences, or a sample, stand for {notes.listed(partial)}.")
    return sentences
