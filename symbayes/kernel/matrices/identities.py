"""Reduce the two sides of a relation, and add rules until they agree or the bound is reached."""

from collections.abc import Iterable

from symbayes.kernel.algebra import forms
from symbayes.kernel.matrices.algebra import MatrixAlgebra
from symbayes.kernel.matrices.gradients import without_gradients
from symbayes.model.matrices import Block, Inverse
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import Relation, Term

MAX_DEGREE = 12
_RULES_IN_A_ROUND = 12


def follows(relation: Relation, conditions: Iterable[Term]) -> bool:
    """Whether an = or a ∝ is shown, wherever its sides are defined. False proves nothing."""
    if relation.op not in ("=", "∝"):
        return False
    shape(relation)
    plain = relation.map(without_gradients)
    algebra = MatrixAlgebra(conditions, [plain])
    for part in reversed(list(plain.walk())):
        if isinstance(part, Inverse) and not part.has(Block) and part.free <= plain.free:
            algebra.poly(part)  # The rules for blocks and determinants choose among these.
    degree = 3
    while not _agree(algebra, plain):
        while not algebra.ring.complete(degree, _RULES_IN_A_ROUND):
            degree += 1
            if degree > MAX_DEGREE:
                return False
    return True


def _agree(algebra: MatrixAlgebra, relation: Relation) -> bool:
    if relation.op == "=":
        return algebra.equal(relation.left, relation.right)
    if not is_scalar(relation.left):
        return False
    ratio, rest = forms.over_sums(algebra.number(relation.left / relation.right))
    free = algebra.ring.symbols_under((ratio * rest).free)
    return bool(ratio) and free.isdisjoint(relation.variables)
