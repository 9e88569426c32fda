"""What a formula takes for granted about its symbols, read off its notation alone."""

from collections.abc import Callable, Iterable, Iterator
from itertools import combinations

from symbayes.model.family import Density, Dist
from symbayes.model.functions import FUNCTIONS
from symbayes.model.model import Model
from symbayes.model.parts import is_call
from symbayes.model.quantities import QUANTITIES, At, Random
from symbayes.model.supports import Interval, Support
from symbayes.model.terms import (
    INF,
    NEG_INF,
    TWO,
    Binder,
    Call,
    Div,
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
from symbayes.printing.names import parse

_COUNTS = "ijkmnKMN"
_SCALES = ("sigma", "tau", "s", "omega")
_Needs = Callable[[Term], Iterable[Term]]


def in_support(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That each distribution has allowed parameters, and each density is taken where it lives."""
    is_ratio = isinstance(resolved, Relation) and resolved.op == "∝"

    def needs(part: Term) -> Iterable[Term]:
        if isinstance(part, Dist):
            return part.domain
        if is_ratio and is_call(part, "binomial"):
            # A factor of 0 is no constant of proportionality.
            return (part.args[1] >= 0, part.args[0] - part.args[1] > -1)
        if isinstance(part, Density):
            return _inside(part.dist.usual_support, part.at)
        if isinstance(part, At) and isinstance(part.variable, Random):
            declared = model.random[part.variable.name]
            support = model.resolve(declared.dist.usual_support)
            assert isinstance(support, Support)
            return () if declared.count else _inside(support, part.value)
        if isinstance(part, Relation) and part is not resolved:
            # An event, such as X ≤ x.
            for variable, bound in ((part.left, part.right), (part.right, part.left)):
                if isinstance(variable, Random) and bound.free:
                    return needs(At(variable, bound))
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
        case Call(name, args):
            return FUNCTIONS[name].domain(*args)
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


def branches(resolved: Term, model: Model) -> tuple[Term, ...]:
    """The conditions for each case of an absolute value, a minimum or the like."""

    def needs(part: Term) -> Iterable[Term]:
        match part:
            case Call("min" | "max", (one, other)):
                return [one < other, one > other]
            case Call("delta", (one, other)) | Call("indicator", (Relation(_, one, other),)):
                return [one < other, one > other, Relation("=", one, other)]
            case Call("abs", (one,)) | Call("sqrt", (Pow(one),)) | Pow(Pow(one), Div()):
                return [one < 0, one > 0]
        return []

    return tuple([c for c in _gathered(resolved, needs, model) if not isinstance(c, Each)])


def distinct_indices(resolved: Term) -> tuple[Relation, ...]:
    """That different letters, as in Cov(θᵢ, θⱼ), name different entries."""
    indices = dict.fromkeys(
        part.index
        for part in resolved.walk()
        if isinstance(part, Idx) and isinstance(part.index, Sym) and part.index in resolved.free
    )
    return tuple([Relation("≠", i, j) for i, j in combinations(indices, 2)])


def counts(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That the letters which usually count are whole, unless the model says what they are."""
    letters = set(resolved.free_in_order()) - model.symbols - _vectors(resolved, model)

    def needs(part: Term) -> Iterable[Term]:
        counting = is_call(part, "factorial", "binomial")
        names = _COUNTS + "lrxy" if counting else _COUNTS if isinstance(part, Sym) else ""
        return (
            [Whole(s) for s in part.free_in_order() if s in letters and s.name in tuple(names)]
            if names
            else []
        )

    return _gathered(resolved, needs, model)


def scales(resolved: Term, model: Model) -> tuple[Term, ...]:
    """That σ is positive, and so is any letter of which distributions take only the square."""
    parts = [part for variable in model.random.values() for part in variable.dist.walk()]
    squared = [part.base for part in parts if isinstance(part, Pow) and part.exponent == TWO]
    spoken_for = _vectors(resolved, model).union(*[fact.free for fact in model.conditions])
    return tuple(
        symbol > 0
        for symbol in dict.fromkeys([*resolved.free_in_order(), *squared])
        if isinstance(symbol, Sym)
        and symbol.name not in model.random
        and symbol not in spoken_for
        and (
            parse(symbol.name).letter in _SCALES or 0 < squared.count(symbol) == parts.count(symbol)
        )
    )


def _vectors(resolved: Term, model: Model) -> set[Term]:
    wholes = [resolved, *(variable.dist for variable in model.random.values())]
    return {part.base for whole in wholes for part in whole.find(Idx)}


def _gathered(resolved: Term, needs: _Needs, model: Model) -> tuple[Term, ...]:
    """What the parts need of the free symbols, less what the model states already."""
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
