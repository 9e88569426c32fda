"""Signs as sets of possibilities, and the bounds that linear inequalities put on a value."""

from collections.abc import Iterable
from typing import NamedTuple

from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.kernel.algebra.polynomials import Atom, Expansion, Monomial, Rational

MAX_ROWS = 2000
FEW_ROWS = 16

# A sign is a set of bits: those that the value may have.
NEGATIVE, ZERO, POSITIVE = 1, 2, 4
NOT_POSITIVE, NOT_ZERO, NOT_NEGATIVE, ANY = 3, 5, 6, 7

OF_RELATION = {
    "<": NEGATIVE,
    "≤": NOT_POSITIVE,
    "=": ZERO,
    "≠": NOT_ZERO,
    "≥": NOT_NEGATIVE,
    ">": POSITIVE,
}


def of_number(value: Rational) -> int:
    return POSITIVE if value > 0 else NEGATIVE if value < 0 else ZERO


def within(sign: int, allowed: int) -> bool:
    return not sign & ~allowed


def definite(sign: int) -> bool:
    """Whether the value keeps to one side of zero."""
    return sign & NOT_ZERO != NOT_ZERO


def opposite(sign: int) -> int:
    return sign & ZERO | (sign & NEGATIVE) << 2 | (sign & POSITIVE) >> 2


def times(left: int, right: int) -> int:
    same = right if left & POSITIVE else 0
    flipped = opposite(right) if left & NEGATIVE else 0
    return same | flipped | left & ZERO


def plus(left: int, right: int) -> int:
    if left == ZERO or right == ZERO:
        return right if left == ZERO else left
    either = (left | right) & NOT_ZERO
    return ANY if either == NOT_ZERO else either | left & right & ZERO


def power(sign: int, n: int) -> int:
    """The sign of a whole power, where it is defined."""
    if n % 2 == 0 and sign & NOT_ZERO:
        sign = sign & ZERO | POSITIVE
    return sign & NOT_ZERO or ANY if n < 0 else sign


class Row(NamedTuple):
    """The statement that a linear combination of monomials is ≥ 0, or > 0 if `strict`."""

    terms: Expansion
    strict: bool


def rows_for(terms: Expansion, sign: int) -> list[Row]:
    rows = []
    if not sign & NEGATIVE:
        rows.append(Row(terms, not sign & ZERO))
    if not sign & POSITIVE:
        rows.append(Row({m: -value for m, value in terms.items()}, not sign & ZERO))
    return rows


_TARGET: Monomial = ((Atom(0), 1),)


def bounded(target: Expansion, facts: Iterable[Row]) -> int:
    """The signs that the facts leave to `target`, by Fourier–Motzkin elimination."""
    rows = _tightest([*facts, *rows_for({**target, _TARGET: -1}, ZERO)])
    while uses := _uses(rows):
        tick()
        chosen = min(uses, key=uses.__getitem__)
        if uses[chosen] > MAX_ROWS:
            return ANY
        above = [row for row in rows if row.terms.get(chosen, 0) > 0]
        below = [row for row in rows if row.terms.get(chosen, 0) < 0]
        rest = [row for row in rows if chosen not in row.terms]
        rows = rest + _tightest([_cancel(chosen, up, down) for up in above for down in below])
    return _allowed(rows)


def _uses(rows: list[Row]) -> dict[Monomial, int]:
    """For each monomial but the target, the number of rows that its elimination would make."""
    counts: dict[Monomial, list[int]] = {}
    for row in rows:
        for monomial, value in row.terms.items():
            if monomial and monomial != _TARGET:
                counts.setdefault(monomial, [0, 0])[value > 0] += 1
    return {monomial: below * above for monomial, (below, above) in counts.items()}


def _allowed(rows: list[Row]) -> int:
    """The signs that rows in the target alone leave to it."""
    sign = ANY
    for terms, strict in rows:
        slope, constant = terms.get(_TARGET, 0), terms.get((), 0)
        if constant <= 0:
            bound = POSITIVE if strict or constant < 0 else NOT_NEGATIVE
            sign &= times(bound, of_number(slope)) if slope else 0 if bound == POSITIVE else ANY
    return sign


def _cancel(monomial: Monomial, up: Row, down: Row) -> Row:
    above, below = up.terms[monomial], -down.terms[monomial]
    weight = 1 if above == below else mpq(above, below)
    terms = dict(up.terms)
    for other, value in down.terms.items():
        if combined := terms.pop(other, 0) + weight * value:
            terms[other] = combined
    return Row(terms, up.strict or down.strict)


def _tightest(rows: list[Row]) -> list[Row]:
    """Of rows that differ only in their constant, the strongest."""
    if len(rows) <= FEW_ROWS:
        return rows
    best: dict[frozenset[tuple[Monomial, Rational]], tuple[tuple[Rational, bool], Row]] = {}
    for row in rows:
        scale = mpq(abs(row.terms[top])) if (top := max(row.terms, default=())) else mpq(1)
        key = frozenset([(m, value / scale) for m, value in row.terms.items() if m])
        slack = (row.terms.get((), 0) / scale, not row.strict)
        if key not in best or slack < best[key][0]:
            best[key] = slack, row
    return [row for _, row in best.values()]
