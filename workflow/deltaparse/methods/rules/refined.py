"""Where each of the refinements applies. Matrices are [head, dependent] over the words, with roots on the diagonal."""

from collections.abc import Mapping, Sequence

import numpy as np

from deltaparse.config.base import FUNCTION_TAGS
from deltaparse.decode.directed import best_trees, in_batches
from deltaparse.decode.projective import marginals
from deltaparse.methods.base import Scores
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules import RuleTable
from deltaparse.methods.rules.habits import NOUNS, Habits, Word
from deltaparse.methods.rules.labelling import relation_scores
from deltaparse.methods.rules.refinements import RefinedRules, Refinements
from deltaparse.methods.rules.rulebook import LEFT, RIGHT, Rulebook
from deltaparse.treebank.text import Matrix, Text


class _Words:
    """A vector has a value for each word that is not punctuation. One that marks words has 1 for them, and else 0."""

    def __init__(self, text: Text) -> None:
        self.text, places = text, np.arange(len(text.scored))
        offsets = places[:, None] - places
        self.side = np.sign(offsets)
        self.head_before, self.head_after = offsets < 0, offsets > 0
        marks_before = np.array(text.scored) - places
        self.unbroken = marks_before[:, None] == marks_before
        self.beside = (np.abs(offsets) == 1) & self.unbroken
        self.after_mark = (np.diff(marks_before, prepend=marks_before[:1]) > 0).astype(float)
        self.any = np.ones(len(places))
        self.noun, self.verb = self.tagged(*NOUNS), self.tagged("VERB")
        self.pronoun, self.relative = self.tagged("PRON"), self.having("PronType", "Rel")

    def tagged(self, *tags: str) -> Matrix:
        return np.array([tag in tags for tag in self.text.scored_tags], dtype=float)

    def having(self, feature: str, value: str) -> Matrix:
        values = self.text.feature(feature)
        has_it = [value in values[word].split(",") for word in self.text.scored]
        return np.array(has_it, dtype=float)

    def liking(self, likings: Mapping[Word, float]) -> Matrix:
        forms = (self.text.words[word].lower() for word in self.text.scored)
        tagged = zip(forms, self.text.scored_tags, strict=True)
        return np.array([likings.get(word, 0.0) for word in tagged])

    def just_before(self, marked: Matrix) -> Matrix:
        found: Matrix = marked @ (self.beside & self.head_after)
        return found

    @staticmethod
    def between(marked: Matrix) -> Matrix:
        """[word, word]: how many marked words stand between the two."""
        so_far = marked.cumsum()
        upper = np.triu((so_far - marked) - so_far[:, None], 1)
        count: Matrix = upper + upper.T
        return count


def _by_position(words: _Words, habits: Habits) -> dict[str, Matrix]:
    noun, verb, name = words.noun, words.verb, words.tagged("PROPN")
    nouns, before, after = np.outer(noun, noun), words.head_before, words.head_after
    terms = {
        "finite_root": np.diag(verb * words.having("VerbForm", "Fin")),
        "next_noun": nouns * (words.beside & (words.side == habits.order.modified_noun)),
        "name_chain": np.outer(name, name) * (words.beside & before),
        "possessive": np.outer(noun, words.liking(habits.before_nouns)) * after,
        "adposition_of_pronoun": np.outer(words.pronoun, words.tagged("ADP")) * words.beside,
        "intensifier": np.outer(words.tagged("ADV", "ADJ", "NUM"), words.tagged("ADV")) * (words.beside & after),
        "conjunction_of_verb": np.outer(verb, words.tagged("CCONJ")),
    }
    if habits.order.verb_final:
        terms["verb_after_verb"] = np.outer(verb, verb) * before
    if not habits.is_head_final:
        terms["verb_before_head"] = np.outer(verb + noun, verb) * after
        if habits.order.verb_final:
            terms["after_noun"] = np.outer(noun, 1 - words.tagged(*FUNCTION_TAGS)) * before
        return terms

    near = words.unbroken & (words.between(verb) == 0) & (words.between(noun) <= 1)
    terms["verb_before_noun"] = np.outer(noun, verb) * (near & after)
    if habits.has_many_postpositions:
        part = noun + words.tagged("NUM")
        one_run = words.unbroken & (words.between(1 - part) == 0)
        last_noun = noun * (1 - words.just_before(noun))
        terms["last_of_compound"] = np.outer(last_noun, part) * (one_run & after)
    else:
        terms["argument_of_noun"] = np.outer(noun, noun + words.pronoun) * after
    return terms


