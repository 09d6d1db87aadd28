"""`nlp.add_pipe("deltaparse")`. spaCy finds this module through an entry point."""

from collections.abc import Iterable, Iterator
from itertools import chain
from typing import Any

import numpy as np
from spacy.language import Language
from spacy.tokens import Doc
from spacy.util import minibatch

_NOMINAL = ("NOUN", "PROPN", "PRON")
_IN_A_CHUNK = ("det", "amod", "nummod", "compound", "flat")


class Component:
    """Sets each token's head and relation, the sentence boundaries, and the tags that were used."""

    def __init__(self, language: str | None, system: str | None, options: dict[str, Any]) -> None:
        # spaCy imports this module whenever it starts, so the library loads only when it is used.
        from deltaparse.parser.parser import Parser

        defaults: dict[str, Any] = {
            "system": None if "scorer" in options else system,
            "language": language,
            "split_sentences": not options.get("lines"),
        }
        self.parser = Parser(**defaults | options)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 128) -> Iterator[Doc]:
        from deltaparse.parser.inputs import spacy_sentences

        for batch in minibatch(docs, batch_size):
            by_doc = [spacy_sentences(doc, self.parser.splitting) for doc in batch]
            parses = self.parser.parse_each(chain.from_iterable(by_doc))
            for doc, spans in zip(batch, by_doc, strict=True):
                yield _with_trees(doc, [(span, next(parses)) for span in spans])


def _noun_chunks(doclike: Any) -> Iterator[tuple[int, int, int]]:
    """Each noun with the modifiers before it. spaCy's own iterators want other relations than UD's."""
    label, end = doclike.doc.vocab.strings.add("NP"), 0
    for word in doclike:
        is_in_another = word.dep_ in _IN_A_CHUNK and word.head.pos_ in _NOMINAL
        if word.pos_ in _NOMINAL and not is_in_another and word.i >= end:
            start = min((left.left_edge.i for left in word.lefts if left.dep_ in _IN_A_CHUNK), default=word.i)
            stop = max((right.i for right in word.rights if right.dep_ == "flat"), default=word.i) + 1
            yield max(start, end), stop, label
            end = stop


def _with_trees(doc: Doc, parsed: list[tuple[Any, Any]]) -> Doc:
    """White space hangs from the token before it, as do the words of a sentence that was left out."""
    heads, labels = [max(token.i - 1, 0) for token in doc], ["dep"] * len(doc)
    for span, parse in parsed:
        words = [token for token in span if not token.is_space]
        for at in range(span.start if span is not parsed[0][0] else 0, words[0].i):
            heads[at] = words[0].i
        heads[words[0].i], labels[words[0].i] = words[0].i, "ROOT"
        if parse is None:
            continue
        for word, row in zip(words, parse.to_pandas().itertuples(), strict=True):
            heads[word.i] = words[row.head - 1].i if row.head else word.i
            labels[word.i] = row.deprel if row.head else "ROOT"
            if parse.sentence.text.tags:
                word.pos_ = row.upos
    offsets = (np.array(heads, dtype=np.int64) - np.arange(len(doc))).astype(np.uint64)
    ids = np.array([doc.vocab.strings.add(label) for label in labels], dtype=np.uint64)
    columns: Any = np.stack([offsets, ids], 1)
    doc.noun_chunks_iterator = _noun_chunks  # type: ignore[attr-defined]
    return doc.from_array(["HEAD", "DEP"], columns) if len(doc) else doc


@Language.factory(
    "deltaparse",
    default_config={"system": None, "options": {}},
    assigns=["token.head", "token.dep", "token.pos", "token.is_sent_start", "doc.sents"],
)
def make(nlp: Language, name: str, system: str | None, options: dict[str, Any]) -> Component:
    """`options` are `Parser`'s other arguments."""
    # spaCy's code for a pipeline of no one language.
    return Component(None if nlp.lang == "xx" else nlp.lang, system, options)
