"""Forms whose logarithm is plainly concave, so that they have just one peak."""

from itertools import starmap

from symbayes.numeric.arithmetic.balls import NIL, Number, sign
from symbayes.numeric.formulas.forms import Form, Plus, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import div, expand, is_gate, mul, summands
from symbayes.numeric.formulas.polynomials import (
    at_vertex,
    coefficients,
    denominator,
    exponent_of,
    numerator,
)


def is_linear(value: Value) -> bool:
    return all(
        not variables(term) or type(mul(term, 1 / factors(term)[0])) is Var
        for term in summands(value)
    )


def is_log_concave(value: Value) -> bool:
    exponent, rest = exponent_of(value)
    return _is_concave_quadratic(exponent) and all(
        starmap(_is_log_concave_power, factors(rest)[1].items())
    )


def _is_log_concave_power(base: Form, exponent: Number) -> bool:
    if sign(exponent) < 0:
        # The logarithm of a sum of exponentials is convex.
        terms = map(exponent_of, summands(base))
        return all(is_linear(inner) and not variables(c) and sign(c) > 0 for inner, c in terms)
    var = next(iter(base.variables))
    if type(base) is Plus and (below := denominator(base, var)) != 1:
        return is_log_concave(div(expand(numerator(base, var)), below))
    return is_linear(base.args[0] if is_gate(base) else base)


def _is_concave_quadratic(value: Value) -> bool:
    """By completing the square in each variable in turn."""
    for var in variables(value):
        c, b, a = coefficients(value, var, 2) or (NIL, NIL, var)
        if variables(a) or not is_linear(b) or sign(a) > 0 or (not sign(a) and variables(b)):
            return False
        value = at_vertex(c, b, a) if sign(a) else c
    return True
