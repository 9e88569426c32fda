"""Reading a form as a polynomial in one variable."""

from symbayes.numeric.arithmetic.balls import NIL, UNIT, Q, is_whole, sign
from symbayes.numeric.arithmetic.work import current
from symbayes.numeric.formulas.forms import Exp, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import (
    add,
    div,
    expand,
    mul,
    power,
    product,
    settled,
    sub,
    substitute,
    summands,
)


def separate(value: Value, var: Var) -> tuple[Value, Value]:
    """A product as the factors that are free of `var`, and the others."""
    scale, powers = factors(value)
    inside = {base: e for base, e in powers.items() if var in base.variables}
    outside = {base: e for base, e in powers.items() if base not in inside}
    return product(scale, outside), product(UNIT, inside)


def coefficients(value: Value, var: Var, degree: int) -> list[Value] | None:
    """Those of 1, var, …, var^degree, or None if the value is no such polynomial."""
    found: list[list[Value]] = [[] for _ in range(degree + 1)]
    for term in summands(expand(value, lambda base: var in base.variables, 16)):
        outside, inside = separate(term, var)
        powers = factors(inside)[1]
        exponent = powers.get(var, NIL)
        if len(powers) > (var in powers) or not is_whole(exponent) or not 0 <= exponent <= degree:
            return None
        found[int(exponent)].append(outside)
    return [add(*parts) for parts in found]


def quadratic(value: Value, var: Var) -> list[Value]:
    """The c, b and a of c + b·var + a·var², or three zeros if the value is not of that form."""
    return coefficients(value, var, 2) or [NIL, NIL, NIL]


def at_vertex(c: Value, b: Value, a: Value) -> Value:
    """The least or greatest value of a quadratic."""
    return settled(expand(sub(c, div(mul(b, b), mul(Q(4), a)))))


def exponent_of(value: Value) -> tuple[Value, Value]:
    """A product as exp(first) · second."""
    scale, powers = factors(value)
    inner = [mul(e, base.arg) for base, e in powers.items() if type(base) is Exp]
    return add(*inner), product(scale, {b: e for b, e in powers.items() if type(b) is not Exp})


def numerator(value: Value, var: Var) -> Value:
    common = denominator(value, var)
    return add(*[mul(common, term) for term in summands(value)])


def denominator(value: Value, var: Var) -> Value:
    """The least common one of the terms, as far as it depends on `var`."""
    below: dict[Value, Value] = {}
    for term in summands(value):
        for base, exponent in factors(term)[1].items():
            if var in variables(base) and is_whole(exponent) and sign(exponent) < 0:
                below[base] = max(below.get(base, NIL), -exponent)
    return mul(*[power(base, exponent) for base, exponent in below.items()])


def has_parity(value: Value, var: Var, parity: int) -> bool:
    """Whether the form is seen to be even (1) or odd (−1).

    Balls that look alike are taken to be equal, which is noted as a guess.
    """
    ours, mirrored = (substitute(value, {var: mul(Q(k), var)}, settle=True) for k in (1, -1))
    found: bool = expand(mirrored) == expand(mul(Q(parity), ours))
    current().guessed |= found
    return found
