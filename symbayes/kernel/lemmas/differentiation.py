"""Differentiation under the integral: a derivative in an exponent brings in a logarithm.

It applies to the Beta, Gamma, Dirichlet and Gaussian integrals and to the power rule. Conditions:
those of the integral, which hold on an open set of exponents.
"""

from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.model.substitution import substitute
from symbayes.model.terms import Sym, Term

LEMMA = Lemma("differentiation-under-the-integral", "differentiate under the integral")

# An integral's value is first written in these, so that it can be differentiated in its exponents.
P, Q = Sym("#p"), Sym("#q")


def with_logarithms(
    ledger: Ledger, value: Term, orders: dict[Sym, int], at: dict[Sym, Term]
) -> Term:
    """Each derivative in an exponent puts a logarithm of its base under the integral."""
    for exponent, order in orders.items():
        for _ in range(order):
            ledger.cite(LEMMA)
            value = derivative(value, exponent)
    return substitute(value, at)
