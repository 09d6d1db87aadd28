"""What a student learns from. Only `from_trees` reads a gold head or relation."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from deltaparse.decode.constraints import Mask
from deltaparse.decode.directed import best_trees, in_batches
from deltaparse.decode.labels import RELATIONS
from deltaparse.decode.projective import marginals
from deltaparse.methods.base import Scores
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.rules.labelling import relation_choices
from deltaparse.methods.rules.refined import RefinedRulebook
from deltaparse.methods.student import Teaching
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Matrix, Text, guess_spaces

_LONGEST_CLAUSE = 4


@dataclass(frozen=True)
class Lesson:
    text: Text
    """With the tags to learn, if it has any."""
    arcs: Matrix
    """[head, dependent] over all tokens: the probability of each head, with the root's on the diagonal."""
    relations: Mask
    """[token, relation]: those that may be right. A token that has none teaches nothing."""
    untagged: tuple[int, ...] = ()
    """The tokens whose tags are not known."""


def _marked(choices: Sequence[Sequence[str]]) -> Mask:
    """`dep` says only that the relation is not known."""
    named = [set(known) - {"dep"} for known in choices]
    return np.array([[relation in known for relation in RELATIONS] for known in named])


def from_teacher(texts: Sequence[Text], scores: Sequence[Scores], habits: Habits, settings: Teaching) -> list[Lesson]:
    """`texts` are tagged and of one language, and `scores` are the teacher's. Its training seeds are averaged."""
    views = [
        np.mean(list(row.matrices.values()), axis=0, dtype=float)[np.ix_(text.scored, text.scored)]
        for text, row in zip(texts, scores, strict=True)
    ]
    rulebook = RefinedRulebook(settings.rules, settings.refinements, habits)
    totals = rulebook.added_to(texts, views, settings.rules_weight)
    chances = in_batches(marginals, [settings.sharpness * total for total in totals])
    lessons = []
    trees = best_trees(totals, "projective")
    for text, of_words, (heads, _) in zip(texts, chances, trees, strict=True):
        arcs = np.zeros((len(text), len(text)), dtype=np.float32)
        arcs[np.ix_(text.scored, text.scored)] = of_words
        lessons.append(Lesson(text, arcs, _marked(relation_choices(text, heads, habits))))
    return lessons


def from_trees(sentences: Sequence[Sentence]) -> list[Lesson]:
    """Supervised. Punctuation is attached by a rule, and so is not learnt. Nor is anything that is left blank."""
    lessons = []
    for sentence in sentences:
        text = sentence.text
        arcs = np.zeros((len(text), len(text)), dtype=np.float32)
        for word, head in sentence.given_heads.items():
            if not text.punctuation[word]:
                arcs[word if head < 0 else head, word] = 1
        relations = _marked([[sentence.relation(word)] for word in range(len(text))])
        untagged = tuple(word for word, is_tagged in enumerate(sentence.is_tagged) if not is_tagged)
        lessons.append(Lesson(text, arcs, relations, untagged))
    return lessons


def _bare_clause(lesson: Lesson) -> list[int]:
    """The root, if it is a verb with a subject, with its subject and object and the function words of all three."""
    text, heads = lesson.text, lesson.arcs.argmax(0)
    root = int(lesson.arcs.diagonal().argmax())

    def under(head: int, *relations: str) -> list[int]:
        may_be = lesson.relations[:, [RELATIONS.index(relation) for relation in relations]].sum(1)
        dependents = [word for word in text.scored if word != head and heads[word] == head]
        return [word for word in dependents if may_be[word]]

    if not text.tags or text.tags[root] != "VERB":
        return []
    if not under(root, "nsubj") or under(root, "ccomp", "xcomp"):
        return []
    arguments = under(root, "nsubj", "obj")
    function_words = [word for argument in arguments for word in under(argument, "det", "case")]
    return sorted({root, *under(root, "aux"), *arguments, *function_words})


def short_clauses(lessons: Sequence[Lesson]) -> Iterator[Lesson]:
    """Clauses cut from these sentences. A treebank's own short sentences are mostly headings, with no verb."""
    for lesson in lessons:
        text, kept = lesson.text, _bare_clause(lesson)
        if not 2 <= len(kept) <= min(_LONGEST_CLAUSE, len(text.scored) - 1):
            continue
        kept += [len(text) - 1] if text.punctuation[-1] else []
        words = [text.words[token] for token in kept]
        tags = [(text.tags or ())[token] for token in kept]
        words[0] = words[0][:1].upper() + words[0][1:]
        spaces = guess_spaces(words) if any(text.spaces) else (False,) * len(words)
        arcs = lesson.arcs[np.ix_(kept, kept)]
        clause = replace(Text.of(words, tags), spaces=spaces)
        yield Lesson(clause, arcs / arcs.sum(0).clip(min=1e-9), lesson.relations[kept])
