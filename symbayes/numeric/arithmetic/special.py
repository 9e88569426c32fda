"""The special functions, on numbers. Each result says how many of its bits are right."""

import math
from collections.abc import Callable
from typing import Any

import gmpy2
from mpmath import MPContext
from mpmath.libmp import NoConvergence, mpf_gamma, mpf_loggamma, mpf_pi, mpf_psi, mpf_psi0

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    ball,
    blur,
    divide,
    finite,
    is_whole,
    order,
    raw,
    sign,
    size,
    vanishes,
    within,
)
from symbayes.numeric.arithmetic.elementary import LARGEST_EXPONENT, as_whole, exp, power
from symbayes.numeric.arithmetic.work import Coarse, Undefined, current, notice

_EXACT_FACTORIAL = 2000
_LONGEST_PRODUCT = 64


def pi() -> Ball:
    return Ball(mpf_pi(current().prec), current().prec)


def _pole(x: Number) -> bool:
    return sign(x) <= 0 and as_whole(x) is not None


def _off_pole(name: str, x: Number) -> Ball:
    if not finite(x) or _pole(x):
        raise Undefined(f"{name} has a pole at {x if finite(x) else 'infinity'}")
    if size(x) > LARGEST_EXPONENT:
        raise Coarse(f"the argument of {name} is too large")
    return ball(x)


def gamma(x: Number) -> Number:
    if is_whole(x) and 0 < x <= _EXACT_FACTORIAL:
        return Q(gmpy2.fac(int(x) - 1))
    if x == INFINITY:
        return x
    near = _off_pole("Γ", x)
    if sign(x) < 0:
        return pi() / (_sin_pi(x) * gamma(1 - x))
    if near.size > 20:
        logarithm = mpf_loggamma(near.raw, current().prec, "n")
        return exp(Ball(logarithm, near.bits))
    lost = max(near.size, 0) + max(near.size, 0).bit_length()
    if near.bits - lost < 6:
        raise Coarse("the argument of Γ is not known well enough")
    return Ball(mpf_gamma(near.raw, current().prec, "n"), near.bits - lost)


def _sin_pi(x: Number) -> Number:
    return by_mpmath("sinpi", x - 2 * (x // 2) if type(x) is Q else x)


def rising(x: Number, n: Number) -> Number:
    """Γ(x + n)/Γ(x), continued to where both have poles."""
    if is_whole(n) and abs(n) <= (_EXACT_FACTORIAL if type(x) is Q else _LONGEST_PRODUCT):
        if n < 0:
            return divide(UNIT, rising(x + n, -n))
        return math.prod((x + k for k in range(int(n))), start=UNIT)
    if _pole(x):
        return power(-UNIT, n) * gamma(1 - x) / gamma(1 - x - n) if _pole(x + n) else NIL
    return gamma(x + n) / gamma(x)


def binomial(n: Number, k: Number) -> Number:
    if is_whole(n) and is_whole(k) and n >= 0:
        if not 0 <= k <= n:
            return NIL
        if min(k, n - k) <= _EXACT_FACTORIAL:
            return Q(gmpy2.comb(int(n), int(min(k, n - k))))
    if _pole(k + 1):
        return UNIT if order(n, k) == 0 else NIL
    return rising(n - k + 1, k) / gamma(k + 1)


def polygamma(n: Number, x: Number) -> Number:
    if not is_whole(n) or n < 0:
        raise Undefined("the order of a polygamma function is a natural number")
    near, prec = _off_pole("ψ", x), current().prec
    if n > 1000 or (sign(x) < 0 and near.size > 14):
        raise CannotEvaluate("an argument of ψ is too large")
    if sign(x) < 0:
        return by_mpmath(lambda c, y: c.psi(int(n), y), x)
    if near.size < 0:
        # The recurrence takes out the pole at 0.
        return polygamma(n, x + 1) - power(-x, -n) / x * gamma(n + 1)
    if n == 0:
        found = mpf_psi0(near.raw, prec, "n")
        return within(found, max(found[2] + found[3], 1) - near.bits)
    # mpmath stops at an absolute tolerance, and the value is about x^−n.
    return Ball(mpf_psi(int(n), near.raw, prec + int(n) * near.size, "n"), near.bits - size(n + 1))


def by_mpmath(function: str | Callable[..., Any], *args: Number) -> Number:
    """One of mpmath's functions. Its error is found by moving each argument by its own."""
    tick()
    work = current()
    if not all(map(finite, args)) or any(not vanishes(x) and size(x) > work.prec for x in args):
        raise Coarse("the argument of a function is too large")
    context = work.cache.get("context") or work.cache.setdefault("context", MPContext())
    context.prec = work.prec + 16

    def call(values: list[Any]) -> Any:
        try:
            if isinstance(function, str):
                found = getattr(context, function)(*values)
            else:
                found = function(context, *values)
        except ZeroDivisionError:
            raise Undefined("a function has a pole here") from None
        except (NoConvergence, ValueError, OverflowError):
            raise CannotEvaluate("a special function does not converge here") from None
        if not isinstance(found, context.mpf) or not context.isfinite(found):
            raise Undefined("a function has no real value here")
        return found

    centres = [context.make_mpf(raw(x)) for x in args]
    value = call(centres)
    errors = [context.mag(value) - work.prec] if value else []
    for place, x in enumerate(args):
        if type(x) is Ball or x.denominator.bit_count() > 1:
            moved = centres.copy()
            moved[place] -= context.ldexp(-1 if sign(x) < 0 else 1, ball(x).error)
            if change := call(moved) - value:
                errors.append(context.mag(change))
    return within(value._mpf_, max(errors)) if errors else NIL


def erfc(x: Number) -> Number:
    if not finite(x):
        return UNIT - sign(x)
    if vanishes(x):
        return UNIT + x
    if sign(x) < 0:
        return 2 - erfc(-x)
    if 2 * size(x) > current().prec:
        return exp(-x * x) * blur(0)
    return by_mpmath("erfc", x)


def erf(x: Number) -> Number:
    if not finite(x) or (not vanishes(x) and size(x) > 1):
        return sign(x) * (1 - erfc(abs(x)))
    return by_mpmath("erf", x)


def normal_cdf(x: Number) -> Number:
    return erfc(-x * power(HALF, HALF)) / 2


def atan(x: Number) -> Number:
    if not finite(x) or (not vanishes(x) and size(x) > 2):
        return sign(x) * pi() / 2 - atan(divide(UNIT, x))
    return by_mpmath("atan", x)


def hyp1f1(a: Number, b: Number, z: Number) -> Number:
    if vanishes(z) or vanishes(a):
        return UNIT + a * z
    if not all(map(finite, (a, b, z))) or (size(z) > 14 and max(size(a), size(b)) > 14):
        raise CannotEvaluate("the arguments of ₁F₁ are too large")
    notice(size(b) - size(a) - size(z))
    return by_mpmath(lambda c, *args: c.hyp1f1(*args, maxterms=10**5), a, b, z)


def beta(*shapes: Number) -> Number:
    above = math.prod(map(gamma, shapes), start=UNIT)
    total = sum(shapes, NIL)
    return NIL if _pole(total) else above / gamma(total)
