"""Exponentials, logarithms, powers and rounding, on real numbers only."""

from flint import arb
from gmpy2 import iroot

from symbayes.numeric.arithmetic.balls import (
    HALF,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    as_arb,
    exactly,
    finite,
    from_arb,
    is_whole,
    order,
    sign,
    size,
    vanishes,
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
    magnitude = size(x)
    if magnitude >= LARGEST_EXPONENT and sign(x) > 0:
        raise Coarse("a number is too large to hold")
    found = from_arb(as_arb(x).exp())
    if not vanishes(found):
        notice(0 if vanishes(x) else -magnitude)
    elif as_arb(x) < 0:
        notice(magnitude + current().goal)
    else:
        raise Coarse("an exponent is too large for its digits to be known")
    return found


def log(x: Number) -> Number:
    if sign(x) <= 0:
        raise Undefined(f"the logarithm of {'a negative number' if sign(x) else 0} has no value")
    if not finite(x):
        return x
    if x == 1:
        return NIL
    # An exact number near 1 is rounded only after the 1 is taken away.
    return log1p(x - 1) if type(x) is Q and size(x - 1) < -8 else from_arb(as_arb(x).log())


def log1p(x: Number) -> Number:
    """log(1 + x), with the relative accuracy of x."""
    return from_arb(as_arb(x).log1p())


def power(base: Number, exponent: Number) -> Number:
    if exponent == 1:
        return base
    if exponent == 0 or base == 1:
        return UNIT
    if not (finite(base) and finite(exponent)):
        return exp(exponent * log(base))
    if vanishes(base):
        return _power_of_zero(base, exponent)
    if type(base) is Q and type(exponent) is Q and (exact := _exact_power(base, exponent)):
        return exact
    if is_whole(exponent) and size(exponent) < 10:
        return from_arb(as_arb(base) ** int(exponent))
    if sign(base) < 0:
        whole = as_whole(exponent)
        if whole is None:
            raise Undefined("a negative number has no fractional power")
        return power(-base, Q(whole)) * (-1 if whole % 2 else 1)
    return from_arb(as_arb(base).sqrt()) if exponent == HALF else exp(exponent * log(base))


def _power_of_zero(base: Number, exponent: Number) -> Number:
    """A power of 0, or of a ball around it."""
    if sign(exponent) > 0:
        return base and Ball(arb(0, (base.arb.abs_upper() ** as_arb(exponent)).abs_upper()))
    sign(base)  # It notes that the ball is taken for 0.
    if sign(exponent) == 0:
        return UNIT
    raise Undefined("a denominator is 0")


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
    if size(x) > current().prec or x.arb.rad() > 2**-8:
        raise Coarse("a number is too large to be rounded")
    below = NIL if vanishes(x) else exactly(Ball(x.arb.mid().floor()))
    sign(x - below)
    return below + 1 if order(x, below + 1) == 0 else below


def as_whole(x: Number) -> int | None:
    """The integer that x is, or cannot be told from."""
    if not finite(x):
        return None
    below = floor(x)
    return int(below) if order(x, below) == 0 else None
