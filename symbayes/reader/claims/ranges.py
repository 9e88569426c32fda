"""A formula for a density claims to hold on the range that is stated with it.

A link is judged where its variable lives. If the stated range reaches further, the formula has to
give 0 there, or 0 or 1 for a distribution function, and that is a link of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.quantities import QUANTITIES, At, Chance, Prob
from symbayes.model.substitution import substitute
from symbayes.model.supports import Integers, Interval, Support
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.givens import facts, formulas
from symbayes.reader.readings import Link
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.written import label, lone


@dataclass(frozen=True)
class _Function:
    """A function of `x` that is constant below each of the `lows` and above each of the `highs`."""

    x: Sym
    lows: tuple[Term, ...]
    highs: tuple[Term, ...]
    is_discrete: bool
    below: Term = ZERO
    above: Term = ZERO


def beyond_support(
    m: Meaning, link: Link, premises: Sequence[s.Statement], model: Model
) -> Iterator[Link]:
    """The links for the parts of the stated range that are not known to lie in the support."""
    left, right = link.relation.left, link.relation.right
    if link.relation.op not in ("=", "∝") or right.has(*QUANTITIES, Density):
        return
    if (function := _function(m.scope, left)) is None:
        return
    x, outside = function.x, Sym(f"{function.x.name.rstrip('_')}__")
    formula, bounds = formulas.without_indicators(right, x)
    own = [
        one
        for one in premises
        if facts.is_condition(one) and x.name.rstrip("_") in map(lone, one.sides)
    ]
    letter = Sym(x.name.rstrip("_"))
    bounds += [substitute(c, {letter: x}) for one in own for c in facts.conditions_of(m, one)]
    stated = formulas.stated_support(bounds, x)[0]
    low, high = stated.children() if stated else (NEG_INF, INF)
    endless = any(map(_is_endless, own))
    known = [substitute(fact, {x: outside}) for fact in bounds]
    known += [t.Whole(outside)] * function.is_discrete
    regions = [
        (outside < end, function.below) for end in function.lows if low != NEG_INF or endless
    ]
    regions += [(outside > end, function.above) for end in function.highs if high != INF or endless]
    for region, value in regions:
        if algebra.holds(region, model.assuming(*known)) is not False:
            yield replace(
                link,
                relation=Relation("=", value, substitute(formula, {x: outside})),
                model=model.assuming(*known, region),
                case=f"{text(left)} is {text(value)} where {text(region)}, in the stated range",
            )


def _is_endless(statement: s.Statement) -> bool:
    """Whether a range says in so many words that it has no end, as x ∈ ℝ and 0 < x < ∞ do."""
    last = statement.sides[-1]
    if statement.signs == ("∈",) and s.is_name(s.core(last), "R"):
        return True
    ends = [label(part) for part in statement.walk() if isinstance(part, s.Sign | s.Name)]
    return "…" not in ends and not {"∞", "inf", "oo"}.isdisjoint(ends)


def _function(scope: Namespace, side: Term) -> _Function | None:
    match side:
        case Density(dist, Sym() as x):
            return _bounded(x, dist.support)
        case Prob((At(Sym() as variable, Sym() as x),), given):
            return _of_variable(scope, variable, x, given)
        case Chance((Relation(op, Sym() as variable, Sym() as x),), given):
            found = None if scope.is_random(x) else _of_variable(scope, variable, x, given)
            below, above = (ZERO, ONE) if op in ("<", "≤") else (ONE, ZERO)
            return found and replace(found, below=below, above=above)
    return None


def _of_variable(scope: Namespace, symbol: Sym, x: Sym, given: Sequence[At]) -> _Function | None:
    """The variable's own bounds, and those that data put on it, as y ~ Uniform(0, θ) does on θ."""
    variable = scope.variables.get(symbol.name)
    found = _bounded(x, variable.dist.support) if variable and not variable.size else None
    if found is None:
        return None
    values = {one.variable: one.value for one in given if isinstance(one.variable, Sym)}

    def settled(ends: Sequence[Term]) -> list[Term]:
        return [
            substitute(end, values)
            for end in ends
            if all(one in values for one in scope.reach(end) if one.name in scope.random)
        ]

    lows, highs = settled(found.lows), settled(found.highs)
    for datum, value in values.items():
        child = scope.variables.get(datum.name)
        if child and not child.size and isinstance(ends := child.dist.support, Interval | Integers):
            lows += [value] * (ends.high == symbol)
            highs += [value] * (ends.low == symbol)
    return replace(found, lows=tuple(lows), highs=tuple(highs))


def _bounded(x: Sym, support: Support) -> _Function | None:
    if not isinstance(support, Interval | Integers):
        return None
    lows, highs = (support.low,) * (support.low != NEG_INF), (support.high,) * (support.high != INF)
    return _Function(x, lows, highs, isinstance(support, Integers))
