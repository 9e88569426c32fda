"""Under a linear constraint, a strictly concave function peaks at a feasible stationary point.

Stationary means that the gradient is a multiple λ of the constraint's. For a minimum the function
is strictly convex. Conditions: the function is smooth on the domain, with a diagonal Hessian whose
entries are all negative, or all positive for a minimum; and the point is in the domain.

The lemma finds nothing. A solver outside the kernel proposes the point and λ.
"""

from dataclasses import dataclass

from symbayes.errors import CannotDerive
from symbayes.kernel.algebra import Scope
from symbayes.kernel.algebra.assumptions import per_scope
from symbayes.kernel.algebra.conditions import plainly
from symbayes.kernel.algebra.derivative import derivative
from symbayes.kernel.lemma import Ledger, Lemma
from symbayes.kernel.shapes.integrand import is_smooth
from symbayes.model.constrained import Constrained
from symbayes.model.substitution import entry, fresh, length, replaced, substitute
from symbayes.model.terms import ONE, ZERO, Each, Seq, Sym, Term, Vec, Whole
from symbayes.printing import text

LEMMA = Lemma("lagrange", "Lagrange's condition")

ENTRY = Sym("#entry")


@dataclass(frozen=True)
class Slopes:
    """The derivatives in one entry, at `index`, as functions of its value `ENTRY`."""

    scope: Scope
    index: Term
    objective: Term
    constraint: Term


@per_scope
def slopes(scope: Scope, node: Constrained) -> list[Slopes]:
    """The derivatives in any one entry, or in each if the vector is written out."""
    problem, w = node.body, node.var
    j = fresh(problem.free | node.free | scope.bound, "k", "l", "j")
    indices = scope.written_out(w[j], j, ONE, node.size)
    within = scope if indices else scope.inside(Each(ONE, j, node.size))
    inner = within.binding(w, node.domain(w))
    found = []
    for picked in indices or [w[j]]:
        parts = (problem.objective, problem.constraint.left - problem.constraint.right)
        own, normal = (
            replaced(inner.simplify(derivative(x, picked)), {picked: ENTRY}) for x in parts
        )
        if w in normal.free or ENTRY in normal.free:
            raise CannotDerive(f"the constraint {text(problem.constraint)} is not linear")
        if w in own.free:
            raise CannotDerive(
                f"{text(problem.objective)} is not a sum of functions of one entry each"
            )
        ranged = within.binding(ENTRY, (ENTRY > ZERO,) if problem.positive else ())
        found.append(Slopes(ranged, picked.children()[1], own, normal))
    return found


def evaluate(ledger: Ledger, scope: Scope, node: Constrained) -> Term:
    """The point that the solver proposes, if the lemma shows it to be the optimum."""
    ledger.cite(LEMMA)
    scope = ledger.require(scope, Whole(node.size), node.size >= 1, implicit=True)
    for one in slopes(scope, node):
        scope = _require_each(ledger, scope, node, one, _curvature(node, one))
    if ledger.solver is None:
        raise CannotDerive("there is no solver to propose a stationary point")
    point, multiplier = ledger.solver(scope, node)
    vector = isinstance(point, Seq | Vec) and scope.equal(length(point), node.size)
    inner = {node.var, ENTRY, *[one.index for one in slopes(scope, node)]}
    if not vector or not inner.isdisjoint(point.free | multiplier.free):
        raise CannotDerive("what was proposed is no point of the problem")
    for one in slopes(scope, node) if node.body.positive else ():
        scope = _require_each(ledger, scope, node, one, entry(point, one.index) > 0)
    for one in slopes(scope, node):
        slope = substitute(one.objective, {ENTRY: entry(point, one.index)})
        if not one.scope.equal(slope, multiplier * one.constraint):
            raise CannotDerive("the point that was found is not known to be stationary")
    if not scope.equal(*substitute(node.body.constraint, {node.var: point}).children()[:2]):
        raise CannotDerive("the point that was found is not known to meet the constraint")
    return point


def _curvature(node: Constrained, one: Slopes) -> Term:
    """The condition for one entry of the Hessian to have the right sign throughout the domain."""
    problem, shape = node.body, "convex" if node.body.least else "concave"
    if not is_smooth(one.scope, one.objective, ENTRY):
        hint = "" if problem.positive else "; say so if the entries are positive"
        raise CannotDerive(f"{text(problem.objective)} is not known to be smooth{hint}")
    bend = derivative(one.objective, ENTRY)
    condition = plainly(one.scope, bend > 0 if problem.least else bend < 0)
    holds = one.scope.holds(condition)
    if holds is False or (ENTRY in condition.free and not holds):
        raise CannotDerive(f"{text(problem.objective)} is not known to be strictly {shape}")
    return ONE > ZERO if holds else condition


def _require_each(
    ledger: Ledger, scope: Scope, node: Constrained, one: Slopes, condition: Term
) -> Scope:
    """Require of every entry what is asked of this one."""
    index = one.index
    if isinstance(index, Sym) and index in condition.free:
        condition = Each(condition, index, node.size)
    return ledger.require(scope, condition)
