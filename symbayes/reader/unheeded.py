"""Givens that a quantity would pass over, although their author may mean them to count."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import chain
from typing import TypeGuard

from symbayes.errors import ModelError
from symbayes.model.model import Model
from symbayes.model.parts import free_in, reachable
from symbayes.model.quantities import QUANTITIES, ArgMin, At, Named, Prob, Random
from symbayes.model.supports import Unstated
from symbayes.model.terms import ONE, Deriv, Div, Mul, Relation, Sym, Term, Whole
from symbayes.printing import text
from symbayes.printing.names import parse
from symbayes.reader import algebra

_TIMES = ("t", "s", "n", "k")


def refuse_unheeded(term: Term, model: Model) -> None:
    """Raise `ModelError` if the term would be taken in another model than the one meant."""
    resolved = model.resolve(term)
    subjects = {one.name for one in resolved.find(Random)} & model.random.keys()
    reasons = chain(
        _bounds(resolved, subjects, model),
        _ties(resolved, subjects, model),
        _siblings(term, subjects, model),
        _unused_priors(term, subjects, model),
        _factors(term, model),
    )
    if subjects and (reason := next(reasons, None)):
        raise ModelError(reason)


def _bounds(resolved: Term, subjects: set[str], model: Model) -> Iterator[str]:
    """X > 1 is a condition on the value of X, and would be left out of E[X]."""
    # The m ≤ X that comes with P(Y = m) only says that the value is a possible one.
    points = {x.value for x in resolved.find(At) if isinstance(x.value, Sym)}
    bounds = {
        fact: names
        for fact in model.conditions
        if isinstance(fact, Relation | Whole) and not _is_formula(fact)
        if points.isdisjoint(fact.free)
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


def _ties(resolved: Term, subjects: set[str], model: Model) -> Iterator[str]:
    """With Y = −X beside a distribution for each, X and Y would still be independent."""
    used = {one.symbol for one in model.ancestry(subjects)}
    formulas: list[tuple[Term, Term]] = [(one.symbol, one.value) for one in model.observed]
    formulas += [(x.left, x.right) for x in model.conditions if _is_formula(x)]
    means = [(Sym(f"{x.name}bar"), x) for x in used if f"{x.name}bar" in model.random]
    used |= {mean for mean, _ in means if mean in resolved.free}
    for symbol, value in (*formulas, *means):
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
    shown = free_in(part for part in parts if isinstance(part, At)) | values_in(model.expand(term))
    random = [one.symbol for one in variables]
    random += [one.symbol for one in model.definitions if not one.value.free.isdisjoint(random)]
    for symbol in sorted(inside - shown - {*map(Sym, model.random)}, key=text):
        for other in (x for x in random if is_sibling(symbol, x)):
            yield (
                f"{text(symbol)} has no distribution, though {text(other)} is random; "
                "give it one, or put it after the bar"
            )


def _unused_priors(term: Term, subjects: set[str], model: Model) -> Iterator[str]:
    """The prior of Θ, or of βⱼ, does not reach a θ or a β₀ in another distribution."""
    used = model.ancestry(subjects)
    parameters = free_in(one.dist for one in used) - {*map(Sym, model.random)} - term.free
    for name, prior in model.random.items() if parameters else ():
        if model.children[name] or not (name in subjects or isinstance(term, Relation)):
            continue
        own = free_in(one.dist for one in model.ancestry([name]))
        for symbol in sorted(parameters - own, key=text):
            if _letter(symbol) == _letter(prior.symbol) and not model.parents(name):
                yield (
                    f"{text(symbol)} has no distribution, and nothing depends on "
                    f"{text(prior.symbol)}; if they are one, write them alike"
                )


def _factors(term: Term, model: Model) -> Iterator[str]:
    """A likelihood that is given by ∝ leaves a factor open in each density of its data."""
    for one in model.variables:
        if isinstance(one.dist.support, Unstated) and not one.dist.family.normalised:
            whole = model.expand(term)
            sides = (whole.left, whole.right) if isinstance(whole, Relation) else (whole, ONE)
            if getattr(term, "op", "") != "∝" and len({_degree(x, one.symbol) for x in sides}) > 1:
                yield f"the likelihood of {text(one.symbol)} is given only up to a factor"


def _degree(term: Term, data: Sym) -> int:
    """The number of densities of the data that multiply the term, less those that divide it."""
    if isinstance(term, Prob):
        return any(data in place.variable.free for place in term.of)
    if isinstance(term, (*QUANTITIES, Named, ArgMin, Deriv)):
        return 0
    parts = [_degree(part, data) for part in term.children()]
    if isinstance(term, Mul | Div):
        return sum(parts) if isinstance(term, Mul) else parts[0] - parts[1]
    return max(parts, key=abs, default=0)


def _letter(symbol: Sym) -> tuple[str, tuple[str, ...]]:
    name = parse(symbol.name)
    return name.letter.lower().removeprefix("var"), name.decorations


def values_in(term: Term) -> frozenset[Sym]:
    """The letters that stand for values: those outside every quantity, and those after a bar."""
    if isinstance(term, QUANTITIES):
        return free_in(x.value for x in term.children() if isinstance(x, At))
    if not term.has(*QUANTITIES):
        return term.free
    return frozenset[Sym]().union(*map(values_in, term.children()))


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
