"""The numeric meaning of each function that a term may call."""

from collections.abc import Callable

from symbayes.numeric.arithmetic.balls import HALF, NIL, UNIT
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.forms import Value
from symbayes.numeric.formulas.operations import add, div, exp, log, mul, power, sub
from symbayes.numeric.integration.incomplete import beta_tail, lower_gamma, upper_gamma


def _multinomial(n: Value, counts: tuple[Value, ...]) -> Value:
    return div(f.gamma(add(n, UNIT)), mul(*[f.gamma(add(count, UNIT)) for count in counts]))


FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": exp,
    "log": log,
    "sqrt": lambda x: power(x, HALF),
    "abs": f.absolute,
    "floor": f.floor,
    "ceiling": lambda x: mul(-UNIT, f.floor(mul(-UNIT, x))),
    "min": lambda x, y: f.extreme(x, y, -1),
    "max": lambda x, y: f.extreme(x, y, 1),
    "sin": f.sin,
    "cos": f.cos,
    "tan": lambda x: div(f.sin(x), f.cos(x)),
    "asin": f.asin,
    "atan": f.atan,
    "delta": f.equal,
    "indicator": lambda truth: truth,
    "gamma": f.gamma,
    "factorial": lambda x: f.gamma(add(x, UNIT)),
    "rising": f.rising,
    "binomial": f.binomial,
    "multinomial": _multinomial,
    "beta": f.beta,
    "vector_beta": lambda shapes: f.beta(*shapes),
    "digamma": lambda x: f.polygamma(NIL, x),
    "polygamma": f.polygamma,
    "incomplete_beta": lambda x, a, b: beta_tail(x, sub(UNIT, x), a, b),
    "regularised_beta": lambda x, a, b: div(beta_tail(x, sub(UNIT, x), a, b), f.beta(a, b)),
    "lower_gamma": lower_gamma,
    "upper_gamma": upper_gamma,
    "hyp1f1": f.hyp1f1,
    "erf": f.erf,
    "normal_cdf": f.normal_cdf,
}
