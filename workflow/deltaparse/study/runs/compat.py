"""Reads what earlier releases stored, in today's terms. Nothing else knows how they described a result."""

import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    import pandas as pd

Values = dict[str, Any]
# The function that a record of a table or a figure names, and the script that has taken its place.
_SCRIPTS = {
    "tables.separation": "table1",
    "tables.accuracy": "table2",
    "tables.ablation": "table3",
    "tables.all_datasets": "table4",
    "tables.perturbed": "table5",
    "figures.heatmap": "figure1",
    "figures.separation_by_length": "figure2",
    "figures.accuracy_by_length": "figure3",
    "figures.contrast": "figure4",
    "figures.ablation": "figure5",
    "comparison.table": "compare_table",
    "comparison.figure": "compare_figure",
    "languages.table": "languages_table",
    "languages.figure": "languages_figure",
    "languages.by_layer": "layers",
    "cpmi_tables.languages": "cpmi_languages_table",
    "cpmi_figures.languages": "cpmi_languages_figure",
    **{f"tables.{name}": name for name in ("grid", "comparisons", "effects", "summary")},
    **{f"cpmi_tables.{name}": f"cpmi_{name}" for name in ("models", "variants", "training")},
    **{f"cpmi_figures.{name}": f"cpmi_{name}" for name in ("lengths", "relations", "agreement")},
}
# Up to release 0.3.0, the ablation had just these.
_SWITCHES = [
    {"name": "adjacent", "title": "adjacent-connect", "of_constraints": True},
    {"name": "pos", "title": "POS", "of_constraints": False},
    {"name": "function", "title": "function word", "of_constraints": True},
]
_PLACEHOLDER = re.compile(r", <precision of ([\w-]+)>")


def unrecorded_precision(run: Mapping[str, Any], asked: str) -> str:
    """Release 0.1.0 noted a change of precision only in the device's description."""
    return "float32" if "for want of" in run.get("device", "") else asked


def _facts(entry: Mapping[str, Any]) -> Values:
    """Those releases kept a result's models and settings only as prose."""
    same = ("dataset", "system", "variant", "constraints", "label", "cite", "target", "is_own")
    keys = *same, "subsample", "max_words"
    facts = {key: entry[key] for key in keys if entry.get(key) is not None}
    facts["published"] = entry["published"]
    facts |= entry["extra"]
    return facts | {"wording": entry["remarks"], "not_run": entry["obstacle"] or ""}


def facts_in(header: Mapping[str, Any]) -> list[Values]:
    """From the header of a tree file or a count file. Tree files of release 0.1.0 have none."""
    if "facts" in header:
        return list(header["facts"])
    return [_facts(entry) for entry in header.get("about", ())]


def todays_counts(counts: "pd.DataFrame") -> "pd.DataFrame":
    """Version 1 counted whole sentences only, and not their predicted edges."""
    if "entry" not in counts:
        return counts
    return counts.rename(columns={"entry": "result"}).assign(by="sentence", group="", predicted=0)


def _paths(record: Values, folder: str) -> list[str]:
    paths = [source["path"] for source in record["inputs"].values()]
    return [path for path in paths if path.startswith(f"{folder}/")]


def _listed(**roles: Iterable[str]) -> Values:
    """As a record's inputs."""
    return {
        f"{role}/{number}": {"path": path}
        for role, paths in roles.items()
        for number, path in enumerate(dict.fromkeys(paths))
    }


def _first_releases_rows(record: Values) -> list[Values]:
    """Its tables described their own rows. A system had one tree file, and so had a dataset's controls."""
    rows = []
    for facts in map(_facts, record["settings"].get("entries", ())):
        folder = f"trees/{facts['dataset']}"
        files = {"file": f"{folder}/{facts['system']}", "control": f"{folder}/control"}
        is_own = record["name"] in ("tables/table2", "tables/table4")
        rows.append(facts if facts["not_run"] else facts | files | {"is_own": is_own})
    return rows


def _second_releases_rows(record: Values, decoded: Mapping[str, Values]) -> list[Values]:
    rows = []
    for path in _paths(record, "trees"):
        file = path.removesuffix(".parquet")
        for facts in decoded[file]["settings"]["facts"]:
            control = f"controls/{facts['dataset']}/{facts['constraints']}"
            rows.append(facts if facts["not_run"] else facts | {"file": file, "control": control})
    return rows


def _decoding(record: Values, described: Sequence[Values], precision: Callable[[str], str]) -> Values:
    """`described` has the rows of the first release's tables."""
    settings, name = dict(record["settings"]), record["name"]
    scores = _paths(record, "scores")
    if "about" in settings:
        by_scorer = {path.split("/")[2]: path for path in scores}
        settings["facts"] = [_facts(entry) for entry in settings.pop("about")]
        for facts in settings["facts"]:
            wording = facts["wording"]
            facts["wording"] = _PLACEHOLDER.sub(lambda gap: precision(by_scorer[gap[1]]), wording)
    else:
        own_last = sorted(described, key=lambda row: row["is_own"])
        rows = {row["variant"]: row for row in own_last if row["file"] == name}
        _, dataset, system = name.split("/")
        bare = {"dataset": dataset, "system": "distance" if system == "control" else system}
        settings["facts"] = []
        for variant in settings["variants"]:
            undescribed = bare | {"variant": variant, "constraints": variant}
            settings["facts"].append(rows.get(variant, undescribed))
    unstored = settings.pop("unstored").items()
    settings["scorers"] = []
    for scorer, values in unstored:
        settings["scorers"].append({"name": scorer, "settings": values, "models": []})
    settings.setdefault("directed", [])
    inputs = {role: source for role, source in record["inputs"].items() if "/" not in role}
    inputs |= _listed(scores=scores)
    outputs = [f"{name}.parquet", f"{name}.counts.parquet"]
    files = {"inputs": inputs, "outputs": outputs}
    return record | {"script": "decode.py", "settings": settings} | files


