"""The normal form of a formula in densities, events, means and entropies.

Everything is written in joint densities. A conditional density is a ratio of two, an event is
expanded by inclusion and exclusion, and a mean is a sum against a density. Sums are linear, are
merged when nested and are split into factors that share no variable. The one rule of probability
is that summing a joint density over a variable drops that variable. A stated independence factors
the joint densities that it covers. All densities are taken to be positive, and all sums to
converge absolutely.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import combinations, count
from typing import TypeAlias

from symbayes.errors import CannotDerive
from symbayes.kernel.probability import polynomials as p
from symbayes.kernel.probability.polynomials import Atom, Monomial, Poly, Ranges
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import clusters
from symbayes.model.quantities import At, Prob, Stat, by_means
from symbayes.model.terms import Term

Places: TypeAlias = frozenset[tuple[Atom, Atom]]
"""Variables, each with its value."""
_MAIN = ""
_TRUE: Atom = ("true",)


@dataclass(frozen=True)
class Bindings:
    """The names that stand for bound `values` and `indices`, and which `mean` is being taken."""

    values: Mapping[Atom, Atom] = field(default_factory=dict)
    indices: Mapping[Term, Atom] = field(default_factory=dict)
    mean: int = 0


class NormalForm:
    def __init__(self, space: g.Space) -> None:
        self.space = space
        self.serials = count(1)
        self.independences = [
            (
                [{self.name(one, Bindings()) for one in group.items} for group in fact.groups],
                {self.name(one, Bindings()) for one in fact.given},
            )
            for fact in space.facts
            if isinstance(fact, g.Independent)
        ]
        if any(one & other for x, _ in self.independences for one, other in combinations(x, 2)):
            raise CannotDerive("a variable is said to be independent of itself")

    def fresh(self) -> Atom:
        return ("fresh", next(self.serials))

    def of(self, term: Term, scope: Bindings) -> Poly:
        match term:
            case t.Num(value):
                return p.constant(value)
            case t.Sym() | t.Idx() | g.Entries():
                value_ = self.value(term, scope)
                return p.constant(value_[1]) if value_[0] == "number" else p.atom("value", value_)
            case t.Add(terms):
                return p.plus(*[self.of(one, scope) for one in terms])
            case t.Neg(arg):
                return p.scaled(self.of(arg, scope), -1)
            case t.Mul(factors):
                return p.times(*[self.of(one, scope) for one in factors])
            case t.Div(top, bottom):
                return p.times(self.of(top, scope), p.power(self.of(bottom, scope), -1))
            case t.Pow(base, t.Num(exponent)):
                return p.power(self.of(base, scope), exponent)
            case t.Pow(base, exponent_):
                return p.atom("power", self.of(base, scope), self.of(exponent_, scope))
            case t.Call("sqrt", (arg,)):
                return p.power(self.of(arg, scope), Fraction(1, 2))
            case t.Call("log", (arg,)):
                return _logarithm(self.of(arg, scope))
            case t.Call(name, args) | g.Applied(name, args):
                return p.atom(type(term).__name__, name, *[self.of(one, scope) for one in args])
        return self._quantity(term, scope)

    def _quantity(self, term: Term, scope: Bindings) -> Poly:
        match term:
            case Prob():
                return self._conditional(_MAIN, term, scope)
            case g.Under(name, density):
                return self._conditional(name, density, scope)
            case g.Total():
                return self._total(term, scope)
            case t.Sum() | t.Prod():
                return self._series(term, scope)
            case Stat("mean"):
                return self._mean(term, scope)
            case Stat() if definition := by_means(term):
                return self.of(definition, scope)
        raise CannotDerive("the rules of probability do not cover this formula")

    def name(self, symbol: Term, scope: Bindings) -> Atom:
        """A symbol or an entry, whatever its indices are called."""
        plain = Bindings(indices=scope.indices)
        match symbol:
            case t.Sym(name):
                return scope.indices.get(symbol, ("symbol", name))
            case t.Idx(base, index):
                return ("entry", self.name(base, scope), self.of(index, plain))
            case g.Entries(root, low, high, skip):
                ends = [self.of(one, plain) for one in (low, high, *skip)]
                return ("entries", self.name(root, scope), *ends)
        raise CannotDerive("only a symbol can be a variable or its value")

    def value(self, symbol: Term, scope: Bindings) -> Atom:
        if isinstance(symbol, t.Num):
            return ("number", symbol.value)
        name = self.name(symbol, scope)
        if name in scope.values:
            return scope.values[name]
        return (
            ("averaged", scope.mean, name) if scope.mean and self.space.is_random(symbol) else name
        )

    def indicator(self, event: Term, scope: Bindings) -> Poly:
        """An event as a polynomial whose atoms are places."""
        match event:
            case At(variable) if isinstance(variable, g.COMPOUND_EVENTS):
                return self.indicator(variable, scope)
            case At(variable, value):
                return p.atom(self.name(variable, scope), self.value(value, scope))
            case g.Not(inner):
                return p.minus(p.ONE, self.indicator(inner, scope))
            case g.AllOf(events):
                whole = p.times(*[self.indicator(one, scope) for one in events])
                return p.collected((frozenset((a, 1) for a, _ in m), c) for m, c in whole)
            case g.AnyOf(events):
                return self.indicator(g.Not(g.AllOf(tuple(map(g.Not, events)))), scope)
            case t.Relation("<", left, right):
                sides = [self._operand(side, scope) for side in (left, right)]
                return p.atom(("less", *sides), _TRUE)
        raise CannotDerive("this event has no normal form")

    def _operand(self, side: Term, scope: Bindings) -> Atom:
        if self.space.is_random(side):
            return ("variable", self.name(side, scope))
        return self.value(side, scope)

    def _chance(self, measure: str, event: Poly, more: Places = frozenset()) -> Poly:
        terms = [(self.joint(measure, more.union(a for a, _ in m)), c) for m, c in event]
        return p.plus(*[p.scaled(joint, c) for joint, c in terms])

    def _conditional(self, measure: str, density: Prob, scope: Bindings) -> Poly:
        both = self.indicator(g.AllOf((*density.of, *density.given)), scope)
        given = self.indicator(g.AllOf(density.given), scope)
        return p.times(self._chance(measure, both), p.power(self._chance(measure, given), -1))

    def joint(self, measure: str, places: Places) -> Poly:
        """A joint density, in as many factors as the stated independences allow."""
        variables = {variable for variable, _ in places}
        for groups, given in self.independences if measure == _MAIN else ():
            met = [group for group in groups if group & (variables - given)]
            if len(met) > 1 and given <= variables <= given.union(*groups):
                shared, *parts = (
                    self.joint(measure, frozenset(x for x in places if x[0] in group | given))
                    for group in (set(), *met)
                )
                return p.times(*parts, p.power(shared, 1 - len(met)))
        return p.atom("joint", measure, places) if places else p.ONE

    def _mean(self, mean: Stat, scope: Bindings) -> Poly:
        given = self.indicator(g.AllOf(mean.given), scope)
        random = {("symbol", symbol.name) for symbol in self.space.random}
        values = {k: v for k, v in scope.values.items() if random.isdisjoint(p.parts_of(k))}
        inner = replace(scope, values=values, mean=next(self.serials))
        for place in mean.given:
            if not isinstance(place.variable, g.COMPOUND_EVENTS):
                values[self.name(place.variable, scope)] = self.value(place.value, scope)
        weighted = self._weighted(self.of(mean.args[0], inner), given, inner.mean)
        return p.times(weighted, p.power(self._chance(_MAIN, given), -1))

    def _weighted(self, body: Poly, event: Poly, mean: int) -> Poly:
        """The mean of `body` times the indicator of `event`."""
        terms = []
        for monomial, c in body:
            indices, monomial = self._opened("sum", monomial)
            names = {x for x in p.parts_of(monomial) if x[:2] == ("averaged", mean)}
            if any(part[:1] == ("bound",) for name in names for part in p.parts_of(name)):
                raise CannotDerive("this mean is of a function of any number of variables")
            density = self._chance(_MAIN, event, frozenset((name[2], name) for name in names))
            fresh = {name: self.fresh() for name in sorted(names, key=p.order)}
            product = p.renamed(p.times(p.single(monomial), density), fresh)
            total = self._summed("total", {fresh[name]: name[2] for name in fresh}, product)
            terms.append(p.scaled(self._summed("sum", indices, total), c))
        return p.plus(*terms)

    def _total(self, total: g.Total, scope: Bindings) -> Poly:
        value, name = total.place.value, self.fresh()
        if any(_may_overlap(value, other) for other in g.symbols_of(total.body)):
            raise CannotDerive("this sum is over entries that are also named in another way")
        inner = replace(scope, values={**scope.values, self.name(value, scope): name})
        ranges = {name: self.name(total.place.variable, scope)}
        return self._summed("total", ranges, self.of(total.body, inner))

    def _series(self, series: t.Sum | t.Prod, scope: Bindings) -> Poly:
        name, plain = self.fresh(), Bindings(indices=scope.indices)
        ends = [self.of(end, plain) for end in (series.low, series.high, *series.skip)]
        body = self.of(series.body, replace(scope, indices={**scope.indices, series.var: name}))
        if isinstance(series, t.Prod):
            return p.atom(*p.bound("product", {name: ("range", *ends)}, body))
        return self._summed("sum", {name: ("range", *ends)}, body)

    def _opened(self, kind: str, monomial: Monomial) -> tuple[dict[Atom, Atom], Monomial]:
        """A product of sums of this kind as one sum: its ranges and its body."""
        ranges: dict[Atom, Atom] = {}
        factors = []
        for atom, n in sorted(monomial, key=p.order):
            if atom[0] != kind or n < 0:
                factors.append((atom, n))
                continue
            for _ in range(int(n)):
                _, own, body = p.renamed(atom, {name: self.fresh() for name, _ in atom[1]})
                ranges.update(own)
                factors += body
        ((merged, _),) = p.single(factors)
        return ranges, merged

    def _summed(self, kind: str, ranges: Ranges, body: Poly) -> Poly:
        """A "total" over the values of variables, or a "sum" over indices."""
        if not ranges:
            return body
        terms = []
        for monomial, c in body:
            inside = frozenset(f for f in monomial if any(p.mentions(f, x) for x in ranges))
            more, opened = self._opened(kind, inside)
            summed = self._reduced(kind, {**ranges, **more}, opened)
            terms.append(p.scaled(p.times(p.single(monomial - inside), summed), c))
        return p.plus(*terms)

    def _reduced(self, kind: str, ranges: Ranges, monomial: Monomial) -> Poly:
        for name, over in ranges.items():
            rest = {other: ranges[other] for other in ranges if other != name}
            if p.mentions(tuple(rest.values()), name):
                continue
            if (found := self._eliminated(name, over, monomial)) is not None:
                return self._summed(kind, rest, found)
        return _split(kind, ranges, monomial)

    def _eliminated(self, name: Atom, over: Atom, monomial: Monomial) -> Poly | None:
        """The sum over one name, if it only counts terms or only drops a variable."""
        using = [atom for atom, _ in monomial if p.mentions(atom, name)]
        if over[0] == "range":
            if using or len(over) > 3 or over[1] != p.ONE or not _is_size(over[2]):
                return None
            return p.times(over[2], p.single(monomial))
        if not using or any(atom[:2] != ("joint", using[0][1]) for atom in using):
            return None
        places: Places = frozenset().union(*[atom[2] for atom in using])
        rest = places - {(over, name)}
        quotient = p.times(p.single(monomial), p.power(self.joint(using[0][1], places), -1))
        if p.mentions((rest, quotient), name):
            return None
        return p.times(quotient, self.joint(using[0][1], rest))


def _is_size(poly: Poly) -> bool:
    """Whether an upper limit is a plain symbol, which is then a count, or a whole number."""
    if len(poly) != 1:
        return False
    ((monomial, c),) = poly
    if not monomial:
        return c >= 0 and c.denominator == 1
    return c == 1 and all(a[0] == "value" and a[1][0] == "symbol" and n == 1 for a, n in monomial)


def _may_overlap(one: Term, other: Term) -> bool:
    if one == other or g.root_of(one) != g.root_of(other):
        return False
    return not all(
        isinstance(x, t.Idx) and all(isinstance(i, t.Num) for i in x.indices) for x in (one, other)
    )


def _split(kind: str, ranges: Ranges, monomial: Monomial) -> Poly:
    """A sum as a product of sums that share no bound name."""
    items = (*monomial, *ranges.items())
    links = [own for item in items if (own := {x for x in ranges if p.mentions(item, x)})]
    groups = [set().union(*[links[n] for n in places]) for places in clusters(links)]

    def using(names: Iterable[Atom]) -> Monomial:
        return frozenset(f for f in monomial if any(p.mentions(f, name) for name in names))

    sums = [p.bound(kind, {name: ranges[name] for name in one}, using(one)) for one in groups]
    return p.single([*(monomial - using(ranges)), *[(atom, 1) for atom in sums]])


def _logarithm(poly: Poly) -> Poly:
    """Densities are positive, so they come out of a logarithm one by one."""
    if len(poly) != 1:
        return p.atom("log", poly)
    ((monomial, c),) = poly
    densities = frozenset(factor for factor in monomial if factor[0][0] == "joint")
    logs = [p.scaled(p.atom("log", p.atom(*atom)), n) for atom, n in densities]
    rest = p.scaled(p.single(monomial - densities), c)
    return p.plus(*logs, p.ZERO if rest == p.ONE else p.atom("log", rest))
