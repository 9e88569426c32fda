"""Chu and Vandermonde's sum, Gauss's sum for ₂F₁(a, b; c; 1), and the series of ₁F₁.

The first also holds over vectors of counts. Conditions: the parameters are positive, and
c > a + b for Gauss's sum.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.hypergeometric import Series, rising
from symbayes.model import functions as f
from symbayes.model.terms import INF, ONE, Term, mul

LEMMA = Lemma("hypergeometric-sum", "hypergeometric sum")


def value(
    ledger: Ledger, scope: Scope, series: Series, m: int, high: Term, *, necessary: bool
) -> Term | None:
    """The sum with each term weighted by the falling power y⁽ᵐ⁾, if the series is of this kind."""
    upper = series.upper if high == INF else series.besides_end(scope, high)
    at_one = len(series.upper) == 2 and series.z == ONE
    if upper is None or len(series.lower) != 1 or not (at_one or (high == INF and len(upper) == 1)):
        return None
    ledger.cite(LEMMA)
    scale, c = series.scale(m), series.lower[0]
    if high != INF:  # Chu and Vandermonde's
        b, d = upper[0], 1 - high - c
        scope = ledger.require(scope, high >= 0, b > 0, d > 0)
        above = mul(-scale if m % 2 else scale, f.gamma(b + d + high), f.gamma(d))
        return above / (f.gamma(b + d + m) * f.gamma(d + high))
    scope = ledger.require(scope, c > 0)
    if len(upper) == 1:
        return scale / rising(c, m) * f.hyp1f1(upper[0] + m, c + m, series.z)
    a, b = upper  # Gauss's
    endless = necessary and bool(scope.holds(a > 0) and scope.holds(b > 0))
    ledger.require(scope, c - a - b - m > 0, necessary=endless)
    return scale * f.gamma(c) * f.gamma(c - a - b - m) / (f.gamma(c - a) * f.gamma(c - b))
