"""Numbers: exact rationals, infinities, and Arb's balls, which are sure to hold the true value."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, TypeAlias

from flint import arb, ctx, fmpq
from gmpy2 import mpq, mpz
from mpmath.libmp import from_man_exp, to_str

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.work import Coarse, Undefined, current

Number: TypeAlias = Any
"""An `mpq`, a `Ball` or an `Infinity`."""
Raw: TypeAlias = tuple[int, int, int, int]
"""An mpmath float: sign, mantissa, exponent, and the bits of the mantissa."""

Q = mpq
NIL, UNIT, HALF = Q(0), Q(1), Q(1, 2)
_FEWEST_BITS = 6
"""A ball with fewer right bits than this counts as one around 0."""


class Ball:
    """An `arb` that mixes with rationals, and can be part of a dictionary's key."""

    __slots__ = ("arb",)

    def __init__(self, value: arb) -> None:
        self.arb = value

    @property
    def bits(self) -> int:
        """How many leading bits are right, or 0 if the number cannot be told from 0."""
        bits: int = self.arb.rel_accuracy_bits()
        return 0 if bits < _FEWEST_BITS else min(bits, ctx.prec)

    def __add__(self, other: Number) -> Number:
        if type(other) is Infinity:
            return NotImplemented
        if type(other) is not Ball and not other:
            return self
        x, y, work = self.arb, as_arb(other), current()
        gap = abs(_log2(x) - _log2(y))
        if gap > work.absorbed and self.bits and not vanishes(other):
            work.absorbed = gap
        total = x + y
        return NIL if total.is_zero() else Ball(total)

    def __mul__(self, other: Number) -> Number:
        if type(other) is Ball:
            return Ball(self.arb * other.arb)
        if type(other) is Infinity:
            return NotImplemented
        return self if other == 1 else Ball(self.arb * as_arb(other)) if other else NIL

    def __truediv__(self, other: Number) -> Number:
        if type(other) is Infinity:
            return NIL
        if not sign(other):
            raise Undefined("a denominator is 0")
        return Ball(self.arb / as_arb(other))

    def __rtruediv__(self, other: Number) -> Number:
        return ball(UNIT) / self * other

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Ball:
        return Ball(self.arb.neg(exact=True))

    def __abs__(self) -> Ball:
        return -self if self.arb < 0 else self

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __eq__(self, other: object) -> bool:
        """Whether the two are the same approximation. `order` compares the numbers."""
        return (
            type(other) is Ball
            and bool(self.arb.mid() == other.arb.mid())
            and bool(self.arb.rad() == other.arb.rad())
        )

    def __hash__(self) -> int:
        return hash(float(self.arb))

    def __float__(self) -> float:
        return float(self.arb) if self.bits else 0.0

    def __repr__(self) -> str:
        return str(to_str(as_mpmath(self.arb), 8)) if self.bits else f"±2^{size(self)}"


@dataclass(frozen=True)
class Infinity:
    direction: int

    def __add__(self, other: Number) -> Infinity:
        if other == -self:
            raise Undefined("∞ − ∞ has no value")
        return self

    def __mul__(self, other: Number) -> Infinity:
        if not sign(other):
            raise Undefined("0 · ∞ has no value")
        return Infinity(self.direction * sign(other))

    __radd__ = __add__
    __rmul__ = __truediv__ = __mul__

    def __neg__(self) -> Infinity:
        return Infinity(-self.direction)

    def __abs__(self) -> Infinity:
        return Infinity(1)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __float__(self) -> float:
        return self.direction * float("inf")

    def __repr__(self) -> str:
        return "∞" if self.direction > 0 else "−∞"


INFINITY = Infinity(1)


def as_arb(x: Number) -> arb:
    if type(x) is Ball:
        return x.arb
    if type(x) is Infinity:
        raise CannotEvaluate("∞ stands where a finite number is needed")
    return arb(fmpq(int(x.numerator), int(x.denominator)))


def from_arb(x: arb) -> Number:
    """What one of Arb's functions gave, which is no number if its argument was too coarse."""
    if not x.is_finite():
        raise Coarse("a number is too large, or too near a pole, for its digits to be known")
    return NIL if x.is_zero() else Ball(x)


def as_mpmath(x: arb) -> Raw:
    """The centre of a ball."""
    mantissa, exponent = x.mid().man_exp()
    return from_man_exp(int(mantissa), int(exponent))  # type: ignore[no-any-return]


def from_mpmath(x: Raw) -> arb:
    return arb((-int(x[1]) if x[0] else int(x[1]), int(x[2])))


def ball(x: Number) -> Ball:
    return x if type(x) is Ball else Ball(as_arb(x))


def blur(error: int) -> Ball:
    """A number of which it is only known that it is no larger than 2^error."""
    return Ball(arb(0, (1, error)))


def widened(x: Number, error: int) -> Ball:
    """x ± 2^error."""
    return Ball(as_arb(x) + blur(error).arb)


def sharp(x: Number) -> Number:
    """The centre of a ball, as a point that is chosen and so has no error."""
    return x if type(x) is not Ball else Ball(x.arb.mid()) if x.bits else NIL


def exactly(x: Number) -> Number:
    """The centre of a ball, as a rational."""
    if type(x) is not Ball:
        return x
    mantissa, exponent = x.arb.mid().man_exp()
    return mpz(int(mantissa)) * Q(2) ** int(exponent)


def vanishes(x: Number) -> bool:
    """Whether x is 0, or cannot be told from it."""
    return bool(x.arb.rel_accuracy_bits() < _FEWEST_BITS if type(x) is Ball else x == 0)


def sign(x: Number) -> int:
    """−1, 0 or 1. A ball around 0 counts as 0, and the guess is noted."""
    if type(x) is Ball:
        if not vanishes(x):
            return -1 if x.arb < 0 else 1
        current().guessed = True
        return 0
    if type(x) is Infinity:
        return x.direction
    return 1 if x > 0 else -1 if x < 0 else 0


def order(x: Number, y: Number) -> int:
    """The sign of x − y, with equal infinities equal."""
    if x == y:
        return 0
    work = current()
    absorbed, gap = work.absorbed, x - y
    work.absorbed = absorbed  # What this difference rounds away does not change its sign.
    return sign(gap)


def within(x: Number, low: Number, high: Number) -> bool:
    """Whether low ≤ x ≤ high."""
    return order(low, x) <= 0 <= order(high, x)


def size(x: Number) -> int:
    """log₂|x| to within a bit or two. For a ball around 0, it is the most that this can be."""
    if type(x) is Ball:
        return _log2(x.arb.abs_upper())
    return int(x.numerator.bit_length() - x.denominator.bit_length() + 1)


def _log2(x: arb) -> int:
    """That of the centre, rounded up."""
    if 1e-300 < abs(near := float(x)) < 1e300:
        return math.frexp(near)[1]
    mantissa, exponent = x.mid().man_exp()
    return int(exponent + mantissa.bit_length())


def is_whole(x: Any) -> bool:
    """Whether x is exactly an integer."""
    return type(x) is Q and x.denominator == 1


def finite(x: Any) -> bool:
    return type(x) is not Infinity


def divide(top: Number, bottom: Number) -> Number:
    if not sign(bottom):
        raise Undefined("a denominator is 0")
    if finite(bottom):
        return top / bottom
    if finite(top):
        return NIL
    raise Undefined("∞/∞ has no value")


def show(x: Number) -> str:
    """A number for a message."""
    return str(x) if type(x) is Q and len(str(x)) < 12 else repr(ball(x) if finite(x) else x)
