"""A quantity may be replaced by the value that an earlier theorem gives it.

The theorem may be used at any index or value, as that on E[θⱼ] is inside a sum over k. Conditions:
it is about the same distributions, and all that it assumed holds there.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.instances import instances
from symbayes.model.terms import Term

LEMMA = Lemma("known-value", "substitute")


def value(ledger: Ledger, scope: Scope, quantity: Term) -> Term | None:
    for theorem, found in instances(ledger, scope, quantity):
        ledger.cite(LEMMA)
        ledger.cited[theorem] = None
        return found
    return None
