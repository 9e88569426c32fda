"""The incomplete beta and gamma functions, with the relative accuracy of the smaller tail.

Arb gives them where it can. Near the peak at huge shapes it may fail, and quadrature takes over.
"""

import math
from collections.abc import Callable

from flint import arb

from symbayes.budget import tick
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Number,
    as_arb,
    finite,
    from_arb,
    order,
    sharp,
    sign,
    size,
)
from symbayes.numeric.arithmetic.special import beta, gamma, series
from symbayes.numeric.arithmetic.work import Undefined, at_precision, current
from symbayes.numeric.formulas.forms import Var
from symbayes.numeric.formulas.functions import Function
from symbayes.numeric.formulas.operations import exp, mul, power, sub
from symbayes.numeric.integration.spans import over_span

_MOST_TERMS = 20_000


def _beta_tail(x: Number, rest: Number, a: Number, b: Number) -> Number:
    """∫₀ˣ tᵃ⁻¹(1 − t)ᵇ⁻¹ dt, where `rest` is 1 − x."""
    if min(sign(x), sign(rest)) < 0 or sign(a) <= 0:
        raise Undefined("the incomplete beta function needs 0 ≤ x ≤ 1 and a > 0")
    if sign(x) == 0:
        return NIL
    if sign(b) > 0 and order(x * (b + 1), rest * (a + 1)) > 0:
        return beta(a, b) - _beta_tail(rest, x, b, a)
    if terms := _length(lambda k: float(x * (a + b + k) / (a + 1 + k)), float(x)):
        return power(x, a) * power(rest, b) / a * from_arb(series([UNIT, a + b], [a + 1], x, terms))
    if size(a + abs(b)) < 40 and (found := _by_arb(arb.beta_lower, x, a, b)) is not None:
        return found
    t = Var(NIL, UNIT)
    return over_span(mul(power(t, a - 1), power(sub(UNIT, t), b - 1)), t, NIL, x)


def _lower_gamma(a: Number, x: Number) -> Number:
    if sign(x) < 0 or sign(a) <= 0:
        raise Undefined("the lower incomplete gamma function needs a > 0 and x ≥ 0")
    if sign(x) == 0:
        return NIL
    if _is_far(a, x):
        return gamma(a) - _upper_gamma(a, x)
    if terms := _length(lambda k: float(x / (a + 1 + k)), 0):
        return power(x, a) * exp(-x) / a * from_arb(series([UNIT], [a + 1], x, terms))
    return _gamma_by_quadrature(a, NIL, x)


def _upper_gamma(a: Number, x: Number) -> Number:
    if not finite(x):
        return NIL
    if sign(x) < 0 or max(sign(x), sign(a)) <= 0:
        raise Undefined("the upper incomplete gamma function needs x > 0, or x = 0 and a > 0")
    if sign(a) > 0 and not _is_far(a, x):
        return gamma(a) - _lower_gamma(a, x)
    # Arb's series cancel, so they start from an exact x, and the slope bounds what that changes.
    centre = sharp(x)
    found = _by_arb(arb.gamma_upper, centre, a)
    if found is None:
        return _gamma_by_quadrature(a, x, INFINITY)
    return found + (centre - x) * power(x, a - 1) * exp(-x)


def _is_far(a: Number, x: Number) -> bool:
    return order(x, a + 8) > 0


def _gamma_by_quadrature(a: Number, low: Number, high: Number) -> Number:
    t = Var(NIL)
    return over_span(mul(power(t, a - 1), exp(mul(-UNIT, t))), t, low, high)


def _length(ratio: Callable[[int], float], last: float) -> int | None:
    """How many terms a series needs, from the monotone `ratio` of one to the next and its limit."""
    prec, terms, bits = current().prec, 0, 0.0
    while terms < _MOST_TERMS + 4 * prec:
        stride = max(8, terms // 2)
        bits -= stride * math.log2(max(abs(ratio(terms + stride // 2)), last, 1e-300))
        terms += stride
        if bits > prec + 16:
            return terms
    return None


def _by_arb(function: Callable[..., arb], *args: Number) -> Number:
    """One of Arb's functions, with more precision if it cancels. None if that does not help."""
    work = current()
    for prec in (work.prec, 3 * work.prec):
        tick()
        with at_precision(work.goal, prec):
            found = function(*map(as_arb, args))
        if found.rel_accuracy_bits() > (work.goal + work.prec) // 2:
            return from_arb(found)
    return None


beta_tail = Function(_beta_tail, monotone=True)
lower_gamma = Function(_lower_gamma, monotone=True)
upper_gamma = Function(_upper_gamma, monotone=True)
