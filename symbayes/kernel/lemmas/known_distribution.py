"""If an earlier theorem gives X | y ~ D, then the density, mode and means of X given y are D's.

Conditions: the theorem is about the same distributions, and all that it assumed holds.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Ledger, Lemma
from symbayes.kernel.shapes.instances import instances
from symbayes.kernel.shapes.joint import is_plain
from symbayes.model.family import Density, Dist
from symbayes.model.parts import bound_in
from symbayes.model.quantities import QUANTITIES, At, Law, Prob, Stat, randoms, realise, with_given
from symbayes.model.substitution import fresh, replaced
from symbayes.model.terms import Relation, Sym, Term


def value(ledger: Ledger, scope: Scope, quantity: Term) -> Term | None:
    """The quantity in terms of a named distribution, if one is known that settles it."""
    if isinstance(quantity, Prob) and len(quantity.of) == 1:
        dist = _law(ledger, scope, quantity.of[0].variable, quantity.given)
        return dist and Density(dist, quantity.of[0].value)
    if isinstance(quantity, Stat) and quantity.name == "mode":
        dist = _law(ledger, scope, quantity.args[0], quantity.given)
        return dist and Stat("mode", (dist,))
    if isinstance(quantity, Stat) and quantity.name == "mean":
        return _mean(ledger, scope, quantity)
    return None


def _law(ledger: Ledger, scope: Scope, subject: Term, given: tuple[At, ...]) -> Dist | None:
    for theorem, dist in instances(ledger, scope, Law(subject, given)):
        if isinstance(dist, Dist):
            ledger.cite(LEMMA)
            ledger.cited[theorem] = None
            return dist
    return None


def _mean(ledger: Ledger, scope: Scope, mean: Stat) -> Term | None:
    """The mean of a function of one variable, or of one entry, as an integral against its law."""
    body, given = mean.args[0], mean.given
    bound = bound_in(body)
    if not all(bound.isdisjoint(place.value.free) for place in given):
        return None
    body = with_given(body, given)
    sources = randoms(body)
    if len(sources) != 1:
        return None
    own, taken = Sym(sources[0].name), mean.free | scope.bound | bound
    t = fresh(taken | ledger.model.symbols, "t", "u")
    entries = {part for part in body.walk() if is_plain(part)} - {*sources}
    if len(entries) == 1 and not body.has(*QUANTITIES):
        (entry,) = entries
        scalar = replaced(body, {entry: t})
        if not randoms(scalar) and (dist := _law(ledger, scope, entry, given)):
            return dist.support.total(scalar * Density(dist, t), t)
    if (dist := _law(ledger, scope, sources[0], given)) is None:
        return None
    x = t if own in taken | dist.free else own
    return dist.support.total(realise(body, {sources[0]: x}) * Density(dist, x), x)


def _as_mean(ledger: Ledger, scope: Scope, step: Relation, details: Details) -> Relation:
    """Read the integral on the right as the mean that is the first detail."""
    mean = details[0]
    integral = value(ledger, scope, mean)
    if integral is None or not scope.equal(integral, step.right):
        raise CannotDerive("the integral is not that mean")
    return replace(step, right=mean)


LEMMA = Lemma("known-distribution", "the distribution found above", rewrite=_as_mean)
