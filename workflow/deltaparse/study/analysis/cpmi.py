"""The CPMI study: its accuracies in each language, and what its captions say."""

from collections.abc import Mapping, Sequence

import numpy as np
import pandas as pd

from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, READING, accuracy

SOURCE = "Hoover et al. (2021), who used other sentences"
CONTROL = "Here there are no constraints, so that is the adjacent baseline."


def about_the_models(results: Sequence[Facts]) -> list[str]:
    """For a figure or a table that has no room for how each model was run."""
    return [*notes.supervision(results), "The table “cpmi-models” says how each model was run."]


def about_the_languages(results: Sequence[Facts]) -> list[str]:
    """The models that ran in every language, and the sentences that they had."""
    ran = [facts for facts in results if not facts["not_run"]]
    sentences = []
    if models := [notes.short_name(model) for facts in ran for each in facts["scorers"] for model in each["models"]]:
        sentences.append(f"The scores come from {notes.listed(models)}.")
    if sizes := [facts["sentences"] for facts in ran if notes.sample(facts)]:
        sentences.append(f"A language has a sample of at most {max(sizes)} sentences.")
    return sentences + notes.length_limits(results)


def cpmi_by_language(counts: pd.DataFrame, controls: pd.DataFrame, languages: Mapping[str, str]) -> pd.DataFrame:
    """`languages` has each dataset's label, and their order. The column `series` names a result within its language."""
    places = counts["dataset"].map(list(languages).index)
    labelled = counts.assign(language=counts["dataset"].map(languages))
    ordered = labelled.iloc[np.argsort(places, kind="stable")]
    data = accuracy(ordered, controls).query("not is_control")

    has_one_reading = data["system"].isin(["adjacent", "random"]) | data["sign"].isna()
    with_reading = data["system"] + " " + data["sign"].fillna("") + " " + data["decoder"].fillna("")
    data = data.assign(series=data["system"].where(has_one_reading, with_reading))
    return data[["series", *NAMES, "language", *READING, *MEASURES, *GAIN_INTERVAL]]
