"""Prove an equation by the normal form, and an inequality by a gap that cannot be negative."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from fractions import Fraction
from itertools import combinations, permutations, product
from typing import TypeAlias

from symbayes.errors import CannotDerive
from symbayes.kernel.probability import polynomials as p
from symbayes.kernel.probability.normal import Bindings, NormalForm
from symbayes.model import functions as f
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.parts import unique
from symbayes.model.quantities import At, Prob, Stat, at, mean
from symbayes.model.terms import Relation, Term

_MOST_VARIABLES = 4
_Events: TypeAlias = list[tuple[frozenset[p.Atom], Fraction]]


def follows(relation: Relation, space: g.Space) -> bool:
    """Whether the relation holds for every distribution of the space. False means "not shown"."""
    discrete = g.Discrete() in space.facts
    left, right = relation.left, relation.right
    with suppress(CannotDerive):
        form = NormalForm(space)
        match relation.op:
            case "=":
                poly = form.of(left - right, Bindings())
                signed = (poly, p.scaled(poly, -1))
                return _vanishes(form, poly) or (
                    discrete and all(_adds_chances(form, one) for one in signed)
                )
            case "∝":
                return _proportional(form, relation)
            case "≥" | "≤":
                high, low = (left, right) if relation.op == "≥" else (right, left)
                if _is_union_bound(low, high):
                    return True
                pairs = product(_parts(high, "min"), _parts(low, "max"))
                return all(_not_negative(form, a - b, discrete) for a, b in pairs)
    return False


def _is_union_bound(low: Term, high: Term) -> bool:
    """Boole's inequality: a union is no likelier than the sum of its events."""
    match low, high:
        case Prob((At(g.AnyOf((t.Sum() as run,))),), ()), t.Sum(Prob((event,), ())) as total:
            return replace(total, body=event) == run
    return False


def _parts(term: Term, name: str) -> tuple[Term, ...]:
    return term.args if isinstance(term, t.Call) and term.name == name else (term,)


def _vanishes(form: NormalForm, poly: p.Poly) -> bool:
    """Whether the polynomial is 0, once each stated equation has removed one of its atoms."""
    equations = [x for x in form.space.facts if isinstance(x, Relation) and x.op == "="]
    if p.is_zero(poly) or not equations:
        return p.is_zero(poly)
    zeros = [form.of(fact.left - fact.right, Bindings()) for fact in equations]
    zeros += [
        form.of(Prob((At(x.event, x.event),)), Bindings())
        for x in form.space.facts
        if isinstance(x, g.Impossible)
    ]
    while zeros:
        zero, *zeros = sorted(map(_undivided, zeros), key=_degree)
        poly, *zeros = (_using(_undivided(one), zero) for one in (poly, *zeros))
    return p.is_zero(poly)


def _degree(poly: p.Poly) -> tuple[Fraction | int, str]:
    return max((sum(n for _, n in m) for m, _ in poly), default=0), p.order(poly)


def _undivided(poly: p.Poly) -> p.Poly:
    """The polynomial times all that it divides by."""
    poly = p.cleared(poly)
    lowest = sorted((factor for m, _ in poly for factor in m if factor[1] < 0), key=lambda x: -x[1])
    return p.times(poly, p.single((atom, -n) for atom, n in dict(lowest).items()))


def _using(poly: p.Poly, zero: p.Poly) -> p.Poly:
    alone = [(atom, c) for m, c in zero if len(m) == 1 for atom, n in m if n == 1]
    if not alone:
        return poly
    atom, c = max(alone, key=lambda pair: (len(p.order(pair[0])), p.order(pair[0])))
    value = p.minus(p.atom(*atom), p.scaled(zero, 1 / c))
    terms = []
    for monomial, d in poly:
        rest = dict(monomial)
        replaced = p.power(value, rest.pop(atom, 0)) if atom in rest else p.ONE
        terms.append(p.scaled(p.times(replaced, p.single(rest.items())), d))
    return p.plus(*terms)


def _proportional(form: NormalForm, relation: Relation) -> bool:
    """Whether the ratio of the sides is the same at any two values of the variables."""
    moved = [s for s in g.unaveraged(relation) if g.root_of(s) in relation.variables]
    names = {form.name(symbol, Bindings()) for symbol in moved}
    if not names:
        return False
    if any(not isinstance(symbol, t.Sym) for symbol in moved):
        return False
    here, there = Bindings(), Bindings({name: form.fresh() for name in sorted(names)})
    match relation.left, relation.right:
        case t.Call("exp", (left,)), t.Call("exp", (right,)):
            return p.is_zero(p.minus(form.of(left - right, here), form.of(left - right, there)))
    a, b, c, d = (form.of(side, x) for side in relation.children()[:2] for x in (here, there))
    return bool(a) and bool(c) and p.is_zero(p.minus(p.times(a, d), p.times(b, c)))


def _not_negative(form: NormalForm, gap: Term, discrete: bool) -> bool:
    poly = form.of(gap, Bindings())
    if p.is_zero(poly) or (discrete and _adds_chances(form, poly)):
        return True
    for known in _known_gaps(gap, form.space, discrete):
        with suppress(CannotDerive):
            if p.is_zero(p.minus(poly, form.of(known, Bindings()))):
                return True
    return False


