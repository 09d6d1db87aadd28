"""Whatever a program hands to `Parser`, as sentences. It imports neither spaCy nor Stanza."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import replace
from itertools import pairwise
from typing import Any

from conllu import TokenList
from conllu.parser import DEFAULT_FIELDS
from conllu.serializer import serialize_field

from deltaparse.errors import InputError, short
from deltaparse.treebank.read import Trees, read_string, sentence_of
from deltaparse.treebank.sentence import Sentence, universal
from deltaparse.treebank.splitting import Splitting
from deltaparse.treebank.text import Text
from deltaparse.treebank.write import with_tags

_STANZAS_COLUMNS = ("id", "lemma", "upos", "xpos", "feats")
_ACCEPTED = "a string, a list of words, a Sentence, a conllu TokenList, or a spaCy or Stanza document or sentence"
_ONE_A_LINE = Splitting(lines=True)
_BLANK_LINE = re.compile(r"\n[^\S\n]*\n\s*")


def _is(item: object, package: str, name: str) -> bool:
    """Whether the item is of this class of another library, which need not be imported to tell."""
    kinds = ((kind.__module__.partition(".")[0], kind.__name__) for kind in type(item).__mro__)
    return (package, name) in kinds


def _refusal(item: object, wanted: str = _ACCEPTED) -> InputError:
    return InputError(f"expected {wanted}, and got the {type(item).__name__} {short(item)}")


def _items(given: Any, wanted: str) -> Iterator[Any]:
    """A mapping or a set can be iterated, but has no words in order."""
    is_no_sequence = isinstance(given, str | bytes | bytearray | Mapping | Set)
    if is_no_sequence or not isinstance(given, Iterable):
        raise _refusal(given, wanted)
    return iter(given)


def _of_fields(tokens: Iterable[Mapping[str, Any]], comments: Sequence[str] = (), trees: Trees = False) -> Sentence:
    """From tokens with the names that the conllu package gives to the columns. A missing id is counted."""
    rows = []
    for number, token in enumerate(tokens, 1):
        if not token.get("form"):
            raise InputError(f"token {number} has no form: {short(token)}")
        fields = {name: token.get(name) for name in DEFAULT_FIELDS}
        fields["id"] = token.get("id") or number
        written = map(serialize_field, fields.values())
        cells = (cell.replace("\t", " ").replace("\n", " ") or "_" for cell in written)
        rows.append((f"input, token {number}", tuple(cells)))
    if not rows:
        raise InputError("the sentence has no words")
    return replace(sentence_of(rows, list(comments), trees=trees), origin="input")


def _spacing(spaced: object) -> str | None:
    return None if spaced else "SpaceAfter=No"


def _of_spacy(span: Any) -> Sentence:
    """Tokens of white space are left out."""
    words = [token for token in span if not token.is_space]
    spaced = [word.idx + len(word) < after.idx for word, after in pairwise(words)]
    tokens = []
    for word, space in zip(words, [*spaced, True], strict=False):
        token = {"form": word.text, "lemma": word.lemma_, "upos": word.pos_, "xpos": word.tag_}
        tokens.append(token | {"feats": str(word.morph), "misc": _spacing(space)})
    return _of_fields(tokens, [f"# text = {' '.join(span.text.split())}"])


def _stanzas_misc(part: Any, *, spaced: bool = True) -> str:
    """Without the places in the text that Stanza adds."""
    given = filter(None, (part.misc or "").split("|"))
    notes = [note for note in given if not note.startswith(("start_char=", "end_char="))]
    return "|".join(dict.fromkeys(notes if spaced else [*notes, "SpaceAfter=No"]))


def _of_stanza(sentence: Any) -> Sentence:
    tokens = []
    for token in sentence.tokens:
        spaced = token.spaces_after != "" and "SpaceAfter=No" not in (token.misc or "")
        if is_multiword := len(token.words) > 1:
            words = f"{token.words[0].id}-{token.words[-1].id}"
            misc = _stanzas_misc(token, spaced=spaced)
            tokens.append({"id": words, "form": token.text, "misc": misc})
        for word in token.words:
            columns = {name: getattr(word, name) for name in _STANZAS_COLUMNS}
            misc = _stanzas_misc(word, spaced=spaced or is_multiword)
            tokens.append(columns | {"form": word.text, "misc": misc})
    comments = [" ".join(comment.split()) for comment in sentence.comments]
    if sentence.text and not any(comment.startswith("# text =") for comment in comments):
        comments.append(f"# text = {' '.join(sentence.text.split())}")
    return _of_fields(tokens, comments)


def spacy_sentences(doc: Any, splitting: Splitting) -> list[Any]:
    """The Doc's sentences as spans. `splitting` may decide the tokens that earlier components left undecided."""
    cuts = set()
    if not splitting.lines:
        after_blanks = (blank.end() for blank in _BLANK_LINE.finditer(doc.text))
        cuts = {*splitting.for_text(doc.text).sentence_starts(doc.text), *after_blanks}
    undecided = [token for token in doc if token.is_sent_start is None]
    starts = [token.i for token in doc if token.is_sent_start]
    starts += [token.i for token in undecided if token.idx in cuts]
    spans = (doc[start:stop] for start, stop in pairwise(sorted({0, *starts, len(doc)})))
    return [span for span in spans if span.text.strip()]


