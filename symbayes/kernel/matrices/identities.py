"""Reduce the two sides of a relation, and add rules until they agree or the bound is reached."""

from collections.abc import Iterable

from symbayes.kernel.algebra import forms
from symbayes.kernel.matrices.algebra import MatrixAlgebra
from symbayes.kernel.matrices.gradients import without_gradients
from symbayes.model.matrices import Block, Gradient, Inverse
from symbayes.model.shapes import is_scalar, shape
from symbayes.model.terms import Relation, Term

MAX_DEGREE = 12
_RULES_IN_A_ROUND = 12


def shown_by_reduction(relation: Relation, conditions: Iterable[Term]) -> tuple[str, ...] | None:
    """The lemmas that show an = or a ∝ wherever its sides are defined, or None if none do."""
    shape(relation)
    plain = relation.map(without_gradients)
    algebra = MatrixAlgebra(conditions, [plain])
    if relation.has(Gradient):
    for part in reversed(list(plain.walk())):
        if isinstance(part, Inverse) and not part.has(Block) and part.free <= plain.free:
            algebra.poly(part)  # The rules for blocks and determinants choose among these.
    degree = 3
    while not _agree(algebra, plain):
        while not algebra.ring.complete(degree, _RULES_IN_A_ROUND):
            degree += 1
            if degree > MAX_DEGREE:
                return None
    return tuple(algebra.ring.used)


def _agree(algebra: MatrixAlgebra, relation: Relation) -> bool:
    if relation.op == "=":
        return algebra.equal(relation.left, relation.right)
    if relation.op != "∝" or not is_scalar(relation.left):
        return False
    ratio, rest = forms.over_sums(algebra.number(relation.left / relation.right))
    free = algebra.ring.symbols_under((ratio * rest).free)
    return bool(ratio) and free.isdisjoint(relation.variables)
