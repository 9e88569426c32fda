"""The special functions: exact where the value is rational, and otherwise from Arb."""

import math

import gmpy2
from flint import acb, arb

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    as_arb,
    divide,
    finite,
    from_arb,
    is_whole,
    order,
    sign,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.elementary import LARGEST_EXPONENT, as_whole, power
from symbayes.numeric.arithmetic.work import Coarse, Undefined, current, notice

_EXACT_FACTORIAL = 2000


def pi() -> Ball:
    return Ball(arb.pi())


def _pole(x: Number) -> bool:
    return sign(x) <= 0 and as_whole(x) is not None


def _off_pole(name: str, x: Number) -> arb:
    if not finite(x) or _pole(x):
        raise Undefined(f"{name} has a pole at {x if finite(x) else 'infinity'}")
    if size(x) > LARGEST_EXPONENT:
        raise Coarse(f"the argument of {name} is too large")
    return as_arb(x)


def gamma(x: Number) -> Number:
    if is_whole(x) and 0 < x <= _EXACT_FACTORIAL:
        return Q(gmpy2.fac(int(x) - 1))
    if x == INFINITY:
        return x
    if vanishes(found := from_arb(_off_pole("Γ", x).gamma())):
        raise Coarse("the argument of Γ is not known well enough")
    return found


def rising(x: Number, n: Number) -> Number:
    """Γ(x + n)/Γ(x), continued to where both have poles."""
    if is_whole(n) and abs(n) <= _EXACT_FACTORIAL:
        if n < 0:
            return divide(UNIT, rising(x + n, -n))
        if type(x) is Ball:
            return from_arb(x.arb.rising(int(n)))
        if not finite(x):
            return math.prod([x] * int(n), start=UNIT)
        # Whole numbers are multiplied, so that the fraction is reduced only once.
        top, bottom = int(x.numerator), int(x.denominator)
        return Q(_product(range(top, top + int(n) * bottom, bottom)), bottom ** int(n))
    if _pole(x):
        return power(-UNIT, n) * gamma(1 - x) / gamma(1 - x - n) if _pole(x + n) else NIL
    return gamma(x + n) / gamma(x)


def _product(numbers: range) -> Number:
    """By halves, which is quicker for long numbers."""
    half = len(numbers) // 2
    if half < 16:
        return gmpy2.mpz(math.prod(numbers))
    return _product(numbers[:half]) * _product(numbers[half:])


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
    if n > 1000 or (finite(x) and sign(x) < 0 and size(x) > 14):
        raise CannotEvaluate("an argument of ψ is too large")
    near = _off_pole("ψ", x)
    return from_arb(acb(near).polygamma(int(n)).real if n else near.digamma())


def sin(x: Number) -> Number:
    return _wave(as_arb(x).sin(), x)


def cos(x: Number) -> Number:
    return UNIT if x == 0 else _wave(as_arb(x).cos(), x)


def _wave(value: arb, angle: Number) -> Number:
    if as_arb(angle).rad() > 2**-8:
        raise Coarse("the argument of a function is too large")
    return from_arb(value)


def asin(x: Number) -> Number:
    beyond = order(abs(x), UNIT)
    if beyond > 0:
        raise Undefined("the inverse sine needs a number between −1 and 1")
    return from_arb(as_arb(x).asin()) if beyond else sign(x) * pi() / 2


def atan(x: Number) -> Number:
    if not finite(x):
        return sign(x) * pi() / 2
    notice(size(x))
    return from_arb(as_arb(x).atan())


def erfc(x: Number) -> Number:
    if not finite(x) or x == 0:
        return UNIT - sign(x)
    # A subtraction records the size of the tail that it rounds away.
    return 2 - erfc(-x) if as_arb(x) < 0 else from_arb(as_arb(x).erfc())


def erf(x: Number) -> Number:
    if not finite(x) or (not vanishes(x) and size(x) > 1):
        return sign(x) * (1 - erfc(abs(x)))
    return from_arb(as_arb(x).erf())


def normal_cdf(x: Number) -> Number:
    return erfc(-x * power(HALF, HALF)) / 2


def hyp1f1(a: Number, b: Number, z: Number) -> Number:
    if z == 0 or a == 0:
        return UNIT
    if not all(map(finite, (a, b, z))) or (size(z) > 14 and max(size(a), size(b)) > 14):
        raise CannotEvaluate("the arguments of ₁F₁ are too large")
    if _pole(b) and not (_pole(a) and order(a, b) >= 0):
        raise Undefined("₁F₁ has a pole here")
    notice(size(b) - size(a) - size(z))
    found = as_arb(z).hypgeom_1f1(as_arb(a), as_arb(b))
    if found.rel_accuracy_bits() < current().goal and size(z) < 16:
        # Arb's choice of method fails for some large b. Kummer's form has terms of one sign.
        top, x = (a, z) if sign(z) > 0 else (b - a, -z)
        terms = 8 * int(float(x)) + 2 * current().prec
        found = series([top], [b], x, terms) * (1 if x is z else as_arb(z).exp())
    return from_arb(found)


def series(above: list[Number], below: list[Number], z: Number, terms: int) -> arb:
    """A hypergeometric series by its first terms, with a bound on the rest."""
    upper, lower = ([as_arb(x) for x in row] for row in (above, below))
    return acb(as_arb(z)).hypgeom(upper, lower, n=terms).real


def beta(*shapes: Number) -> Number:
    above = math.prod(map(gamma, shapes), start=UNIT)
    total = sum(shapes, NIL)
    return NIL if _pole(total) else above / gamma(total)
