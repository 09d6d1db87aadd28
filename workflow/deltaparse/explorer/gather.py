"""Gathers what the explorer shows: from a results folder, an archive, or files of gold and predicted trees."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from deltaparse import profile
from deltaparse.errors import InputError, unknown
from deltaparse.evaluate.files import Evaluation, Guess
from deltaparse.explorer import NO_SUBSTITUTES, Shown, View
from deltaparse.files import rereadable
from deltaparse.hashes import sha256
from deltaparse.progress import log
from deltaparse.study import Facts
from deltaparse.study.analysis import notes
from deltaparse.study.counts import FACTS
from deltaparse.study.formats import read_facts, read_identity, read_scores, read_sentences, read_trees
from deltaparse.study.runs.archive import KEPT_TREES
from deltaparse.study.runs.audit import audit, check_inputs
from deltaparse.study.runs.provenance import Record
from deltaparse.study.runs.rebuilding import cheap_jobs, remake
from deltaparse.systems.trees import Tree
from deltaparse.treebank.lines import STDIN
from deltaparse.treebank.read import Format, read
from deltaparse.treebank.select import within
from deltaparse.treebank.sentence import MISC, Sentence
from deltaparse.treebank.splitting import Splitting

_RANKS = {"delta-energy": 0, "student": 0, "one-pass": 1}
_HEAD_PROBABILITY = re.compile(r"(?:^|\|)HeadProb=(0(?:\.[0-9]+)?|1(?:\.0+)?)(?:\||$)")
_NO_CONFIDENCE = "its trees have no HeadProb; those of parse --confidence are shown with the least confident first"
_WITH_SUBSTITUTES = ("forward-cmi", "delta-energy")
_NOT_ARCHIVED = "An archive leaves the substitutes out, since they are words of a treebank. The full run has them."


def results_in(records: Iterable[Record]) -> list[Facts]:
    """The facts of what these jobs decoded, with its files. The CPMI study's many readings are left to its tables."""
    found: dict[tuple[str, str, str], Facts] = {}
    for record in records:
        if record["step"] != "decode" or "sentences" not in record["inputs"]:
            continue
        inputs = {role: source["path"] for role, source in record["inputs"].items()}
        scores = [path for role, path in inputs.items() if role.startswith("scores/")]
        trees = f"{record['name']}.parquet"
        files = {"gold": inputs["sentences"], "trees": trees, "scores": scores}
        for facts in record["settings"]["facts"]:
            if not facts["constraints"].startswith("cpmi-") and "/cpmi" not in record["name"]:
                key = facts["dataset"], facts["system"], facts["constraints"]
                found.setdefault(key, FACTS | facts | files)
    return list(found.values())


def _view(root: Path, results: Sequence[Facts], gold: Mapping[int, Sentence]) -> View | None:
    """One system on one dataset, under its own constraints first. None if it has no trees, for want of tags."""
    files = {facts["trees"]: facts["gold"] for facts in results}
    for paths in files.items():
        check_inputs(root, ({"path": path, "sha256": sha256(root / path)} for path in paths))
    stored = {path: read_trees(root / path) for path in files}
    results = [facts for facts in results if facts["variant"] in stored[facts["trees"]]]
    if not results:
        return None
    by_seed = {}
    for facts in results:
        of_variant = stored[facts["trees"]][facts["variant"]]
        by_seed[facts["constraints"]] = list(of_variant.values())
    first, seeds = results[0], by_seed[results[0]["constraints"]]
    in_its_file = read_facts(root / first["trees"])
    as_decoded = next((facts for facts in in_its_file if facts["variant"] == first["variant"]), {})
    sizes = {"sentences": len(seeds[0]), "dataset_sentences": len(gold)}
    note = notes.note(first | as_decoded | sizes)
    if len(seeds) > 1:
        note += "; the first seed's trees"
    view = View(note, {name: trees[0] for name, trees in by_seed.items()}, {}, NO_SUBSTITUTES)
    if first["trees"].startswith(KEPT_TREES):
        return replace(view, why_no_scores="An archive keeps these trees without their scores.")

    if not first["scores"] or not (scores := root / first["scores"][0]).is_file():
        return view
    if not (path := scores.with_suffix(".evidence.parquet")).is_file():
        has_some = read_identity(scores)["settings"]["method"] in _WITH_SUBSTITUTES
        return replace(view, why_no_evidence=_NOT_ARCHIVED) if has_some else view
    rows, _ = read_scores(path)
    keys = {number: sentence.text.key for number, sentence in gold.items()}
    scored = {number: rows[key] for number, key in keys.items() if key in rows}
    evidence = {number: row.evidence for number, row in scored.items() if row.evidence}
    return replace(view, evidence=evidence, why_no_evidence="") if evidence else view


