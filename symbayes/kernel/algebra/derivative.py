"""Derivatives of terms, in a symbol or in one entry of a vector."""

from dataclasses import replace

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.model import functions as f
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Deriv,
    Div,
    E,
    Idx,
    Mul,
    Neg,
    Pow,
    Prod,
    Sum,
    Sym,
    Term,
    add,
    mul,
)


def derivative(term: Term, var: Term) -> Term:
    """The derivative, unsimplified. In an entry θⱼ it is written with Kronecker's δ."""
    root = var.base if isinstance(var, Idx) else var
    if not isinstance(root, Sym):
        raise CannotDerive("a derivative is taken in a symbol or in an entry of a vector")
    # A quantity depends on its model's parameters without naming them.
    if any(isinstance(part, QUANTITIES) for part in term.walk()):
        raise CannotDerive("a quantity must be derived before it is differentiated")
    return _derivative(term, var, root)


def _derivative(term: Term, var: Term, root: Sym) -> Term:
    def d(part: Term) -> Term:
        return _derivative(part, var, root)

    if root not in term.free:
        return ZERO
    tick()
    match term:
        case Sym() if term == var:
            return ONE
        case Idx(base, index) if isinstance(var, Idx) and base == root:
            return f.delta(index, var.index)
        case Add(terms):
            return add(*[d(part) for part in terms if root in part.free])
        case Neg(arg):
            return -d(arg)
        case Mul(factors):
            places = [place for place, factor in enumerate(factors) if root in factor.free]
            return add(*[mul(*factors[:i], d(factors[i]), *factors[i + 1 :]) for i in places])
        case Div(top, bottom):
            second = [-(top * d(bottom) / bottom**2)] if root in bottom.free else []
            return add(d(top) / bottom, *second)
        case Pow(base, exponent):
            in_base = [exponent * base ** (exponent - 1) * d(base)] if root in base.free else []
            scale = ONE if base == E else f.log(base)
            return add(*in_base, *([term * scale * d(exponent)] if root in exponent.free else []))
        case Call(name, args):
            if (spelled := f.spelled_out(term)) is not None:
                return d(spelled)
            function = f.FUNCTIONS[name]
            moving = [i for i, arg in enumerate(args) if root in arg.free]
            if function.derivative:
                parameter, rule = function.derivative
                if moving == [function.parameters.split().index(parameter)]:
                    return rule(*args) * d(args[moving[0]])
        case Deriv(body, inner, order):
            for _ in range(order):
                body = derivative(body, inner)
            return d(body)
        case Sum(body, k, low, high) | Prod(body, k, low, high) if _finite(term, root):
            index = fresh(body.free | var.free) if k in var.free else k
            body = substitute(body, {k: index})
            if isinstance(term, Sum):
                return replace(term, body=d(body), var=index)
            return term * Sum(d(body) / body, index, low, high, term.skip)
    raise CannotDerive("there is no rule for this derivative")


def _finite(term: Sum | Prod, root: Sym) -> bool:
    """Whether the range is finite and fixed, so that derivatives pass through it."""
    limits = term.children()[2:]
    return all(root not in limit.free and INF not in limit.walk() for limit in limits)
