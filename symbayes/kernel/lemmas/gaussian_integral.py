"""The Gaussian integral: ∫ exp(c + bx − ax²) dx over the line is √(π/a) exp(c + b²/4a).

Over part of the line it is that times a difference of Φ. Condition: a > 0.

Over vectors of d entries, ∫ exp(−½ xᵀPx + hᵀx) dx = (2π)^(d/2) |P|^(−1/2) exp(½ hᵀP⁻¹h), and each
derivative in h brings in a factor x. Condition: P is positive definite. That form is applied in
`kernel.multivariate.kernels`.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.lemmas import differentiation
from symbayes.kernel.lemmas.differentiation import P
from symbayes.model import functions as f
from symbayes.model.substitution import substitute
from symbayes.model.terms import INF, NEG_INF, ONE, PI, ZERO, Integral, Term, add

LEMMA = Lemma("gaussian-integral", "Gaussian integral")


def value(
    ledger: Ledger,
    scope: Scope,
    node: Integral,
    exponent: list[Term],
    weights: list[Term],
    *,
    alone: bool,
) -> Term:
    """The integral for the `exponent` (c, b, a), times a polynomial with these `weights`.

    Each derivative in b brings in a factor x.
    """
    ledger.cite(LEMMA)
    (c, b, a), whole_line = exponent, (node.low, node.high) == (NEG_INF, INF)
    positive = ledger.require(scope, a > 0, necessary=alone and whole_line)
    found = f.sqrt(PI / a) * f.exp(c + P**2 / (4 * a))
    if not whole_line:
        known = {INF: ONE, NEG_INF: ZERO}
        top, bottom = (
            known.get(end) or f.normal_cdf(f.sqrt(2 * a) * (end - P / (2 * a)))
            for end in (node.high, node.low)
        )
        found *= top - bottom
    terms = []
    for order, weight in enumerate(weights):
        if order:
            ledger.cite(differentiation.LEMMA)
            found = positive.simplify(derivative(found, P))
        terms.append(weight * substitute(found, {P: b}))
    return add(*terms)
