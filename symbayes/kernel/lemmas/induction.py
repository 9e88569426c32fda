"""Induction: Dirichlet's integral may be used in its own proof.

The detail is the integral that is being proved. Condition: every simplex in the step is smaller.
"""

from dataclasses import replace

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Details, Ledger, Lemma
from symbayes.kernel.lemmas import dirichlet_integral
from symbayes.model.terms import (
    Relation,
    SimplexIntegral,
)


def _hypothesis(ledger: Ledger, scope: Scope, step: Relation, details: Details) -> Relation:
    (goal,) = details
    sizes = [part.size for part in step.left.walk() if isinstance(part, SimplexIntegral)]
    if not isinstance(goal, SimplexIntegral) or not all(scope.holds(n < goal.size) for n in sizes):
        raise CannotDerive("the induction hypothesis is about smaller simplices")
    page = ledger.page()
    left = page.evaluate(scope, step.left, dirichlet_integral.LEMMA)
    if page.conditions:
        raise CannotDerive("the induction hypothesis needs positive parameters")
    return replace(step, left=left)


LEMMA = Lemma("induction", "induction hypothesis", rewrite=_hypothesis)
