"""A formula for a density claims to hold on the range that is stated with it.

A link is judged where its variable lives. If the stated range reaches further, or between the
values of a count, the formula has to be right there too, and that is a link of its own.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Density
from symbayes.model.model import Model
from symbayes.model.parts import is_call
from symbayes.model.quantities import QUANTITIES, At, Chance, Largest, Prob, largest
from symbayes.model.substitution import substitute, vector
from symbayes.model.supports import Integers, Interval, Support
from symbayes.model.terms import INF, NEG_INF, ONE, ZERO, Relation, Sym, Term
from symbayes.printing import text
from symbayes.reader import algebra
from symbayes.reader import syntax as s
from symbayes.reader.claims.images import image
from symbayes.reader.givens import facts, formulas
from symbayes.reader.readings import Link
from symbayes.reader.shapes import index_range
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace
from symbayes.reader.written import label, names_in


@dataclass(frozen=True)
class _Function:
    """A function of `x` that is constant below each of the `lows` and above each of the `highs`."""

    x: Sym
    lows: tuple[Term, ...]
    highs: tuple[Term, ...]
    is_discrete: bool
    below: Term = ZERO
    above: Term = ZERO


@dataclass(frozen=True)
class _Ranged:
    """A link that gives a `formula` for the `function` that is `shown`, within some `bounds`.

    The bounds are those of its indicators and the `premises` that stand beside it.
    """

    link: Link
    shown: Term
    function: _Function
    formula: Term
    bounds: tuple[Term, ...]
    premises: tuple[Term, ...]
    is_endless: bool
    is_real: bool

    @property
    def anywhere(self) -> Sym:
        """The function's argument, free of what the model says of it."""
        return Sym(f"{self.function.x.name.rstrip('_')}__")

    @property
    def ends(self) -> tuple[Term, Term]:
        stated = formulas.stated_support(self.bounds, self.function.x)[0]
        return (
            (stated.low, stated.high) if isinstance(stated, Interval | Integers) else (NEG_INF, INF)
        )

    def within(self, model: Model) -> Model:
        known = [substitute(fact, {self.function.x: self.anywhere}) for fact in self.bounds]
        return model.assuming(*known, *[t.Whole(self.anywhere)] * self.function.is_discrete)


def over_ranges(
    m: Meaning, links: Sequence[Link], premises: Sequence[s.Statement], model: Model
) -> tuple[list[Link], Model]:
    """The links, with those that their ranges add, and the model that they are judged in.

    A link whose range lies wholly outside the support is judged there alone.
    """
    found = [one for link in links for one in _ranged(m, link, premises)]
    if not found:
        return list(links), model
    own = {fact for one in found for fact in one.premises}
    free = replace(model, conditions=tuple([c for c in model.conditions if c not in own]))
    parts = (_between, _beyond, _left_out)
    added = [link for one in found for part in parts for link in part(one, free)]
    if added and {one.link for one in found if _is_outside(one, free)} == set(links):
        return added, free
    inside = {one.link: _on_support(one, model) for one in found}
    return [*[inside.get(link, link) for link in links], *added], model


def _on_support(ranged: _Ranged, model: Model) -> Link:
    """The link without an indicator such as 1[θ > max yᵢ], which is 1 on all of the support."""
    function, relation = ranged.function, ranged.link.relation

    def is_end(part: Term) -> bool:
        is_greater = is_call(part, "max")
        return part in function.lows or (is_greater and all(map(is_end, part.children())))

    def without(part: Term) -> Term:
        match part:
            case t.Call("indicator", (Relation("<" | "≤" | ">" | "≥" as op, left, right),)):
                low, high = (left, right) if op in ("<", "≤") else (right, left)
                low = model.expand(low)
                if high == function.x and low.has(Largest) and is_end(low):
                    return ONE
        return part.map(without) if isinstance(part, t.Mul | t.Div) else part

    if relation.left != ranged.shown:
        return ranged.link
    return replace(ranged.link, relation=replace(relation, right=without(relation.right)))


def stated_symbols(premises: Sequence[s.Statement]) -> tuple[tuple[frozenset[str], bool], ...]:
    """The symbols of each inequality or interval, and whether it is the whole line."""
    return tuple(
        (frozenset(names_in(one)), any(facts.is_unbounded(one, x) for x in names_in(one)))
        for one in premises
        if facts.is_condition(one) and not index_range(one) and "≠" not in one.signs
        if not any(s.is_name(s.core(side), "N", "Z") and "∈" in one.signs for side in one.sides)
    )


def _ranged(m: Meaning, link: Link, premises: Sequence[s.Statement]) -> Iterator[_Ranged]:
    """The link as a formula in each variable of its density."""
    shown, right = link.relation.left, link.relation.right
    if right.has(*QUANTITIES, Density):
        shown, right = right, shown
    if link.relation.op not in ("=", "∝") or right.has(*QUANTITIES, Density):
        return
    if is_call(shown, "log") and link.relation.op == "=":
        shown, right = shown.args[0], f.exp(right)
    parts = [replace(shown, of=(one,)) for one in shown.of] if type(shown) is Prob else [shown]
    for function in filter(None, (_function(m.scope, part) for part in parts)):
        yield _in_variable(m, link, premises, function, (shown, right))


