"""Givens that a quantity would pass over, although their author may mean them to count."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeGuard

from symbayes.errors import ModelError
from symbayes.model.model import Model
from symbayes.model.parts import free_in, reachable
from symbayes.model.quantities import QUANTITIES, At, Random
from symbayes.model.terms import Relation, Sym, Term, Whole
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader import algebra

_TIMES = ("t", "s", "n", "k")


def refuse_unheeded(term: Term, model: Model) -> None:
    """Raise `ModelError` if the term would be taken in another model than the one meant."""
    resolved = model.resolve(term)
    subjects = {one.name for one in resolved.find(Random)} & model.random.keys()
    reasons = chain(
        _bounds(resolved, subjects, model), _ties(subjects, model), _siblings(term, subjects, model)
    )
    if subjects and (reason := next(reasons, None)):
        raise ModelError(reason)


def _bounds(resolved: Term, subjects: set[str], model: Model) -> Iterator[str]:
    """X > 1 is a condition on the value of X, and would be left out of E[X]."""
    bounds = {
        fact: names
        for fact in model.conditions
        if isinstance(fact, Relation | Whole) and not _is_formula(fact)
        if (names := {x.name for x in model.resolve(fact).free} & model.random.keys())
    }
    if not bounds:
        return
    valued = {x.name for x in resolved.free} | {one.symbol.name for one in model.observed}
    averaged = reachable(subjects - valued, lambda name: set(model.parents(name)) - valued)
    unbounded = replace(model, conditions=tuple(x for x in model.conditions if x not in bounds))
    for fact, names in bounds.items():
        if names & averaged and names.isdisjoint(valued) and not algebra.holds(fact, unbounded):
            yield (
                f"the given {text(fact)} is about a value, and truncates no distribution; "
                "put it after the bar of the quantity, or leave it out"
            )


def _is_formula(fact: Term) -> TypeGuard[Relation]:
    return isinstance(fact, Relation) and fact.op == "=" and isinstance(fact.left, Sym)


def _ties(subjects: set[str], model: Model) -> Iterator[str]:
    """With Y = −X beside a distribution for each, X and Y would still be independent."""
    used = {one.symbol for one in model.ancestry(subjects)}
    formulas: list[tuple[Term, Term]] = [(one.symbol, one.value) for one in model.observed]
    formulas += [(x.left, x.right) for x in model.conditions if _is_formula(x)]
    formulas += [(Sym(f"{x.name}bar"), x) for x in used]
    for symbol, value in formulas:
        if isinstance(symbol, Sym) and symbol in used:
            own = {variable.symbol for variable in model.ancestry([symbol.name])}
            for other in sorted(model.expand(value).free & used - own, key=text):
                yield (
                    f"{text(symbol)} has a distribution, but also follows from {text(other)}, "
                    "of which that would make it independent; leave out its distribution"
                )


def _siblings(term: Term, subjects: set[str], model: Model) -> Iterator[str]:
    """Beside a random εₜ or X, εₜ₋₁ and X′ would be constants.

    In a distribution they may be, unless a claim shows them nowhere.
    """
    quantities = [one for one in model.expand(term).walk() if isinstance(one, QUANTITIES)]
    parts = [part for one in quantities for part in one.children()]
    inside = free_in(part for part in parts if not isinstance(part, At))
    variables = model.ancestry(subjects)
    if isinstance(term, Relation):
        inside |= {x for one in variables for x in one.dist.free if not _is_primed(x)}
    shown = free_in(part for part in parts if isinstance(part, At)) | _outside(model.expand(term))
    random = [one.symbol for one in variables]
    random += [one.symbol for one in model.definitions if not one.value.free.isdisjoint(random)]
    for symbol in sorted(inside - shown - {*map(Sym, model.random)}, key=text):
        for other in (x for x in random if is_sibling(symbol, x)):
            yield (
                f"{text(symbol)} has no distribution, though {text(other)} is random; "
                "give it one, or put it after the bar"
            )


def _outside(term: Term) -> frozenset[Sym]:
    """The symbols that stand somewhere outside every quantity."""
    if isinstance(term, QUANTITIES) or not term.has(*QUANTITIES):
        return frozenset() if isinstance(term, QUANTITIES) else term.free
    return frozenset[Sym]().union(*map(_outside, term.children()))


def _is_primed(symbol: Sym) -> bool:
    return parse(symbol.name).decorations[-1:] == ("prime",)


def is_sibling(symbol: Sym, variable: Sym) -> bool:
    """Whether it is the variable with a prime, or at another time."""
    one, other = parse(symbol.name), parse(variable.name)
    if _is_primed(symbol) and replace(one, decorations=one.decorations[:-1]) == other:
        return True
    times = [name.subscripts[0][0] for name in (one, other) if len(name.subscripts) == 1]
    is_timed = len(times) == 2 and all(time in _TIMES for time in times)
    return is_timed and replace(one, subscripts=other.subscripts) == other
