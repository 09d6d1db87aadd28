"""The steps from stored scores, or a grammar, to trees. They run no language model."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from deltaparse.config.decoding import Constraints, System
from deltaparse.errors import InputError, repair
from deltaparse.parsing import Tree, to_trees
from deltaparse.pipeline.prepare import scored_sentences
from deltaparse.scorers.base import Resources, Scores, score
from deltaparse.scorers.registry import scorer_settings
from deltaparse.store.precision import filled_in, of_scores
from deltaparse.store.provenance import Facts
from deltaparse.store.scores import read_scores
from deltaparse.store.trees import read_about, read_trees, write_trees
from deltaparse.treebank.text import Text


def _stored(texts: Sequence[Text], files: Sequence[Path], seed: int) -> dict[str, list[Scores]]:
    """By scorer. The files are `SCORER/seedN.parquet`, and a scorer that draws nothing has only `seed0`."""
    by_scorer = {path.parent.name: path for stem in ("seed0", f"seed{seed}") for path in files if path.stem == stem}
    rows = {scorer: read_scores(path)[0] for scorer, path in by_scorer.items()}
    for scorer, path in by_scorer.items():
        if any(text.key not in rows[scorer] for text in texts):
            raise InputError(f"{path} was made from other sentences. {repair(path)}")
    return {scorer: [own[text.key].of_seed(seed) for text in texts] for scorer, own in rows.items()}


def _grammar(path: Path | None) -> Any:
    if not path:
        return None
    from deltaparse.grammar.dmv import Grammar

    return Grammar.load(path)


def decode(
    destination: Path,
    root: Path,
    variants: Mapping[str, dict[str, Any]],
    unstored: Mapping[str, dict[str, Any]],
    seeds: Sequence[int],
    subsample: int | None,
    sample_seed: int,
    about: Sequence[dict[str, Any]] = (),
    sentences: Path | None = None,
    scores: Sequence[Path] = (),
    grammar: Path | None = None,
    treebank: Path | None = None,
    directed: Sequence[str] = (),
) -> Facts:
    """A system that cannot run is given no sentences. Its file then only says why, for the tables."""
    chosen = scored_sentences(sentences, subsample, sample_seed) if sentences else {}
    texts = [sentence.text for sentence in chosen.values()]
    roots = [(sentence.heads or (-1,)).index(-1) for sentence in chosen.values()]
    untagged = [sentence.origin for sentence in chosen.values() if sentence.text.tags is None]
    to_score = {name: scorer_settings(each) for name, each in unstored.items()}
    if untagged and any(scorer.needs_tags for scorer in to_score.values()):
        chosen, about = {}, [each | {"obstacle": "needs tags"} for each in about]
    files = {"treebank": treebank} if treebank else {}
    trees: dict[str, dict[int, dict[int, Tree]]] = {name: {} for name in variants}
    for seed in seeds if chosen else ():
        made = _stored(texts, scores, seed)
        made |= {name: score(texts, scorer, Resources(seed, files=files)) for name, scorer in to_score.items()}
        for name, variant in variants.items():
            system, constraints = System(**variant["system"]), Constraints(**variant["constraints"])
            tagged_here = any(own[0].tags for own in made.values())
            if untagged and (constraints.needs_tags or system.prior or grammar) and not tagged_here:
                raise InputError(f"{untagged[0]}: the sentence has no tags, which a grammar or the constraints need")
            gold_roots = roots if constraints.gold_root else None
            found = to_trees(texts, system, constraints, made, _grammar(grammar), gold_roots, directed)
            trees[name][seed] = dict(zip(chosen, found, strict=True))
    precisions = {path.parent.name: of_scores(root, path) for path in scores}
    write_trees(destination, trees, [each | {"remarks": filled_in(each["remarks"], precisions)} for each in about])
    return {"sentences": len(chosen)}


def collect(destination: Path, trees: Sequence[Path]) -> Facts:
    variants = {name: seeds for path in trees for name, seeds in read_trees(path).items()}
    write_trees(destination, variants, [about for path in trees for about in read_about(path)])
    first_variant = next(iter(variants.values()))
    return {"sentences": len(next(iter(first_variant.values()), ()))}
