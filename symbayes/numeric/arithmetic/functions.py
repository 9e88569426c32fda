"""The functions that a term may call, on numbers and forms."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeGuard

from symbayes.numeric.arithmetic import elementary, incomplete, special
from symbayes.numeric.arithmetic.balls import HALF, INFINITY, NIL, UNIT, Number, Q, order
from symbayes.numeric.arithmetic.forms import Form, Lazy, Value, Var, variables
from symbayes.numeric.arithmetic.operations import add, div, exp, gate, log, mul, power, sub


@dataclass(frozen=True, eq=False)
class Function:
    """A function of numbers that waits for its arguments to become numbers.

    `slope` is its derivative in the last argument. One that is not `smooth` has jumps.
    """

    of_numbers: Callable[..., Number]
    slope: Callable[..., Value] | None = None
    smooth: bool = True

    def __call__(self, *args: Value) -> Value:
        return Lazy(self, args) if variables(args) else self.of_numbers(*args)


def _library(name: str, slope: Callable[..., Value]) -> Function:
    return Function(lambda x: special.by_mpmath(name, x), slope)


def _bell(x: Value, width: Number) -> Value:
    return div(exp(div(mul(x, x), -width)), power(width * special.pi(), HALF))


polygamma: Function = Function(special.polygamma, lambda n, x: polygamma(n + 1, x))
gamma: Function = Function(special.gamma, lambda x: mul(gamma(x), polygamma(NIL, x)))
sin: Function = _library("sin", lambda x: cos(x))
cos: Function = _library("cos", lambda x: mul(-UNIT, sin(x)))
erfc = Function(special.erfc, lambda x: mul(Q(-2), _bell(x, UNIT)))
floor = Function(elementary.floor, smooth=False)
equal = Function(lambda x, y: Q(order(x, y) == 0), smooth=False)
whole = Function(lambda x: Q(elementary.as_whole(x) is not None), smooth=False)


def is_condition(form: Form) -> TypeGuard[Lazy]:
    """Whether the form is 1 where an inequality or an equation holds, and 0 elsewhere."""
    return type(form) is Lazy and form.function in (gate, equal)


def absolute(x: Value) -> Value:
    if not isinstance(x, Form):
        return abs(x)
    return mul(x, sub(gate(x, True), gate(mul(-UNIT, x), False)))


def _choose(left: Value, right: Value, direction: int) -> Value:
    """The larger of the two, or with a direction of −1 the smaller."""
    if not variables((left, right)):
        return left if order(left, right) * direction > 0 else right
    lead = mul(Q(direction), sub(left, right))
    return add(mul(gate(lead, True), left), mul(gate(mul(-UNIT, lead), False), right))


def beta(*shapes: Value) -> Value:
    if not variables(shapes):
        return special.beta(*shapes)
    return div(mul(*map(gamma, shapes)), gamma(add(*shapes)))


def _multinomial(n: Value, counts: tuple[Value, ...]) -> Value:
    return div(gamma(add(n, UNIT)), mul(*[gamma(add(count, UNIT)) for count in counts]))


def _with_quadrature(fraction: Callable[..., Number], name: str) -> Function:
    """An incomplete integral, by quadrature where its continued fraction is slow."""

    def evaluate(*args: Number) -> Number:
        try:
            return fraction(*args)
        except incomplete.Slow:
            from symbayes.numeric.integration.integrals import integrate

            if name == "beta":
                (x, _, a, b), t = args, Var(NIL, UNIT)
                return integrate(mul(power(t, a - 1), power(sub(UNIT, t), b - 1)), t, NIL, x)
            (a, x), t = args, Var(NIL)
            ends = (NIL, x) if name == "lower" else (x, INFINITY)
            return integrate(mul(power(t, a - 1), exp(mul(-UNIT, t))), t, *ends)

    return Function(evaluate)


beta_tail = _with_quadrature(incomplete.beta_tail, "beta")
lower_gamma = _with_quadrature(incomplete.lower_gamma, "lower")
upper_gamma = _with_quadrature(incomplete.upper_gamma, "upper")

FUNCTIONS: dict[str, Callable[..., Value]] = {
    "exp": exp,
    "log": log,
    "sqrt": lambda x: power(x, HALF),
    "abs": absolute,
    "floor": floor,
    "ceiling": lambda x: mul(-UNIT, floor(mul(-UNIT, x))),
    "min": lambda x, y: _choose(x, y, -1),
    "max": lambda x, y: _choose(x, y, 1),
    "sin": sin,
    "cos": cos,
    "tan": lambda x: div(sin(x), cos(x)),
    "asin": _library("asin", lambda x: power(sub(UNIT, mul(x, x)), -HALF)),
    "atan": Function(special.atan, lambda x: div(UNIT, add(UNIT, mul(x, x)))),
    "delta": equal,
    "indicator": lambda truth: truth,
    "gamma": gamma,
    "factorial": lambda x: gamma(add(x, UNIT)),
    "rising": Function(special.rising),
    "binomial": Function(special.binomial),
    "multinomial": _multinomial,
    "beta": beta,
    "vector_beta": lambda shapes: beta(*shapes),
    "digamma": lambda x: polygamma(NIL, x),
    "polygamma": polygamma,
    "incomplete_beta": lambda x, a, b: beta_tail(x, sub(UNIT, x), a, b),
    "regularised_beta": lambda x, a, b: div(beta_tail(x, sub(UNIT, x), a, b), beta(a, b)),
    "lower_gamma": lower_gamma,
    "upper_gamma": upper_gamma,
    "hyp1f1": Function(special.hyp1f1),
    "erf": Function(special.erf, lambda x: mul(Q(2), _bell(x, UNIT))),
    "normal_cdf": Function(special.normal_cdf, lambda x: _bell(x, Q(2))),
}
