"""Bounds on an inner integral, an inner sum or ₁F₁, while the outer variable U stays in a cell.

Each part that depends on U alone is replaced by that end of its range which makes the whole
largest, or least. What is left is an integral or a sum without U, which is evaluated as any other.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TypeAlias, TypeGuard

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Number,
    Q,
    finite,
    is_whole,
    order,
    sign,
)
from symbayes.numeric.formulas import functions as f
from symbayes.numeric.formulas.asymptotics import U
from symbayes.numeric.formulas.forms import (
    Exp,
    Form,
    Lazy,
    Log,
    Plus,
    Times,
    Value,
    Var,
    factors,
    variables,
)
from symbayes.numeric.formulas.operations import (
    add,
    bounds,
    div,
    exp,
    expand,
    gate,
    is_gate,
    log,
    mul,
    positive,
    power,
    product,
    settled,
    sub,
    summands,
    without,
)
from symbayes.numeric.formulas.polynomials import exponent_of, quadratic

Ends: TypeAlias = Callable[[Form], tuple[Number, Number] | None]
"""The range of a form in U alone, or None if it has to be taken apart."""


class Unbounded(CannotEvaluate):
    def __init__(self, message: str = "a function cannot be bounded over its whole range") -> None:
        super().__init__(message)


TOTALS: list[Callable[[Value, Var, Value, Value], Value]] = []
"""The functions that integrate and sum. They are built on these bounds, so they add themselves."""


@dataclass(frozen=True)
class Between:
    """The function of an integral of which only the limits vary: `Between(…)(moved, low, high)`.

    It has the value `moved`, whose fixed limits keep more digits, but it is bounded as it stands.
    """

    integrate: Callable[[Value, Var, Value, Value], Value]
    body: Value
    var: Var

    def __call__(self, moved: Value, low: Value, high: Value) -> Value:
        return Lazy(self, (moved, low, high)) if variables(moved) else moved

    def total(self, call: Lazy) -> Lazy:
        return Lazy(self.integrate, (self.body, self.var, *call.args[1:]), self.var)


def is_total(form: Value) -> TypeGuard[Lazy]:
    return type(form) is Lazy and form.function in TOTALS


def as_square(value: Value, var: Var) -> tuple[Value, Value] | None:
    """(d, a · (var − c)²) with that sum, for a quadratic whose slope depends on U."""
    c, b, a = quadratic(value, var)
    if a == 0 or type(a) is Plus or U not in variables(b):
        return None
    shift = expand(div(b, mul(Q(2), a)))
    return settled(expand(sub(c, mul(HALF, b, shift)))), mul(a, power(add(var, shift), Q(2)))


def _regrouped(form: Plus) -> list[Value]:
    """The terms, arranged so that U occurs in them as seldom as it can."""
    inner = form.variables - {U}
    square = as_square(form, *inner) if len(inner) == 1 else None
    if square and all(map(_is_never_negative, square)):  # Otherwise the two would cancel.
        return list(square)
    groups: dict[Value, list[Value]] = {}
    for term in summands(form):
        scale, powers = factors(term)
        outer = {base: e for base, e in powers.items() if base.variables == {U}}
        rest = product(UNIT, {base: e for base, e in powers.items() if base not in outer})
        groups.setdefault(rest, []).append(product(scale, outer))
    terms = [mul(rest, add(*outer)) for rest, outer in groups.items()]
    return terms if len(terms) > 1 or variables(*groups) else summands(form)


def _is_never_negative(value: Value) -> bool:
    if type(value) is Plus and all(map(_is_never_negative, summands(value))):
        return True
    if type(value) is Times and sign(value.coefficient) > 0:
        return all(
            not is_whole(e) or is_whole(e / 2) or _is_never_negative(base)
            for base, e in value.powers.items()
        )
    if type(value) is Lazy:
        return _is_never_negative_call(value)
    return sign(bounds(value)[0]) >= 0


def _is_never_negative_call(call: Lazy) -> bool:
    if call.function is f.binomial:
        top, k = call.args
        if type(k) is Var and k.whole and is_whole(top) and top >= 0:
            return True
        return positive(add(k, UNIT)) and positive(add(sub(top, k), UNIT))
    if call.function in (f.gamma, f.rising):
        return positive(call.args[0]) and _is_never_negative(call.args[-1])
    return call.function in (gate, f.erfc, f.normal_cdf)


def _clipped(value: Value) -> Value:
    """max(value, 0)."""
    if not variables(value):
        return f.extreme(value, NIL, 1)
    return value if _is_never_negative(value) else mul(gate(value, False), value)


def _negated(value: Value) -> Value:
    return mul(-UNIT, value)


def _times(*values: Value) -> Value:
    """A product of values that are not negative, of which some may be ∞."""
    return mul(*values) if all(map(finite, values)) else NIL if NIL in values else INFINITY


def _rises(call: Lazy) -> int:
    """1 or −1 for a function that rises or falls with its last argument, and otherwise 0."""
    function = call.function
    if function is f.hyp1f1 and not variables(call.args[:2]):
        a, b, z = call.args
        return int(min(sign(a), sign(b)) > 0 and (order(a, b) <= 0 or positive(z)))
    if not (isinstance(function, f.Function) and function.monotone and function.slope):
        return 0
    if U in variables(function.fixed(call.args)):
        return 0
    return sign(factors(function.slope(*[Var(NIL) for _ in call.args]))[0])


@dataclass(eq=False)
class Corners:
    """Bounds that are free of U and hold for all values of the other variables.

    A `side` is 1 for an upper bound and −1 for a lower one. Either may be infinite.
    """

    ends: Ends
    end: Callable[[Value, int], Value] = field(init=False)

    def __post_init__(self) -> None:
        self.end = cache(self._end)

    def _end(self, form: Value, side: int) -> Value:
        if U not in variables(form):
            return form
        if variables(form) == {U} and (ends := self.ends(form)):
            return ends[side > 0]
        if type(form) is Plus:
            return add(*[self.end(term, side) for term in _regrouped(form)])
        if type(form) is Log:
            inner = self._size_of_positive(form.arg, side)
            return -INFINITY if _may_be_0(inner) else log(inner)
        if type(form) is Lazy and not is_total(form):
            return self._of_call(form, side)
        return self._of_product(form, side)

    def sign(self, form: Value) -> int:
        """1 if it is never negative, −1 if it is never positive, and 0 if neither is seen."""
        if is_total(form):
            body, var, low, high = form.args
            return self.sign(body) * (1 if var.whole else self._order(low, high))
        if type(form) in (Times, Exp):
            scale, powers = factors(exponent_of(form)[1])
            odd = [base for base, e in powers.items() if is_whole(e) and not is_whole(e / 2)]
            return sign(scale) * math.prod(map(self.sign, odd))
        if _is_never_negative(self.end(form, -1)):
            return 1
        return -int(_is_never_negative(_negated(self.end(form, 1))))

    def _order(self, low: Value, high: Value) -> int:
        if finite(low) and finite(high):
            return self.sign(sub(high, low))
        return -sign(low) if finite(high) else sign(high)

    def size(self, form: Value, side: int) -> Value:
        """A bound on the absolute value."""
        if is_total(form):
            return self._size_of_total(form, side)
        if type(form) in (Times, Exp):
            exponent, rest = exponent_of(form)
            scale, powers = factors(rest)
            raised = [self._size_of_power(base, e, side) for base, e in powers.items()]
            return _times(abs(scale), exp(self.end(exponent, side)), *raised)
        if own := self.sign(form):
            return mul(Q(own), self.end(form, own * side))
        low, high = self.end(form, -1), self.end(form, 1)
        if side < 0:
            return add(_clipped(low), _clipped(_negated(high)))
        return f.extreme(high, _negated(low), 1) if finite(low) and finite(high) else INFINITY

    def _size_of_positive(self, form: Value, side: int) -> Value:
        if U not in variables(form):
            return form
        return self.end(form, 1) if side > 0 else _clipped(self.end(form, -1))

    def _size_of_power(self, base: Form, exponent: Number, side: int) -> Value:
        if U not in base.variables and (not is_whole(exponent) or is_whole(exponent / 2)):
            return power(base, exponent)
        measure = self.size if is_whole(exponent) else self._size_of_positive
        inner = measure(base, side * sign(exponent))
        if not finite(inner):
            return INFINITY if sign(exponent) > 0 else NIL
        return INFINITY if sign(exponent) < 0 and _may_be_0(inner) else power(inner, exponent)

    def _of_product(self, form: Form, side: int) -> Value:
        if own := self.sign(form):
            return mul(Q(own), self.size(form, own * side))
        for base, e in factors(form)[1].items():
            rest = without(form, base)
            if e == 1 and not is_total(base) and (own := self.sign(rest)):
                # The other factors are largest where this one helps, and least where it hinders.
                lead = mul(Q(own * side), self.end(base, own * side))
                if not finite(lead):
                    return side * INFINITY
                helps = _times(_clipped(lead), self.size(rest, 1))
                hinders = _times(_clipped(_negated(lead)), self.size(rest, -1))
                return mul(Q(side), sub(helps, hinders))
        return mul(Q(side), self.size(form, 1))

    def _size_of_total(self, call: Lazy, side: int) -> Value:
        body, var, *limits = call.args
        turn = 1 if var.whole else self._order(*limits)
        parts = []
        for low, high in [limits[::turn]] if turn else [limits, limits[::-1]]:
            low, high = self.end(low, -side), self.end(high, side)
            low = f.extreme(low, var.low, 1) if finite(var.low) and finite(low) else low
            high = f.extreme(high, var.high, -1) if finite(var.high) and finite(high) else high
            low, high = var.low if low == -INFINITY else low, var.high if high == INFINITY else high
            if low == INFINITY or high == -INFINITY:
                continue
            opened = gate(sub(high, low), True) if finite(low) and finite(high) else UNIT
            if not finite(inner := opened and self.size(body, side)):
                return INFINITY
            parts.append(inner and mul(opened, call.function(inner, var, low, high)))
        return add(*parts)

    def _of_call(self, call: Lazy, side: int) -> Value:
        function, args = call.function, list(call.args)
        if type(function) is Between:
            return self.end(function.total(call), side)
        if function is gate:
            return gate(self.end(args[0], side), args[1])
        if function in (f.sin, f.cos):
            low, high = self.end(args[0], -1), self.end(args[0], 1)
            if not (finite(low) and finite(high)):
                return Q(side)
            return add(function(low), mul(Q(side), sub(high, low)))
        if function is f.gamma and positive(args[0]):
            # Γ(x) = Γ(x + 2)/(x (x + 1)), and Γ rises from 2 on.
            near, far = (self._size_of_positive(args[0], way) for way in (side, -side))
            if not (finite(near) and finite(far)) or _may_be_0(far):
                return INFINITY if side > 0 else NIL
            return div(f.gamma(add(near, Q(2))), mul(far, add(far, UNIT)))
        if not isinstance(function, f.Function) or not (way := _rises(call) * side):
            raise Unbounded
        args[function.variable] = self.end(args[function.variable], way)
        if function.twin is not None:
            args[function.twin] = self.end(args[function.twin], -way)
        if function is f.hyp1f1 and not finite(args[-1]):
            return INFINITY if side > 0 else NIL
        return function(*args)


def _may_be_0(value: Value) -> bool:
    """Whether a value that is not negative may be 0 on a whole stretch."""
    return value == 0 or any(map(is_gate, factors(value)[1]))
