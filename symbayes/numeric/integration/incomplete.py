"""The incomplete beta and gamma functions, with the relative accuracy of the smaller tail.

Arb sums their series. Where those are too long, as near the peak at huge shapes, quadrature takes
over: Arb's own `beta_lower` and `gamma_lower` can fail there, or run for minutes.
"""

import math
from collections.abc import Callable

from flint import arb

from symbayes.budget import tick
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    as_arb,
    ball,
    finite,
    from_arb,
    order,
    sharp,
    sign,
    size,
)
from symbayes.numeric.arithmetic.special import beta, gamma, series
from symbayes.numeric.arithmetic.work import Undefined, at_precision, current
from symbayes.numeric.formulas.forms import Value, Var
from symbayes.numeric.formulas.functions import Function
from symbayes.numeric.formulas.operations import exp, mul, power, sub
from symbayes.numeric.integration.spans import over_span

_MOST_TERMS = 60_000


def _beta_tail(x: Number, rest: Number, a: Number, b: Number) -> Number:
    """∫₀ˣ tᵃ⁻¹(1 − t)ᵇ⁻¹ dt, where `rest` is 1 − x."""
    if min(sign(x), sign(rest)) < 0 or sign(a) <= 0:
        raise Undefined("the incomplete beta function needs 0 ≤ x ≤ 1 and a > 0")
    if sign(x) == 0:
        return NIL
    if sign(b) > 0 and order(x * (b + 1), rest * (a + 1)) > 0:
        return beta(a, b) - _beta_tail(rest, x, b, a)
    if (found := _beta_series(x, rest, a, b)) is not None:
        return found
    other = _beta_series(rest, x, b, a) if sign(b) > 0 else None
    if other is not None and _is_accurate(found := beta(a, b) - other):
        return found
    t = Var(NIL, UNIT)
    return over_span(_beta_kernel(t, sub(UNIT, t), a, b), t, NIL, x)


def _beta_series(x: Number, rest: Number, a: Number, b: Number) -> Number:
    terms = _length(lambda k: float(x) * float((a + b + k) / (a + 1 + k)), float(x))
    # Arb bounds the rest by pairing a + b with a + 1, and 1 with the factorial.
    found = series([a + b, UNIT], [a + 1], x, terms) if terms else arb.nan()
    return power(x, a) * power(rest, b) / a * Ball(found) if found.is_finite() else None


def _lower_gamma(a: Number, x: Number) -> Number:
    if sign(x) < 0 or sign(a) <= 0:
        raise Undefined("the lower incomplete gamma function needs a > 0 and x ≥ 0")
    if sign(x) == 0:
        return NIL
    if _is_far(a, x):
        return gamma(a) - _upper_gamma(a, x)
    if terms := _length(lambda k: float(x / (a + 1 + k)), 0):
        return power(x, a) * exp(-x) / a * _gamma_series(as_arb(a), as_arb(x), terms)
    return _gamma_by_quadrature(a, NIL, x)


def _gamma_series(a: arb, x: arb, terms: int) -> Number:
    """Σ xᵏ/((a + 1) ⋯ (a + k)), whose rest is less than a geometric series."""
    total = arb(0, (1 / (1 - x / (a + terms + 1))).abs_upper())
    for k in range(terms, 0, -1):
        total = 1 + total * x / (a + k)
    return from_arb(total)


def _upper_gamma(a: Number, x: Number) -> Number:
    if not finite(x):
        return NIL
    if sign(x) < 0 or max(sign(x), sign(a)) <= 0:
        raise Undefined("the upper incomplete gamma function needs x > 0, or x = 0 and a > 0")
    if sign(a) > 0 and not _is_far(a, x):
        return gamma(a) - _lower_gamma(a, x)
    # Arb's series cancel, so they start from an exact x, and the slope bounds what that changes.
    centre, work = sharp(x), current()
    for prec in (work.prec, 3 * work.prec) if size(a) < 44 or order(x, 2 * a) > 0 else ():
        with at_precision(work.goal, prec):
            found = Ball(as_arb(centre).gamma_upper(as_arb(a)))
        if _is_accurate(found):
            return found + (centre - x) * _gamma_kernel(a, x)
    return _gamma_by_quadrature(a, x, INFINITY)


def _is_far(a: Number, x: Number) -> bool:
    return order(x, a + 8) > 0


def _gamma_by_quadrature(a: Number, low: Number, high: Number) -> Number:
    t = Var(NIL)
    return over_span(_gamma_kernel(a, t), t, low, high)


def _length(ratio: Callable[[int], float], last: float) -> int | None:
    """How many terms a series needs, from the monotone `ratio` of one to the next and its limit."""
    prec, terms, bits = current().prec, 0, 0.0
    while terms < _MOST_TERMS + 4 * prec:
        stride = max(8, terms // 4)
        bits -= stride * math.log2(max(abs(ratio(terms + stride // 2)), last, 1e-300))
        terms += stride
        if bits > prec + 16:
            tick(1 + terms // 64)
            return terms
    return None


def _is_accurate(x: Number) -> bool:
    return x != 0 and ball(x).bits > (current().goal + current().prec) // 2


def _beta_kernel(x: Value, rest: Value, a: Value, b: Value) -> Value:
    return mul(power(x, sub(a, UNIT)), power(rest, sub(b, UNIT)))


def _gamma_kernel(a: Value, x: Value) -> Value:
    return mul(power(x, sub(a, UNIT)), exp(mul(-UNIT, x)))


beta_tail = Function(_beta_tail, _beta_kernel, monotone=True, variable=0, twin=1)
lower_gamma = Function(_lower_gamma, _gamma_kernel, monotone=True)
upper_gamma = Function(_upper_gamma, lambda a, x: mul(-UNIT, _gamma_kernel(a, x)), monotone=True)
