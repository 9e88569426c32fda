"""Derivatives of terms, in a symbol or in one entry of a vector."""

from collections.abc import Callable, Iterator
from functools import partial
from typing import cast

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.model import functions as f
from symbayes.model.node_methods import shared
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    ONE,
    ZERO,
    Add,
    Call,
    Const,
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
    if not isinstance(var.base if isinstance(var, Idx) else var, Sym):
        raise CannotDerive("a derivative is taken in a symbol or in an entry of a vector")
    # A quantity depends on its model's parameters without naming them.
    if term.has(*QUANTITIES):
        raise CannotDerive("a quantity must be derived before it is differentiated")
    return _derivative(var, term)


@shared
def _derivative(var: Term, term: Term) -> Term:
    root = cast(Sym, var.base if isinstance(var, Idx) else var)
    if root not in term.free:
        return ZERO
    if isinstance(term, Sym) and term == var:
        return ONE
    tick()
    d = partial(_derivative, var)
    match term:
        case Idx(base, index) if isinstance(var, Idx) and base == root:
            return f.delta(index, var.index)
        case Add() | Neg() | Mul() | Div() | Pow():
            return add(*_of_arithmetic(term, root, d))
        case Call("log", (inner,)):
            return add(*_of_logarithm(inner, root, d))
        case Call() if (found := _of_call(term, root, d)) is not None:
            return found
        case Deriv(body, inner, order):
            for _ in range(order):
                body = derivative(body, inner)
            return d(body)
        case Sum(body, k) | Prod(body, k) if _finite(term, root):
            index = fresh(body.free | var.free) if k in var.free else k
            body = substitute(body, {k: index})
            if isinstance(term, Sum):
                return term.over(d(body), index)
            return term * Sum(d(body) / body, index, term.low, term.high, term.skip)
    raise CannotDerive("there is no rule for this derivative")


def _of_arithmetic(term: Term, root: Sym, d: Callable[[Term], Term]) -> Iterator[Term]:
    """One summand of the derivative for each operand that varies."""
    for place, operand in enumerate(term.children()):
        if root not in operand.free:
            continue
        match term:
            case Mul(factors):
                yield mul(*factors[:place], d(operand), *factors[place + 1 :])
            case Div(top, bottom):
                yield -(top * d(bottom) / bottom**2) if place else d(top) / bottom
            case Pow(base, exponent) if place:
                yield term * (ONE if base == E else f.log(base)) * d(exponent)
            case Pow(base, exponent):
                yield exponent * base ** (exponent - 1) * d(base)
            case _:
                yield -d(operand) if isinstance(term, Neg) else d(operand)


def _of_logarithm(term: Term, root: Sym, d: Callable[[Term], Term]) -> list[Term]:
    """u′/u as a sum over the factors of u, none of which is 0 where u has a logarithm."""
    if root not in term.free:
        return []
    if isinstance(term, Mul):
        return [part for factor in term.factors for part in _of_logarithm(factor, root, d)]
    if isinstance(term, Pow) and root not in term.exponent.free:
        return [term.exponent * part for part in _of_logarithm(term.base, root, d)]
    return [d(term) / term]


def _of_call(term: Call, root: Sym, d: Callable[[Term], Term]) -> Term | None:
    """By the chain rule, if only the argument in which the derivative is known varies."""
    if (spelled := f.spelled_out(term)) is not None:
        return d(spelled)
    function = f.FUNCTIONS[term.name]
    moving = [i for i, arg in enumerate(term.args) if root in arg.free]
    if function.derivative:
        parameter, rule = function.derivative
        if moving == [function.parameters.split().index(parameter)]:
            return rule(*term.args) * d(term.args[moving[0]])
    return None


def _finite(term: Sum | Prod, root: Sym) -> bool:
    """Whether the range is finite and fixed, so that derivatives pass through it."""
    limits = term.children()[2:]
    return all(root not in limit.free and INF not in limit.find(Const) for limit in limits)
