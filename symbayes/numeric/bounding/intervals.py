"""Intervals by their two ends. A ball as wide as [10⁻²⁰, 1] would lose its sign."""

from __future__ import annotations

from flint import arb, arb_poly

UNKNOWN = arb.nan()


class Interval:
    """The numbers from `low` to `high`. An end that is not finite is no bound on that side."""

    __slots__ = ("high", "low")

    def __init__(self, low: arb, high: arb) -> None:
        self.low, self.high = low, high

    @property
    def sign(self) -> int:
        """The sign of all its numbers, or 0 if they may differ."""
        return 1 if self.low > 0 else -1 if self.high < 0 else 0

    @property
    def width(self) -> arb:
        return self.high - self.low

    @property
    def magnitude(self) -> arb:
        return self.low.abs_upper().max(self.high.abs_upper())

    def __add__(self, other: Interval) -> Interval:
        return Interval(self.low + other.low, self.high + other.high)

    def __sub__(self, other: Interval) -> Interval:
        return Interval(self.low - other.high, self.high - other.low)

    def __mul__(self, other: Interval) -> Interval:
        a, b = self.low * other.low, self.low * other.high
        c, d = self.high * other.low, self.high * other.high
        return Interval(a.min(b).min(c.min(d)), a.max(b).max(c.max(d)))

    def __truediv__(self, other: Interval) -> Interval:
        return self * Interval(1 / other.high, 1 / other.low) if other.sign else EVERYTHING

    def __and__(self, other: Interval) -> Interval:
        """The tighter end on each side, of two intervals that hold the same number."""
        low = other.low if other.low > self.low or not self.low.is_finite() else self.low
        high = other.high if other.high < self.high or not self.high.is_finite() else self.high
        return Interval(low, high)

    def scaled(self, factor: arb | int) -> Interval:
        if factor > 0:
            return Interval(self.low * factor, self.high * factor)
        if factor < 0:
            return Interval(self.high * factor, self.low * factor)
        return self * point(arb(factor))

    def exp(self, sign: int = 1) -> Interval:
        """sign · exp, where a sign of 0 stands for either."""
        high = self.high.upper().exp()
        low = self.low.lower().exp() if self.low.is_finite() else arb(0)
        return Interval(low, high).scaled(sign) if sign else Interval(-high, high)

    def log(self) -> Interval:
        """The logarithm of the absolute value."""
        if not self.sign:
            return Interval(UNKNOWN, self.magnitude.log())
        positive = self.scaled(self.sign)
        return Interval(positive.low.log(), positive.high.log())


def point(x: arb) -> Interval:
    return Interval(x, x)


def spanning(x: arb, y: arb) -> Interval:
    return Interval(x.min(y), x.max(y))


def of_ball(x: arb) -> Interval:
    return Interval(x.lower(), x.upper())


EVERYTHING, ZERO, ONE = point(UNKNOWN), point(arb(0)), point(arb(1))


def of_polynomial(polynomial: arb_poly, x: Interval) -> tuple[Interval, Interval]:
    """Its values and those of its derivative. They are exact wherever it is monotone."""
    ends = spanning(polynomial(x.low), polynomial(x.high))
    if polynomial.degree() < 2:
        return ends, point(polynomial[1])
    slope = of_polynomial(polynomial.derivative(), x)[0]
    if slope.sign:
        return ends, slope
    if polynomial.degree() == 2 and not polynomial[2].contains(0):
        vertex = polynomial[0] - polynomial[1] * polynomial[1] / (4 * polynomial[2])
        return Interval(ends.low.min(vertex), ends.high.max(vertex)), slope
    middle = ((x.low + x.high) / 2).mid()
    return point(polynomial(middle)) + slope * (x - point(middle)), slope
