"""Euler's Beta integral: ∫₀¹ xᵖ⁻¹ (1 − x)ᵠ⁻¹ dx = B(p, q).

With a factor exp(tx) it is B(p, q) ₁F₁(p; p + q; t), and up to h < 1 it is B(h; p, q). Of the
second kind, ∫₀^∞ xᵖ⁻¹ (1 + x)ᵠ⁻¹ dx = B(p, 1 − p − q). Conditions: p > 0, and the second argument
of B is positive if the range is complete.
"""

from typing import NamedTuple

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas.differentiation import P, Q
from symbayes.model import functions as f
from symbayes.model.terms import INF, ONE, ZERO, Term, mul

LEMMA = Lemma("beta-integral", "Euler's Beta integral")


class Kernel(NamedTuple):
    """xᵖ⁻¹ (c + dx)ᵠ⁻¹ exp(−rate x), for x from 0 to `high`."""

    p: Term
    q: Term
    c: Term
    d: Term
    rate: Term
    high: Term


def value(ledger: Ledger, scope: Scope, kernel: Kernel, *, sharp: tuple[bool, bool]) -> Term | None:
    """The integral, written in `P` and `Q`, if it is of this kind. The scope has p > 0.

    `sharp` says whether nothing else can mend a divergence at the root of c + dx, and at ∞.
    """
    p, q, c, d, rate, high = kernel
    ledger.cite(LEMMA)
    scope = ledger.require(scope, c > 0)
    if high != INF and scope.equal(c + d * high, ZERO):
        ledger.require(scope, q > 0, necessary=sharp[0])
        scales = [base**n for base, n in ((c, Q - 1), (high, P)) if base != ONE]
        found = mul(*scales, f.beta(P, Q))
        return found if rate == ZERO else found * f.hyp1f1(P, P + Q, -(rate * high))
    if rate != ZERO:
        return None
    if high != INF and scope.holds(d < 0):
        ledger.require(scope, c + d * high > 0)
        root = scope.simplify(-c / d)
        return mul(c ** (Q - 1), root**P, f.incomplete_beta(high / root, P, Q))
    # The substitution u = dx/(c + dx) gives the Beta integral of the second kind.
    scope = ledger.require(scope, d > 0)
    if high == INF:
        ledger.require(scope, 1 - p - q > 0, necessary=sharp[1])
        found = f.beta(P, 1 - P - Q)
    else:
        found = f.incomplete_beta(d * high / (c + d * high), P, 1 - P - Q)
    return mul(c ** (P + Q - 1), d**-P, found)
