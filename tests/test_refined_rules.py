import numpy as np
import pytest

from deltaparse import Text
from deltaparse.methods.rules import Rules
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.rules.labelling import relation_choices
from deltaparse.methods.rules.refined import RefinedRulebook
from deltaparse.methods.rules.refinements import Refinements
from deltaparse.methods.rules.rulebook import LEFT, RIGHT, Rulebook, WordOrder

NONE = dict.fromkeys(Refinements.model_fields, 0)
ENGLISH = Habits(WordOrder(modified_noun=RIGHT), before_nouns={("my", "PRON"): 2})
RUSSIAN = Habits(ENGLISH.order, marks_nouns_as_objects=True, beside_verbs={("to", "ADP"): 1})
PERSIAN = Habits(WordOrder(verb_final=True, modified_noun=LEFT))
TURKISH = Habits(WordOrder(verb_final=True, modified_noun=RIGHT), has_postpositions=True)
JAPANESE = Habits(TURKISH.order, has_postpositions=True, has_many_postpositions=True)


def text(line):
    """Each token is TAG, TAG:FEATS or form/TAG."""
    tokens = [token.rpartition("/")[::2] for token in line.split()]
    tags, features = zip(*(rest.partition(":")[::2] for _, rest in tokens), strict=True)
    plain = Text.of([form or "w" for form, _ in tokens], tags)
    return Text(plain.words, plain.spaces, plain.punctuation, plain.tags, features=features)


CASES = [
    ("genitive", RUSSIAN, "NOUN NOUN ADJ NOUN:Case=Gen NOUN", [(1, 3)]),
    ("other_case", RUSSIAN, "NOUN:Case=Gen NOUN:Case=Acc NOUN", [(0, 1)]),
    ("participle", RUSSIAN, "NOUN VERB:Tense=Past|VerbForm=Part VERB", [(0, 1)]),
    ("relative_clause", ENGLISH, "NOUN PRON:PronType=Int,Rel VERB NOUN", [(0, 2), (1, 2)]),
    ("finite_root", ENGLISH, "VERB VERB:VerbForm=Fin", [(1, 1)]),
    ("clause_root", ENGLISH, "NOUN VERB", [(1, 1)]),
    ("non_finite_root", ENGLISH, "VERB VERB:VerbForm=Inf", [(1, 1)]),
    ("across_subordinator", ENGLISH, "NOUN SCONJ VERB", [(2, 0)]),
    ("verb_before_head", ENGLISH, "NOUN VERB NOUN", [(2, 1)]),
    ("verb_before_noun", TURKISH, "VERB NOUN NOUN NOUN", [(1, 0), (2, 0)]),
    ("verb_after_verb", PERSIAN, "VERB VERB", [(0, 1)]),
    ("after_noun", PERSIAN, "NOUN ADJ AUX", [(0, 1)]),
    ("noun_before_noun", PERSIAN, "NOUN NOUN", [(1, 0)]),
    ("argument_of_noun", TURKISH, "PRON NOUN VERB", [(1, 0)]),
    ("last_of_compound", JAPANESE, "NUM NOUN NOUN ADP NOUN", [(2, 0), (2, 1)]),
    ("next_noun", ENGLISH, "NOUN NOUN PUNCT NOUN", [(1, 0)]),
    ("inside_compound", ENGLISH, "ADJ NOUN NOUN NOUN:Case=Gen", [(1, 0)]),
    ("name_chain", ENGLISH, "PROPN PROPN PROPN", [(0, 1), (1, 2)]),
    ("listed_noun", ENGLISH, "NOUN VERB NOUN PUNCT NOUN", [(2, 3)]),
    ("measure", ENGLISH, "NUM NOUN ADJ", [(2, 1)]),
    ("verbal_adposition", RUSSIAN, "NOUN to/ADP PRON", [(0, 2)]),
    ("possessive", ENGLISH, "I/PRON My/PRON NOUN", [(2, 1)]),
    ("adposition_of_pronoun", ENGLISH, "ADP PRON PRON", [(1, 0)]),
    ("intensifier", ENGLISH, "ADV ADJ ADV", [(1, 0)]),
    ("conjunction_of_verb", ENGLISH, "CCONJ NOUN VERB", [(2, 0)]),
]


@pytest.mark.parametrize(("term", "habits", "line", "cells"), CASES, ids=[case[0] for case in CASES])
def test_a_refinement_applies_to_its_arcs_alone(term, habits, line, cells):
    table = Rules(table={"second_order": None}).table
    (plain,) = Rulebook(table, habits.order).scores([text(line)])
    (refined,) = RefinedRulebook(table, Refinements(**NONE | {term: 1}), habits).scores([text(line)])
    assert list(map(tuple, np.argwhere(np.abs(refined - plain) > 1e-9))) == cells


def test_every_refinement_has_a_case():
    assert [case[0] for case in CASES] == list(NONE)


def test_habits_are_learnt_from_tags_and_words():
    final = Habits.learn([text("NOUN no/ADP NOUN o/ADP VERB PUNCT")] * 20)
    assert final.is_head_final and final.has_many_postpositions
    assert final.beside_verbs["o", "ADP"] > 1 > -1 > final.beside_verbs["no", "ADP"]
    mixed = Habits.learn([text("ADP NOUN NOUN:Case=Gen VERB"), text("NOUN:Case=Acc VERB")])
    assert mixed.order.verb_final and not mixed.is_head_final
    assert mixed.possessed_noun == LEFT and mixed.marks_nouns_as_objects


@pytest.mark.parametrize(
    ("habits", "line", "heads", "expected"),
    [
        (ENGLISH, "NOUN PRON VERB NOUN DET NOUN", [2, 2, -1, 2, 5, 2], "obl nsubj root iobj det obj"),
        (ENGLISH, "NOUN AUX NUM NOUN ADJ", [4, 4, 3, 4, -1], "nsubj cop nummod obl root"),
        (RUSSIAN, "NOUN:Case=Acc VERB NOUN:Case=Nom NOUN:Case=Ins", [1, -1, 1, 1], "obj root nsubj obl"),
        (JAPANESE, "NOUN ADP VERB", [2, 0, -1], "obl/nsubj/obj case root"),
    ],
)
def test_relations_follow_order_and_case(habits, line, heads, expected):
    assert " ".join(map("/".join, relation_choices(text(line), heads, habits))) == expected
