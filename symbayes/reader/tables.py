"""Matrices of numbers, from nested lists, arrays, or text such as [[1, 2], [3, 4]]."""

import json
import math
import re
from decimal import Decimal
from fractions import Fraction
from numbers import Rational, Real
from typing import Any

from symbayes.errors import ModelError, TooLarge
from symbayes.model.matrices import Cells, Table
from symbayes.model.terms import Term, term

MAX_ENTRIES = 1_000_000
_LARGEST_EXPONENT = 1_000
_WRITTEN = re.compile(r"\s*([^=\[\]]{1,60}?)\s*=\s*(\[[-+\d\s.,eE\[\]]*\])\s*")


def written_table(given: str) -> tuple[str, Term] | None:
    """The name and the value in `X = [[1, 2], [3, 4]]`, read without the parser and its limits."""
    if not (found := _WRITTEN.fullmatch(given)):
        return None
    try:
        return found[1], table(json.loads(found[2], parse_float=Decimal), found[1])
    except (ValueError, RecursionError):
        return None


def table(value: Any, name: str) -> Term:
    """A number, a column from a flat list, or a matrix from a list of rows."""
    value = value.tolist() if hasattr(value, "tolist") else value
    if not isinstance(value, list | tuple):
        return term(_exact(value, name))
    rows = [row if isinstance(row, list | tuple) else (row,) for row in value]
    if not rows or not rows[0] or any(len(row) != len(rows[0]) for row in rows):
        raise ModelError(f"the rows of {name} must have the same length, which is not 0")
    if len(rows) * len(rows[0]) > MAX_ENTRIES:
        raise TooLarge(f"{name} has more than {MAX_ENTRIES:,} entries")
    cells = Cells([tuple([_exact(entry, name) for entry in row]) for row in rows])
    return Table(cells) if len(rows) * len(rows[0]) > 1 else term(cells[0][0])


def _exact(entry: Any, name: str) -> Fraction:
    """A float is the decimal that it prints as."""
    if isinstance(entry, Rational) and not isinstance(entry, bool):
        return Fraction(int(entry.numerator), int(entry.denominator))
    if isinstance(entry, Real) and not isinstance(entry, bool) and math.isfinite(entry):
        entry = Decimal(str(entry))
    if not isinstance(entry, Decimal) or not entry.is_finite():
        raise ModelError(f"{name} must hold finite numbers, and not {str(entry)[:40]}")
    if abs(entry.adjusted()) > _LARGEST_EXPONENT:
        raise TooLarge(f"an entry of {name} is beyond 1e±{_LARGEST_EXPONENT}")
    return Fraction(entry)