def _adds_chances(form: NormalForm, poly: p.Poly) -> bool:
    """Whether a linear form in probabilities is the mean of something that is never negative."""
    if (terms := _linear_in_chances(poly)) is None:
        return False
    facts = [fact.event for fact in form.space.facts if isinstance(fact, g.Impossible)]
    impossible = form.indicator(g.AnyOf(tuple(facts)), Bindings())
    excluded = [(frozenset(place for place, _ in m), c) for m, c in impossible]
    places = frozenset().union(*[needed for needed, _ in terms + excluded])
    if len(places) > 2 * _MOST_VARIABLES:
        return False
    outcomes = (set(x) for size in range(len(places) + 1) for x in combinations(places, size))
    return all(_weight(excluded, x) or _weight(terms, x) >= 0 for x in outcomes)


def _linear_in_chances(poly: p.Poly) -> _Events | None:
    """Each event with its coefficient, if the form is linear once its divisors are cleared."""
    divisors = {a for m, _ in poly for a, n in m if n < 0 and a[0] == "joint"}
    poly = p.times(poly, p.single((atom, 1) for atom in divisors))
    if any(len(m) > 1 or (a[:2], n) != (("joint", ""), 1) for m, _ in poly for a, n in m):
        return None
    return [(frozenset().union(*[a[2] for a, _ in m]), c) for m, c in poly]


def _weight(events: _Events, outcome: set[p.Atom]) -> Fraction | int:
    return sum(c for needed, c in events if needed <= outcome)


def _known_gaps(gap: Term, space: g.Space, discrete: bool) -> Iterator[Term]:
    """Variances, divergences and the like, made of the parts of `gap`."""
    variables = [v for v in space.variables(gap) if isinstance(v, t.Sym)][:_MOST_VARIABLES]
    if logs := [call.args[0] for call in gap.find(t.Call) if call.name == "log"]:
        yield from (f.log(mean(x)) - mean(f.log(x)) for x in logs if x in variables)  # Jensen
        yield from _divergences(gap)
        yield from _informations(variables, discrete)
    else:
        constants = [x for x in gap.free_in_order() if not space.is_random(x)]
        yield from _spreads(variables, constants[:_MOST_VARIABLES], gap.find(Stat))


def _spreads(
    variables: Sequence[Term], constants: Sequence[Term], stats: Sequence[Stat]
) -> Iterator[Term]:
    args = unique([*variables, *[arg for one in stats for arg in one.args]])
    for x, given in product(args, unique([(), *[one.given for one in stats]])):
        spread, centre = Stat("var", (x,), given), Stat("mean", (x,), given)
        yield from (spread, mean(spread), Stat("var", (centre,)))
        yield from (centre**2, Stat("mean", (x**2,), given))
        yield from ((centre - c) ** 2 for c in constants)
    for x, y in combinations(args, 2):  # Cauchy and Schwarz
        spreads = Stat("var", (x,)) * Stat("var", (y,))
        yield spreads - Stat("cov", (x, y)) ** 2
        yield mean(x**2) * mean(y**2) - mean(x * y) ** 2
        yield f.sqrt(spreads) - f.absolute(Stat("cov", (x, y)))
        share = Stat("corr", (x, y))
        yield from (1 - f.absolute(share), 1 - share, 1 + share, 1 - share**2)
    yield from (mean(f.exp(x)) - f.exp(mean(x)) for x in args)  # Jensen


def _informations(variables: Sequence[Term], discrete: bool) -> Iterator[Term]:
    """Each conditional mutual information, and each conditional entropy if it is discrete."""
    for roles in product(range(4), repeat=len(variables)):
        pairs = list(zip(variables, roles, strict=True))
        x, y, z = (at(*[v for v, role in pairs if role == n]) for n in range(3))
        if x and y:
            yield mean(f.log(Prob(x, y + z) / Prob(x, z)))
        elif x and discrete:
            yield -mean(f.log(Prob(x, z)))


def _divergences(gap: Term) -> Iterator[Term]:
    """Gibbs' inequality, for any two densities of the variables that are summed over."""
    summed = unique(total.place for total in gap.find(g.Total))
    variables, values = {x.variable for x in summed}, {x.value for x in summed}
    is_distinct = 0 < len(summed) == len(variables) == len(values)
    if not is_distinct or not all(isinstance(x, t.Sym) for x in values):
        return
    others = unique(x for x in g.places_of(gap) if (variables | values).isdisjoint(x.children()))
    conditions = [
        given for size in range(len(others) + 1) for given in combinations(others[:3], size)
    ]
    densities: list[Term] = [Prob(summed, given) for given in conditions]
    for name in dict.fromkeys(x.name for x in gap.find(g.Under)):
        densities += [g.Under(name, Prob(summed, given)) for given in conditions]
    for first, second in permutations(densities, 2):
        divergence = first * f.log(first / second)
        for place in summed:
            divergence = g.Total(divergence, place)
        yield divergence
