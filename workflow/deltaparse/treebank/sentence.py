"""A sentence as a treebank holds it."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property, lru_cache

from conllu.parser import DEFAULT_FIELDS, parse_pair_value

from deltaparse.config.base import UPOS as UNIVERSAL_TAGS
from deltaparse.treebank.text import Edge, Text, guess_spaces, looks_like_punctuation

ID, FORM, LEMMA, UPOS, XPOS, FEATS, HEAD, DEPREL, DEPS, MISC = range(len(DEFAULT_FIELDS))
Row = tuple[str, ...]


def no_space_after(row: Row) -> bool:
    return "SpaceAfter=No" in row[MISC].split("|")


@lru_cache(1 << 10)
def main_relation(relation: str) -> str:
    """Without its subtype, or the deep feature that SUD writes after @."""
    return re.split("[:@]", relation)[0].lower()


@dataclass(frozen=True)
class Sentence:
    """`rows` has the ten columns of every line, multiword tokens and empty nodes too. Words are indexed from 0."""

    rows: tuple[Row, ...]
    comments: tuple[str, ...] = ()
    origin: str = "input"
    """The file and line, for messages."""

    @classmethod
    def of(cls, text: Text, origin: str = "input") -> "Sentence":
        tags, spaces_after = text.tags or ("_",) * len(text), (*text.spaces[1:], True)
        rows = []
        words = zip(text.words, tags, spaces_after, strict=True)
        for number, (word, tag, space) in enumerate(words, 1):
            misc = "_" if space else "SpaceAfter=No"
            rows.append((str(number), word, "_", tag, "_", "_", "_", "_", "_", misc))
        return cls(tuple(rows), (f"# text = {text}",), origin)

    def without_tree(self) -> "Sentence":
        """HEAD, DEPREL and DEPS are blank."""
        rows = ((*row[:HEAD], "_", "_", "_", row[-1]) for row in self.rows)
        return Sentence(tuple(rows), self.comments, self.origin)

    def comment(self, key: str) -> str | None:
        naming_it = (comment for comment in self.comments if key in comment)
        pairs = (parse_pair_value(comment.removeprefix("#")) for comment in naming_it)
        return next((value for name, value in pairs if name == key and value is not None), None)

    @cached_property
    def word_rows(self) -> tuple[Row, ...]:
        return tuple(row for row in self.rows if row[ID].isdigit())

    @cached_property
    def forms(self) -> tuple[str, ...]:
        """As they were given."""
        return tuple(row[FORM] for row in self.word_rows)

    @cached_property
    def composed_forms(self) -> tuple[str, ...]:
        """With accents composed (NFC), as models see them and as they are compared."""
        return tuple(unicodedata.normalize("NFC", form) for form in self.forms)

    @cached_property
    def foreign_tag(self) -> str | None:
        """A tag that shows the sentence's tag set to be neither universal nor Penn's."""
        rows = self.word_rows
        column = UPOS if any(row[UPOS] != "_" for row in rows) else XPOS
        for row in rows:
            if row[column] != "_" and not universal(row[UPOS], row[XPOS]):
                return row[column]
        return None

    @cached_property
    def is_tagged(self) -> tuple[bool, ...]:
        """For each word, whether its tag was given. `text` has X for the others, in a sentence that has some."""
        if self.foreign_tag:
            return (False,) * len(self.word_rows)
        return tuple(bool(universal(row[UPOS], row[XPOS])) for row in self.word_rows)

    @cached_property
    def given_heads(self) -> dict[int, int]:
        """The head of each word that has one, with -1 for the root."""
        written = enumerate(row[HEAD] for row in self.word_rows)
        return {word: int(head) - 1 for word, head in written if head != "_"}

    @cached_property
    def heads(self) -> tuple[int, ...] | None:
        """Each word's head, with -1 for the root; None if there is no whole tree."""
        is_whole = len(self.given_heads) == len(self.word_rows)
        return tuple(self.given_heads.values()) if is_whole else None

    def relation(self, word: int) -> str:
        return main_relation(self.word_rows[word][DEPREL])

    @cached_property
    def edges(self) -> dict[Edge, str]:
        """The undirected edges i < j that touch no punctuation, each with its relation."""
        marks = self.text.punctuation
        return {
            (min(word, head), max(word, head)): self.relation(word)
            for word, head in enumerate(self.heads or ())
            if head >= 0 and not marks[word] and not marks[head]
        }

    @property
    def records_spacing(self) -> bool:
        return self.comment("text") is not None or any(map(no_space_after, self.rows))

    @cached_property
    def text(self) -> Text:
        spaced = self.records_spacing
        words = tuple(unescape(form, penn=not spaced) for form in self.composed_forms)
        rows = self.word_rows
        tags = [None if self.foreign_tag else universal(row[UPOS], row[XPOS]) for row in rows]
        marks, filled = [], []
        for word, tag in zip(words, tags, strict=True):
            is_mark = tag == "PUNCT" if tag else looks_like_punctuation(word)
            marks.append(is_mark)
            filled.append(tag or ("PUNCT" if is_mark else "X"))
        spaces = self._spaces() if spaced else guess_spaces(words)
        features = tuple(row[FEATS] for row in rows)
        every_tag = tuple(filled) if any(tags) else None
        return Text(words, spaces, tuple(marks), every_tag, features=features)

    def _spaces(self) -> tuple[bool, ...]:
        """A multiword token is written as one if its words spell it ("do" "n't"), else apart ("de" "le")."""
        after = [not no_space_after(row) for row in self.word_rows]
        for row in self.rows:
            if "-" in row[ID]:
                first, last = map(int, row[ID].split("-"))
                if 1 <= first < last <= len(after):
                    apart = "".join(self.forms[first - 1 : last]) != row[FORM]
                    after[first - 1 : last] = [apart] * (last - first) + [not no_space_after(row)]
        return (False, *after[:-1])


