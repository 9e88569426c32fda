"""Special functions of forms, with their derivatives."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeGuard

from symbayes.numeric.arithmetic import elementary, special
from symbayes.numeric.arithmetic.balls import HALF, NIL, UNIT, Number, Q, order
from symbayes.numeric.formulas.forms import Form, Lazy, Times, Value, calls, variables
from symbayes.numeric.formulas.operations import add, div, exp, gate, mul, power, sub


@dataclass(frozen=True, eq=False)
class Function:
    """A function of numbers that waits for its arguments to become numbers.

    `slope` is its derivative in the argument at the place `variable`, in which it may be
    `monotone`. The one at `twin` is 1 minus that, so that it need not be a difference. A function
    that is not `smooth` has jumps. Its `parity` is 1 if it is even and −1 if it is odd. One that
    `is_cdf` has 1 − f(x) = f(−x).
    """

    of_numbers: Callable[..., Number]
    slope: Callable[..., Value] | None = None
    smooth: bool = True
    monotone: bool = False
    parity: int = 0
    is_cdf: bool = False
    variable: int = -1
    twin: int | None = None

    def fixed(self, args: tuple[Value, ...]) -> tuple[Value, ...]:
        """The arguments that have to be constant for `slope` and `monotone` to apply."""
        moving = (self.variable % len(args), self.twin)
        return tuple(arg for place, arg in enumerate(args) if place not in moving)

    def __call__(self, *args: Value) -> Value:
        if self.parity and type(args[0]) is Times and float(args[0].coefficient) < 0:
            return mul(Q(self.parity), self(mul(-UNIT, args[0])))
        return Lazy(self, args) if variables(args) else self.of_numbers(*args)


def _bell(x: Value, width: Number) -> Value:
    return div(exp(div(mul(x, x), -width)), power(width * special.pi(), HALF))


polygamma: Function = Function(special.polygamma, lambda n, x: polygamma(n + 1, x))
gamma: Function = Function(special.gamma, lambda x: mul(gamma(x), polygamma(NIL, x)))
sin: Function = Function(special.sin, lambda x: cos(x), parity=-1)
cos: Function = Function(special.cos, lambda x: mul(-UNIT, sin(x)), parity=1)
erfc = Function(special.erfc, lambda x: mul(Q(-2), _bell(x, UNIT)), monotone=True)
erf = Function(special.erf, lambda x: mul(Q(2), _bell(x, UNIT)), monotone=True, parity=-1)
normal_cdf = Function(special.normal_cdf, lambda x: _bell(x, Q(2)), monotone=True, is_cdf=True)
asin = Function(special.asin, lambda x: power(sub(UNIT, mul(x, x)), -HALF), monotone=True)
atan = Function(special.atan, lambda x: div(UNIT, add(UNIT, mul(x, x))), monotone=True, parity=-1)
rising = Function(special.rising)
binomial = Function(special.binomial)
hyp1f1 = Function(special.hyp1f1)
floor = Function(elementary.floor, smooth=False)
equal = Function(lambda x, y: Q(order(x, y) == 0), smooth=False)
whole = Function(lambda x: Q(elementary.as_whole(x) is not None), smooth=False)


def is_condition(form: Form) -> TypeGuard[Lazy]:
    """Whether the form is 1 where an inequality or an equation holds, and 0 elsewhere."""
    return calls(form, gate, equal)


def absolute(x: Value) -> Value:
    if not isinstance(x, Form):
        return abs(x)
    return mul(x, sub(gate(x, True), gate(mul(-UNIT, x), False)))


def extreme(left: Value, right: Value, direction: int) -> Value:
    """The larger of the two, or with a direction of −1 the smaller."""
    if not variables((left, right)):
        return left if order(left, right) * direction > 0 else right
    lead = mul(Q(direction), sub(left, right))
    return add(mul(gate(lead, True), left), mul(gate(mul(-UNIT, lead), False), right))


def beta(*shapes: Value) -> Value:
    if not variables(shapes):
        return special.beta(*shapes)
    return div(mul(*map(gamma, shapes)), gamma(add(*shapes)))
