"""The sum and product rules: a conditional density or mean as integrals of densities."""

from dataclasses import dataclass, field
from itertools import combinations
from typing import cast

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger
from symbayes.kernel.shapes import hierarchy
from symbayes.kernel.shapes.entries import Draws, total_with_held
from symbayes.kernel.shapes.limits import Limits
from symbayes.model.arrays import Others, split_entry
from symbayes.model.family import Density, Dist
from symbayes.model.model import Model
from symbayes.model.parts import bound_in, free_in, joined_to
from symbayes.model.quantities import At, Law, Random, events_in, randoms, realise
from symbayes.model.substitution import entry, fresh, rebound, substitute
from symbayes.model.supports import POSITIVE, REAL, UNIT, Counts, Integers, Simplex, Support
from symbayes.model.terms import (
    NO_SYMBOLS,
    ONE,
    ZERO,
    Binder,
    Div,
    Idx,
    Prod,
    Relation,
    Seq,
    Sym,
    Term,
    mul,
)
from symbayes.model.variables import Variable
from symbayes.printing import text


def is_plain(variable: Term) -> bool:
    """Whether this is a random variable or one entry of it, rather than a function of some."""
    array, indices = variable.fields() if isinstance(variable, Others) else split_entry(variable)
    return isinstance(array, Random) and not any(map(randoms, indices))


def is_category(variable: Variable) -> bool:
    """Whether a variable's values are indices, so that a sum over them is written in k."""
    return not variable.count and isinstance(variable.dist.family.density, Idx)


def support_of(model: Model, variable: Term) -> Support:
    """The values that a variable, or an entry of one, can take."""
    if not is_plain(variable):
        raise CannotDerive(f"the range of {text(variable)} is not known")
    declared = model.random[randoms(variable)[0].name]
    indices, depth = split_entry(variable)[1], len(declared.plates)
    if len(indices) < depth:
        raise CannotDerive(f"{text(variable)} stands for several draws")
    support = declared.draw(*indices[:depth]).support
    if len(indices) > depth and isinstance(support, Simplex | Counts):
        support = UNIT if isinstance(support, Simplex) else Integers(ZERO, support.trials)
    if any(symbol.name in model.random for symbol in support.free):
        raise CannotDerive(f"the range of {text(variable)} depends on another random variable")
    return support


def support_given(ledger: Ledger, scope: Scope, law: Law) -> Support:
    """The support of a variable, less the values that what is given rules out."""
    model, support, events = ledger.model, support_of(ledger.model, law.of), events_in(law.given)
    known = {p.variable.name: p.value for p in law.given if isinstance(p.variable, Random)}
    if not isinstance(law.of, Random):
        return support
    limits = Limits(ledger, scope, [model.random[name] for name in known], known, events)
    return limits.narrowed(law.of.name, support)


@dataclass
class _Values:
    """The variables that are fixed whole, and those of which only some entries are."""

    whole: dict[str, Term] = field(default_factory=dict)
    entries: dict[str, dict[Term, Term]] = field(default_factory=dict)

    @staticmethod
    def of(places: tuple[At, ...]) -> "_Values":
        values = _Values()
        for place in places:
            name, variable = randoms(place.variable)[0].name, place.variable
            listed = values.entries.get(name, {})
            if name in values.whole or (listed and not isinstance(variable, Idx)):
                raise CannotDerive(f"{name} is given a value twice")
            if isinstance(variable, Idx):
                if variable.index in listed:
                    raise CannotDerive(f"{text(variable)} is given a value twice")
                values.entries[name] = {**listed, variable.index: place.value}
            else:
                values.whole[name] = place.value
        return values

    def names(self) -> list[str]:
        return [*self.whole, *self.entries]