def _by_dependents(words: _Words, habits: Habits, probabilities: Matrix) -> dict[str, Matrix]:
    """Each term is multiplied by the probability that a word has the dependents that it asks for."""
    arcs = np.where(words.side == 0, 0, probabilities)

    def has(marked: Matrix) -> Matrix:
        chance: Matrix = 1 - np.prod(1 - arcs * marked, axis=1)
        return chance

    noun, verb, before, after = words.noun, words.verb, words.head_before, words.head_after
    adposition, auxiliary = has(words.tagged("ADP")), has(words.tagged("AUX"))
    clause, bare_noun = np.maximum(verb, auxiliary), noun * (1 - adposition)
    cases = np.array(words.text.feature("Case"))[list(words.text.scored)]
    genitive = words.having("Case", "Gen")
    cases_differ = np.outer(cases != "", cases != "") & (cases[:, None] != cases)
    no_verb = words.between(verb) == 0
    possessed = no_verb & (words.between(noun) == 0) & (words.side == habits.possessed_noun)
    subordinators = words.between(words.tagged("SCONJ") + words.relative)
    adnominal = after if habits.is_head_final else before
    has_such_a_form = sum(words.having("VerbForm", form) for form in ("Inf", "Part", "Ger", "Conv"))
    non_finite = verb * has_such_a_form * (1 - auxiliary)
    terms = {
        "clause_root": np.diag(clause),
        "non_finite_root": np.diag(np.maximum(non_finite, has(words.relative))),
        "genitive": np.outer(noun, bare_noun * genitive) * possessed,
        "other_case": np.outer(noun, bare_noun * (1 - genitive)) * cases_differ,
        "participle": np.outer(noun, verb * words.having("VerbForm", "Part") * (1 - auxiliary)),
        "relative_clause": np.outer(noun + words.pronoun, clause * has(words.relative)) * before,
        "across_subordinator": np.outer(words.any, 1 - clause) * (subordinators > 0),
        "listed_noun": np.outer(noun, bare_noun * words.after_mark) * (no_verb & before),
        "verbal_adposition": np.outer(noun, arcs @ words.liking(habits.beside_verbs)) * adnominal,
    }
    if habits.order.modified_noun == RIGHT and not habits.is_head_final:
        counted = bare_noun * has(words.tagged("NUM"))
        part = noun * (1 - genitive)
        inside = part * words.just_before(part)
        terms["inside_compound"] = np.outer(inside, words.tagged("ADJ", "DET", "ADP")) * after
        terms["measure"] = np.outer(words.tagged("ADJ", "ADV"), counted) * (words.beside & after)
    if not habits.has_postpositions:
        misplaced = noun if habits.order.modified_noun == LEFT else noun * adposition
        terms["noun_before_noun"] = np.outer(noun, misplaced) * after
    return terms


class RefinedRulebook(Rulebook):
    def __init__(self, table: RuleTable, refinements: Refinements, habits: Habits) -> None:
        super().__init__(table, habits.order)
        self.refinements, self.habits = refinements, habits

    def _weighted(self, terms: Mapping[str, Matrix]) -> Matrix:
        weighted = [getattr(self.refinements, name) * where for name, where in terms.items()]
        total: Matrix = np.sum(weighted, axis=0)
        return total

    def grammar(self, text: Text) -> Matrix:
        return super().grammar(text) + self._weighted(_by_position(_Words(text), self.habits))

    def corrections(self, texts: Sequence[Text], scores: Sequence[Matrix]) -> list[Matrix]:
        found = []
        for text, chances in zip(texts, in_batches(marginals, scores), strict=True):
            total = self._weighted(_by_dependents(_Words(text), self.habits, chances))
            if weights := self.table.second_order:
                total += self.second_order(text.scored_tags, chances, weights)
            found.append(total)
        return found


def score(texts: Sequence[Text], settings: RefinedRules, resources: Resources) -> list[Scores]:
    """Relations are scored for the rules' own best tree."""
    habits = resources.once("habits", lambda: Habits.learn(resources.tagged_text()))
    matrices = RefinedRulebook(settings.table, settings.refinements, habits).scores(texts)
    results = [Scores.blank(text) for text in texts]
    trees = best_trees(matrices, "projective")
    for text, result, matrix, (heads, _) in zip(texts, results, matrices, trees, strict=True):
        result.matrices["score"][np.ix_(text.scored, text.scored)] = matrix
        result.relations = relation_scores(text, heads, habits)
        result.keep_within(settings.window)
    return results
