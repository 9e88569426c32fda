"""Integration by parts: ∫ u v′ = [u v] − ∫ u′ v, for the details (u, v).

Condition: u and v are smooth inside the range.
"""

from dataclasses import replace

from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Details, Lemma, on_first_part
from symbayes.kernel.shapes.integrand import is_smooth
from symbayes.model.terms import (
    Bracket,
    Integral,
    Term,
)


def _by_parts(scope: Scope, term: Term, details: Details) -> Term | None:
    if not isinstance(term, Integral) or not scope.ordered(term.low, term.high):
        return None
    (u, v), x, inner = details, term.var, scope.inside(term)
    if not inner.equal(term.body, u * derivative(v, x)) or not all(
        is_smooth(inner, g, x) for g in details
    ):
        return None
    return Bracket(u * v, x, term.low, term.high) - replace(term, body=derivative(u, x) * v)


LEMMA = Lemma("by-parts", "by parts", rewrite=on_first_part(_by_parts))
