"""Tonelli's theorem: an integral over a rectangle may be taken in either order.

Condition: the integrand is not negative.
"""

from dataclasses import replace

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Lemma, on_first_part
from symbayes.model.terms import (
    Integral,
    Term,
)


def _exchange(scope: Scope, term: Term, _details: Details) -> Term | None:
    if not isinstance(term, Integral) or not isinstance(inner := term.body, Integral):
        return None
    limits = inner.low.free | inner.high.free | term.low.free | term.high.free
    if limits & {term.var, inner.var} or not scope.inside(term).inside(inner).holds(
        inner.body >= 0
    ):
        return None
    return replace(inner, body=replace(term, body=inner.body))


LEMMA = Lemma("exchange", "the integrand is positive", rewrite=on_first_part(_exchange))