def conditional(
    ledger: Ledger,
    scope: Scope,
    body: Term,
    of: tuple[At, ...],
    given: tuple[At, ...],
    where: tuple[Relation, ...] = (),
) -> Term:
    """The mean of `body` times the density at `of`, `where` some events hold, given the rest.

    All the variables must be plain.
    """
    events = events_in(given)
    if ledger.model.is_hierarchical or any(isinstance(p.variable, Others) for p in (*of, *given)):
        if events:
            raise CannotDerive("an event as data is not supported in a hierarchy of plates")
        return hierarchy.conditional(ledger, scope, body, of, given)
    given = tuple([place for place in given if place.variable not in events])
    model, known, fixed = ledger.model, _Values.of(given), _Values.of((*given, *of))
    for entries in fixed.entries.values():
        scope = ledger.require(scope, *[Relation("≠", i, j) for i, j in combinations(entries, 2)])
    asked = (body, *(place.variable for place in of), *where)
    focus = [found.name for part in asked for found in randoms(part)]
    variables = _lines_last(model, _linked(model, focus, known, events))
    events = tuple(one for one in events if _is_about(one, variables))
    evidence = _evidence(model, variables, known, events)
    above = _nested(ledger, scope, variables, body, fixed, (*events, *where))
    if not evidence:
        return above
    needed = model.ancestry(evidence)
    below = _nested(ledger, scope, [v for v in variables if v in needed], ONE, known, events)
    return Div(above, below)


def _evidence(
    model: Model, variables: list[Variable], known: _Values, events: tuple[Relation, ...]
) -> list[str]:
    """The variables that keep the joint density's total from being 1: seen, or not normalised."""
    names = [found.name for one in events for found in randoms(one)]
    for v in variables:
        name = v.symbol.name
        is_improper = not v.dist.family.normalised and name not in known.whole
        if is_improper and not v.jointly and set(model.parents(name)) - set(known.whole):
            raise CannotDerive("a density known only up to a factor cannot have unknown parents")
        if is_improper or name in known.names():
            names.append(name)
    return names


def linked_names(model: Model, body: Term, given: tuple[At, ...]) -> set[str]:
    """The variables that a chain of unknowns joins to those of a term, with their parents."""
    plain = tuple([place for place in given if is_plain(place.variable)])
    linked = _linked(model, [x.name for x in randoms(body)], _Values.of(plain), events_in(given))
    return {name for v in linked for name in (v.symbol.name, *model.parents(v.symbol.name))}


def _is_about(event: Relation, variables: list[Variable]) -> bool:
    return any(Random(v.symbol.name) in randoms(event) for v in variables)


def _lines_last(model: Model, variables: list[Variable]) -> list[Variable]:
    """Parents first, and else variances before means, whose Gaussian integrals are the easier."""
    if not any(v.dist.support == REAL and not v.dist.family.name for v in variables):
        return variables
    spreads = model.ancestry(
        [v.symbol.name for v in variables if v.dist.support == POSITIVE and not v.count]
    )
    return sorted(variables, key=lambda v: v not in spreads)


def _linked(
    model: Model, focus: list[str], known: _Values, events: tuple[Relation, ...]
) -> list[Variable]:
    """The variables whose densities do not cancel: those joined to the focus through unknowns."""
    tied = [{found.name for found in randoms(one)} for one in events]
    candidates = model.ancestry([*focus, *known.names(), *[name for one in tied for name in one]])
    touches = {
        v.symbol.name: {v.symbol.name, *model.parents(v.symbol.name)} - set(known.whole)
        for v in candidates
    }
    groups = [*touches.values(), *[names - set(known.whole) for names in tied]]
    reached = joined_to(set(focus) - set(known.whole), groups)
    return [v for v in candidates if touches[v.symbol.name] & reached]


