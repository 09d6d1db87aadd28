"""The accuracies of the CPMI study in each language."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from deltaparse.study.analysis.accuracy import GAIN_INTERVAL, MEASURES, NAMES, READING, accuracy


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
