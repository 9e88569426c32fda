"""What a formula takes for granted about its symbols, read off its notation alone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, At, Random
from symbayes.model.supports import Interval, Support
from symbayes.model.terms import (
    INF,
    NEG_INF,
    Binder,
    Call,
    Each,
    Idx,
    Integral,
    Num,
    Pow,
    Prod,
    Relation,
    Seq,
    Sum,
    Sym,
    Term,
    Vec,
    Whole,
    whole_value,
)

_Needs = Callable[[Term], Iterable[Term]]


def in_support(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That each distribution has allowed parameters, and each density is taken where it lives."""

    def needs(part: Term) -> Iterable[Term]:
        if isinstance(part, Dist):
            return part.domain
        if isinstance(part, Density):
            return _inside(part.dist.support, part.at)
        if isinstance(part, At) and isinstance(part.variable, Random):
            variable = model.random[part.variable.name]
            support = model.resolve(variable.dist.support)
            assert isinstance(support, Support)
            return () if variable.count else _inside(support, part.value)
        return ()

    return _gathered(resolved, needs, model)


def _inside(support: Support, value: Term) -> tuple[Term, ...]:
    """A value that is computed, such as x + 1, may be meant to lie outside."""
    return support.contains(value) if isinstance(value, Sym | Idx | Seq | Vec) else ()


def real_valued(resolved: Term, model: Model) -> tuple[Term, ...]:
    """Conditions under which every power and function has a real value, and no sum is empty."""
    return _gathered(resolved, _real, model)


def _real(part: Term) -> Iterable[Term]:
    match part:
        case Pow(base, exponent) if whole_value(exponent) is None:
            return [base > 0] if base.free else []
        case Call("log" | "sqrt" | "gamma" | "digamma" | "beta", args):
            return [arg > 0 for arg in args]
        case Call("factorial", (n,)):
            return [n >= 0]
        case Call("incomplete_beta" | "regularised_beta" | "asin", (x, *_)):
            return [x > 0, x < 1]
    return []


def not_degenerate(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That sums and products have terms, and that integrals run upwards."""

    def needs(part: Term) -> Iterable[Term]:
        if isinstance(part, Sum | Prod | Integral) and part.high != INF and part.low != NEG_INF:
            if isinstance(part, Integral):
                return Interval(part.low, INF).contains(part.high)
            return [
                part.high >= part.low,
                *([part.high >= 1] if isinstance(part.high, Sym) else []),
            ]
        return []

    return _gathered(resolved, needs, model)


def distinct_indices(resolved: Term) -> tuple[Relation, ...]:
    """That different letters, as in Cov(θᵢ, θⱼ), name different entries."""
    indices = dict.fromkeys(
        part.index
        for part in resolved.walk()
        if isinstance(part, Idx) and isinstance(part.index, Sym) and part.index in resolved.free
    )
    return tuple([Relation("≠", i, j) for i, j in combinations(indices, 2)])


def counts(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That the letters which usually count, in factorials and exponents, are whole."""

    def needs(part: Term) -> Iterable[Term]:
        if isinstance(part, Call) and part.name in ("factorial", "binomial"):
            return [Whole(s) for s in ordered(part) if s.name[0] in "ijklmnrxyKMN"]
        if isinstance(part, Sym) and part.name in tuple("ijkmnKMN"):
            return [Whole(part)]
        return []

    return _gathered(resolved, needs, model)


def ordered(term: Term) -> list[Sym]:
    """The free symbols, in the order in which they are written."""
    return list(dict.fromkeys(p for p in term.walk() if isinstance(p, Sym) and p in term.free))


def _gathered(resolved: Term, needs: _Needs, model: Model) -> tuple[Term, ...]:
    """The conditions of all parts that are about free symbols, and that the model does not state."""
    found = dict.fromkeys(_conditions(resolved, needs))
    return tuple([c for c in found if c.free and c not in model.assumptions])


def _conditions(part: Term, needs: _Needs) -> Iterator[Term]:
    if isinstance(part, Num):
        return
    yield from (c for c in needs(part) if not c.has(Random, Integral, *QUANTITIES))
    if not isinstance(part, Binder):
        for child in part.children():
            yield from _conditions(child, needs)
        return
    for child in part.children()[2:]:
        yield from _conditions(child, needs)
    entrywise = isinstance(part, Sum | Prod) and whole_value(part.low) == 1 and part.high != INF
    for condition in _conditions(part.body, needs):
        if part.var not in condition.free:
            yield condition
        elif entrywise and condition.has(Idx) and isinstance(part, Sum | Prod):
            yield Each(condition, part.var, part.high)
