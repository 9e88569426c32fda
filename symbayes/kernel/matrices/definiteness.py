"""Whether a matrix is positive semidefinite, as far as the way it is written shows."""

from collections.abc import Callable, Collection, Sequence

from symbayes.model import matrices as m
from symbayes.model import terms as t
from symbayes.model.shapes import is_scalar
from symbayes.model.terms import Term


def is_semidefinite(
    term: Term, stated: Collection[Term], is_positive: Callable[[Term], bool]
) -> bool:
    """`stated` are the matrices that are known to be, and `is_positive` decides for a number."""

    def holds(part: Term) -> bool:
        if part in stated:
            return True
        if not m.has_matrices(part):
            return is_positive(part)
        match part:
            case t.Idx(inner) | t.Sum(inner) | m.Transpose(inner) | m.Inverse(inner):
                return holds(inner)
            case m.MatPow(inner) | m.Trace(inner) | m.Det(inner):
                return holds(inner)
            case t.Add() | t.Mul() | t.Div():
                return all(map(holds, part.children()))
            case m.MatMul(factors):
                numbers = [factor for factor in factors if is_scalar(factor)]
                return all(map(holds, numbers)) and mirrored(
                    [f for f in factors if f not in numbers]
                )
        return isinstance(part, m.Identity | m.Norm)

    def mirrored(factors: Sequence[Term]) -> bool:
        """Whether a product is BᵀAB for some B, with a semidefinite A or with none."""
        if len(factors) < 2:
            return all(map(holds, factors))
        first, *inner, last = factors
        paired = first == m.Transpose(last) or last == m.Transpose(first)
        return (paired or (first == last and holds(first))) and mirrored(inner)

    return holds(term)
