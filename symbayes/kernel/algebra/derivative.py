"""Derivatives of terms, in a symbol or in one entry of a vector."""

from collections.abc import Callable
from dataclasses import replace

from symbayes.budget import tick
from symbayes.errors import CannotDerive
from symbayes.kernel.algebra.spelling import spelled_out
from symbayes.model import functions as f
from symbayes.model.quantities import QUANTITIES
from symbayes.model.substitution import fresh, substitute
from symbayes.model.terms import (
    INF,
    ONE,
    PI,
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

# The derivative in the one argument, given by its place, in which there is a rule.
_RULES: dict[str, tuple[int, Callable[..., Term]]] = {
    "exp": (0, f.exp),
    "log": (0, lambda x: 1 / x),
    "abs": (0, lambda x: x / f.absolute(x)),
    "sin": (0, f.cos),
    "cos": (0, lambda x: -f.sin(x)),
    "asin": (0, lambda x: 1 / f.sqrt(1 - x**2)),
    "atan": (0, lambda x: 1 / (1 + x**2)),
    "gamma": (0, lambda x: f.gamma(x) * f.digamma(x)),
    "digamma": (0, lambda x: f.polygamma(1, x)),
    "polygamma": (1, lambda m, x: f.polygamma(m + 1, x)),
    "incomplete_beta": (0, lambda x, a, b: x ** (a - 1) * (1 - x) ** (b - 1)),
    "lower_gamma": (1, lambda a, x: x ** (a - 1) * f.exp(-x)),
    "hyp1f1": (2, lambda a, b, z: a / b * f.hyp1f1(a + 1, b + 1, z)),
    "normal_cdf": (0, lambda x: f.exp(-(x**2 / 2)) / f.sqrt(2 * PI)),
}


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
            if (spelled := spelled_out(term)) is not None:
                return d(spelled)
            place, rule = _RULES.get(name, (-1, mul))
            if all(i == place or root not in arg.free for i, arg in enumerate(args)):
                return rule(*args) * d(args[place])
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
