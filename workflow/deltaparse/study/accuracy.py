"""From tidy counts to accuracies, with their intervals and paired tests."""

from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from deltaparse.evaluate import (
    bootstrap_interval,
    cohens_d,
    effect_difference_interval,
    holm,
    interval,
    paired_test,
    ratio,
    resampled_ratios,
)
from deltaparse.evaluate.compare import LONGEST, paired_measures
from deltaparse.report import FEWEST_EDGES
from deltaparse.study import notes
from deltaparse.study.counts import COUNTS, Result, each_result, read_counts, stored_results, that_ran, tidy
from deltaparse.study.job import Job
from deltaparse.study.plan import Facts

LEAD = 0.1
NAMES = ["dataset", "system", "constraints"]
SCORES = ["sentences", "edges", "uuas", "ci_low", "ci_high", "precision", "sentence_mean", "seed_sd"]
AGAINST_CONTROL = ["control_uuas", "gain", "p"]
GAIN_INTERVAL = ["gain_low", "gain_high"]
SWITCHES, READING = ["pos", "adjacent", "function"], ["sign", "symmetrise", "decoder"]
# How the TSV file of a table of accuracies ends.
MEASURES = [*SCORES, *AGAINST_CONTROL, "published", "note", "target", "is_control", "uas", "las"]
_DESCRIPTION = ["title", "run_with", "language", *SWITCHES, *READING]

# The same for the study of languages.
OVER_SEEDS = [
    *("language", "dataset", "system", "constraints", "sentences", "edges", "seeds", "uuas", "ci_low", "ci_high"),
    *("seed_sd", "uas", "uas_low", "uas_high", "las", "tag_accuracy", "gain", "gain_low", "gain_high", "p", "note"),
]
_PAIRED = ["edges", "uuas_a", "uuas_b", "difference", "ci_low", "ci_high", "a_low", "a_high", "b_low", "b_high", "p"]


def _first_seed(counts: pd.DataFrame) -> pd.DataFrame:
    return counts[counts["seed"].isin(counts["seed"].head(1))]


def paired(first: pd.DataFrame, second: pd.DataFrame) -> dict[str, Any]:
    """Two results on the sentences that both have, with a paired test."""
    theirs = _first_seed(second)[["sentence", "right_edges"]]
    both = _first_seed(first).merge(theirs, on="sentence", suffixes=("", "_other"))
    gains, edges = both["right_edges"] - both["right_edges_other"], both["edges"].sum()
    low, high = bootstrap_interval(gains, both["edges"])
    return {
        "sentences": len(both),
        "uuas": ratio(both["right_edges"].sum(), edges),
        "other_uuas": ratio(both["right_edges_other"].sum(), edges),
        "gain": ratio(gains.sum(), edges),
        "gain_low": low,
        "gain_high": high,
        "p": paired_test(gains),
    }


def paired_effects(ours: pd.DataFrame, theirs: pd.DataFrame) -> dict[str, float]:
    """Cohen's d of two results on the pairs of words that both scored, with a paired interval for the difference."""
    both = ours.merge(theirs, on=["sentence", "i", "j", "gold"], suffixes=("", "_other"))
    d, other_d = (cohens_d(both[name][both.gold], both[name][~both.gold]) for name in ("score", "score_other"))
    low, high = effect_difference_interval(both.sentence, both.gold, both.score, both.score_other)
    return {"d": d, "other_d": other_d, "d_gain": d - other_d, "d_gain_low": low, "d_gain_high": high}


def effect(pairs: pd.DataFrame) -> tuple[float, float, float]:
    """Cohen's d with its interval, from `counts.scored_pairs`."""
    d = cohens_d(pairs.score[pairs.gold], pairs.score[~pairs.gold])
    return d, *effect_difference_interval(pairs.sentence, pairs.gold, pairs.score)


def paired_by(by: str, first: pd.DataFrame, second: pd.DataFrame, longest: int | None = None) -> pd.DataFrame:
    """As `paired`, for each length or relation. Longer edges are counted with those of length `longest`."""
    both = first.merge(second[["sentence", by, "right_edges"]], on=["sentence", by], suffixes=("", "_other"))
    both = both.loc[both["edges"] > 0, ["sentence", by, "edges", "right_edges", "right_edges_other"]]
    if longest:
        both = both.assign(length=both["length"].clip(upper=longest)).groupby(["sentence", by], as_index=False).sum()
    rows = [{by: group} | paired_measures(_outcomes(sentences)) for group, sentences in both.groupby(by)]
    return pd.DataFrame(rows, columns=[by, *_PAIRED]).astype({by: int if by == "length" else str})


def leading_relations(better: Result, worse: Result, names: tuple[str, str]) -> pd.DataFrame | str:
    """The relations on which one result leads another by more than `LEAD`, or else why there are none."""
    if reason := better[0]["not_run"] or worse[0]["not_run"]:
        return f"not run: {reason}"
    data = paired_by("relation", better[1], worse[1])
    lead = (data["uuas_a"] - data["uuas_b"]).round(9)
    data = data.iloc[np.argsort(-lead, kind="stable")].loc[(lead > LEAD) & (data["edges"] >= FEWEST_EDGES)]
    if data.empty:
        return f"no relation differs by more than {LEAD}"
    columns = {"uuas_a": "first", "a_low": "first_low", "a_high": "first_high"}
    columns |= {"uuas_b": "second", "b_low": "second_low", "b_high": "second_high"}
    return data.rename(columns=columns).assign(first_system=names[0], second_system=names[1])


