"""The incomplete beta and gamma functions, by continued fractions that keep small tails."""

from collections.abc import Callable, Iterator
from itertools import count, islice

from gmpy2 import mpz
from mpmath.libmp import from_man_exp, to_fixed

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Ball,
    Number,
    ball,
    finite,
    order,
    raw,
    sign,
    size,
)
from symbayes.numeric.arithmetic.elementary import exp, power
from symbayes.numeric.arithmetic.special import beta, gamma
from symbayes.numeric.arithmetic.work import Undefined, current

_MOST_LEVELS = 6000
_Levels = Callable[..., Iterator[int]]


class Slow(CannotEvaluate):
    """The continued fraction needs too many levels, as it does near the peak for huge shapes."""


def _fraction(levels: _Levels, *args: Number) -> Number:
    """1/(1 + d₁/(1 + d₂/(1 + …))), in fixed point with `one` for 1.

    Numerators and denominators are kept apart, because at whole arguments one of them can be 0.
    """
    prec = current().prec
    reach = max(min(abs(size(x)), prec) for x in args if x != 0)
    places = prec + 2 * reach + 48
    one = mpz(1) << places
    fixed = [
        to_fixed(raw(x), places) if type(x) is Ball else (x.numerator << places) // x.denominator
        for x in args
    ]
    top, top_before, bottom, bottom_before, value = one, 0, one, one, 0
    for level, step in enumerate(islice(levels(one, *fixed), _MOST_LEVELS + 8 * places)):
        top, top_before = top + (step * top_before >> places), top
        bottom, bottom_before = bottom + (step * bottom_before >> places), bottom
        shift = places - max(abs(bottom), abs(bottom_before)).bit_length()
        if not -64 < shift < 8:
            top, top_before, bottom, bottom_before = (
                x << shift if shift > 0 else x >> -shift
                for x in (top, top_before, bottom, bottom_before)
            )
        if level % 8 == 7 and bottom:
            tick()
            before, value = value, (top << places) // bottom
            if abs(value - before) < abs(value) >> (prec + 16):
                bits = min((x.bits for x in args if type(x) is Ball), default=prec)
                lost = max(0, value.bit_length() - places)
                return Ball(from_man_exp(value, -places, prec), max(bits - lost, 6))
    raise Slow("a continued fraction converges too slowly")


def _beta_levels(one: int, x: int, a: int, b: int) -> Iterator[int]:
    yield -(a + b) * x // (a + one)
    for m in count(one, one):
        yield m * (b - m) * x // ((a + 2 * m - one) * (a + 2 * m))
        yield -(a + m) * (a + b + m) * x // ((a + 2 * m) * (a + 2 * m + one))


def _lower_gamma_levels(one: int, x: int, a: int) -> Iterator[int]:
    yield -x * one // (a + one)
    for m in count(one, one):
        yield m * x * one // ((a + 2 * m - one) * (a + 2 * m))
        yield -(a + m) * x * one // ((a + 2 * m) * (a + 2 * m + one))


def _upper_gamma_levels(one: int, inverse: int, a: int) -> Iterator[int]:
    """Legendre's fraction in its even form, with denominators x + 2m + 1 − a scaled to 1."""
    for m in count(one, one):
        before = one + (2 * m - one - a) * inverse // one
        after = one + (2 * m + one - a) * inverse // one
        yield -m * (m - a) * inverse * inverse // (before * after * one)


def beta_tail(x: Number, rest: Number, a: Number, b: Number) -> Number:
    """∫₀ˣ tᵃ⁻¹(1 − t)ᵇ⁻¹ dt, where `rest` is 1 − x."""
    if min(sign(x), sign(rest)) < 0 or sign(a) <= 0:
        raise Undefined("the incomplete beta function needs 0 ≤ x ≤ 1 and a > 0")
    if sign(x) == 0:
        return NIL
    if sign(b) > 0 and order(x * (b + 1), rest * (a + 1)) > 0:
        return beta(a, b) - beta_tail(rest, x, b, a)
    return power(x, a) * power(rest, b) / a * _fraction(_beta_levels, x, a, b)


def lower_gamma(a: Number, x: Number) -> Number:
    if sign(x) < 0 or sign(a) <= 0:
        raise Undefined("the lower incomplete gamma function needs a > 0 and x ≥ 0")
    if sign(x) == 0:
        return NIL
    if _far(a, x):
        return gamma(a) - upper_gamma(a, x)
    return power(x, a) * exp(-x) / a * _fraction(_lower_gamma_levels, x, a)


def upper_gamma(a: Number, x: Number) -> Number:
    if not finite(x):
        return NIL
    if sign(x) < 0:
        raise Undefined("the upper incomplete gamma function needs x ≥ 0")
    if sign(a) > 0 and not _far(a, x):
        return gamma(a) - lower_gamma(a, x)
    front = power(x, a) * exp(-x) / (x + 1 - a)
    return front * _fraction(_upper_gamma_levels, UNIT / ball(x), a)


def _far(a: Number, x: Number) -> bool:
    return order(x, a + 8) > 0
