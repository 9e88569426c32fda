"""How the variables of a question bear on each other, and the densities that the model states."""

from typing import cast

from symbayes.derivation.methods.integration import formula
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import neat, times
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Prob, events_in, randoms
from symbayes.model.substitution import entry, substitute
from symbayes.model.terms import ONE, ZERO, Prod, Sym, Term
from symbayes.model.variables import Variable


def sources(model: Model, term: Term) -> list[Variable]:
    """The random variables that a term, taken as random, is a function of."""
    return [model.random[found.name] for found in randoms(model.as_random(term))]


def evidence_for(model: Model, variable: Variable, given: tuple[At, ...]) -> tuple[At, ...]:
    """The given values that depend on the variable."""

    def depends(place: At) -> bool:
        names = [source.symbol.name for source in sources(model, place.variable)]
        return variable in model.ancestry(names)

    return tuple(filter(depends, given))


def stated(working: Working, variable: Variable, given: tuple[At, ...]) -> Dist | None:
    """The variable's own distribution, if all its parents are given."""
    values = {place.variable: working.model.resolve(place.value) for place in given}
    parents = [Sym(name) for name in working.model.parents(variable.symbol.name)]
    if not all(parent in values for parent in parents):
        return None
    found = cast(Dist, substitute(variable.dist, {parent: values[parent] for parent in parents}))
    is_case = any(values[x] in (ZERO, ONE) for x in parents)  # μ₁ for 1 · μ₁ + (1 − 1) μ₀
    return found.map(working.scope().simplify) if is_case and not found.family.size else found


def observing(data: tuple[At, ...], given: tuple[At, ...]) -> Term:
    """p(data | given), with a probability for the data that are events."""
    values = tuple([place for place in data if not events_in((place,))])
    density = [Prob(values, given)] if values else []
    return times(*density, *([Chance(events_in(data), given)] if events_in(data) else []))


def likelihood(working: Working, data: tuple[At, ...], given: tuple[At, ...]) -> Term:
    """p(data | given) as the product of the densities that the model states, or else derived."""
    model, found = working.model, []
    for place in data:
        if events_in((place,)):
            found.append(working.closed(observing((place,), given)))
            continue
        variable = (
            model.random.get(place.variable.name) if isinstance(place.variable, Sym) else None
        )
        dist = stated(working, variable, (*given, *data)) if variable else None
        if variable is None or dist is None:
            return working.closed(Prob(data, given))
        value = model.resolve(place.value)
        if variable.count:
            i = variable.index or working.name("i")
            found.append(
                neat(working.scope(), Prod(dist.density(entry(value, i)), i, ONE, variable.count))
            )
        else:
            found.append(formula(working, dist, value))
    return times(*found)
