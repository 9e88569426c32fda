"""The binomial theorem, Σ C(n, k) zᵏ = (1 + z)ⁿ, with the binomial series and geometric sums.

Over vectors of counts it is the multinomial theorem. Conditions: n ≥ 0; −1 < z < 1 for a
series; and z ≠ 1 for a geometric sum.
"""

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.hypergeometric import Series, rising
from symbayes.model.terms import INF, ONE, Relation, Term

LEMMA = Lemma("binomial-theorem", "binomial theorem")


def value(
    ledger: Ledger, scope: Scope, series: Series, m: int, high: Term, *, necessary: bool
) -> Term | None:
    """The sum with each term weighted by the falling power y⁽ᵐ⁾, if the series is of this kind."""
    z, upper = series.z, series.upper
    if series.lower or len(upper) != 1:
        return None
    if high == INF:
        endless = necessary and bool(scope.holds(upper[0] >= 1))
        ledger.require(scope, z < 1, z > -1, necessary=endless)
        found = series.scale(m) * (1 - z) ** -(upper[0] + m)
    elif series.besides_end(scope, high) is not None:
        if z == ONE:  # Where z only happens to be 1, the value holds by continuity.
            raise CannotDerive("an alternating binomial sum vanishes only if it is long enough")
        ledger.require(scope, high >= 0)
        found = series.scale(m) * (1 - z) ** (high - m)
    elif upper != [ONE] or (m and z != ONE):
        return None
    elif z == ONE:
        found = rising(high - m + 1, m + 1) / (m + 1)
    else:
        ledger.require(scope, Relation("≠", z, ONE))
        found = (1 - z ** (high + 1)) / (1 - z)
    ledger.cite(LEMMA)
    return found