def _outcomes(both: pd.DataFrame) -> Counter[tuple[int, int, int]]:
    return Counter(both[["edges", "right_edges", "right_edges_other"]].astype(int).itertuples(index=False, name=None))


def _scores(counts: pd.DataFrame) -> dict[str, Any]:
    first, by_seed = _first_seed(counts), counts.groupby("seed")[COUNTS].sum()
    total, with_edges = first[COUNTS].sum(), first[first["edges"] > 0]
    low, high = bootstrap_interval(first["right_edges"], first["edges"])
    return {
        "sentences": len(first),
        "edges": total["edges"],
        "uuas": ratio(total["right_edges"], total["edges"]),
        "ci_low": low,
        "ci_high": high,
        "precision": ratio(total["right_edges"], total["predicted"]),
        "sentence_mean": (with_edges["right_edges"] / with_edges["edges"]).mean(),
        "seed_sd": (by_seed["right_edges"] / by_seed["edges"].clip(lower=1)).std(),
        "uas": ratio(total["right_heads"], total["words"]),
        "las": ratio(total["right_relations"], total["words"]) or None,
    }


def by_constraints(controls: pd.DataFrame) -> dict[tuple[str, str], Result]:
    return {(facts["dataset"], facts["variant"]): (facts, rows) for facts, rows in each_result(that_ran(controls))}


def control_label(constraints: str) -> str:
    return f"control: distance, {constraints}"


def accuracy(counts: pd.DataFrame, controls: pd.DataFrame) -> pd.DataFrame:
    """A row for each result, with its facts, and then one for each of their controls. `system` is the row's label."""
    available, rows, control_rows = by_constraints(controls), [], {}
    for facts, sentences in each_result(counts):
        row = facts | {"system": facts["label"], "note": notes.note(facts), "is_control": False, "sentences": None}
        row["run_with"] = notes.in_brief(facts)
        rows.append(row)
        if facts["not_run"]:
            continue
        row |= _scores(sentences)
        if (key := (facts["dataset"], facts["constraints"])) in available:
            control_facts, control = available[key]
            test = paired(sentences, control)
            row |= {"control_uuas": test["other_uuas"]} | {name: test[name] for name in ("gain", *GAIN_INTERVAL, "p")}
            shared = {name: facts[name] for name in ("dataset", "constraints", "adjacent", "function", "decoder")}
            whole_dataset = facts | {"sentences": control_facts["sentences"]}
            control_rows[key] = shared | {"system": control_label(key[1]), "note": notes.sample(whole_dataset)}
    for key, row in control_rows.items():
        rows.append(row | {"is_control": True} | _scores(available[key][1]))
    frame = pd.DataFrame(rows, columns=[*NAMES, *_DESCRIPTION, *MEASURES, *GAIN_INTERVAL])
    numbers = [*SCORES, *AGAINST_CONTROL, *GAIN_INTERVAL, "published", "uas", "las"]
    return frame.astype(dict.fromkeys(numbers, "float64")).astype({"sentences": "Int64", "edges": "Int64"})


def _differences(counts: Mapping[str, pd.DataFrame], first: int, second: int) -> pd.DataFrame:
    """Between two results, by their numbers. p is corrected over all the lengths and relations together."""
    parts = []
    for by, frame in counts.items():
        ours, theirs = (_first_seed(frame[frame["result"] == result]) for result in (first, second))
        part = paired_by(by, ours, theirs, LONGEST if by == "length" else None)
        parts.append(part.rename(columns={by: "group"}).astype({"group": str}).assign(by=by))
    data = pd.concat(parts, ignore_index=True)
    data.loc[data["by"] != "all", "p_corrected"] = holm(data.loc[data["by"] != "all", "p"].tolist())
    return data


def against_the_first(job: Job) -> pd.DataFrame:
    """For `compare`: on each dataset, each system less the first, overall and by length and by relation."""
    label_of, frames = {system: label for label, system in job.settings["labels"]}, []
    whole = read_counts(job).assign(all="all")
    counts = {"all": whole, "length": read_counts(job, "length"), "relation": read_counts(job, "relation")}
    for dataset, rows in whole.groupby("dataset", sort=False):
        (baseline, first), *others = each_result(rows)
        for facts, other in others:
            if not (baseline["not_run"] or facts["not_run"]):
                names = {"dataset": dataset, "a": label_of[facts["system"]], "b": label_of[baseline["system"]]}
                frame = _differences(counts, other["result"].iloc[0], first["result"].iloc[0])
                frames.append(frame.assign(**names, sentences=paired(other, first)["sentences"]))
    columns = ["dataset", "a", "b", "by", "group", "sentences", *_PAIRED[:6], "p", "p_corrected"]
    data = pd.concat(frames, ignore_index=True)[columns] if frames else pd.DataFrame(columns=columns)
    data.loc[data["by"] == "all", "p_corrected"] = holm(data.loc[data["by"] == "all", "p"].tolist())
    return data


