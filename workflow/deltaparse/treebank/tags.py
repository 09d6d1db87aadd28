"""Older tag sets and Penn Treebank spellings, mapped to Universal Dependencies'."""

from functools import lru_cache

from deltaparse.config.base import UPOS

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
    """The UPOS tag for columns 4 and 5: column 4 if it is universal, else whichever holds a Penn tag."""
    coarse, fine = coarse.upper(), fine.upper()
    if coarse in UPOS:
        return coarse
    return _OLDER_UNIVERSAL.get(coarse) or _PENN.get(fine) or _PENN.get(coarse)


def unescape(form: str, *, penn: bool) -> str:
    """The word as it was written. Doubled quotes and backslashes are escapes only in Penn-style files."""
    if penn:
        form = _QUOTES.get(form, form).replace("\\/", "/").replace("\\*", "*")
    return _ESCAPES.get(form, form)
