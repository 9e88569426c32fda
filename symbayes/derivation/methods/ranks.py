"""Order statistics: the density of one, its family, and statistics that follow from that."""

from dataclasses import replace
from typing import cast

from symbayes.derivation.methods.moments import in_family, of_family
from symbayes.derivation.methods.working import Working
from symbayes.derivation.presentation.rearranging import neat
from symbayes.derivation.recognition import recognise
from symbayes.kernel import rules
from symbayes.kernel.lemmas.order_statistic import draw_of, formula
from symbayes.model.arrays import ordered_draws
from symbayes.model.family import Density, Dist
from symbayes.model.quantities import At, Law, Prob, Stat, randoms
from symbayes.model.supports import Integers
from symbayes.model.terms import ONE, Integral, Relation, Term, equals


def results(working: Working, quantity: Term) -> list[Relation] | None:
    """The results for the distribution or a statistic of one order statistic, or else None."""
    if not isinstance(quantity, Law | Stat) or working.model.hypotheses:
        return None
    subject = quantity.children()[0]
    resolved = cast(Law, working.model.resolve(Law(subject, quantity.given)))
    ranked = ordered_draws(resolved.of).get(resolved.of)
    if ranked is None or randoms(each := draw_of(working.model, ranked, resolved.given)):
        return None
    x, u = working.name("x", "t", "v"), working.name("u", "s")
    k, n = ranked.rank, working.model.random[randoms(ranked)[0].name].plates[0].count
    inner = working.aside(*each.support.contains(x), *Integers(ONE, n).contains(k) * bool(k.free))
    scope, density = inner.scope(subject), Prob((At(subject, x),), quantity.given)
    below = inner.closed(Integral(each.density(u), u, each.support.children()[0], x))
    lead = "One draw is at ", x, ", and ", scope.simplify(k - 1), " of the others are below it, "
    calc = inner.calc(density, *lead, "each with probability ", below, ". Counting the ways,")
    calc.step(neat(scope, formula(each, k, n, x, below)), rules.ORDER_STATISTIC)
    dist = recognise(working.scope(subject), calc.end, x, each.support, [each.family])
    if dist is None or not calc.propose(Density(dist, x), rules.DENSITY(dist, x), key=True):
        calc.attempt(scope.simplify(calc.end))
        found = equals(density, calc.done())
        return [found] if isinstance(quantity, Law) else None
    calc.done()
    law = Relation("~", Law(subject, quantity.given), dist)
    return [law] if isinstance(quantity, Law) else [_statistic(working, quantity, law, dist)]


def _statistic(working: Working, quantity: Stat, law: Relation, dist: Dist) -> Relation:
    value = in_family(working, dist, replace(quantity, given=()), quantity.args[0])
    calc = working.calc(quantity, "So ", law, ", and")
    return equals(
        quantity, calc.step(working.abbreviated(value), of_family(dist, quantity.name)).done()
    )
