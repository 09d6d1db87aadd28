"""Loads models once, and parses strings, word lists and CoNLL-U sentences."""

import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from deltaparse.config.base import Precision
from deltaparse.config.data import Model
from deltaparse.config.scorers import Custom, Scorer
from deltaparse.errors import ConfigError, InputError
from deltaparse.models.hub import Checkpoint, locate
from deltaparse.parser.options import choose, load_config, switches_of
from deltaparse.parser.result import Parse
from deltaparse.parsing import Tree, to_trees
from deltaparse.progress import log
from deltaparse.scorers.base import Resources, Scores, batches, check, score
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import read, read_string
from deltaparse.treebank.select import Neighbours, check_scorable, with_neighbours
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.tags import universal
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import with_tags

if TYPE_CHECKING:
    from deltaparse.grammar.dmv import Grammar
    from deltaparse.models.tagger import Tagger

Input = str | Sequence[str] | Sentence


def as_sentence(item: Any, tags: Sequence[str] | None = None) -> Sentence:
    """A string is one sentence, as running text or as CoNLL-U."""
    if hasattr(item, "serialize"):  # the conllu package's TokenList
        item = item.serialize()
    if isinstance(item, str):
        columns = item.count("\t") >= 5
        found = list(read_string(item, "conll") if columns else read_string(" ".join(item.split()), "text"))
        if len(found) != 1:
            raise InputError(f"expected one sentence and found {len(found)}; parse_all takes several")
        item = found[0]
    elif not isinstance(item, Sentence):
        words = [unicodedata.normalize("NFC", " ".join(word.split())) for word in item]
        if not words or not all(words):
            raise InputError("a word list must have words, and none of them may be empty")
        item = Sentence.of(Text.of(words))
    sentence: Sentence = item
    if tags is None:
        return sentence
    if len(tags) != len(sentence.forms) or not all(map(universal, tags)):
        raise InputError(f"expected {len(sentence.forms)} universal or Penn tags, one a word, and got {list(tags)}")
    return with_tags(sentence, tags)


class _Models(Mapping[str, Checkpoint]):
    """Finds a model, downloading it if need be, only when a scorer asks for it."""

    def __init__(self, models: Mapping[str, Model]) -> None:
        self._models = models

    def __getitem__(self, role: str) -> Checkpoint:
        model = self._models[role]
        return locate(model.name, model.revision, allow_pickle=model.allow_pickle, prefer_cache=True)

    def __iter__(self) -> Iterator[str]:
        return iter(self._models)

    def __len__(self) -> int:
        return len(self._models)


