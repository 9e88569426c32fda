"""Matrices of any size form a ring with a transpose, an inverse, a trace and a determinant:
(AB)ᵀ = BᵀAᵀ, tr(AB) = tr(BA), |AB| = |A||B|, |I + AB| = |I + BA|, the rules of Schur for blocks and
of Sherman and Morrison for an update of rank one, and the chain rule for gradients.

Conditions: the shapes fit, and both sides are defined, so that each matrix under an inverse is
invertible. The normal form is in `kernel.matrices`.
"""

from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.model.matrices import has_matrices
from symbayes.model.terms import Relation


def _decide(ledger: Ledger, scope: Scope, relation: Relation) -> bool:
    if not has_matrices(relation):
        return False
    from symbayes.kernel.matrices import follows

    return follows(relation, scope.all_statements())


LEMMA = Lemma("matrix-algebra", "matrix algebra", decide=_decide)
