"""Decimals: one is right if it is the true value rounded, or cut after three or more digits."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from fractions import Fraction
from typing import Literal

from mpmath import libmp

from symbayes.model.family import Dist
from symbayes.model.parts import outermost, swapped
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import entry
from symbayes.model.terms import Div, Mul, Neg, Num, Relation, Term, Vec, equals, term, whole_value
from symbayes.numeric import Point
from symbayes.verification.verdicts.trial import Trial

Fit = Literal["exact", "rounded", "possible", "wrong"]
"""How a pair of values agree. It is "possible" that several roundings together explain a gap."""
_MANTISSA = re.compile(r"-?(\d*)[.,]?(\d*)")
_FEWEST_TO_CUT = 3
_FITS: tuple[Fit, ...] = ("exact", "rounded", "possible", "wrong")


@dataclass(frozen=True)
class Decimal:
    """A numeral with `figures` significant digits, the last of which is worth `unit`."""

    numeral: Num
    unit: Fraction
    figures: int
    alone: bool

    @property
    def ends(self) -> tuple[Fraction, Fraction]:
        """The least value that rounds to it, and the least that is too large to be written so."""
        unit = self.unit if self.numeral.value >= 0 else -self.unit
        return self.numeral.value - unit / 2, self.numeral.value + unit / (1 if self.cut else 2)

    @property
    def keeps_tie(self) -> bool:
        """Whether a value half a unit beyond is rounded back to it, as 0.125 is to an even 0.12."""
        return not self.cut and self.numeral.value / self.unit % 2 == 0

    @property
    def cut(self) -> bool:
        """Whether the digits after these may have been left off, as in 0.666 or 0.6…"""
        return self.figures >= _FEWEST_TO_CUT or (self.numeral.text or "").endswith("...")


def decimals(relation: Relation) -> list[Decimal]:
    """The numerals that may have been rounded. Those that a quantity is asked at are exact."""
    found = []
    sides = _as_typed(relation)
    if relation.op == "=" and all(isinstance(side, Num) and side.text for side in sides):
        sides = sides[1:]  # 0.45 = 0.5 rounds, but 0.5 = 0.45 invents a digit.
    for side in sides:
        alone = [_numeral(part) for part in _entries(side)]
        typed = [numeral for numeral in dict.fromkeys(_outside_quantities(side)) if numeral.text]
        found += [_decimal(numeral, numeral in alone) for numeral in typed]
    return found


def _as_typed(relation: Relation) -> list[Term]:
    """The sides. After ≈ a whole number is rounded too, and its last zeros may be no digits."""

    def typed(part: Term) -> Term:
        if isinstance(part, Vec | Dist | Neg):
            return part.map(typed)
        if isinstance(part, Num) and not part.text and whole_value(part):
            return Num(part.value, str(part.value).rstrip("0"))
        return part

    return [typed(side) if relation.op == "≈" else side for side in (relation.left, relation.right)]


def _decimal(numeral: Num, alone: bool) -> Decimal:
    written = _MANTISSA.match(numeral.text or "")
    assert written
    digits = int(written[1] + written[2] or 0)
    unit = abs(numeral.value) / digits if digits else Fraction(1, 10 ** len(written[2]))
    return Decimal(numeral, unit, len(str(digits)), alone)


def _entries(side: Term) -> tuple[Term, ...]:
    if isinstance(side, Vec | Dist):
        return tuple([part for child in side.children() for part in _entries(child)])
    return (side,)


def _numeral(part: Term) -> Num | None:
    """The numeral in −0.25, in 2.5 × 10⁻³, in 25% or in the 0.5² that gives a deviation."""
    if isinstance(part, Neg):
        return _numeral(part.arg)
    if isinstance(part, Num):
        return part
    first, *rest = part.children() or [part]
    scaled = isinstance(part, Mul | Div) and all(map(_is_power_of_ten, rest))
    return _numeral(first) if scaled or part == first**2 else None


def _is_power_of_ten(part: Term) -> bool:
    return part == term(100) or part.children()[:1] == [term(10)]


def _outside_quantities(part: Term) -> list[Num]:
    return [x for x in outermost(part, Num, *QUANTITIES) if isinstance(x, Num)]


def fit(trial: Trial, conditions: tuple[Term, ...], point: Point) -> Fit:
    """The worst agreement between the entries of the two sides, or the parameters of two laws."""
    written = decimals(trial.relation)
    fits = [_Gap(trial, conditions, point, pair).fit(written) for pair in _scalars(trial)]
    return max(fits, key=_FITS.index, default="possible")


def corrections(trial: Trial) -> Iterator[tuple[Decimal, int]]:
    """Each wrong decimal that stands alone, with the true value in units of its last place."""
    written = [decimal for decimal in decimals(trial.relation) if decimal.alone]
    for pair in _scalars(trial) if written else ():
        own = [d for d in written if d.numeral in _outside_quantities(pair)]
        gap = _Gap(trial, (), {}, pair)
        if own and gap.fit(written) == "wrong":
            yield own[-1], round(gap.root(own[-1]) / own[-1].unit)


def respelt(typed: str, units: int) -> str:
    """The numeral with other digits, and with its point, exponent or per cent sign as they were."""
    mantissa = _MANTISSA.match(typed)
    assert mantissa
    places = len(mantissa[2])
    if not places and not typed[mantissa.end() :]:
        return str(units * 10 ** (len(typed) - len(typed.rstrip("0"))))
    digits = str(abs(units)).rjust(places + 1, "0")
    pointed = f"{digits[:-places]}.{digits[-places:]}" if places else digits
    return "-" * (units < 0) + pointed + typed[mantissa.end() :]


def _scalars(trial: Trial) -> list[Relation]:
    """A side with decimals is kept as it was typed, and any other is taken in closed form."""
    sides = [
        own if any(numeral.text for numeral in _outside_quantities(own)) else _untyped(reduced)
        for own, reduced in zip(_as_typed(trial.relation), trial.reduced.children(), strict=False)
    ]
    return [replace(pair, op="≈" if trial.relation.op == "≈" else "=") for pair in _pairs(*sides)]


def _untyped(part: Term) -> Term:
    return Num(part.value) if isinstance(part, Num) else part.map(_untyped)


def _pairs(left: Term, right: Term) -> list[Relation]:
    """The scalars that have to agree. There are none if a law is not known by its parameters."""
    if isinstance(left, Dist) and isinstance(right, Dist) and left.family == right.family:
        return [
            p for one, other in zip(left.args, right.args, strict=True) for p in _pairs(one, other)
        ]
    if isinstance(left, Dist) or isinstance(right, Dist):
        return []
    sizes = {len(side.items) for side in (left, right) if isinstance(side, Vec)}
    if len(sizes) != 1:
        return [equals(left, right)]
    places = map(term, range(1, sizes.pop() + 1))
    return [equals(entry(left, place), entry(right, place)) for place in places]


@dataclass(frozen=True)
class _Gap:
    """The left side less the right, as the decimals in them are varied."""

    trial: Trial
    conditions: tuple[Term, ...]
    point: Point
    pair: Relation

    def fit(self, written: list[Decimal]) -> Fit:
        written = [d for d in written if d.numeral in _outside_quantities(self.pair)]
        digits = 30 + max((d.figures for d in written), default=0)
        gap = self._at(self.pair, digits)
        if not gap:
            return "exact"
        slack, possible = Fraction(0), False
        for decimal in (d for d in written if d.alone or d.figures > 1):
            low, high = [
                self._at(_with(self.pair, decimal.numeral, x), digits) for x in decimal.ends
            ]
            if _changes_sign(low, high, keeps_tie=decimal.keeps_tie):
                if decimal.alone or (decimal.figures > 2 and len(written) == 1):
                    return "rounded"
                possible = True
            slack += max([Fraction(0), *((gap - end) / gap for end in (low, high))])
        if possible or slack > 1:
            return "rounded" if self.pair.op == "≈" else "possible"
        return "wrong"

    def root(self, decimal: Decimal) -> Fraction:
        """The value of the decimal that closes the gap, by the secant method."""
        old, new = decimal.numeral.value, decimal.ends[1]
        gaps = [self._at(_with(self.pair, decimal.numeral, x), 30) for x in (old, new)]
        for _ in range(12):
            if gaps[1] == 0 or gaps[0] == gaps[1] or abs(new - old) < decimal.unit / 10**6:
                break
            old, new = new, new - gaps[1] * (new - old) / (gaps[1] - gaps[0])
            gaps = [gaps[1], self._at(_with(self.pair, decimal.numeral, new), 30)]
        return new

    def _at(self, pair: Term, digits: int) -> Fraction:
        assert isinstance(pair, Relation)
        found = self.trial.compare(pair, self.conditions, self.point, digits)
        if found.holds:
            return Fraction(0)
        if isinstance(found.left, tuple) or isinstance(found.right, tuple):
            return Fraction(1)
        sign, mantissa, exponent, _ = libmp.mpf_sub(found.left._mpf_, found.right._mpf_, 64)
        scale = Fraction(2) ** max(-100_000, min(int(exponent), 100_000))
        return (-1 if sign else 1) * (int(mantissa) or 1) * scale


def _changes_sign(low: Fraction, high: Fraction, *, keeps_tie: bool) -> bool:
    """Whether a gap is 0 somewhere between the two ends of what a decimal is rounded from."""
    return not low or low * high < 0 or (not high and keeps_tie)


def _with(term: Term, numeral: Num, value: Fraction) -> Term:
    kept = {part: part for part in outermost(term, *QUANTITIES)}
    return swapped(term, {**kept, numeral: Num(value)})
