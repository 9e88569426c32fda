"""The meaning of integrals, derivatives and limits."""

from __future__ import annotations

from dataclasses import replace

from symbayes.errors import CannotEvaluate
from symbayes.model import terms as t
from symbayes.model.quantities import Random
from symbayes.numeric.arithmetic.balls import INFINITY, NIL, UNIT, Q, finite, order, sign
from symbayes.numeric.arithmetic.work import Undefined
from symbayes.numeric.formulas.asymptotics import limit
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import Form, Value, Var, variables
from symbayes.numeric.formulas.operations import add, sub, substitute
from symbayes.numeric.integration.integrals import between, integrate
from symbayes.numeric.integration.simplex import over_counts, over_simplex
from symbayes.numeric.interpreter import (
    Valuation,
    count,
    entry_of,
    entrywise,
    evaluate,
    meaning,
    postpone,
    scalar,
)


@meaning.register
def _integral(term: t.Integral, scope: Valuation) -> Value:
    low, high = scalar(term.low, scope), scalar(term.high, scope)
    x = between(low, high)
    return integrate(evaluate(term.body, scope.varying(term.var, x)), x, low, high)


@meaning.register
def _simplex(term: t.SimplexIntegral, scope: Valuation) -> Value:
    free = {k: Var(NIL, UNIT) for k in range(1, count(term.size, scope) + 1)}
    held = {count(j, scope): scalar(t.Idx(term.var, j), scope) for j in term.skip}
    entries = tuple(held.get(k, entry) for k, entry in free.items())
    body = evaluate(term.body, scope.varying(term.var, entries))
    rest = [entry for k, entry in free.items() if k not in held]
    return over_simplex(body, rest, sub(UNIT, add(*held.values()))) if rest else body


@meaning.register
def _counts(term: t.CountsSum, scope: Valuation) -> Value:
    total = scalar(term.total, scope)
    if variables(total):
        return postpone(term, scope)
    entries = tuple(Var(NIL, total, whole=True) for _ in range(count(term.size, scope)))
    return over_counts(evaluate(term.body, scope.varying(term.var, entries)), entries, total)


@meaning.register
def _deriv(term: t.Deriv, scope: Valuation) -> Value:
    symbol = term.var.base if isinstance(term.var, t.Idx) else term.var
    whole = evaluate(symbol, scope)
    if isinstance(term.var, t.Idx):
        places = [count(term.var.index, scope)]
    else:
        places = list(range(1, len(whole) + 1)) if type(whole) is tuple else [0]
    slopes = []
    for place in places:
        here = entry_of(whole, Q(place)) if place else whole
        x = _around(here)
        moved = (*whole[: place - 1], x, *whole[place:]) if place else x
        if isinstance(symbol, Random):
            inner = replace(scope, drawn={**scope.drawn, symbol.name: moved})
        elif isinstance(symbol, t.Sym):
            inner = scope.varying(symbol, moved)
        else:
            raise CannotEvaluate("a derivative is taken in a symbol or in an entry of one")
        slope = evaluate(term.body, inner)
        for _ in range(term.order):
            slope = derivative(slope, x)
        slopes.append(substitute(slope, {x: here}))
    return tuple(slopes) if type(whole) is tuple and symbol is term.var else slopes[0]


def _around(value: Value) -> Var:
    """A variable on the same side of 0 and 1 as the value, so that x and 1 − x have signs."""
    if isinstance(value, Form):
        return between(value, value)
    low = UNIT if order(value, UNIT) > 0 else NIL if sign(value) > 0 else -INFINITY
    return Var(low, NIL if sign(value) < 0 else UNIT if order(value, UNIT) < 0 else INFINITY)


def _approach(term: t.Binder, scope: Valuation, end: Value, side: int) -> Value:
    if finite(end) and not variables(end):
        x = _around(end + side * Q(1, 2**64) * (abs(end) if sign(end) else 1))
    else:
        x = Var() if finite(end) else Var(UNIT) if sign(end) > 0 else Var(high=NIL)
    return limit(evaluate(term.body, scope.varying(term.var, x)), x, end, side)


@meaning.register
def _limit(term: t.Limit, scope: Valuation) -> Value:
    """The limit from each side on which the body has a value."""
    end = scalar(term.to, scope)
    found = []
    for side in (1, -1) if finite(end) else (-sign(end),):
        try:
            found.append(_approach(term, scope, end, side))
        except (Undefined, CannotEvaluate):
            if (side < 0 and not found) or not finite(end):
                raise
    if not variables(tuple(found)) and entrywise(order, found[0], found[-1]) not in (0, ()):
        raise CannotEvaluate("the limits from the two sides differ")
    return found[0]


@meaning.register
def _bracket(term: t.Bracket, scope: Valuation) -> Value:
    low, high = scalar(term.low, scope), scalar(term.high, scope)
    side = 1 if variables((low, high)) or order(low, high) <= 0 else -1
    return entrywise(sub, _approach(term, scope, high, -side), _approach(term, scope, low, side))
