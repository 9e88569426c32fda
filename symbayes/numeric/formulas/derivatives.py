"""Derivatives of forms: by the chain rule, and by finite differences where no rule is known."""

from math import comb

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Ball,
    Number,
    Q,
    sharp,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.work import Undefined, at_precision, current
from symbayes.numeric.formulas.forms import (
    Exp,
    Lazy,
    Log,
    Plus,
    Times,
    Value,
    Var,
    factors,
    variables,
)
from symbayes.numeric.formulas.functions import Function
from symbayes.numeric.formulas.operations import add, div, gate, mul, product, substitute


def derivative(value: Value, var: Var) -> Value:
    if type(value) is tuple:
        return tuple(derivative(entry, var) for entry in value)
    if var not in variables(value):
        return NIL
    if type(value) is Plus:
        return add(*[mul(weight, derivative(m, var)) for m, weight in value.terms.items()])
    if type(value) is Times:
        return add(*[
            mul(e, derivative(base, var), product(value.coefficient, {**value.powers, base: e - 1}))
            for base, e in value.powers.items()
            if var in base.variables
        ])  # fmt: skip
    if type(value) is Exp:
        return mul(value, derivative(value.arg, var))
    if type(value) is Log:
        return div(derivative(value.arg, var), value.arg)
    return UNIT if value is var else _of_call(value, var)


def log_slope(value: Value, var: Var) -> Value:
    """The derivative of the logarithm."""
    return add(*[
        mul(e, derivative(base.arg, var) if type(base) is Exp else div(derivative(base, var), base))
        for base, e in factors(value)[1].items()
    ])  # fmt: skip


def _of_call(call: Lazy, var: Var) -> Value:
    function, args = call.function, call.args
    if function is gate or function is _level:
        return _level(args[0])
    if (
        isinstance(function, Function)
        and function.slope
        and var not in variables(function.fixed(args))
    ):
        return mul(function.slope(*args), derivative(args[function.variable], var))
    if function is _difference and args[2] is var and var not in variables(args[0]):
        return _difference(args[0], args[1], var, args[3] + 1)
    inner = Var(var.low, var.high)
    return _difference(substitute(call, {var: inner}), inner, var, 1)


def _level(switch: Value) -> Value:
    """The derivative of a gate."""
    if variables(switch):
        return Lazy(_level, (switch,))
    if not sign(switch):
        raise Undefined("there is no derivative at a corner")
    return NIL


def _difference(value: Value, var: Var, point: Value, order: int) -> Value:
    """Central differences at two steps, whose gap bounds the error."""
    if variables((value, point)) - {var}:
        return Lazy(_difference, (value, var, point, order), var)
    work = current()
    shrink = work.goal // 2 + 8
    scale = min([size(gap) for gap in (point, 1 - point) if not vanishes(gap)] + [0])
    with at_precision(work.goal + order * (shrink + 8), work.prec + order * (shrink + 8)):
        coarse, fine = (
            _central(value, var, sharp(point), Q(2) ** (scale - shrink - more), order)
            for more in (0, 4)
        )
        gap = fine - coarse
    if not vanishes(gap) and not vanishes(fine) and size(gap) > size(fine) - 8:
        if size(fine) > size(coarse):
            raise CannotEvaluate("a derivative does not settle")
        return widened(NIL, size(coarse))
    found = fine if gap == 0 else widened(fine, size(gap))
    return widened(found, size(found) - point.bits) if type(point) is Ball and found != 0 else found


def _central(value: Value, var: Var, point: Number, step: Number, order: int) -> Number:
    terms = [
        (-1) ** k * comb(order, k) * substitute(value, {var: point + (Q(order, 2) - k) * step})
        for k in range(order + 1)
    ]
    return sum(terms, NIL) / step**order
