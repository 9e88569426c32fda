"""arg max and arg min of a function of a vector, subject to an equation."""

from symbayes.model import terms as t
from symbayes.model.constrained import Constrained, Problem
from symbayes.model.model import summed_lengths
from symbayes.model.terms import ZERO, Sym, Term
from symbayes.reader import syntax as s
from symbayes.reader.parsing.problems import is_constraint
from symbayes.reader.spans import ReadError
from symbayes.reader.terms.meaning import Meaning
from symbayes.reader.written import lone


def optimum(m: Meaning, node: s.Problem) -> Constrained:
    """The vector that solves a problem."""
    equation, *more = [limit for limit in node.limits if is_constraint(limit)]
    if more:
        raise ReadError("only one equation is supported as a constraint", more[0].span)
    if node.unknown and not lone(node.unknown):
        raise ReadError("the unknown is one letter, as in argmin_{w : …}", node.unknown.span)
    unknown = Sym(lone(node.unknown)) if node.unknown else _unknown(m, equation)
    bounds = [limit for limit in node.limits if limit is not equation]
    with m.setting(entry=None, vectors="error", point=None):
        left, right = (m.under(unknown, side) for side in equation.children())
        objective = m.under(unknown, node.objective)
        for bound in bounds:
            _check_positive(m, unknown, bound)
    constraint = t.equals(left, right) if unknown in left.free else t.equals(right, left)
    size = _size(unknown, constraint, objective)
    if size is None or unknown not in objective.free & constraint.left.free:
        raise ReadError(f"the function and its constraint need the entries of {unknown}", node.span)
    positive = bool(bounds) or _needs_positive(objective, unknown)
    return Constrained(Problem(objective, constraint, node.least, positive), unknown, size)


def _unknown(m: Meaning, equation: s.Node) -> Sym:
    """The only vector in the constraint."""
    vectors = {entry.base for entry in t.Vec(tuple(map(m.scalar, equation.children()))).find(t.Idx)}
    if len(vectors) != 1 or not isinstance(vector := vectors.pop(), Sym):
        raise ReadError("name the unknown first, as in argmin_{w : …}", equation.span)
    return vector


def _size(unknown: Sym, *terms: Term) -> Term | None:
    """The length that the sums give the unknown, or else its last entry that is written out."""
    entries = [entry for entry in t.Vec(terms).find(t.Idx) if entry.base == unknown]
    last = max((t.whole_value(entry.index) or 0 for entry in entries), default=0)
    return summed_lengths(terms).get(unknown.name) or (t.term(last) if last else None)


def _check_positive(m: Meaning, unknown: Sym, node: s.Node) -> None:
    """Refuse any bound but wₖ > 0 or wₖ ≥ 0, which differ only for an optimum on the boundary."""
    if isinstance(node, s.Related) and len(node.signs) == 1:
        high, low = node.items if node.signs[0] in (">", "≥") else node.items[::-1]
        is_bound = node.signs[0] in (">", "≥", "<", "≤") and m.scalar(low) == ZERO
        match is_bound and (
            Sym(lone(high)) if lone(high) == unknown.name else m.under(unknown, high)
        ):
            case (Sym() as base) | t.Idx(base, Sym()) if base == unknown:
                return
    raise ReadError(
        f"the only bound that is supported is that all of {unknown} is positive", node.span
    )


def _needs_positive(objective: Term, unknown: Sym) -> bool:
    """Whether a logarithm or a root is taken of the unknown's entries."""
    args = [part.args[0] for part in objective.find(t.Call) if part.name in ("log", "sqrt")]
    tops = [arg.top if isinstance(arg, t.Div) else arg for arg in args]
    return any(isinstance(top, t.Idx) and top.base == unknown for top in tops)
