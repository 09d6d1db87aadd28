"""Loads models once, and parses strings, word lists, CoNLL-U sentences and other libraries' documents."""

from collections import deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from deltaparse.config.base import Precision
from deltaparse.config.data import language_of_file
from deltaparse.decode.directed import keeps_direction
from deltaparse.errors import ConfigError, InputError, TooLongError
from deltaparse.files import rereadable
from deltaparse.methods.base import Scorer, Scores
from deltaparse.methods.custom import Custom
from deltaparse.methods.forward_cmi import ForwardCmi
from deltaparse.methods.resources import Resources
from deltaparse.methods.rules.habits import Habits
from deltaparse.methods.scoring import batches, check, score
from deltaparse.methods.shipped import SHIPPED
from deltaparse.methods.student import sureness
from deltaparse.methods.student.given_tags import habits_of
from deltaparse.parser.equipment import Equipment, Supplies, files_by_role
from deltaparse.parser.inputs import all_sentences, as_sentence
from deltaparse.parser.items import Words, items_of
from deltaparse.parser.keeping import Kept, around_kept_heads
from deltaparse.parser.options import DEFAULT_SCORER, choose, implied_system, load_config, switches_of
from deltaparse.parser.result import DIRECTED, Parse
from deltaparse.parser.tagging import Tagging
from deltaparse.progress import log
from deltaparse.systems.students import sole_student, weighed
from deltaparse.systems.trees import Tree, to_trees
from deltaparse.treebank.language import identify, name_of
from deltaparse.treebank.lexicon import Lexicon
from deltaparse.treebank.read import Format, Trees, read, read_without_trees
from deltaparse.treebank.select import Neighbours, check_scorable, with_neighbours
from deltaparse.treebank.sentence import Sentence
from deltaparse.treebank.splitting import Splitting, refuse
from deltaparse.treebank.text import Text
from deltaparse.treebank.words import NO_LANGUAGE
from deltaparse.treebank.write import with_comment, without_comment

if TYPE_CHECKING:
    from deltaparse.parser.probed import Probed

# Or a conllu TokenList, a spaCy Doc or Span, or a Stanza Document or Sentence.
Input = str | Sequence[str] | Sentence | Any
_TAGGERS = "--system student needs none, and --tagger student or --tagger one-pass supplies them"


__all__ = ["Input", "Parser", "as_sentence"]