def to_show(root: Path, results: Sequence[Facts]) -> list[Shown]:
    groups: dict[str, dict[str, list[Facts]]] = {}
    for facts in results:
        groups.setdefault(facts["dataset"], {}).setdefault(facts["system"], []).append(facts)
    shown = []
    for dataset, systems in groups.items():
        gold = read_sentences(root / f"sentences/{dataset}.conllu")
        views = {}
        for name, variants in systems.items():
            if view := _view(root, sorted(variants, key=lambda facts: not facts["is_own"]), gold):
                views[name] = view
        if views:
            first = next(iter(systems.values()))[0]
            is_sample = first["subsample"] == len(gold)
            tree_files = [variants[0]["trees"] for variants in systems.values()]
            is_kept = any(path.startswith(KEPT_TREES) for path in tree_files)
            shown.append(Shown(dataset, list(gold.values()), views, is_sample, is_kept))
    return shown


def _narrowed(results: list[Facts], wanted: Mapping[str, str | None]) -> list[Facts]:
    for key, name in wanted.items():
        known = [facts[key] for facts in results]
        if name is not None and name not in known:
            raise InputError(unknown(key, name, known))
        results = [facts for facts in results if name in (None, facts[key])]
    return results


def _kept(root: Path, facts: Facts) -> Facts | None:
    """The same result among the trees that an archive keeps, if it is there."""
    path = f"{KEPT_TREES}/{facts['dataset']}.parquet"
    kept = read_facts(root / path) if (root / path).is_file() else []
    if any(result["system"] == facts["system"] for result in kept):
        return facts | {"trees": path, "variant": facts["system"], "scores": []}
    return None


def _of_profile(root: Path) -> list[Facts]:
    """A profile's trees. Those of each layer are shown as that system's constraint sets would be."""
    found, gold = [], f"sentences/{profile.DATASET}.conllu"
    paths = list(root.glob("profiles/**/*.parquet"))
    if (table := root / "tables/profile.tsv").is_file():
        # The trees of a model that was left out since are kept only in case it comes back.
        in_this_profile = audit(table).files
        paths = [path for path in paths if path.relative_to(root).as_posix() in in_this_profile]
    for path in sorted(paths, key=lambda path: (path.stem != "direct", path)):
        files = {"gold": gold, "trees": path.relative_to(root).as_posix(), "scores": []}
        for facts in read_facts(path):
            found.append(FACTS | {"constraints": facts["variant"]} | facts | files)
    return found


