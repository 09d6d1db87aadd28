"""One sentence's parse."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import numpy as np
from conllu.parser import DEFAULT_FIELDS

from deltaparse.errors import ConfigError
from deltaparse.report import arcs
from deltaparse.systems.trees import Tree
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.text import Edge, Matrix
from deltaparse.treebank.write import Labeller, to_conllu, with_probabilities, with_tree

if TYPE_CHECKING:
    import pandas as pd

DIRECTED = "a system that chooses heads, such as student, one-pass or rules,"


@dataclass(frozen=True, eq=False)
class Parse:
    """Positions count every token from 0, punctuation included."""

    sentence: Sentence
    """The input, with its gold tree if it had one, and with the tags that were used."""
    scores: Matrix
    """Symmetric, tokens by tokens. NaN for punctuation, outside a window, and throughout for a grammar."""
    edges: list[Edge]
    """The undirected tree, as pairs i < j of words that are not punctuation."""
    heads: list[int]
    """That tree with a root and with punctuation attached: each token's head, or -1."""
    evidence: dict[Edge, list[tuple[str, float]]] = field(default_factory=dict)
    """For a pair, the substitutes for i that moved j most, where the scorer has them."""
    probabilities: list[float] | None = None
    """From directed scores, the probability of each token's head. NaN for punctuation."""
    relations: list[str] | None = None
    """From directed scores and tags, each token's universal relation to its head."""

    @property
    def words(self) -> list[str]:
        return list(self.sentence.forms)

    def to_conllu(self, labeller: Labeller | None = None, *, confidence: bool = False) -> str:
        """Pass one `Labeller` for all the sentences of a file, so that their ids are unique.

        With `confidence`, the probability of each word's head goes into MISC as `HeadProb`.
        """
        if confidence and self.probabilities is None:
            raise ConfigError(f"only {DIRECTED} gives probabilities")
        sentence = with_probabilities(self._parsed, self.probabilities if confidence else None)
        return to_conllu((labeller or Labeller())(sentence))

    def to_pandas(self) -> "pd.DataFrame":
        """A row for each word, with the columns of CoNLL-U: `id` counts from 1, and the root's `head` is 0."""
        import pandas as pd

        frame = pd.DataFrame(self._parsed.word_rows, columns=DEFAULT_FIELDS).astype({"id": int, "head": int})
        return frame.assign(probability=self.probabilities or float("nan"))

    @property
    def _parsed(self) -> Sentence:
        return with_tree(self.sentence, self.heads, self.relations)

    @property
    def tree(self) -> Tree:
        scored = self.sentence.text.scored
        return Tree(self.edges, self.scores[np.ix_(scored, scored)], self.heads, self.probabilities, self.relations)

    def to_svg(self) -> str:
        return arcs.to_svg(self.sentence, self.tree)

    def to_tikz(self) -> str:
        return arcs.to_tikz(self.sentence, self.tree)

    def _repr_svg_(self) -> str:
        return self.to_svg()

    def __repr__(self) -> str:
        return f"Parse({', '.join(f'{self.words[i]}-{self.words[j]}' for i, j in self.edges)})"
