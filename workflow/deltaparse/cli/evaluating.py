"""The commands that measure trees against gold ones."""

import json
from typing import Annotated, Any

from typer import Argument, Option

from deltaparse.cli.options import MaxWords
from deltaparse.progress import log

AsJson = Annotated[bool, Option("--json", help="Print JSON, for programs.")]
Gold = Annotated[str, Argument(help="The gold trees, of all the predicted sentences or of some.")]


def _warn_of_missing_trees(found: dict[str, Any]) -> None:
    if found["without_gold"]:
        log.warning("%d sentences have no gold tree and are left out", found["without_gold"])
    if others := found["not_covered"]:
        log.warning(
            "the gold file covers %d sentences, and %d other predicted ones are left out", found["sentences"], others
        )


def _with_intervals(found: dict[str, Any]) -> dict[str, tuple[float, float, float]]:
    """Each main measure's figure, and the ends of its interval."""
    return {
        "UUAS": (found["uuas"], found["ci_low"], found["ci_high"]),
        "UAS": (found["uas"], found["uas_low"], found["uas_high"]),
        "LAS": (found["las"], found["las_low"], found["las_high"]),
    }


def evaluate(
    gold: Gold,
    predicted: Annotated[str, Argument(help="The predicted trees; - is standard input.")],
    max_words: MaxWords = None,
    as_json: AsJson = False,
) -> None:
    """Measure predicted trees against gold ones.

    It gives UUAS, UAS and LAS, overall and by length and relation.
    """
    from deltaparse.evaluate.files import evaluate_files

    found = evaluate_files(gold, predicted, max_words)
    _warn_of_missing_trees(found)
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for key in ("sentences", "edges", "correct"):
        print(f"{key:<11}{found[key]}")
    for label, (figure, low, high) in _with_intervals(found).items():
        print(f"{label:<11}{figure:.4f}  (95% interval {low:.4f} to {high:.4f})")
    for label, key in (("precision", "precision"), ("root", "root_accuracy")):
        print(f"{label:<11}{found[key] or 0:.4f}")
    by_measure = found["conll18"].items()
    measures = ", ".join(f"{name} {measure['f1']:.4f}" for name, measure in by_measure)
    print(f"F1 as in CoNLL 2018, with punctuation: {measures}")
    for by in ("length", "relation"):
        print(f"\n{by:<12}{'edges':>7}{'UUAS':>8}{'UAS':>8}{'LAS':>8}")
        for key, counts in found[f"by_{by}"].items():
            directed = found[f"directed_by_{by}"].get(key, {"uas": 0, "las": 0})
            shares = f"{counts['uuas']:>8.3f}{directed['uas']:>8.3f}{directed['las']:>8.3f}"
            print(f"{key:<12}{counts['edges']:>7}{shares}")


def _difference(row: dict[str, Any]) -> str:
    return f"{row['difference']:+.3f} [{row['ci_low']:+.3f}, {row['ci_high']:+.3f}]"


def compare(
    gold: Gold,
    a: Annotated[str, Argument(help="One system's trees.")],
    b: Annotated[str, Argument(help="The other's.")],
    max_words: MaxWords = None,
    show: Annotated[int, Option(min=0, help="How many of the sentences that differ most to list.")] = 5,
    as_json: AsJson = False,
) -> None:
    """Test whether one system's trees are better than another's.

    It tests A against B, overall and by relation and length.
    """
    from deltaparse.evaluate.compare import LONGEST, compare_files

    found = compare_files(gold, a, b, max_words, show)
    _warn_of_missing_trees(found["a"])
    if as_json:
        print(json.dumps(found, indent=1))
        return
    for key, name in (("a", a), ("b", b)):
        measures = _with_intervals(found[key]).items()
        cells = []
        for label, (figure, low, high) in measures:
            cells.append(f"{label} {figure:.3f} [{low:.3f}, {high:.3f}]")
        print(key.upper(), *cells, name, sep="  ")
    for label, test in (("UUAS", found), ("UAS", found["uas"]), ("LAS", found["las"])):
        outcome = f"{_difference(test)}, p = {test['p']:.4f}"
        print(f"A - B in {label}, on {found['sentences']} sentences: {outcome}")
    for by in ("relation", "length"):
        print(f"\n{by:<12}{'edges':>7}{'A':>7}{'B':>7}  {'A - B [95% interval]':<25}p, corrected (Holm)")
        for key, row in found[f"by_{by}"].items():
            label = f"{key}+" if key == LONGEST else str(key)
            scores = f"{row['uuas_a']:>7.3f}{row['uuas_b']:>7.3f}"
            outcome = f"{_difference(row):<25}{row['p_corrected']:.4f}"
            print(f"{label:<12}{row['edges']:>7}{scores}  {outcome}")
    if found["most_different"]:
        print("\nThe sentences that differ most, with the edges that A and B found:")
    for sentence in found["most_different"]:
        print("{correct_a:>3}{correct_b:>3} of {edges:<3} {sentence}: {text}".format_map(sentence))