def from_folder(root: Path, wanted: Mapping[str, str | None], *, first_only: bool = False) -> tuple[list[Shown], str]:
    """The datasets, and what to say of those that cannot be shown. An archive's trees are made again from its scores.

    `wanted` may name a dataset, a system and constraints. The dataset with most trees comes first, and so do a
    system's own constraints.
    """

    def are_there(*paths: str) -> bool:
        return all((root / path).is_file() for path in paths)

    found, gone = list[Facts](), list[Facts]()
    for facts in results_in(cheap_jobs(root).values()):
        if are_there(facts["gold"], facts["trees"]):
            found.append(facts)
        elif kept := _kept(root, facts):
            found.append(kept)
        else:
            (found if are_there(*facts["scores"]) else gone).append(facts)
    found += _of_profile(root)
    lost = {facts["dataset"] for facts in gone}
    # Without the systems that they are controls for, the baselines would only mislead.
    systems = [facts for facts in found if facts["system"] != "distance"]
    with_a_model = set()
    for facts in systems:
        if facts["scores"] or facts["trees"].startswith(KEPT_TREES):
            with_a_model.add(facts["dataset"])
    left_out = lost - with_a_model
    sizes = Counter(facts["dataset"] for facts in systems if facts["dataset"] not in left_out)
    found = [facts for facts in found if facts["dataset"] in sizes]

    def place(facts: Facts) -> tuple[int, int, bool]:
        return -sizes[facts["dataset"]], _RANKS.get(facts["system"], 2), not facts["is_own"]

    found.sort(key=place)
    if not found:
        raise InputError(f"{root} has no trees, and no scores to make them from; run the workflow first")
    found = _narrowed(found, wanted)[: 1 if first_only else None]
    names = ", ".join(sorted({facts["system"] for facts in gone}))
    absent = f"On {len(lost)} whole datasets, only counts were kept of {names}." if names else ""
    if all(are_there(facts["gold"], facts["trees"]) for facts in found):
        return to_show(root, found), absent
    log.info("making the trees again from the scores in %s", root)
    with TemporaryDirectory() as scratch:
        remake([facts[kind] for facts in found for kind in ("trees", "gold")], root, Path(scratch))
        return to_show(Path(scratch), found), absent


def _tree(guess: Guess) -> Tree:
    """A word that has no counterpart, or whose head has none, is left without an arc."""
    heads = [word if head is None else head for word, head in enumerate(guess.heads)]
    relations = [name or "dep" for name in guess.relations]
    tags = [tag or "X" for tag in guess.tags]
    return Tree(sorted(guess.edges), np.zeros((0, 0)), heads, relations=relations, tags=tags)


def from_files(gold: str, predicted: Sequence[Path], max_words: int | None) -> Shown:
    gold = str(rereadable("/dev/stdin" if gold == STDIN else gold))
    sentences: list[Sentence] = list(read(gold))
    numbers = {sentence.origin: number for number, sentence in enumerate(sentences)}
    names = [path.name for path in predicted]
    views = {}
    for path in predicted:
        guesses = Evaluation(gold, path, max_words).guesses()
        trees = {numbers[guess.gold.origin]: _tree(guess) for guess in guesses}
        name = path.name if names.count(path.name) == 1 else str(path)
        views[name] = View("", {"as given": trees}, {}, "", "A file of trees has no scores.")
    return Shown(Path(gold).name, sentences, views)


def _head_probabilities(sentence: Sentence) -> list[float] | None:
    """As `parse --confidence` wrote them, with NaN for a word that has none. None if no word has one."""
    found = [_HEAD_PROBABILITY.search(row[MISC]) for row in sentence.word_rows]
    return [float(match[1]) if match else np.nan for match in found] if any(found) else None


def _own_tree(sentence: Sentence) -> Tree:
    """A word with no head is left without an arc."""
    words = range(len(sentence.forms))
    heads = [sentence.given_heads.get(word, word) for word in words]
    marks = sentence.text.punctuation
    arcs = [(word, head) for word, head in enumerate(heads) if head not in (-1, word)]
    edges = sorted((min(arc), max(arc)) for arc in arcs if not (marks[arc[0]] or marks[arc[1]]))
    relations = [sentence.relation(word).replace("_", "dep") for word in words]
    return Tree(edges, np.zeros((0, 0)), heads, _head_probabilities(sentence), relations)


def own_trees(file: str, kind: Format, max_words: int | None) -> Shown | None:
    """The trees that a file has, with nothing to set them against. None if it has none."""
    # Plain text is split only when it is parsed.
    everything = read(file, kind, trees="partial", splitting=Splitting.of(pretokenized=True))
    if max_words is None:
        sentences = list(everything)
    else:
        sentences = [sentence for sentence in everything if within(sentence, max_words)]
    numbered = enumerate(sentences)
    trees = {number: _own_tree(sentence) for number, sentence in numbered if sentence.given_heads}
    if not trees:
        return None
    name = Path(file).name
    has_confidence = any(tree.probabilities for tree in trees.values())
    note = "" if has_confidence else _NO_CONFIDENCE
    view = View(note, {"as given": trees}, {}, "", "A file of trees has no scores.")
    return Shown(name, [sentence.without_tree() for sentence in sentences], {name: view})
