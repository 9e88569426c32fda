"""The values that Y = g(X) takes, where g is plainly monotone."""

from symbayes.model import terms as t
from symbayes.model.model import Model
from symbayes.model.supports import Interval
from symbayes.model.terms import INF, NEG_INF, ZERO, Sym, Term
from symbayes.reader import algebra

Ends = tuple[Term, Term]


def image(value: Term, model: Model) -> Interval | None:
    """The range of a formula in which one continuous variable occurs, and only once."""
    sources = [part for part in value.walk() if isinstance(part, Sym) and part.name in model.random]
    if len(sources) != 1 or (source := model.random[sources[0].name]).count:
        return None
    support = source.dist.support
    if not isinstance(support, Interval) or any(x.name in model.random for x in support.free):
        return None
    ends = _ends(value, source.symbol, (support.low, support.high), model)
    return Interval(*ends) if ends else None


def _ends(value: Term, x: Sym, support: Ends, model: Model) -> Ends | None:
    if value == x:
        return support
    inner = next(part for part in value.children() if x in part.free)
    if (ends := _ends(inner, x, support, model)) is None:
        return None
    is_positive = ends[0] != NEG_INF and bool(algebra.holds(ends[0] >= 0, model))
    if (shape := _shape(value, inner, is_positive, model)) is None:
        return None
    is_rising, limits = shape
    low, high = (
        limits.get(end, value.map(lambda part: end if part is inner else part))  # noqa: B023
        for end in ends
    )
    return (low, high) if is_rising else (high, low)


def _shape(
    value: Term, inner: Term, is_positive: bool, model: Model
) -> tuple[bool, dict[Term, Term]] | None:
    """Whether the value rises with its part `inner`, and its limits where it has no value."""
    others = [part for part in value.children() if part is not inner]
    are_positive = all(algebra.holds(part > 0, model) for part in others)
    rising = True, {INF: INF, NEG_INF: NEG_INF}
    match value:
        case t.Add():
            return rising
        case t.Neg():
            return False, {INF: NEG_INF, NEG_INF: INF}
        case t.Div(_, bottom) if bottom is inner:
            return (False, {ZERO: INF, INF: ZERO}) if are_positive and is_positive else None
        case t.Mul() | t.Div() if are_positive:
            return rising
        case t.Pow(base, _) if base is inner and are_positive and is_positive:
            return True, {INF: INF, ZERO: ZERO}
        case t.Call("exp"):
            return True, {INF: INF, NEG_INF: ZERO}
        case t.Call("log" | "sqrt" as name) if is_positive:
            return True, {INF: INF, ZERO: NEG_INF if name == "log" else ZERO}
    return None
