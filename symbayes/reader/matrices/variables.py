"""The random variables of a model with matrices, from its fitted givens."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from graphlib import CycleError, TopologicalSorter
from itertools import product
from typing import TypeAlias

from symbayes.errors import ModelError
from symbayes.model import matrices as m
from symbayes.model import multivariate
from symbayes.model import terms as t
from symbayes.model.family import Density, Dist, by_formula
from symbayes.model.model import Model
from symbayes.model.network import is_improper
from symbayes.model.parts import is_call, root_of
from symbayes.model.quantities import At, Law, Prob, Stat, at, randoms
from symbayes.model.shapes import is_scalar
from symbayes.model.substitution import write_out
from symbayes.model.supports import POSITIVE, REAL
from symbayes.model.terms import Sym, Term
from symbayes.model.variables import Variable
from symbayes.reader.matrices.drafts import Over, Refusal, inverted, plain
from symbayes.reader.unheeded import is_sibling

Groups: TypeAlias = Mapping[str, Collection[str]]
"""Names for several variables at once, with those of their members."""

_SCALES = ("sigma", "tau", "phi", "omega", "lambda")
DATA_LETTERS = ("x", "y", "z", "t", "Y", "D", "d")
REST = "rest"
_DATA = ("data", "Data", "Dcal", "D")


def states_law(fact: Term) -> bool:
    """Whether a given is x ~ …, or a formula for a density, with the range of its index if any."""
    fact = fact.body if isinstance(fact, t.Each) else fact
    return isinstance(fact, t.Relation) and isinstance(fact.left, Law | Prob)


def by_moments(fact: Term) -> list[Term]:
    """A posterior as the equations that define its parameters, and any other fact as it is."""
    match fact:
        case t.Relation("~", Law(of, given), Dist(family, (first, second))) if given:
            x = 1 / of if family.name == "InvGamma" else of
            mean, spread = (Stat(name, (x,), given) for name in ("mean", "var"))
            inverse = 1 / spread if is_scalar(x) else m.Inverse(spread)
            values = {
                ("N", "covariance"): (mean, spread),
                ("N", "variance"): (mean, spread),
                ("N", "precision"): (mean, inverse),
                ("Gamma", "rate"): (mean**2 / spread, mean / spread),
                ("Gamma", "scale"): (mean**2 / spread, spread / mean),
                ("InvGamma", ""): (mean**2 / spread, mean / spread),
            }.get((family.name, family.convention))
            return [*map(t.equals, (first, second), values)] if values else [fact]
    return [fact]


def with_noise_inside(facts: Sequence[Term]) -> list[Term]:
    """y = Xβ + ε with ε ~ N(0, S) as y ~ N(Xβ, S) with ε = y − Xβ, so that y can be given."""
    facts = list(facts)
    for place, fact in enumerate(facts):
        law = fact.body if isinstance(fact, t.Each) else fact
        match law:
            case t.Relation("~", Law(noise), Dist(family, (m.Filled(0) | t.Num(0), *spread))) if (
                family.name in ("N", "MN")
            ):
                sums = [f for f in facts if isinstance(f, t.Relation) and noise in f.right.walk()]
                match sums:
                    case [t.Relation("=", Sym() | t.Idx() as y, t.Add((*rest, last))) as total] if (
                        last == noise and rest and noise not in t.add(*rest).walk()
                    ):
                        mean = t.add(*rest)
                        new = t.Relation("~", Law(y), Dist(family, (mean, *spread)))
                        facts[place] = replace(fact, body=new) if isinstance(fact, t.Each) else new
                        facts[facts.index(total)] = t.equals(noise, y - mean)
    return facts


def variables_of(facts: Sequence[Term]) -> list[Variable]:
    found: dict[Sym, Variable] = {}
    for variable in (variable for fact in facts for variable in _variables(fact)):
        if found.setdefault(variable.symbol, variable) != variable:
            raise ModelError(f"{variable.symbol} is given two distributions")
    return list(found.values())


def _variables(fact: Term) -> Iterator[Variable]:
    match fact:
        case t.Each(body, index, count):
            yield from (replace(one, count=count, index=index) for one in _variables(body))
        case t.Relation("~", Law(m.Block(cells) as whole), Dist() as dist):
            yield from (multivariate.Piece(_symbol(cell), dist, whole=whole) for cell in cells)
        case t.Relation("~", Law(of), Dist() as dist):
            yield Variable(_symbol(of), dist)
        case t.Relation("=" | "∝" as op, Prob(places), formula):
            yield from _by_density([_symbol(x.variable) for x in places], formula, op == "=")
        case _:
            raise ModelError(f"{fact} does not give a distribution")


def _symbol(term: Term) -> Sym:
    root = root_of(term)
    if not isinstance(root, Sym):
        raise ModelError(f"only a letter can be given a distribution, and not {term}")
    return root


def _by_density(symbols: list[Sym], formula: Term, normalised: bool) -> Iterator[Variable]:
    """A formula for a density, of which the first variable takes all."""
    owner = next((symbol for symbol in symbols if symbol in formula.free), symbols[0])
    for symbol in symbols:
        density = formula if symbol == owner else t.ONE
        if isinstance(symbol, m.Mat):
            support = multivariate.support_of(symbol, density)
        else:
            support = POSITIVE if symbol.name.startswith(_SCALES) else REAL
        is_whole = normalised and len(symbols) == 1
        dist = by_formula(symbol, density, support, normalised=is_whole)
        if len(symbols) == 1 and not normalised and _decays(dist):  # A name makes it proper.
            dist = replace(dist, family=replace(dist.family, name="p"))
        yield Variable(symbol, dist)


def _decays(dist: Dist) -> bool:
    """Whether the variable is in an exponential, as that of no flat or power prior is."""
    family = dist.family
    return any(is_call(x, "exp") and family.variable in x.free for x in family.density.walk())


def parents_first(variables: Sequence[Variable], model: Model) -> tuple[Variable, ...]:
    by_symbol = {variable.symbol: variable for variable in variables}
    order = TopologicalSorter(
        {
            v.symbol: [x for x in model.expand(v.dist).free_in_order() if x in by_symbol]
            for v in variables
        }
    )
    try:
        return tuple([by_symbol[symbol] for symbol in order.static_order()])
    except CycleError as error:
        raise ModelError(f"the distribution of {error.args[1][0]} depends on itself") from None


def idle_data(term: Term, model: Model, barred: Collection[str]) -> Iterator[str]:
    """Doubts about a variable, or data after a bar, which the model does not tie to anything.

    The past data y₁:ₜ₋₁ are tied by being `barred` in a given, if yₜ has a distribution.
    """
    if any(is_improper(x.dist) and _decays(x.dist) for x in model.variables):
        yield "a joint density is stated only up to a factor"
    for one in model.observed:
        if len(one.value.free) > 1:
            yield f"{one.symbol} has both a distribution and a formula"
    defined = [one.symbol for one in model.definitions]
    described = [x.matrix for x in model.conditions if isinstance(x, m.Is)]
    for x, other in product(sorted(term.free - {*described, *defined}, key=str), described):
        if isinstance(other, Sym) and is_sibling(x, other):
            yield f"what is said of {other} may hold of {x} too"
    for slope in model.expand(term).find(m.Gradient):
        if any(slope.var in x.at.free & x.dist.free for x in slope.find(Density)):
            yield f"the point of the density may be meant not to vary with {slope.var}"
    for stat in model.expand(term).find(Stat):
        if not stat.has(Dist, Law) and not any(x.name in model.random for x in stat.args[0].free):
            yield f"nothing gives the distribution of {stat.args[0]}"
    for place in model.expand(term).walk():
        if isinstance(place, At) and isinstance(data := place.variable, Sym):
            is_used = any(data in (v.symbol, *v.dist.free) for v in model.random.values())
            is_past = data.name in barred and any(x.startswith(data.name) for x in model.random)
            if (
                not is_used
                and not is_past
                and plain(data.name).rstrip("_") in (*DATA_LETTERS, *_DATA)
            ):
                yield f"nothing gives the distribution of {data}"


def with_data_named(term: Term, variables: Sequence[Variable], groups: Groups) -> Term:
    """After a bar, y stands for all the yᵢ, "data" for the last variables, and 𝒟 for its parts.

    "rest" stands for all the other variables.
    """
    symbols = [variable.symbol for variable in variables]
    parents = frozenset[Sym]().union(*[variable.dist.free for variable in variables])

    def meant(place: Term) -> list[Term]:
        if not isinstance(place, At) or place.variable != place.value or place.value in symbols:
            return [place]
        name = plain(place.value.name) if isinstance(place.value, Sym) else ""
        if name in groups:
            members = [x for x in symbols if plain(x.name) in groups[name]]
        elif name in _DATA:
            members = [x for x in symbols if x not in parents]
        else:
            members = [x for x in symbols if plain(x.name).lower() == f"{name.lower()}_"]
        return [At(member, member) for member in members] or [place]

    def named(part: Term) -> Term:
        if not part.has(At):
            return part
        part = part.map(named)
        if isinstance(part, Law | Prob | Stat) and part.given == at(Sym(REST)):
            own = replace(part, given=()).free
            part = replace(part, given=at(*[x for x in symbols if x not in own]))
        lists = {
            key: getattr(part, key)
            for key in ("of", "given")
            if type(getattr(part, key, 0)) is tuple
        }
        changes = {key: tuple([x for one in old for x in meant(one)]) for key, old in lists.items()}
        return replace(part, **changes) if changes else part  # type: ignore[type-var]

    return named(term)


def with_whole_conditions(term: Term, model: Model) -> Term:
    """To be given σ or 1/σ² is to be given σ², if that is the variable."""

    def whole(place: Term) -> Term:
        if not isinstance(place, At) or place.variable != place.value:
            return place
        inner = model.expand(place.value)
        while base := inner.args[0] if is_call(inner, "sqrt") else inverted(inner):
            inner = base
        return At(inner, inner) if any(inner == x.symbol for x in model.variables) else place

    def visit(part: Term) -> Term:
        part = part.map(visit) if part.has(At) else part
        is_given = isinstance(part, Law | Prob | Stat)
        return replace(part, given=tuple(map(whole, part.given))) if is_given else part  # type: ignore

    return visit(term)


def with_others_held(term: Term, model: Model, doubts: list[str]) -> Term:
    """Eₓ[f(x, y)] as E[f(x, y) | y]. That has other readings, unless x and y are independent."""
    if not term.has(Over):
        return term
    if not isinstance(term, Stat):
        return term.map(lambda part: with_others_held(part, model, doubts))
    names = {_bare(x.variable.name) for x in term.given if isinstance(x.variable, Over)}
    given = tuple([x for x in term.given if not x.has(Over)])
    args = tuple([with_others_held(x, model, doubts) for x in term.args])
    letters = [*[v.symbol for v in model.variables], *[x.symbol for x in model.definitions]]
    named = [x for x in letters if _bare(x.name) in names]
    named = named or [x for x in letters if _bare(x.name).lower() in map(str.lower, names)]

    def drawn(parts: Sequence[Term]) -> set[str]:
        return {x.name for part in parts for x in randoms(model.as_random(part))}

    own = drawn(named)
    hidden = {x: Sym("#") for x in named if x.name not in model.random}
    others = drawn([write_out(x, hidden) for x in args]) - drawn([x.variable for x in given])
    others -= own if len(own) == 1 else {x.name for x in named}
    if not names or not others:
        return Stat(term.name, args, given)
    some, more = ({getattr(v, "whole", v) for v in model.ancestry(x)} for x in (own, others))
    if given or not own or some & more:
        doubts.append(
            Refusal(f"a mean over {min(names)} alone is not clear; say what is given after a bar")
        )
    return Stat(term.name, args, given + at(*[model.random[x].symbol for x in sorted(others)]))


def _bare(name: str) -> str:
    return plain(name).removesuffix("_i").removesuffix("^2").rstrip("_")
