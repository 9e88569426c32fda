"""Exponentials, logarithms, powers and rounding, on real numbers only."""

from gmpy2 import iroot
from mpmath.libmp import mpf_exp, mpf_floor, mpf_log, mpf_pow_int, mpf_sqrt, to_int

from symbayes.numeric.arithmetic.balls import (
    HALF,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    ball,
    blur,
    exactly,
    finite,
    is_whole,
    order,
    sign,
    size,
    vanishes,
    within,
)
from symbayes.numeric.arithmetic.work import Coarse, Undefined, current, notice

LARGEST_EXPONENT = 4096
"""exp(x) is refused when x itself has more bits than this before the point."""
_EXACT_BITS = 20_000


def exp(x: Number) -> Number:
    if not finite(x):
        return x if sign(x) > 0 else NIL
    if x == 0:
        return UNIT
    work, x = current(), ball(x)
    if x.error < -6 and x.size < LARGEST_EXPONENT:
        if x.bits:
            notice(-x.size)
            return Ball(mpf_exp(x.raw, work.prec, "n"), min(-x.error, work.prec))
        return UNIT + x
    if x.bits and x.raw[0]:
        notice(x.size + work.goal)
        return blur(-(1 << max(0, min(x.size, LARGEST_EXPONENT) - 1)))
    if x.size >= LARGEST_EXPONENT:
        raise Coarse("a number is too large to hold")
    raise Coarse("an exponent is too large for its digits to be known")


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Undefined(f"the logarithm of {'a negative number' if sign(x) else 0} has no value")
    if not finite(x):
        return x
    if x == 1:
        return NIL
    prec = current().prec
    if type(x) is Q and size(x - 1) < -8:
        # An exact number near 1 is rounded only after enough places to keep x − 1.
        wide = prec - size(x - 1)
        near = (x.numerator << wide) // x.denominator
        return Ball(mpf_log((0, near | 1, -wide, near.bit_length()), prec, "n"), prec - 2)
    x = ball(x)
    return within(mpf_log(x.raw, prec, "n"), -x.bits)


def log1p(x: Number) -> Number:
    """log(1 + x), with the relative accuracy of x."""
    if vanishes(x) or size(x) < -current().prec:
        return x
    return log(1 + exactly(x)) * (x / exactly(x))


def power(base: Number, exponent: Number) -> Number:
    if exponent == 1:
        return base
    if exponent == 0 or base == 1:
        return UNIT
    if not (finite(base) and finite(exponent)):
        return exp(exponent * log(base))
    if vanishes(base):
        if sign(exponent) > 0:
            return base if base == 0 else _small_power(base, exponent)
        sign(base)
        if sign(exponent) == 0:
            return UNIT
        raise Undefined("a denominator is 0")
    if type(base) is Q and type(exponent) is Q and (exact := _exact_power(base, exponent)):
        return exact
    prec = current().prec
    if is_whole(exponent) and size(exponent) < 10:
        base = ball(base)
        bits = base.bits - (size(exponent) - 1)
        raised = mpf_pow_int(base.raw, int(exponent), prec, "n")
        return within(raised, raised[2] + raised[3] - bits)
    if sign(base) < 0:
        whole = as_whole(exponent)
        if whole is None:
            raise Undefined("a negative number has no fractional power")
        return power(-base, Q(whole)) * (-1 if whole % 2 else 1)
    if exponent == HALF:
        return Ball(mpf_sqrt(ball(base).raw, prec, "n"), ball(base).bits)
    return exp(exponent * log(base))


def _small_power(base: Ball, exponent: Number) -> Ball:
    return blur(int(base.size * Q(min(float(exponent), 1e300))) + 1)


def _exact_power(base: Number, exponent: Number) -> Number:
    """The rational value if there is one of a modest size, or else None."""
    length = base.numerator.bit_length() + base.denominator.bit_length()
    if length * abs(exponent) > _EXACT_BITS and abs(exponent) > 2:
        return None
    if exponent.denominator == 1:
        return base**exponent.numerator
    if base < 0 or exponent.denominator > 4:
        return None
    top, whole_top = iroot(base.numerator, exponent.denominator)
    bottom, whole_bottom = iroot(base.denominator, exponent.denominator)
    return Q(top, bottom) ** exponent.numerator if whole_top and whole_bottom else None


def floor(x: Number) -> Number:
    if not finite(x):
        return x
    if type(x) is not Ball:
        return Q(x.numerator // x.denominator)
    if x.error > -8:
        raise Coarse("a number is too large to be rounded")
    below = Q(to_int(mpf_floor(x.raw))) if x.bits else NIL
    sign(x - below)
    return below + 1 if order(x, below + 1) == 0 else below


def as_whole(x: Number) -> int | None:
    """The integer that x is, or cannot be told from."""
    if not finite(x):
        return None
    below = floor(x)
    return int(below) if order(x, below) == 0 else None
