"""The Gamma integral: ∫₀^∞ xᵖ⁻¹ exp(−rx) dx = Γ(p)/rᵖ, and γ(p, rh)/rᵖ up to h.

Conditions: p > 0 and r > 0. Up to a finite h, and for a whole p, r ≠ 0 is enough.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas.differentiation import P
from symbayes.model import functions as f
from symbayes.model.terms import INF, ZERO, Relation, Term

LEMMA = Lemma("gamma-integral", "Gamma integral")


def value(ledger: Ledger, scope: Scope, p: Term, rate: Term, high: Term, *, alone: bool) -> Term:
    """The integral up to `high`, written in `P` for p. The scope has p > 0."""
    ledger.cite(LEMMA)
    if high == INF:
        ledger.require(scope, rate > 0, necessary=alone)
        return f.gamma(P) / rate**P
    whole = scope.form(p).integer is not None
    ledger.require(scope, Relation("≠", rate, ZERO) if whole else rate > 0)
    return f.lower_gamma(P, rate * high) / rate**P
