"""Other readings of a claim, in which a quantity is given what its author did not list."""

from collections.abc import Iterable
from dataclasses import replace

from symbayes.model import terms as t
from symbayes.model.parts import free_in, outermost, reachable, rewritten, swapped
from symbayes.model.quantities import QUANTITIES, Prob, Stat, at
from symbayes.model.supports import Unstated
from symbayes.model.terms import Sym, Term
from symbayes.printing import text
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace


def given_parameters(m: Meaning, number: int, left: Term, right: Term) -> Term:
    """The other reading of p(z = k) = πₖ: given the random parameters that the formula has."""
    if not isinstance(left, QUANTITIES) or right.has(*QUANTITIES):
        return left
    unsaid = _unsaid(m.scope, left, m.scope.reach(right))
    note = f"{text(left)} read as given {', '.join(map(text, unsaid))}"
    if unsaid and m.choose("unsaid", number, note):
        return replace(left, given=(*left.given, *at(*unsaid)))
    return left


def with_values_held(m: Meaning, number: int, left: Term, right: Term) -> tuple[Term, Term]:
    """The other reading of a mean over a variable that the claim also uses as a value.

    In I(θ) = −E[ℓ″(θ)] the mean is given θ, and in p(y) = E[p(y | θ)] it is over θ alone.
    """
    scope, sides = m.scope, t.Vec((left, right))
    means = [one for one in outermost(sides, Stat) if getattr(one, "name", "") == "mean"]
    if not means:
        return left, right
    outside = rewritten(sides, lambda x: _values_in(x) if isinstance(x, Stat) else None)
    values = {*scope.reach(outside), *scope.observed}
    is_alone = means == [left] and not right.has(*QUANTITIES)
    for how, holding in (("given the parameters", _given), ("over the prior alone", _over_prior)):
        held = {one: new for one in means if (new := holding(scope, one, values)) is not None}
        is_new = held and not (is_alone and holding is _given)
        if is_new and m.choose("held", (number, how), f"a mean read as {how}"):
            return swapped(left, held), swapped(right, held)
    return left, right


def _values_in(statistic: Stat) -> Term:
    return t.Vec(tuple([place.value for place in statistic.given]))


def _unsaid(scope: Namespace, quantity: Term, values: Iterable[Sym]) -> list[Sym]:
    """Those of the values that the quantity's variables depend on, and that it is not given."""
    assert isinstance(quantity, QUANTITIES)
    names = {one.name for one in scope.reach(quantity)} & scope.variables.keys()
    parents = [name for own in names for name in scope.parents(scope.variables[own])]
    above = reachable(parents, lambda name: scope.parents(scope.variables[name]))
    stated = scope.reach(t.Vec((*quantity.given, *([] if type(quantity) is Stat else [quantity]))))
    return [x for x in sorted({*values}.difference(stated), key=str) if x.name in above]


def _given(scope: Namespace, mean: Term, values: set[Sym]) -> Term | None:
    assert isinstance(mean, Stat)
    unsaid = _unsaid(scope, mean, values)
    return replace(mean, given=(*mean.given, *at(*unsaid))) if unsaid and not mean.given else None


def _over_prior(scope: Namespace, mean: Term, values: set[Sym]) -> Term | None:
    assert isinstance(mean, Stat)
    data, roots, inside = scope.data(), scope.roots(), free_in(mean.args)
    if mean.given or len(roots) != 1 or inside.isdisjoint(values & {one.symbol for one in data}):
        return None
    theta, support = roots[0].symbol, roots[0].dist.support
    if theta not in inside or roots[0].plates or isinstance(support, Unstated):
        return None
    return support.total(mean.args[0] * Prob(at(theta)), theta)