def _nested(
    ledger: Ledger,
    scope: Scope,
    variables: list[Variable],
    body: Term,
    fixed: _Values,
    events: tuple[Relation, ...],
) -> Term:
    """Integrate over the variables that are not fixed, children innermost, where `events` hold."""
    limits = Limits(ledger, scope, variables, fixed.whole, events)
    parameters = NO_SYMBOLS.union(*[v.dist.free - {v.index} for v in variables])
    if (parameters - ledger.model.places.keys()) & scope.bound:
        raise CannotDerive(
            "a parameter of the model is also a variable of summation or integration"
        )
    taken = _symbols_in(ledger.model, fixed, body, *events)
    values = dict(fixed.whole)
    for v in variables:
        if v.symbol.name not in values:
            values[v.symbol.name] = var = _name(ledger.model, scope, v, taken, parameters)
            taken |= var.free
    parents = {Sym(name): value for name, value in values.items()}
    hidden, taken = taken - parameters, taken | parameters
    if not hidden.isdisjoint(bound_in(body)):
        body = _unshadowed(body, taken)
    found = mul(*([] if body == ONE else [body]), *limits.indicators)
    found = realise(found, {Random(name): value for name, value in values.items()})
    for v in reversed(variables):
        if v.count:
            i = v.index if v.index and v.index not in hidden else fresh(taken, "i")
            laws = cast(Seq, substitute(Seq(v.draw(i), i, v.count), parents))
            found = _plate(found, v, laws, parents[v.symbol], fixed, limits)
        else:
            moved = {s: parents[s] for s in v.dist.free if parents.get(s, s) is not s}
            dist = cast(Dist, substitute(v.dist, moved))
            found = _one_variable(found, v.symbol.name, dist, parents[v.symbol], fixed, limits)
    return found


def _symbols_in(model: Model, fixed: _Values, *terms: Term) -> frozenset[Sym]:
    """The symbols of the fixed values and of some terms, which no integral may bind."""
    stated = [*fixed.whole.values(), *terms]
    for name, seen in fixed.entries.items():
        # The values of held entries stay outside their integral, so they may share its name.
        apart = len(fixed.entries) == 1 and isinstance(model.random[name].dist.support, Simplex)
        stated += [*seen, *(v for j, v in seen.items() if not (apart and v == Sym(name)[j]))]
    return free_in(stated)


def _name(
    model: Model, scope: Scope, v: Variable, taken: frozenset[Sym], parameters: frozenset[Sym]
) -> Sym:
    """What a variable is called in its integral, which hides an outer value of the same name."""
    if is_category(v):
        return fresh(taken | model.symbols | scope.bound)
    return (
        fresh(taken | parameters, v.symbol.name + "'", "t", "u") if v.symbol in taken else v.symbol
    )


def _one_variable(
    body: Term, name: str, dist: Dist, value: Term, fixed: _Values, limits: Limits
) -> Term:
    """Bring in a variable's density, and integrate over as much of it as is not fixed."""
    own = dist.density(value) if name in limits.inside else Density(dist, value)
    body = own if body == ONE else mul(body, own)
    if entries := fixed.entries.get(name):
        return total_with_held(dist.support, body, cast(Sym, value), entries)
    if name in fixed.whole:
        return body
    return limits.narrowed(name, dist.support).total(body, cast(Sym, value))


def _unshadowed(term: Term, taken: frozenset[Sym]) -> Term:
    """The term with its bound variables renamed away from `taken`."""
    term = term.map(lambda child: _unshadowed(child, taken))
    if isinstance(term, Binder) and term.var in taken:
        return rebound(term, fresh(taken | term.body.free))
    return term


def _plate(body: Term, v: Variable, laws: Seq, value: Term, fixed: _Values, limits: Limits) -> Term:
    """Bring in independent draws: all of them seen, some of them seen, or none."""
    name, entries = v.symbol.name, fixed.entries.get(v.symbol.name)
    if name in limits.censored:
        return limits.all_within(body, v, laws, value)
    if name in limits.inside or name in fixed.whole:
        dist, draw = cast(Dist, laws.body), entry(value, laws.var)
        each = dist.density(draw) if name in limits.inside else Density(dist, draw)
        return mul(body, Prod(each, laws.var, ONE, laws.size))
    if entries is None:
        return Draws(body, cast(Sym, value), laws.size, laws)
    if value in body.free:
        raise CannotDerive("a quantity of draws that are partly given is not supported")
    return mul(body, *[Density(cast(Dist, entry(laws, i)), seen) for i, seen in entries.items()])