def _difference(phrase: str) -> tuple[str, list[str]]:
    """From "window (2 / none)"."""
    key, _, values = phrase.removesuffix(")").partition(" (")
    return key, values.split(" / ")


def _table(record: Values, rows: Sequence[Values], jobs: Mapping[str, Values]) -> Values:
    settings = record["settings"]["options"] | {"rows": rows}
    if record["settings"]["maker"].startswith("cpmi") and record["name"].endswith("languages"):
        settings.setdefault("names", [(row["dataset"], row.get("language")) for row in rows])
    if record["settings"]["maker"] == "tables.separation":
        settings["test"] = "Student"
    if "differences" in settings:
        by_dataset = settings["differences"].items()
        settings["differences"] = {}
        for dataset, phrases in by_dataset:
            settings["differences"][dataset] = dict(map(_difference, phrases))
    ran = [row for row in rows if "file" in row]
    # Release 0.2.0 read some figures' controls without listing them, so all that were made are listed.
    controls = [f"{row['control']}.counts.parquet" for row in ran if row["control"] in jobs]
    inputs = _listed(
        sentences=_paths(record, "sentences"),
        counts=[f"{row['file']}.counts.parquet" for row in ran],
        trees=[f"{row['file']}.parquet" for row in ran],
        controls=controls,
        gathered=_paths(record, "counts"),
        summaries=_paths(record, "trained"),
    )
    script = _SCRIPTS[record["settings"]["maker"]]
    return record | {"script": f"{script}.py", "settings": settings, "inputs": inputs}


def _constraints(stored: Mapping[str, Any]) -> Values:
    """Up to release 0.3.0, the keys `projective` and `softmax` could choose the decoder."""
    constraints = dict(stored)
    softmax = constraints.pop("softmax", None)
    is_projective = constraints.pop("projective", None)
    if softmax:
        constraints.setdefault("decoder", f"perturbed-{softmax}")
    elif is_projective:
        constraints.setdefault("decoder", "projective")
    return constraints


def _with_todays_settings(record: Values) -> Values:
    settings = dict(record["settings"])
    if record["step"] == "decode":
        settings["variants"] = {
            name: variant | {"constraints": _constraints(variant["constraints"])}
            for name, variant in settings["variants"].items()
        }
    if record["name"] in ("tables/table3", "figures/figure5"):
        settings.setdefault("switches", _SWITCHES)
    if record["name"] == "tables/claims":
        # Up to release 0.3.0, our own variants stood among the claims.
        by_source = []
        for source, claims in settings["claims"]:
            published = [claim for claim in claims if not claim.get("if_run")]
            by_source.append((source, published))
        settings["claims"] = by_source
    return record | {"settings": settings}


def have_the_same_verdicts(stored: Sequence[Sequence[str]], todays: Sequence[Sequence[str]]) -> bool:
    """For the rows of two tables of claims, of which the first has release 0.3.0's columns and wording."""

    def verdicts(rows: Sequence[Sequence[str]]) -> dict[str, str]:
        header, *body = rows
        return {row[header.index("claim")]: row[header.index("verdict")] for row in body}

    before = verdicts(stored)
    decided = {claim: verdict for claim, verdict in verdicts(todays).items() if verdict}
    return all(before.get(claim) == verdict for claim, verdict in decided.items())


def is_on(facts: Mapping[str, Any], switch: str) -> bool:
    """Whether a result of the ablation has this switch on. Up to release 0.3.0, each was a fact of its own."""
    return bool((facts["switches"] or facts)[switch])


def todays_records(records: Sequence[Values], precision: Callable[[str], str]) -> dict[str, Values]:
    """The records of a folder's cheap jobs by name, each as today's script for that job would need it.

    `precision` words how a score file was computed, which release 0.2.0 left as a gap in a record's prose.
    """
    by_name = {record["name"]: record for record in records if "script" in record}
    earlier = [record for record in records if "script" not in record]
    described = [row for record in earlier for row in _first_releases_rows(record) if "file" in row]
    scripts = {"fetch": "fetch_treebank.py", "select": "select_sentences.py"}
    for record in earlier:
        if record["step"] in scripts:
            by_name[record["name"]] = record | {"script": scripts[record["step"]]}
        elif record["step"] == "decode":
            by_name[record["name"]] = _decoding(record, described, precision)
    for record in earlier:
        if record["step"] in ("table", "figure"):
            if "entries" in record["settings"]:
                rows = _first_releases_rows(record)
            else:
                rows = _second_releases_rows(record, by_name)
            by_name[record["name"]] = _table(record, rows, by_name)
    return {name: _with_todays_settings(record) for name, record in by_name.items()}
