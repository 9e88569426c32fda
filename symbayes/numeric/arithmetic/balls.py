"""Numbers: exact rationals, infinities, and mpmath floats that know how many bits are right.

mpmath's low-level functions take their precision as an argument, so no context is shared. The
count of right bits is a first-order estimate, which the callers back with guard bits.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, TypeAlias

from gmpy2 import mpq
from mpmath.libmp import (
    fone,
    from_rational,
    fzero,
    mpf_abs,
    mpf_add,
    mpf_div,
    mpf_mul,
    mpf_neg,
    to_float,
    to_rational,
    to_str,
)

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.work import Undefined, current

Number: TypeAlias = Any
"""An `mpq`, a `Ball` or an `Infinity`."""
Raw: TypeAlias = tuple[int, int, int, int]
"""mpmath's (sign, mantissa, exponent, bits of the mantissa)."""

Q = mpq
NIL, UNIT, HALF = Q(0), Q(1), Q(1, 2)


class Ball:
    """`raw` with `bits` right bits. With none, it is any number no larger than `raw`, even 0."""

    __slots__ = ("bits", "raw")

    def __init__(self, raw: Raw, bits: int) -> None:
        self.raw = raw
        self.bits = bits

    @property
    def size(self) -> int:
        """log₂ of the absolute value, rounded up."""
        return self.raw[2] + self.raw[3]

    @property
    def error(self) -> int:
        """log₂ of the absolute error."""
        return self.raw[2] + self.raw[3] - self.bits

    def __add__(self, other: Number) -> Number:
        if type(other) is not Ball:
            if not isinstance(other, Q | int):
                return NotImplemented
            if not other:
                return self
            other = ball(other)
        work = current()
        x, y = self.raw, other.raw
        first, second = x[2] + x[3], y[2] + y[3]
        gap = abs(first - second)
        if gap > work.absorbed and self.bits and other.bits:
            work.absorbed = gap
        return within(mpf_add(x, y, work.prec, "n"), max(first - self.bits, second - other.bits))

    def __mul__(self, other: Number) -> Number:
        if type(other) is not Ball:
            if not isinstance(other, Q | int):
                return NotImplemented
            if not other:
                return NIL
            if other == 1:
                return self
            other = ball(other)
        return Ball(mpf_mul(self.raw, other.raw, current().prec, "n"), min(self.bits, other.bits))

    def __truediv__(self, other: Number) -> Number:
        if isinstance(other, Infinity):
            return NIL
        if not sign(other):
            raise Undefined("a denominator is 0")
        other = ball(other)
        return Ball(mpf_div(self.raw, other.raw, current().prec, "n"), min(self.bits, other.bits))

    def __rtruediv__(self, other: Number) -> Number:
        return ball(other) / self if other else NIL * (ball(UNIT) / self)

    __radd__ = __add__
    __rmul__ = __mul__

    def __neg__(self) -> Ball:
        return Ball(mpf_neg(self.raw), self.bits)

    def __abs__(self) -> Ball:
        return Ball(mpf_abs(self.raw), self.bits)

    def __sub__(self, other: Number) -> Number:
        return self + -other

    def __rsub__(self, other: Number) -> Number:
        return -self + other

    def __eq__(self, other: object) -> bool:
        """Whether the two are the same approximation. `sign` compares the numbers."""
        return type(other) is Ball and self.raw == other.raw and self.bits == other.bits

    def __hash__(self) -> int:
        return hash(self.raw)

    def __float__(self) -> float:
        return float(to_float(self.raw)) if self.bits else 0.0

    def __repr__(self) -> str:
        return str(to_str(self.raw, 8)) if self.bits else f"±2^{self.size}"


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


def blur(error: int) -> Ball:
    """A number of which it is only known that it is no larger than 2^error."""
    return Ball((0, fone[1], error - 1, 1), 0)


def within(raw: Raw, error: int) -> Ball:
    """`raw` ± 2^error."""
    bits = raw[2] + raw[3] - error
    if bits < 6 or not raw[1]:
        return blur(error + (max(bits, 0) if raw[1] else 0))
    return Ball(raw, min(bits, current().prec))


def ball(x: Number) -> Ball:
    """A finite number other than an exact 0, as a ball."""
    if type(x) is Ball:
        return x
    if type(x) is Infinity:
        raise CannotEvaluate("∞ stands where a finite number is needed")
    prec = current().prec
    return Ball(from_rational(x.numerator, x.denominator, prec, "n"), prec)


def raw(x: Number) -> Raw:
    return fzero if vanishes(x) else ball(x).raw


def sharp(x: Number) -> Number:
    """The centre of a ball, as a point that is chosen and so has no error."""
    return x if type(x) is not Ball else Ball(x.raw, current().prec) if x.bits else NIL


def exactly(x: Number) -> Number:
    """The centre of a ball, as a rational."""
    return Q(*to_rational(x.raw)) if type(x) is Ball else x


def widened(x: Number, error: int) -> Ball:
    """x ± 2^error."""
    return x + blur(error)  # type: ignore[no-any-return]


def vanishes(x: Number) -> bool:
    """Whether x is 0, or cannot be told from it."""
    return not x.bits if type(x) is Ball else x == 0


def sign(x: Number) -> int:
    """−1, 0 or 1. A ball around 0 counts as 0, and the guess is noted."""
    if type(x) is Ball:
        if x.bits:
            return -1 if x.raw[0] else 1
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


def size(x: Number) -> int:
    """log₂|x| to within a bit or two, for x ≠ 0."""
    if type(x) is Ball:
        return x.size
    return int(x.numerator.bit_length() - x.denominator.bit_length() + 1)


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
