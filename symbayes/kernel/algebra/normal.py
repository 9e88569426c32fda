"""From a term to its normal form, one kind of node at a time."""

from __future__ import annotations

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import forms, indexed, powers, special
from symbayes.kernel.algebra.assumptions import Assumptions
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.algebra.forms import Form
from symbayes.model.arrays import Ordered
from symbayes.model.family import Density
from symbayes.model.quantities import Chance, Largest, Prob, Stat, largest
from symbayes.model.substitution import entry
from symbayes.model.terms import (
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
)


def form(scope: Assumptions, term: Term) -> Form:
    match term:
        case Sym() if type(term) is Sym:  # A matrix has no scalar form.
            return scope.value(scope.atom("symbol", term, term=term))
        case Num(value):
            return forms.number(value)
        case Add(terms):
            tick()
            return forms.total([scope.form(part) for part in terms])
        case Neg(arg):
            return -scope.form(arg)
        case Mul(factors):
            return powers.by_parity(scope, forms.product([scope.form(x) for x in factors]))
        case Div(top, Mul() | Pow() as bottom) if len(scope.form(bottom)) > 1:
            # Multiplied out, (1 + eˣ)² would not be known for a square.
            parts = bottom.factors if isinstance(bottom, Mul) else (bottom,)
            inverses = [x.base**-x.exponent if isinstance(x, Pow) else x**-1 for x in parts]
            return scope.form(mul(top, *inverses))
        case Div(top, bottom):
            quotient = powers.divide(scope, scope.form(top), scope.form(bottom))
            return powers.by_parity(scope, quotient)
        case Pow(base, exponent):
            power = powers.power(scope, scope.form(base), scope.form(exponent))
            return powers.by_parity(scope, power)
        case Call():
            return special.call(scope, term)
        case Idx(base, index):
            return _entry(scope, base, scope.form(index))
        case Sum():
            return indexed.total(scope, term)
        case Prod():
            return indexed.product(scope, term)
        case Integral() | SimplexIntegral() | CountsSum() | Bracket():
            return indexed.linear(scope, term)
        case Deriv(body, var, order):
            return scope.form(_derivative(scope, body, var, order))
        case Largest(body, var, size):
            return forms.of_atom(
                scope.atom("largest", largest(Seq(body, var, size), size), term=term)
            )
        case Ordered():
            return forms.raised(scope.atom("opaque", term, term=term))
        case Const("pi"):
            return forms.of_atom(scope.atom("pi", term=term))
        case Const("e"):
            return powers.exp(scope, forms.ONE)
        case Stat() | Prob() | Chance() | Density() | Binder() if not isinstance(term, Seq | Each):
            return forms.raised(scope.atom("opaque", term, term=term))
    raise CannotDerive("only a finite number has a normal form")


def _derivative(scope: Assumptions, body: Term, var: Term, order: int) -> Term:
    """Each derivative is simplified before the next, but never by an equation in the variable."""
    tied = not isinstance(var, Sym) or any(
        isinstance(fact, Relation) and fact.op == "=" and var in fact.free
        for fact in scope.all_statements()
    )
    for done in range(order):
        body = derivative(scope.simplify(body) if done and not tied else body, var)
    return body


def _entry(scope: Assumptions, base: Term, index: Form) -> Form:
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