class Parser:
    """A scorer (forward CMI by default) or a configured system, ready to parse. Models load on first use.

    `target` is the causal model, `proposal` the masked one and `tagger` a token-classification model, each a hub
    name or a folder. `lexicon` is a tagged treebank. `constraints` is "none" or some of pos, adjacent and function;
    those that need missing tags or a missing lexicon are dropped with a notice. `trained` is a grammar or other
    weights that the workflow stored, and `config` a file with more scorers and systems.
    """

    def __init__(
        self,
        scorer: str | None = None,
        *,
        system: str | None = None,
        target: str | Path | None = None,
        proposal: str | Path | None = None,
        lexicon: str | Path | None = None,
        constraints: str | Iterable[str] | None = None,
        tagger: str | Path | None = None,
        trained: str | Path | None = None,
        config: str | Path | None = None,
        window: int | None = None,
        seed: int = 0,
        device: str | None = None,
        precision: Precision | None = None,
    ) -> None:
        settings = load_config(Path(config) if config else None)
        self._recipe = choose(settings, scorer, system, None if constraints is None else switches_of(constraints))
        files = {"corpus": lexicon, "treebank": lexicon, "trained": trained}
        self._files = {role: Path(path) for role, path in files.items() if path}
        self._tagger_name, self._device = tagger, device or settings.device
        self._noticed: set[str] = set()
        words = Lexicon.build(read(lexicon), str(lexicon)) if lexicon else None
        given = {"target": target, "proposal": proposal}
        self._scorers: dict[str, tuple[Scorer, Resources]] = {}
        for name, each in self._recipe.scorers.items():
            if not words and each.has_pos:
                self._notice("there is no lexicon (--lexicon TREEBANK), so the pos constraint is off")
                each = each.with_pos(False)
            if "treebank" in each.needs and not lexicon:
                self._notice(f"there is no tagged treebank (--lexicon TREEBANK), so {name} cannot learn word order")
            for need, option in (("corpus", "--lexicon TREEBANK"), ("trained", "--trained FILE")):
                if need in each.needs and need not in self._files:
                    raise ConfigError(f"{name} needs {option}")
            models = {role: settings.model(str(model or getattr(each, role))) for role, model in given.items()}
            exactness = precision or each.precision or settings.precision
            resources = Resources(seed, _Models(models), words, self._files, exactness, self._device)
            self._scorers[name] = each.model_copy(update={"window": window} if window else {}), resources
        if self._recipe.system.grammar and not self._files:
            raise ConfigError(f"{system} needs a stored grammar (--trained FILE), or --lexicon TREEBANK to train on")
        if trained and not Path(trained).is_file():
            raise InputError(f"{trained}: no such file")

    def parse(self, sentence: Input, tags: Sequence[str] | None = None) -> Parse:
        (parse,) = self.parse_all([as_sentence(sentence, tags)])
        return parse

    def parse_all(self, sentences: Iterable[Input]) -> Iterator[Parse]:
        """Streams: sentences are read, scored and returned a batch at a time. They are one another's `context`."""
        if isinstance(sentences, str):
            sentences = read_string(sentences)
        pace = next(iter(self._scorers.values()), (Custom(method="grammar"), Resources()))
        unreadable = 0
        reach = max((scorer.context_words for scorer, _ in self._scorers.values()), default=0)
        stream = with_neighbours(map(as_sentence, sentences), reach)
        for batch in batches(stream, *pace, text=lambda item: item[0].text):
            unreadable += sum(self.check(sentence) for sentence, _ in batch)
            yield from self._parse(self._tagged([sentence for sentence, _ in batch]), [near for _, near in batch])
        if unreadable:
            log.warning("%d words have no piece or an unknown one in the model; they keep their rows", unreadable)

    def check(self, sentence: Sentence) -> int:
        """Refuse a sentence that cannot be parsed, loading no weights. Counts the words that a model cannot read."""
        check_scorable(sentence)
        text = sentence.text
        if text.tags is None and self._tagger_name:
            self._tagger.check(text, sentence.origin)
            text = with_tags(sentence, ["X"] * len(text)).text
        if text.tags is None and self._recipe.system.grammar:
            raise InputError(f"{sentence.origin}: the sentence has no tags, which a grammar needs; see --tagger")
        counts = (check(text, sentence.origin, self._fitted(each, text), held) for each, held in self._scorers.values())
        return max(counts, default=0)

    def _notice(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            log.warning(message)

    @staticmethod
    def _fitted(scorer: Scorer, text: Text) -> Scorer:
        return scorer.with_pos(False) if text.tags is None else scorer

    @cached_property
    def _tagger(self) -> "Tagger":
        from deltaparse.models.device import choose as choose_device
        from deltaparse.models.tagger import Tagger

        return Tagger.open(locate(str(self._tagger_name), prefer_cache=True), choose_device(self._device))

    def _tagged(self, batch: list[Sentence]) -> list[Sentence]:
        bare = [sentence.text for sentence in batch if sentence.text.tags is None]
        if bare and self._tagger_name:
            tags = iter(self._tagger.tag(bare))
            return [sentence if sentence.text.tags else with_tags(sentence, next(tags)) for sentence in batch]
        if bare and (self._recipe.constraints.needs_tags or any(each.needs_tags for each, _ in self._scorers.values())):
            self._notice("the text has no tags, so the constraints that need them are off; --tagger supplies tags")
        return batch

    def _scores(self, name: str, batch: list[Sentence], neighbours: list[Neighbours]) -> list[Scores]:
        scorer, resources = self._scorers[name]
        texts = [near.around(each.text, scorer.context_words) for each, near in zip(batch, neighbours, strict=True)]
        found: dict[Text, Scores] = {}
        for untagged in (False, True):
            if alike := [text for text in texts if (text.tags is None) == untagged]:
                found.update(zip(alike, score(alike, self._fitted(scorer, alike[0]), resources), strict=True))
        return [found[text] for text in texts]

    def _parse(self, batch: list[Sentence], neighbours: list[Neighbours]) -> Iterator[Parse]:
        system = self._recipe.system
        scores = {name: self._scores(name, batch, neighbours) for name in system.scorers}
        texts = [sentence.text for sentence in batch]
        directed = [name for name, (scorer, _) in self._scorers.items() if scorer.is_directed]
        trees = to_trees(texts, system, self._recipe.constraints, scores, self._grammar, directed=directed)
        for number, tree in enumerate(trees):
            evidence = scores[system.scorers[0]][number].evidence if scores else {}
            yield self._result(batch[number], tree, evidence)

    def _result(self, sentence: Sentence, tree: Tree, evidence: Mapping[str, Any]) -> Parse:
        text, edges = sentence.text, sorted(tree.edges)
        weights = np.full((len(text), len(text)), np.nan)
        if tree.weights.size:
            weights[np.ix_(text.scored, text.scored)] = tree.weights
        by_pair = {(i, j): evidence[key] for i, j in text.pairs() if (key := f"{i},{j}") in evidence}
        return Parse(sentence, weights, edges, tree.heads or [], by_pair, tree.probabilities, tree.relations)

    @cached_property
    def _grammar(self) -> "Grammar | None":
        if not (settings := self._recipe.system.grammar):
            return None
        from deltaparse.grammar.dmv import Grammar
        from deltaparse.grammar.train import train

        if "trained" in self._files:
            return Grammar.load(self._files["trained"])
        corpus = self._files["corpus"]
        return train((sentence.text for sentence in read(corpus)), settings, str(corpus))[0]
