"""Quantities that the model has no node for: the most likely value, and Fisher's information."""

from dataclasses import replace
from typing import cast

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Dist, by_formula
from symbayes.model.model import Variable
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.substitution import substitute
from symbayes.model.supports import UNIT, Interval, Simplex
from symbayes.model.terms import Sym, Term
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.terms.namespace import Namespace


def most_likely(scope: Namespace, name: str) -> Stat | None:
    """The maximum-likelihood estimate: the mode in a copy of the model with a flat prior."""
    unknown, data = scope.variables[name], scope.data()
    if len(scope.roots()) != 1 or not data or unknown.count:
        return None
    flat, support = Sym(f"{name}_flat"), unknown.dist.support
    if isinstance(support, Simplex):
        prior = families.DIRICHLET(t.Seq(t.ONE, Sym("#"), support.size))
    elif support == UNIT:
        prior = families.BETA(1, 1)
    elif isinstance(support, Interval):
        prior = by_formula(flat, t.ONE, support, normalised=False)
    else:
        return None
    copies = [Variable(flat, prior)]
    for one in data:
        dist = cast(Dist, substitute(one.dist, {unknown.symbol: flat}))
        copies.append(replace(one, symbol=Sym(f"{one.symbol.name}_flat"), dist=dist))
    for copy in copies:
        scope.add(copy)
        scope.hidden.add(copy.symbol.name)
    seen = [At(copy.symbol, one.symbol) for copy, one in zip(copies[1:], data, strict=True)]
    return Stat("mode", (flat,), tuple(seen))


def information(m: Meaning, value: Term) -> Term | None:
    """I(θ), for the only unknown of a model with data."""
    unknown, data = m.scope.unknown(), m.scope.data()
    if len(unknown) != 1 or unknown[0].variable != value or len(data) != 1:
        return None
    if getattr(value, "name", "") in m.scope.vectors:
        return None
    m.guesses.append("I was taken for Fisher's information")
    curvature = t.Deriv(f.log(Prob(m.scope.seen(), unknown)), value, 2)
    whole = -Stat("mean", (curvature,), unknown)
    count = data[0].count
    if count and m.choose("information", None, "I read as the information in one observation"):
        return whole / count
    return whole
