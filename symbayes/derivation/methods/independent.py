"""Means and variances of several variables, through those of each one."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from symbayes.derivation.methods.likelihoods import sources
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import fraction, times
from symbayes.kernel.algebra.fractions import terms_of
from symbayes.kernel.lemmas import independence
from symbayes.model.quantities import QUANTITIES, At, Law, Prob, Stat, randoms
from symbayes.model.terms import ONE, TWO, Add, Div, Neg, Pow, Term, add

Given = tuple[At, ...]


def hidden_in(working: Working, term: Term, given: Given) -> list[Term]:
    fixed = [place.variable for place in given]
    return [v.symbol for v in sources(working.model, term) if v.symbol not in fixed]


def _resolved(working: Working, given: Given) -> Given:
    return tuple([At(working.model.as_random(place.variable), place.value) for place in given])


def _groups(working: Working, parts: list[Term], given: Given) -> list[list[Term]]:
    marked = [working.model.as_random(part) for part in parts]
    found = independence.groups(working.model, marked, _resolved(working, given))
    return [[parts[place] for place in group] for group in found]


def _on_own_data(working: Working, name: str, body: Term, given: Given) -> Stat:
    """A statistic, without the data that say nothing of its subject."""
    marked = _resolved(working, given)
    kept = independence.relevant(working.model, working.model.as_random(body), marked)
    pairs = zip(given, marked, strict=True)
    own = [place for place, one in pairs if one in kept or not randoms(one.variable)]
    return Stat(name, (body,), tuple(own))


def are_apart(working: Working, variables: Sequence[Term], given: Given) -> bool:
    return len(_groups(working, list(variables), given)) > 1


def given_what_matters(working: Working, law: Law) -> Law:
    return replace(law, given=_on_own_data(working, "mean", law.of, law.given).given)


def in_factors(working: Working, density: Prob) -> Term | None:
    """A joint density as the product of those of its independent groups."""
    places = {place.variable: place for place in density.of}
    groups = _groups(working, list(places), density.given)
    factors = [replace(density, of=tuple([places[x] for x in group])) for group in groups]
    return times(*factors) if len(factors) > 1 else None


def by_terms(working: Working, mean: Stat) -> Term | None:
    """The mean of a sum, term by term, each given all the data."""
    body = working.model.expand(mean.args[0])
    if not isinstance(body, Add):
        return None
    return _termwise(working, body, mean.given, lambda part: replace(mean, args=(part,)))


def _termwise(working: Working, term: Term, given: Given, of: Callable[[Term], Term]) -> Term:
    if isinstance(term, Add | Neg):
        return term.map(lambda part: _termwise(working, part, given, of))
    constant, parts = _factors(working, term, given)
    return times(constant, of(_product(parts))) if parts else term


def _factors(working: Working, term: Term, given: Given) -> tuple[Term, list[Term]]:
    """The constant of a product, and its other factors."""
    parts = independence.multiplied(term)
    varying = [part for part in parts if hidden_in(working, part, given)]
    return _product([part for part in parts if part not in varying]), varying


def _product(parts: list[Term]) -> Term:
    below = [part for part in parts if isinstance(part, Div) and part.top == ONE]
    return fraction([x for x in parts if x not in below], [x.children()[1] for x in below])


def apart(working: Working, quantity: Stat) -> Term | None:
    """A mean or a variance through those of independent parts, if it has several."""
    body, given = working.model.expand(quantity.args[0]), quantity.given
    if quantity.name not in ("mean", "var") or body.has(*QUANTITIES):
        return None
    if len(_groups(working, hidden_in(working, body, given), given)) < 2:
        return None
    if quantity.name == "var":
        return _variances(working, body, given)

    def factorised(product: Term) -> Term:
        groups = _groups(working, independence.multiplied(product), given)
        bodies = [_product(group) for group in groups if group != [ONE]]
        return times(*[_on_own_data(working, "mean", one, given) for one in bodies])

    found = _termwise(working, body, given, factorised)
    is_whole = any(isinstance(part, Stat) and part.args == (body,) for part in found.walk())
    return None if is_whole else found


def _variances(working: Working, body: Term, given: Given) -> Term | None:
    terms = [term for term in terms_of(body) if hidden_in(working, term, given)]
    groups = _groups(working, terms, given)
    if len(groups) < 2:
        return None
    unsigned = [x.arg if isinstance(x, Neg) else x for x in (add(*group) for group in groups)]
    found = []
    for constant, parts in (_factors(working, term, given) for term in unsigned):
        variance = _on_own_data(working, "var", _product(parts), given)
        found.append(variance if constant == ONE else times(constant**2, variance))
    return add(*found)


def variance_and_bias(working: Working, mean: Stat) -> Term | None:
    """E[(θ − d)²] as Var(θ) + (E[θ] − d)², where d is a decision and no part of the model.

    The square of a sum of independent parts goes the same way, with no d.
    """
    square = working.model.expand(mean.args[0])
    if not isinstance(square, Pow) or square.exponent != TWO:
        return None
    match square.base:
        case Add((one, Neg(other))):
            x, d = (one, other) if hidden_in(working, one, mean.given) else (other, one)
            is_decision = not d.free <= working.model.symbols and not d.has(*QUANTITIES)
            if is_decision and not hidden_in(working, d, mean.given):
                return Stat("var", (x,), mean.given) + (replace(mean, args=(x,)) - d) ** 2
    variance = Stat("var", (square.base,), mean.given)
    return variance + replace(mean, args=variance.args) ** 2 if apart(working, variance) else None