# Older tag sets and Penn Treebank spellings, mapped to Universal Dependencies'.
_OLDER_UNIVERSAL = {"CONJ": "CCONJ", "PRT": "PART"}
# Tags that the converter decides by context (VB*, IN, TO, DT, WDT, RB) take their commonest value.
_PENN_BY_UPOS = {
    "ADJ": "JJ JJR JJS",
    "ADP": "IN RP",
    "ADV": "RB RBR RBS WRB",
    "AUX": "MD",
    "CCONJ": "CC",
    "DET": "DT PDT WDT",
    "INTJ": "UH",
    "NOUN": "NN NNS",
    "NUM": "CD",
    "PART": "POS TO",
    "PRON": "EX PRP PRP$ WP WP$",
    "PROPN": "NNP NNPS",
    "PUNCT": "'' `` , . : -LRB- -RRB- ( ) HYPH NFP",
    "SYM": "$ # SYM",
    "VERB": "VB VBD VBG VBN VBP VBZ",
    "X": "FW LS ADD AFX GW XX",
}
_PENN = {tag: upos for upos, tags in _PENN_BY_UPOS.items() for tag in tags.split()}
_ESCAPES = {"-LRB-": "(", "-RRB-": ")", "-LCB-": "{", "-RCB-": "}", "-LSB-": "[", "-RSB-": "]"}
_QUOTES = {"``": '"', "''": '"', "`": "'"}


@lru_cache(1 << 12)
def universal(coarse: str, fine: str = "_") -> str | None:
    """The UNIVERSAL_TAGS tag for columns 4 and 5: column 4 if it is universal, else whichever holds a Penn tag."""
    coarse, fine = coarse.upper(), fine.upper()
    if coarse in UNIVERSAL_TAGS:
        return coarse
    return _OLDER_UNIVERSAL.get(coarse) or _PENN.get(fine) or _PENN.get(coarse)


def unescape(form: str, *, penn: bool) -> str:
    """The word as it was written. Doubled quotes and backslashes are escapes only in Penn-style files."""
    if penn:
        form = _QUOTES.get(form, form).replace("\\/", "/").replace("\\*", "*")
    return _ESCAPES.get(form, form)