def _of_words(given: Any) -> Sentence:
    words = list(_items(given, _ACCEPTED))
    for word in words:
        if not isinstance(word, str):
            raise _refusal(word, "each word of a list to be a string (parse_all takes several sentences)")
    words = [" ".join(word.split()) for word in words]
    if not words or not all(words):
        raise InputError("a word list must have words, and none of them may be empty")
    return Sentence.of(Text.of(words))


def sentences_in(item: Any, splitting: Splitting = _ONE_A_LINE, trees: Trees = False) -> Iterator[Sentence]:
    """A string is CoNLL-U, or running text in which a line break ends no sentence."""
    if isinstance(item, Sentence):
        yield item
    elif isinstance(item, str) and item.count("\t") >= 5:
        yield from read_string(item, "conll", trees=trees)
    elif isinstance(item, str):
        text = item if splitting.split_sentences else " ".join(splitting.unwrapped(item).split())
        yield from read_string(text, "text", splitting=splitting)
    elif isinstance(item, TokenList):
        metadata = item.metadata.items()
        comments = [f"# {key} = {value}" if value else f"# {key}" for key, value in metadata]
        kept = [comment for comment in comments if not comment.startswith("# global.columns")]
        yield _of_fields(item, kept, trees)
    elif _is(item, "spacy", "Doc"):
        yield from map(_of_spacy, spacy_sentences(item, splitting))
    elif _is(item, "spacy", "Span"):
        yield _of_spacy(item)
    elif _is(item, "stanza", "Document"):
        yield from map(_of_stanza, item.sentences)
    elif _is(item, "stanza", "Sentence"):
        yield _of_stanza(item)
    elif hasattr(item, "serialize"):
        yield from sentences_in(item.serialize(), splitting, trees)
    else:
        yield _of_words(item)


def all_sentences(given: Any, splitting: Splitting, trees: Trees = False) -> Iterator[Sentence]:
    """From a file's content, a document, or any number of the things that `sentences_in` takes."""
    if isinstance(given, str):
        yield from read_string(given, trees=trees, splitting=splitting)
        return
    documents = ("spacy", "Doc"), ("spacy", "Span"), ("stanza", "Document")
    if any(_is(given, *kind) for kind in documents):
        given = [given]
    for item in _items(given, "a text, a document or a list of sentences"):
        if isinstance(item, str) and not item.strip() and not splitting.split_sentences:
            # Passing over it would put every later parse beside the wrong item.
            raise InputError("expected one sentence and found 0 in an item of the list")
        yield from sentences_in(item, splitting, trees)


def as_sentence(
    item: Any, tags: Sequence[str] | None = None, splitting: Splitting = _ONE_A_LINE, trees: Trees = False
) -> Sentence:
    found = list(sentences_in(item, splitting, trees))
    if len(found) != 1:
        way_on = "parse_all takes several, and Parser(lines=True) keeps a string whole"
        raise InputError(f"expected one sentence and found {len(found)}; {way_on}")
    if tags is None:
        return found[0]
    tags, count = list(_items(tags, "a list of tags")), len(found[0].forms)
    if len(tags) != count or not all(isinstance(tag, str) and universal(tag) for tag in tags):
        raise InputError(f"expected {count} universal or Penn tags, one a word, and got {short(tags)}")
    return with_tags(found[0], [str(universal(tag)) for tag in tags])