def _in_variable(
    m: Meaning,
    link: Link,
    premises: Sequence[s.Statement],
    function: _Function,
    sides: tuple[Term, Term],
) -> _Ranged:
    shown, right = sides
    x, letter = function.x, Sym(function.x.name.rstrip("_"))
    formula, bounds = formulas.without_indicators(right, x)
    own = [
        one
        for one in premises
        if facts.is_condition(one) and any(names_in(side) == {letter.name} for side in one.sides)
    ]
    stated = [fact for one in own for fact in facts.conditions_of(m, one)]
    bounds += [substitute(fact, {letter: x}) for fact in stated]
    # A bound such as |x| < 1 speaks of both ends.
    tests = [*bounds, *formula.find(Relation)]
    indirect = [one for one in tests if x in one.free and x not in one.children()]
    is_endless = bool(indirect) or any(map(_is_endless, own))
    is_real = any(one.signs == ("∈",) and s.is_name(s.core(one.sides[1]), "R") for one in own)
    return _Ranged(
        link, shown, function, formula, tuple(bounds), tuple(stated), is_endless, is_real
    )


def _between(ranged: _Ranged, model: Model) -> Iterator[Link]:
    """A count's formula that is claimed for real x has to hold between the whole numbers too."""
    function, x = ranged.function, ranged.function.x
    if not (function.is_discrete and ranged.is_real):
        return
    value, half = ZERO, {x: x + ONE / 2}
    if isinstance(ranged.shown, Chance):
        is_next = ranged.shown.event[0].op in ("<", "≥")
        value = substitute(ranged.shown, {x: x + 1}) if is_next else ranged.shown
    inside = [*[x >= end for end in function.lows], *[x < end for end in function.highs]]
    yield replace(
        ranged.link,
        relation=Relation("=", value, substitute(ranged.formula, half)),
        model=model.assuming(t.Whole(x), *inside, *[substitute(b, half) for b in ranged.bounds]),
        case=f"{text(ranged.shown)} is {text(value)} at {text(half[x])}, in the stated range",
        may_be_empty=True,
    )


def _beyond(ranged: _Ranged, model: Model) -> Iterator[Link]:
    """The links for the parts of the stated range that are not known to lie in the support."""
    function, x, (low, high) = ranged.function, ranged.anywhere, ranged.ends
    lows = function.lows if low != NEG_INF or ranged.is_endless else ()
    highs = function.highs if high != INF or ranged.is_endless else ()
    if not function.is_discrete and (low, high) != (NEG_INF, INF):
        # Of the two ends, only a lower one of 0 goes without saying.
        lows, highs = lows or tuple([x for x in function.lows if x != ZERO]), function.highs
    if _is_outside(ranged, model):
        lows, highs = function.lows, function.highs
    regions = [(x < end, function.below) for end in lows]
    regions += [(x > end, function.above) for end in highs]
    model = ranged.within(model)
    for region, value in regions:
        if algebra.holds(region, model) is not False:
            yield replace(
                ranged.link,
                relation=Relation("=", value, substitute(ranged.formula, {function.x: x})),
                model=model.assuming(region),
                case=f"{text(ranged.shown)} is {text(value)} where {text(region)}, "
                "in the stated range",
                may_be_empty=True,
            )


def _is_outside(ranged: _Ranged, model: Model) -> bool:
    """Whether the range beside the formula shares at most an end with the support."""
    function, x = ranged.function, ranged.anywhere
    if not ranged.premises:
        return False
    below, above = ("<", ">") if function.is_discrete else ("≤", "≥")
    tests = [Relation(below, x, end) for end in function.lows]
    tests += [Relation(above, x, end) for end in function.highs]
    return any(algebra.holds(test, ranged.within(model)) for test in tests)


def _left_out(ranged: _Ranged, model: Model) -> Iterator[Link]:
    """A kernel and its range make a distribution, so the density is 0 outside that range."""
    function, (low, high) = ranged.function, ranged.ends
    if ranged.link.relation.op != "∝" or not ranged.premises or isinstance(ranged.shown, Chance):
        return

    def cuts(end: Term, op: str, own: Sequence[Term]) -> bool:
        known = [algebra.holds(Relation(op, end, one), model) for one in own]
        return all(known) if end.free else False not in known

    regions = [function.x < low] * (low != NEG_INF and cuts(low, ">", function.lows))
    regions += [function.x > high] * (high != INF and cuts(high, "<", function.highs))
    for region in regions:
        yield replace(
            ranged.link,
            relation=Relation("=", ranged.shown, ZERO),
            model=model.assuming(region),
            case=f"the stated range leaves out {text(region)}",
            may_be_empty=True,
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
    if symbol in scope.definitions:
        model = scope.model()
        values_taken = image(model.expand(symbol), model)
        return _bounded(x, values_taken) if values_taken else None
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
        if (
            not child
            or child.outer
            or not isinstance(ends := child.dist.support, Interval | Integers)
        ):
            continue
        least = most = value
        if child.count:
            draws = vector(value, child.count)
            most = largest(draws, child.count)
            least = -largest(replace(draws, body=-draws.body), child.count)
        lows += settled(_solved(ends.high, symbol, most))
        highs += settled(_solved(ends.low, symbol, least))
    return replace(found, lows=tuple(lows), highs=tuple(highs))


def _solved(end: Term, symbol: Sym, value: Term) -> list[Term]:
    """The θ at which an end such as θ, θ + 1 or 2θ has the value, if it is of such a form."""
    if end == symbol:
        return [value]
    rest = [part for part in end.children() if part != symbol]
    if len(rest) != len(end.children()) - 1 or any(symbol in part.free for part in rest):
        return []
    if isinstance(end, t.Add):
        return [value - t.add(*rest)]
    is_scaled = isinstance(end, t.Mul) and all(isinstance(part, t.Num) for part in rest)
    return [value / t.mul(*rest)] if is_scaled else []


def _bounded(x: Sym, support: Support) -> _Function | None:
    if not isinstance(support, Interval | Integers):
        return None
    lows, highs = (support.low,) * (support.low != NEG_INF), (support.high,) * (support.high != INF)
    return _Function(x, lows, highs, isinstance(support, Integers))
