"""From a term to its normal form, one kind of node at a time."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, indexed, powers, special
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.algebra.forms import Form
from symbayes.kernel.algebra.fractions import kept_apart
from symbayes.model.arrays import Ordered
from symbayes.model.family import Density
from symbayes.model.quantities import Chance, Largest, Prob, Stat, largest
from symbayes.model.substitution import entry
from symbayes.model.terms import (
    TWO,
    Add,
    Binder,
    Bracket,
    Call,
    Const,
    CountsSum,
    Deriv,
    Div,
    Each,
    Idx,
    Integral,
    Mul,
    Neg,
    Num,
    Pow,
    Prod,
    Relation,
    Seq,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Vec,
    mul,
    whole_value,
)

_MOST_SQUARED = 4
"""The square of more unrelated fractions than this is too large to multiply out."""


def opaque(scope: Assumptions, term: Term) -> Form:
    if isinstance(term, (Seq, Each)) or not isinstance(term, _NUMERIC):
        raise CannotDerive("only a finite number has a normal form")
    return forms.raised(scope.atom("opaque", term, term=term))


def _constant(scope: Assumptions, term: Const) -> Form:
    if term.name == "pi":
        return forms.of_atom(scope.atom("pi", term=term))
    return powers.exp(scope, forms.ONE) if term.name == "e" else opaque(scope, term)


def _sum(scope: Assumptions, term: Add) -> Form:
    tick()
    return forms.total([scope.form(part) for part in term.terms])


def _product(scope: Assumptions, term: Mul) -> Form:
    return powers.by_parity(scope, forms.product([scope.form(x) for x in term.factors]))


def _quotient(scope: Assumptions, term: Div) -> Form:
    top, bottom = term.top, term.bottom
    if isinstance(bottom, (Mul, Pow)) and len(scope.form(bottom)) > 1:
        # Multiplied out, (1 + eˣ)² would not be known for a square.
        parts = bottom.factors if isinstance(bottom, Mul) else (bottom,)
        inverses = [x.base**-x.exponent if isinstance(x, Pow) else x**-1 for x in parts]
        return scope.form(mul(top, *inverses))
    return powers.by_parity(scope, powers.divide(scope, scope.form(top), scope.form(bottom)))


def _whole(scope: Assumptions, term: Term, name: str, total: Term, most: int = 0) -> Form | None:
    """The root or the square of a sum of more unrelated fractions than `most`, kept as it is."""
    parts = kept_apart(scope.form, total)
    if len(parts) <= most:
        return None
    written = term.map(scope.simplify)
    return forms.raised(scope.atom("opaque", name, *sorted(parts, key=hash), term=written))


def _call(scope: Assumptions, term: Call) -> Form:
    whole = _whole(scope, term, "sqrt", term.args[0]) if term.name == "sqrt" else None
    return whole or special.call(scope, term)


def _power(scope: Assumptions, term: Pow) -> Form:
    if term.exponent == TWO and (whole := _whole(scope, term, "square", term.base, _MOST_SQUARED)):
        return whole
    power = powers.power(scope, scope.form(term.base), scope.form(term.exponent))
    return powers.by_parity(scope, power)


def _largest(scope: Assumptions, term: Largest) -> Form:
    standard = largest(Seq(term.body, term.var, term.size), term.size)
    return forms.of_atom(scope.atom("largest", standard, term=term))


def _derivative(scope: Assumptions, term: Deriv) -> Form:
    """Each derivative is simplified before the next, but never by an equation in the variable."""
    body, var = term.body, term.var
    tied = not isinstance(var, Sym) or any(
        isinstance(fact, Relation) and fact.op == "=" and var in fact.free
        for fact in scope.all_statements()
    )
    for done in range(term.order):
        body = derivative(scope.simplify(body) if done and not tied else body, var)
    return scope.form(body)


def _entry(scope: Assumptions, term: Idx) -> Form:
    base, index = term.base, scope.form(term.index)
    written = entry(base, scope.write(index))
    if not isinstance(written, Idx) or isinstance(base, Seq):
        return scope.form(written)
    if isinstance(base, Vec) and len(set(base.items)) == 1:
        return scope.form(base.items[0])
    if isinstance(base, Idx) and isinstance(base.root, Sym):
        base = base.root[tuple([scope.write(scope.form(outer)) for outer in base.indices])]
        written = Idx(base, written.index)
    elif not isinstance(base, Sym | Vec):
        return forms.raised(scope.atom("opaque", written, term=written))
    return scope.value(scope.atom("entry", base, index, term=written))


_NUMERIC = (Stat, Prob, Chance, Density, Binder, Ordered)

# A matrix is of another type than `Sym`, and so has no scalar form.
BY_KIND: dict[type[Term], Callable[[Assumptions, Any], Form]] = {
    Sym: lambda scope, term: scope.value(scope.atom("symbol", term, term=term)),
    Num: lambda _, term: forms.number(whole_value(term) or term.value),
    Const: _constant,
    Idx: _entry,
    Add: _sum,
    Neg: lambda scope, term: -scope.form(term.arg),
    Mul: _product,
    Div: _quotient,
    Pow: _power,
    Call: _call,
    Deriv: _derivative,
    Largest: _largest,
    Sum: indexed.total,
    Prod: indexed.product,
    **dict.fromkeys((Integral, SimplexIntegral, CountsSum, Bracket), indexed.linear),
}