def _mean_ratio(frames: Sequence[pd.DataFrame], part: str, whole: str) -> tuple[float, float, float]:
    """The mean over datasets of each one's pooled share, with its interval."""
    shares = [ratio(frame[part].sum(), frame[whole].sum()) or 0 for frame in frames]
    resampled = np.mean([resampled_ratios(frame[part], frame[whole]) for frame in frames], 0)
    return float(np.mean(shares)), *interval(resampled)


def _by_sentence(counts: pd.DataFrame) -> pd.DataFrame:
    return counts.groupby("sentence")[COUNTS].mean()


def over_seeds(results: Sequence[Result], controls: Sequence[Result]) -> Facts:
    """One system's mean over its seeds and over some datasets, and its paired gain over the control there."""
    facts = results[0][0]
    row = {"dataset": facts["dataset"], "system": facts["label"], "constraints": facts["constraints"]}
    if reasons := [facts["not_run"] for facts, _ in results if facts["not_run"]]:
        return row | {"note": f"not run: {reasons[0]}"}
    frames = [_by_sentence(counts) for _, counts in results]
    totals_by_seed = [counts.groupby("seed")[COUNTS].sum() for _, counts in results]
    total, by_seed = pd.concat(frames).sum(), np.mean([t["right_edges"] / t["edges"] for t in totals_by_seed], 0)
    row |= {"sentences": sum(map(len, frames)), "edges": round(total["edges"]), "seeds": len(by_seed)}
    row |= {"note": notes.models_and_settings(facts), "seed_sd": by_seed.std(ddof=1) if len(by_seed) > 1 else None}
    row["is_sample"] = any(facts["subsample"] or facts["max_words"] for facts, _ in results)
    row["uuas"], row["ci_low"], row["ci_high"] = _mean_ratio(frames, "right_edges", "edges")
    row["uas"], row["uas_low"], row["uas_high"] = _mean_ratio(frames, "right_heads", "words")
    row["las"] = _mean_ratio(frames, "right_relations", "words")[0] or None
    row["tag_accuracy"] = _mean_ratio(frames, "right_tags", "tagged")[0] if total["tagged"] else None
    if len(controls) == len(results) and controls[0][0]["label"] != facts["label"]:
        gains = [
            frame.assign(gain=frame["right_edges"] - _by_sentence(control)["right_edges"]).dropna(subset="gain")
            for frame, (_, control) in zip(frames, controls, strict=True)
        ]
        row["gain"], row["gain_low"], row["gain_high"] = _mean_ratio(gains, "gain", "edges")
        row["p"] = paired_test(gains[0]["gain"]) if len(gains) == 1 else None
    return row


def by_language(
    root: Path, languages: Mapping[str, str], beside: Mapping[str, str], control: str | None, unseen: Sequence[str] = ()
) -> pd.DataFrame:
    """For the study of languages. Each count file is given by its label, and has the same systems in one order."""
    results = {
        label: list(each_result(tidy(stored_results(root / path)))) for label, path in {**languages, **beside}.items()
    }

    def rows(labels: Sequence[str], **names: str) -> list[Facts]:
        everything = (result for label in labels for result in results[label])
        controls = [
            (facts, counts) for facts, counts in everything if facts["label"] == control and not facts["not_run"]
        ]
        by_system = zip(*(results[label] for label in labels), strict=True)
        return [over_seeds(system, controls) | names for system in by_system]

    ordered = [row for label in languages for row in rows([label], language=label)]
    if len(languages) > 1:
        ordered += rows(list(languages), language=f"mean of {len(languages)}", dataset="languages-mean")
    if unseen:
        ordered += rows(unseen, language=f"mean of {len(unseen)} unseen", dataset="unseen-mean")
    ordered += [row for label in beside for row in rows([label], language=label)]
    frame = pd.DataFrame(ordered, columns=[*OVER_SEEDS, "is_sample"])
    return frame.astype(dict.fromkeys(OVER_SEEDS[7:-1], "float64") | dict.fromkeys(OVER_SEEDS[4:7], "Int64"))


def cpmi_by_language(counts: pd.DataFrame, controls: pd.DataFrame, languages: Mapping[str, str]) -> pd.DataFrame:
    """`languages` has each dataset's label, and their order. `series` names a result within its language."""
    place = counts["dataset"].map(list(languages).index)
    ordered = counts.assign(language=counts["dataset"].map(languages)).iloc[np.argsort(place, kind="stable")]
    data = accuracy(ordered, controls).query("not is_control")
    is_plain = data["system"].isin(["adjacent", "random"]) | data["sign"].isna()
    reading = data["system"] + " " + data["sign"].fillna("") + " " + data["decoder"].fillna("")
    data = data.assign(series=data["system"].where(is_plain, reading))
    return data[["series", *NAMES, "language", *READING, *MEASURES, *GAIN_INTERVAL]]