class Parser:
    """A configured system or a scorer, ready to parse. Models load on first use.

    With neither, it is the system `student`. An option that only scorers read then means forward CMI: `target`,
    `proposal`, `lexicon`, `constraints`, `tagger` or `window`.

    `target` is the causal model, `proposal` the masked one and `encoder` that of a student or of one-pass, each a hub
    name or a folder. `tagger` is "student", "student-small", "one-pass" or a token-classification model, and `retag`
    ignores given tags. `lexicon` is a tagged treebank. `constraints` is "none" or some of pos, adjacent and function;
    those that need missing tags or a missing lexicon are dropped with a notice. `trained` is a file from `adapt`, or
    a grammar or other weights that the workflow stored, and `config` a file with more scorers and systems. With
    `keep_heads`, the heads and relations that the input has are kept.

    Plain text is split into sentences within each line, by the rules of `language`, which is identified if it is not
    given. With `split_sentences` a sentence may go on in the next line, and with `lines` each line is one sentence.
    `pretokenized` splits words on white space alone. With `skip_long`, sentences that are too long are named in
    `left_out`.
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
        encoder: str | Path | None = None,
        retag: bool = False,
        split_sentences: bool = False,
        language: str | None = None,
        pretokenized: bool = False,
        skip_long: bool = False,
        keep_heads: bool = False,
        lines: bool = False,
    ) -> None:
        settings = load_config(Path(config) if config else None)
        lexicon, trained = (path and rereadable(path) for path in (lexicon, trained))
        self._probing_options: dict[str, Any] | None = None
        if not (scorer or system or tagger in SHIPPED):
            scorers_options = target, proposal, lexicon, constraints, tagger, window
            has_one = any(option is not None for option in scorers_options)
            system = implied_system(trained, has_a_scorers_option=has_one)
            if system:
                self._probing_options = {"config": config, "seed": seed}
                self._probing_options |= {"device": device, "precision": precision}
        self.name = system or scorer or DEFAULT_SCORER
        """Of its system or scorer."""
        switches = None if constraints is None else switches_of(constraints)
        self._recipe = choose(settings, scorer, system, switches)
        methods = self._recipe.scorers
        self._directed = [name for name, method in methods.items() if method.is_directed]
        self._student = sole_student(self._recipe.system, methods)

        splitting = Splitting.of(split_sentences, language, pretokenized, lines)
        self.splitting = replace(splitting, on_too_long=self._leave_out)
        self.left_out: list[str] = []
        self._skip_long = skip_long
        self._noticed: set[str] = set()
        self._check_language(self.splitting.language)
        self.trees: Trees = "partial" if keep_heads else False
        """How this parser reads the heads of its input."""
        if keep_heads:
            self.require_heads("--keep-heads")

        files = files_by_role(self.name, self._recipe, lexicon, trained)
        words = Lexicon.build(read_without_trees(lexicon), str(lexicon)) if lexicon else None
        models = {"target": target, "proposal": proposal, "encoder": encoder}
        device = device or settings.device
        supplies = Supplies(settings, models, words, files, seed, device, precision)
        self._equipment = Equipment(self._recipe, supplies, window)
        self._scorers = self._equipment.scorers
        separate_tagger = self._equipment.tagger(tagger, retag=retag)
        self._tagging = Tagging(separate_tagger, retag or self._recipe.system.retag)

    @property
    def first_scorer(self) -> tuple[Scorer, Resources]:
        return next(iter(self._scorers.values()), (Custom(method="grammar"), Resources()))

    def require_heads(self, option: str) -> None:
        """Refuse an option that needs trees from directed scores."""
        if not (self._directed and keeps_direction(self._recipe.constraints)):
            raise ConfigError(f"only {DIRECTED} can take {option}")

    def parse(self, sentence: Input, tags: Sequence[str] | None = None) -> Parse:
        """One sentence's tree. `tags` has a universal or Penn tag for each of its words."""
        strict = replace(self.splitting, on_too_long=refuse)
        whole = as_sentence(sentence, tags, strict, self.trees)
        if self._skip_long:
            self.check(whole)
        (parse,) = self.parse_all([whole])
        return parse

    def parse_all(self, sentences: Iterable[Input]) -> Iterator[Parse]:
        """Streams: sentences are read, scored and returned a batch at a time. They are one another's `context`."""
        before = len(self.left_out)
        stream = all_sentences(sentences, self.splitting, self.trees)
        yield from filter(None, self.parse_each(stream))
        if count := len(self.left_out) - before:
            log.warning("%d too long sentence%s left out", count, " was" if count == 1 else "s were")

    def parse_file(self, path: str | Path, kind: Format = "auto") -> Iterator[Parse]:
        language = self.splitting.language or language_of_file(str(path))
        self._check_language(language)
        splitting = replace(self.splitting, language=language)
        return self.parse_all(read(path, kind, trees=self.trees, splitting=splitting))

    def parse_each(self, sentences: Iterable[Input]) -> Iterator[Parse | None]:
        """One result for each sentence, in order: None for one that `skip_long` leaves out."""
        reach = max((scorer.context_words for scorer, _ in self._scorers.values()), default=0)
        whole = (as_sentence(given, None, self.splitting, self.trees) for given in sentences)
        stream = with_neighbours(whole, reach)
        unreadable, is_first = 0, True
        habits: Habits | None = None
        for batch in batches(stream, *self.first_scorer, text=lambda item: item[0].text):
            if is_first:
                self._require_models_of_its_language([sentence for sentence, _ in batch])
            is_first = False
            counts = [self._admit(sentence) for sentence, _ in batch]
            unreadable += sum(filter(None, counts))
            kept = [item for item, count in zip(batch, counts, strict=True) if count is not None]
            admitted = [sentence for sentence, _ in kept]
            habits = habits or self._habits_of(admitted)
            neighbours = [near for _, near in kept]
            parses = deque(self._parse(admitted, neighbours, habits) if kept else ())
            yield from (None if count is None else parses.popleft() for count in counts)
        if unreadable:
            log.warning("%d words have no piece or an unknown one in the model; they keep their rows", unreadable)

    def probe(self, items: Any, substitutes: Words = None, outcomes: Words = None, draws: int = 512) -> "Probed":
        """How much one word tells about another, as in "The [keys] to the cabinet [are] here".

        `items` is such a sentence, or a table of them: a CSV or TSV file, a DataFrame, or a list of dictionaries.
        Listing the first word's `substitutes` makes the score exact, and `outcomes` lists the second word's.
        """
        from deltaparse.parser.probing import probe

        parsed = items_of(items, replace(self.splitting, on_too_long=refuse), substitutes, outcomes)
        scorers = self._probing_parser._scorers.values()
        usable = [(scorer, resources) for scorer, resources in scorers if isinstance(scorer, ForwardCmi)]
        if not usable or draws < 16:
            raise ConfigError("probe needs a parser whose scorer is forward-cmi, or none, and at least 16 draws")
        sentences = [item.sentence for item in parsed]
        sentences = self._tagging.tagged(sentences)
        scorer, resources = usable[0]
        scorer = scorer.model_copy(update={"candidates": draws})
        return probe(parsed, [sentence.text for sentence in sentences], scorer, resources)

    @cached_property
    def _probing_parser(self) -> "Parser":
        """A parser that names no system parses with the student, and probes with the default scorer."""
        if self._probing_options is None:
            return self
        return Parser(DEFAULT_SCORER, constraints="none", **self._probing_options)

    def check(self, sentence: Sentence) -> int:
        """Refuse a sentence that cannot be parsed, loading no weights. Counts the words that a model cannot read."""
        check_scorable(sentence)
        self._check_language(sentence.comment("language"))
        if self.trees:
            Kept.of(sentence)
        text, system = sentence.text, self._recipe.system
        if self._tagging.tagger and any(self._tagging.lacking(sentence)):
            self._tagging.tagger.check(text, sentence.origin)
            text = text.retagged(["X"] * len(text))
        if text.tags is None and not self._recipe.tags_itself:
            fitted = [self._fitted(scorer, text) for scorer, _ in self._scorers.values()]
            needy = [scorer.method for scorer in fitted if scorer.needs_tags]
            if system.grammar or system.prior:
                needy.append("a grammar" if system.grammar else "the prior")
            if needy:
                raise InputError(f"{sentence.origin}: the sentence has no tags, which {needy[0]} needs; {_TAGGERS}")
        counts = (
            check(text, sentence.origin, self._fitted(scorer, text), resources)
            for scorer, resources in self._scorers.values()
        )
        return max(counts, default=0)

    def _admit(self, sentence: Sentence) -> int | None:
        """As `check`, or None for a sentence that is left out."""
        try:
            return self.check(sentence)
        except TooLongError as error:
            self._leave_out(error)
            return None

    def _leave_out(self, error: TooLongError) -> None:
        if not self._skip_long:
            raise error
        self.left_out.append(error.sentence)
        log.warning("%s, so it is left out", error.sentence)

    def _check_language(self, code: str | None) -> None:
        if code != NO_LANGUAGE and (mismatch := self._recipe.system.mismatch(code)):
            self._notice(f"this system is not for this text: {mismatch}")

    def _require_models_of_its_language(self, sentences: Sequence[Sentence]) -> None:
        if not (unchosen := self._equipment.unchosen_models()):
            return
        language = self.splitting.language or sentences[0].comment("language")
        language = language or identify(" ".join(str(sentence.text) for sentence in sentences))
        for role, model in unchosen.items():
            if language and model.cannot_read(language):
                raise ConfigError(
                    f"the text is in {name_of(language)}, and {self.name} would read it with {model.name}, which knows "
                    f"only English. Name a model of that language as --{role}, or use the default system, student"
                )

    def _notice(self, message: str) -> None:
        if message not in self._noticed:
            self._noticed.add(message)
            log.warning(message)

    @staticmethod
    def _fitted(scorer: Scorer, text: Text) -> Scorer:
        return scorer.with_pos(False) if text.tags is None else scorer

    def _tagged(self, batch: list[Sentence]) -> list[Sentence]:
        """With the tags of a separate tagger, if there is one. It says so if tags are then still wanted."""
        batch = self._tagging.tagged(batch)
        scorers_need_tags = any(scorer.needs_tags for scorer, _ in self._scorers.values())
        are_needed = scorers_need_tags or self._recipe.constraints.needs_tags
        are_missing = any(sentence.text.tags is None for sentence in batch)
        if are_needed and are_missing and not self._recipe.tags_itself:
            self._notice(f"the text has no tags, so the constraints that need them are off; {_TAGGERS}")
        return batch

    def _scores(self, name: str, batch: list[Sentence], neighbours: list[Neighbours]) -> list[Scores]:
        scorer, resources = self._scorers[name]
        together = zip(batch, neighbours, strict=True)
        texts = [near.around(sentence.text, scorer.context_words) for sentence, near in together]
        found: dict[Text, Scores] = {}
        for untagged in (False, True):
            if alike := [text for text in texts if (text.tags is None) == untagged]:
                scored = score(alike, self._fitted(scorer, alike[0]), resources)
                found.update(zip(alike, scored, strict=True))
        return [found[text] for text in texts]

    def _habits_of(self, batch: list[Sentence]) -> Habits | None:
        """The word order that a student needs for using given tags. None until a batch has such tags."""
        if not self._student:
            return None
        tagged = [sentence.text for sentence in batch if not all(self._tagging.lacking(sentence))]
        return habits_of(tagged) if tagged else None

    def _say_if_lost(self, batch: list[Sentence], scores: list[Scores]) -> None:
        """A sentence with tags does not count, since the rules then make up for the encoder."""
        bare = [number for number, sentence in enumerate(batch) if all(self._tagging.lacking(sentence))]
        texts = [batch[number].text for number in bare]
        if sureness.is_lost(texts, [scores[number] for number in bare]):
            self._notice(sureness.LOST)

    def _parse(self, batch: list[Sentence], neighbours: list[Neighbours], habits: Habits | None) -> Iterator[Parse]:
        system = self._recipe.system.model_copy(update={"retag": False})
        batch = self._tagged(batch)
        scores = {name: self._scores(name, batch, neighbours) for name in system.scorers}
        if self._student and not self._tagging.tagger:
            self._say_if_lost(batch, scores[self._student])
        if self._recipe.tags_itself and not self._tagging.tagger:
            with_own_tags = next(rows for rows in scores.values() if rows[0].tags)
            together = zip(batch, with_own_tags, strict=True)
            batch = [self._tagging.filled_in(sentence, scored.tags or ()) for sentence, scored in together]
        texts = [sentence.text for sentence in batch]
        if self._student:
            scores[self._student] = weighed(texts, scores[self._student], habits or Habits())
        constraints = self._recipe.constraints
        if self.trees:
            trees = around_kept_heads(batch, system, constraints, scores, self._directed)
        else:
            grammar = self._equipment.grammar
            trees = to_trees(texts, system, constraints, scores, grammar, directed=self._directed)
        for number, tree in enumerate(trees):
            evidence = scores[system.scorers[0]][number].evidence if scores else {}
            yield self._result(batch[number], tree, evidence)

    def _result(self, sentence: Sentence, tree: Tree, evidence: Mapping[str, Any]) -> Parse:
        text, edges = sentence.text, sorted(tree.edges)
        weights = np.full((len(text), len(text)), np.nan)
        if tree.weights.size:
            weights[np.ix_(text.scored, text.scored)] = tree.weights
        pairs = {(i, j): f"{i},{j}" for i, j in text.pairs()} if evidence else {}
        by_pair = {pair: evidence[key] for pair, key in pairs.items() if key in evidence}
        sentence, heads = self._flagged(sentence), tree.heads or []
        return Parse(sentence, weights, edges, heads, by_pair, tree.probabilities, tree.relations)

    def _flagged(self, sentence: Sentence) -> Sentence:
        """With a comment if the tree is a supervised parser's. An earlier parser's comment goes with its heads."""
        if supervision := self._equipment.supervision:
            return with_comment(sentence, "supervised", supervision)
        return sentence if self.trees else without_comment(sentence, "supervised")
