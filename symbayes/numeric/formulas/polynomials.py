"""Reading a form as a polynomial in one variable."""

from symbayes.numeric.arithmetic.balls import NIL, UNIT, is_whole, sign
from symbayes.numeric.formulas.forms import Exp, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import add, expand, mul, power, product, summands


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


def exponent_of(value: Value) -> tuple[Value, Value]:
    """A product as exp(first) · second."""
    scale, powers = factors(value)
    inner = [mul(e, base.arg) for base, e in powers.items() if type(base) is Exp]
    return add(*inner), product(scale, {b: e for b, e in powers.items() if type(b) is not Exp})


def numerator(value: Value, var: Var) -> Value:
    """The value times the denominators of its terms that depend on `var`."""
    terms = summands(value)
    below: dict[Value, Value] = {}
    for term in terms:
        for base, exponent in factors(term)[1].items():
            if var in variables(base) and is_whole(exponent) and sign(exponent) < 0:
                below[base] = max(below.get(base, NIL), -exponent)
    common = mul(*[power(base, exponent) for base, exponent in below.items()])
    return add(*[mul(common, term) for term in terms])
