"""Every figure of the profile as tidy rows, and each model's three main ones as a table."""

from typing import Any

import pandas as pd

from deltaparse.profile import CONTROLS, PAIRS, RULES, words
from deltaparse.profile.tidy import Model, headline, tidy
from deltaparse.report.render import Table, number
from deltaparse.study.job import recorded
from deltaparse.treebank.language import name_of
from deltaparse.treebank.words import NO_LANGUAGE

CAPTION = (
    "Trees are measured by UUAS, the share of gold edges found, whatever their direction and without punctuation. "
    "Brackets hold 95% intervals, which for a gain over the control are paired. A tie counts as half."
)


def data_in_words(samples: dict[str, Any]) -> tuple[str, str]:
    trees, pairs = f"all of {samples['treebank']}", ", ".join(samples["suites"]) or "none"
    if size := samples["subsample"]:
        lengths = f"{samples['min_words']} to {samples['max_words']} words"
        trees = f"a seeded sample of up to {size} sentences of {lengths} from {samples['treebank']}"
    if samples["items"] and samples["suites"]:
        pairs = f"a seeded sample of up to {samples['items']} items from each suite of {pairs}"
    # Release 0.3.0 did not record the language.
    if samples.get("language", NO_LANGUAGE) != NO_LANGUAGE:
        trees += f", in {name_of(samples['language'])}"
    return trees, pairs


with recorded(snakemake, __file__) as job:
    data = tidy(list(map(Model.read, job.settings["models"], job.input["counts"], job.input["verdicts"])))
    trees, pairs = data_in_words(job.settings)
    data["data"] = pd.Series(pairs, data.index).where(data["part"] == PAIRS, trees).where(data["by"] == "all")

    main, shown = headline(data), [["model", "count", "accuracy", "control", "gain", "rules"]]
    for part, rows in main.groupby("part", sort=False):
        rules = rows[rows["against"] == RULES].set_index("model")["against_accuracy"]
        shown.append([f"{words.TITLES[str(part)]}; the control is {CONTROLS[str(part)]}"])
        for row in rows[rows["against"] == CONTROLS[str(part)]].to_dict("records"):
            if pd.isna(row["accuracy"]):
                shown.append([row["model"], "", "left out", "", "", ""])
                continue
            name = row["model"] if pd.isna(row["layer"]) else f"{row['model']}, layer {row['layer']}"
            others = number(row["against_accuracy"]), words.gain(row), number(rules.get(row["model"]))
            shown.append([name, str(row["count"]), words.accuracy(row), *others])
    notes = [f"Trees: {trees}.", f"Pairs: {pairs}."]
    left_out = main[main["accuracy"].isna()].to_dict("records")
    notes += [f"{row['model']}, {words.TITLES[row['part']].lower()}: {row['note']}." for row in left_out]
    Table("Each model beside its controls", data, shown, notes, CAPTION).save(job.outputs[0])
