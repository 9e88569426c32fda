"""How a form behaves at the end of a range: leading terms and limits."""

from dataclasses import dataclass
from functools import cmp_to_key

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic import elementary
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Infinity,
    Number,
    Q,
    ball,
    finite,
    order,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.work import Coarse, at_precision, current
from symbayes.numeric.formulas.forms import Exp, Form, Lazy, Log, Plus, Times, Value, Var, variables
from symbayes.numeric.formulas.functions import Function, gamma
from symbayes.numeric.formulas.operations import add, div, is_gate, mul, substitute, summands
from symbayes.numeric.formulas.polynomials import exponent_of

U = Var(NIL)
"""The distance from an end. Forms in it are keys of caches, so it is one variable for all."""


@dataclass(frozen=True)
class Leading:
    """coefficient · U^power · log(1/U)^logs as U → 0. An infinite power is an exponential."""

    coefficient: Number
    power: Number = NIL
    logs: Number = NIL

    @property
    def growth(self) -> int:
        """1 if it tends to ±∞, −1 if it tends to 0, and otherwise 0."""
        return -sign(self.power) or sign(self.logs)

    @property
    def limit(self) -> Number:
        return (self.coefficient, Infinity(sign(self.coefficient)), NIL)[self.growth]


def toward(value: Value, var: Var, end: Value, side: int) -> Value:
    """The value in terms of U, which tends to 0 as `var` tends to `end` from that side."""
    place = add(end, mul(Q(side), U)) if finite(end) else div(Q(sign(end)), U)
    return substitute(value, {var: place}, settle=True)


def leading(value: Value) -> Leading | None:
    """The leading term of a form in U, or None if it is not plain to see."""
    if not isinstance(value, Form):
        return None if vanishes(value) else Leading(value)
    if value is U:
        return Leading(UNIT, UNIT)
    if type(value) is Plus:
        return _of_sum(value)
    if type(value) in (Times, Exp):
        return _of_product(value)
    if type(value) is Log:
        inner = leading(value.arg)
        if not inner or not finite(inner.power) or sign(inner.coefficient) < 0:
            return None
        if sign(inner.power):
            return Leading(-inner.power, NIL, UNIT)
        if inner.growth:
            return None
        if order(inner.coefficient, UNIT) == 0:
            return leading(add(value.arg, -UNIT))
        return Leading(elementary.log(inner.coefficient))
    return _of_call(value) if type(value) is Lazy else None


def _of_sum(value: Plus) -> Leading | None:
    terms = [found for term in summands(value) if (found := leading(term))]
    if len(terms) < len(summands(value)):
        return None

    def rank(a: Leading, b: Leading) -> int:
        return order(a.power, b.power) or (order(b.logs, a.logs) if finite(a.power) else 0)

    first = min(terms, key=cmp_to_key(rank))
    tied = [term.coefficient for term in terms if rank(term, first) == 0]
    if not finite(first.power):
        return first if len({sign(c) for c in tied}) == 1 else None
    return None if vanishes(sum(tied)) else Leading(sum(tied), first.power, first.logs)


def _of_product(value: Form) -> Leading | None:
    exponent, rest = exponent_of(value)
    scale, powers = (rest.coefficient, rest.powers) if type(rest) is Times else (UNIT, {rest: UNIT})
    power, logs = NIL, NIL
    beyond: set[int] = set()
    if exponent != 0:
        inner = leading(exponent)
        if not inner or (inner.growth > 0 and sign(inner.power) == 0 and float(inner.logs) <= 1):
            return None
        if inner.growth > 0:
            beyond.add(-sign(inner.coefficient))
        else:
            scale = scale * elementary.exp(inner.limit)
    for base, weight in powers.items():
        inner = leading(base)
        if not inner:
            return None
        scale = scale * elementary.power(inner.coefficient, weight)
        if finite(inner.power):
            power, logs = power + weight * inner.power, logs + weight * inner.logs
        else:
            beyond.add(sign(inner.power) * sign(weight))
    if len(beyond) > 1 or vanishes(scale):
        return None
    return Leading(scale, Infinity(beyond.pop()) if beyond else power, logs)


def _of_call(call: Lazy) -> Leading | None:
    if is_gate(call):
        inner = leading(call.args[0])
        return Leading(UNIT) if inner and sign(inner.coefficient) > 0 else None
    if not (isinstance(call.function, Function) and call.function.smooth):
        return None
    inners = [leading(arg) if variables(arg) else Leading(arg) for arg in call.args]
    ends = [inner.limit for inner in inners if inner]
    if len(ends) < len(inners) or not all(map(finite, ends)):
        return None
    if call.function is gamma and ends[0] == 0:
        return leading(div(UNIT, call.args[0]))
    try:
        return leading(call.function(*ends))
    except (DoesNotExist, CannotEvaluate):
        return None


def limit(value: Value, var: Var, end: Value, side: int) -> Value:
    """The limit from one side: from above if `side` is 1."""
    if type(value) is tuple:
        return tuple(limit(entry, var, end, side) for entry in value)
    if var not in variables(value):
        return value
    if variables((value, end)) - {var}:
        return Lazy(limit, (value, var, end, side), var)
    near = toward(value, var, end, side)
    if not variables(near):
        return near
    found = leading(near)
    if found:
        return found.limit
    if type(near) is Plus:
        terms = [leading(term) for term in summands(near)]
        if all(term and term.growth <= 0 for term in terms):
            return sum(term.limit for term in terms if term)
    return _by_approach(near)


def _by_approach(near: Form) -> Number:
    """Evaluate ever closer to the end, with the precision that cancellation there takes."""
    goal, prec = current().goal, current().prec
    for depth, spare in ((goal, 2), (goal, 5), (6 * goal, 2)):
        with at_precision(goal, prec + 3 * spare * depth):
            try:
                # Steps that are no round numbers, so that a periodic function does not look flat.
                steps = [ball(Q(7 + k, 11) / Q(2) ** (k * depth)) for k in (1, 2, 3)]
                far, middle, close = (substitute(near, {U: step}) for step in steps)
            except (Coarse, DoesNotExist):
                continue
            if all(vanishes(x) and (x == 0 or size(x) < -goal) for x in (middle, close)):
                return close if close == 0 else widened(NIL, -goal)
            if any(vanishes(x) for x in (far, middle, close)):
                continue
            falls = (size(far) - size(middle), size(middle) - size(close))
            if min(falls) > goal // 8 and 2 * falls[1] > falls[0]:
                return NIL
            if max(falls) < -goal // 8 and sign(far) == sign(middle) == sign(close):
                return sign(close) * INFINITY
            gap = close - middle
            if gap == 0 or size(gap) < size(close) - goal + 16:
                return widened(close if gap == 0 else widened(close, size(gap)), size(close) - goal)
    raise CannotEvaluate("a limit does not settle")
