"""The power rule: ∫ xᵖ⁻¹ dx from u to v is (vᵖ − uᵖ)/p, or log v − log u if p is 0.

Conditions: u > 0, or u = 0 and p > 0. Up to ∞, p < 0.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas.differentiation import P, with_logarithms
from symbayes.model import functions as f
from symbayes.model.terms import INF, ZERO, Integral, Relation, Term

LEMMA = Lemma("power-rule", "power rule")


def from_zero(ledger: Ledger, high: Term) -> Term:
    """The integral up to a finite `high`, written in `P` for a positive p."""
    ledger.cite(LEMMA)
    return high**P / P


def value(ledger: Ledger, scope: Scope, node: Integral, p: Term, logs: int, *, alone: bool) -> Term:
    """The integral of xᵖ⁻¹ times a power of log x over the range of `node`, which is above 0."""
    ledger.cite(LEMMA)
    low, high = node.low, node.high
    if p == ZERO and high != INF:
        return (f.log(high) ** (logs + 1) - f.log(low) ** (logs + 1)) / (logs + 1)
    if high == INF:
        ledger.require(scope, p < 0, necessary=alone)
    else:
        ledger.require(scope, Relation("≠", p, ZERO))
    found = ((ZERO if high == INF else high**P) - low**P) / P
    return with_logarithms(ledger, found, {P: logs}, {P: p})
