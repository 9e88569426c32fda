"""The kth smallest of n draws with density f and distribution function F has the density

    n! / ((k − 1)! (n − k)!) · F(x)^(k − 1) (1 − F(x))^(n − k) f(x).

Conditions: 1 ≤ k ≤ n; the draws are continuous, and independent and alike given their parents; and
nothing that is given depends on them.
"""

from dataclasses import replace
from typing import cast

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.model import functions as f
from symbayes.model.arrays import Ordered, ordered_draws
from symbayes.model.family import Dist
from symbayes.model.model import Model
from symbayes.model.quantities import At, Prob, Random, Stat, randoms
from symbayes.model.substitution import fresh, replaced, substitute
from symbayes.model.supports import Integers, Interval
from symbayes.model.terms import ONE, Add, Div, Integral, Mul, Neg, Sym, Term
from symbayes.printing import text

LEMMA = Lemma("order-statistic", "density of an order statistic")


def draw_of(model: Model, ranked: Ordered, given: tuple[At, ...]) -> Dist:
    """The distribution of each draw, with values for the parents that are given."""
    variable = model.random[cast(Random, ranked.base).name]
    seen = model.ancestry([found.name for place in given for found in randoms(place.variable)])
    is_alike = len(variable.plates) == 1 and variable.plates[0].index not in variable.dist.free
    if not is_alike or not isinstance(variable.dist.support, Interval) or variable in seen:
        raise CannotDerive(f"{text(ranked)} is known only for continuous draws that are alike")
    values: dict[Sym, Term] = {
        Sym(name): Random(name) for name in model.parents(variable.symbol.name)
    }
    values |= {Sym(p.variable.name): p.value for p in given if isinstance(p.variable, Random)}
    dist = cast(Dist, substitute(variable.dist, values))
    if randoms(dist.support) or not dist.family.normalised:
        raise CannotDerive(f"the range of {text(ranked)} depends on another random variable")
    return dist


def formula(dist: Dist, k: Term, n: Term, x: Term, below: Term) -> Term:
    """The density at x, where `below` is F(x)."""
    ways = f.factorial(n) / (f.factorial(k - 1) * f.factorial(n - k))
    return ways * below ** (k - 1) * (1 - below) ** (n - k) * dist.density(x)


def value(ledger: Ledger, scope: Scope, quantity: Term) -> Term | None:
    """A density or a mean of one order statistic, or None if the quantity is not that."""
    if isinstance(quantity, Prob) and len(quantity.of) == 1:
        ranked = ordered_draws(quantity.of[0].variable).get(quantity.of[0].variable)
        return ranked and _density(ledger, scope, ranked, quantity)
    if isinstance(quantity, Stat) and quantity.name == "mean" and ordered_draws(quantity.args[0]):
        return _mean(ledger, scope, quantity)
    return None


def _density(ledger: Ledger, scope: Scope, ranked: Ordered, quantity: Prob) -> Term:
    ledger.cite(LEMMA)
    dist, x, k = draw_of(ledger.model, ranked, quantity.given), quantity.of[0].value, ranked.rank
    n = ledger.model.random[cast(Random, ranked.base).name].plates[0].count
    scope = ledger.require(scope, *Integers(ONE, n).contains(k))
    scope = ledger.require(scope, *dist.support.contains(x), implicit=isinstance(x, Sym))
    u = fresh(quantity.free | dist.free | scope.bound | ledger.model.symbols, "u", "t")
    found = formula(dist, k, n, x, Integral(dist.density(u), u, dist.support.children()[0], x))
    return Stat("mean", (found,), quantity.given) if randoms(found) else found


def _mean(ledger: Ledger, scope: Scope, quantity: Stat) -> Term:
    body, given = quantity.args[0], quantity.given
    (written, ranked), *more = ordered_draws(body).items()
    is_scaled = isinstance(body, Mul | Div) and sum(bool(randoms(x)) for x in body.children()) == 1
    is_scaled &= not (isinstance(body, Div) and randoms(body.bottom))
    if more and (isinstance(body, Add | Neg) or is_scaled):
        return body.map(lambda x: replace(quantity, args=(x,)) if randoms(x) else x)
    t = fresh(quantity.free | scope.bound | ledger.model.symbols, "t", "u")
    each = replaced(body, {written: t})
    if randoms(each):
        raise CannotDerive(f"{text(quantity)} is about more than one order statistic")
    support = draw_of(ledger.model, ranked, given).support
    return support.total(each * Prob((At(written, t),), given), t)
