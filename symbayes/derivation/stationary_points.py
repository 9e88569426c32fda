"""Solving Lagrange's equations. This only proposes: the lemma checks the point that is found."""

from dataclasses import dataclass

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.lemmas.lagrange import ENTRY, slopes
from symbayes.kernel.reduction import simplified
from symbayes.kernel.shapes.inversion import invert
from symbayes.model.constrained import Constrained
from symbayes.model.substitution import substitute
from symbayes.model.terms import Seq, Sym, Term, Vec


@dataclass(frozen=True)
class Stationary:
    """The point in terms of the multiplier, and what the constraint's left side is there.

    The constraint then gives the multiplier its `value`.
    """

    point: Term
    total: Term
    value: Term


def stationary(scope: Scope, node: Constrained, multiplier: Sym) -> Stationary:
    """Set each slope of the Lagrangian to zero, solve for the entry, and meet the constraint."""
    entries, constraint = [], node.body.constraint
    try:
        for one in (found := slopes(scope, node)):
            solved = invert(one.scope, one.objective, ENTRY, multiplier * one.constraint)[0]
            entries.append(one.scope.simplify(solved))
        index = found[0].index
        point = Seq(entries[0], index, node.size) if isinstance(index, Sym) else Vec(tuple(entries))
        left, right = substitute(constraint, {node.var: point}).children()[:2]
        total = scope.simplify(left)
        solving = (
            (total, right)
            if multiplier not in right.free
            else (scope.simplify(total - right), 0 * right)
        )
        # Under a root or an even power, the multiplier has the sign of the slopes.
        slope = found[0].objective / found[0].constraint
        side = multiplier < 0 if found[0].scope.holds(slope < 0) else multiplier > 0
        value = invert(scope.assuming(side), solving[0], multiplier, solving[1])[0]
    except CannotDerive:
        raise CannotDerive("Lagrange's equations for this problem have no known solution") from None
    return Stationary(point, total, scope.simplify(value))


def solver(scope: Scope, node: Constrained) -> tuple[Term, Term]:
    """The stationary point and its multiplier."""
    multiplier = Sym("#multiplier")
    found = stationary(scope, node, multiplier)
    return simplified(scope, substitute(found.point, {multiplier: found.value})), found.value
