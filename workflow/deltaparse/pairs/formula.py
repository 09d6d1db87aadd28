"""SyntaxGym's predictions: formulas over the surprisals of regions, such as `(6;%match%) < (6;%mismatch%)`."""

import math
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from functools import cache
from operator import add, sub
from typing import Any

import pyparsing as pp

from deltaparse.errors import InputError, short

# In bits, by condition and then by the region's number.
Surprisals = Mapping[str, Mapping[int, float]]
TIE = 0.5
_ROUNDING, _LONGEST = 1e-9, 2000


def _less(left: float, right: float) -> float:
    return TIE if abs(left - right) < _ROUNDING else float(left < right)


_ARITHMETIC: dict[str, Callable[[float, float], float]] = {"+": add, "-": sub}
_COMPARISONS: dict[str, Callable[[float, float], float]] = {
    "<": _less,
    ">": lambda left, right: _less(right, left),
    "=": lambda left, right: float(math.isclose(left, right, rel_tol=1e-5, abs_tol=1e-3)),
}
_LOGIC: dict[str, Callable[[float, float], float]] = {"&": min, "|": max}
_OPERATIONS = _ARITHMETIC | _COMPARISONS | _LOGIC


@dataclass(frozen=True)
class Region:
    number: int | None
    """None is the whole sentence."""
    condition: str


@dataclass(frozen=True)
class Operation:
    symbol: str
    left: "Formula"
    right: "Formula"


Formula = Operation | Region | float


def _from_the_left(tokens: Any) -> Formula:
    formula: Formula = tokens[0]
    for symbol, operand in zip(tokens[1::2], tokens[2::2], strict=True):
        formula = Operation(symbol, formula, operand)
    return formula


@cache
def _grammar() -> pp.ParserElement:
    whole = pp.Forward()
    region = pp.Regex(r"\(\s*(?P<number>\d+|\*)\s*;\s*%(?P<condition>[^%]+)%\s*\)")
    region.set_parse_action(lambda found: Region(None if found.number == "*" else int(found.number), found.condition))
    number = pp.Regex(r"-?\d+(\.\d*)?").set_parse_action(lambda found: float(found[0]))
    bracketed = (pp.Suppress("[") + whole + pp.Suppress("]")) | (pp.Suppress("(") + whole + pp.Suppress(")"))
    level: pp.ParserElement = region | number | bracketed
    # As in SyntaxGym's own grammar, & binds no tighter than |.
    for symbols in ("+ -", "< > =", "& |"):
        level = (level + pp.ZeroOrMore(pp.one_of(symbols) + level)).set_parse_action(_from_the_left)
    whole <<= level
    return whole


def _is_statement(formula: Formula) -> bool:
    """Rather than a number. Refuses an operation on the wrong one of the two."""
    if not isinstance(formula, Operation):
        return False
    joins_statements = formula.symbol in _LOGIC
    if any(_is_statement(side) != joins_statements for side in (formula.left, formula.right)):
        raise ValueError(f"{formula.symbol} needs {'a comparison' if joins_statements else 'a number'} on each side")
    return formula.symbol not in _ARITHMETIC


@cache
def _parsed(text: str) -> Formula:
    if len(text) > _LONGEST:
        raise ValueError(f"it has over {_LONGEST:,} characters")
    formula: Formula = _grammar().parse_string(text, parse_all=True)[0]
    if not _is_statement(formula):
        raise ValueError("it compares nothing")
    return formula


def parse(text: str, origin: str = "") -> Formula:
    try:
        return _parsed(text)
    except pp.ParseException as error:
        cause = f"see character {error.loc + 1}"
    except RecursionError:
        cause = "it is nested too deeply"
    except ValueError as error:
        cause = str(error)
    raise InputError(f"{origin}: the formula {short(text)} cannot be read: {cause}")


def regions_in(formula: Formula) -> Iterator[Region]:
    if isinstance(formula, Region):
        yield formula
    elif isinstance(formula, Operation):
        yield from regions_in(formula.left)
        yield from regions_in(formula.right)


def value(formula: Formula, surprisals: Surprisals) -> float:
    """A statement is 1 if it holds, 0 if it fails, and a half if only a tie keeps it from either."""
    if isinstance(formula, Region):
        regions = surprisals[formula.condition]
        return math.fsum(regions.values()) if formula.number is None else regions[formula.number]
    if isinstance(formula, Operation):
        return _OPERATIONS[formula.symbol](value(formula.left, surprisals), value(formula.right, surprisals))
    return formula
