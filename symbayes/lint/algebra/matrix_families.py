"""The families of vectors and matrices, in the terms of a document and at sample values."""

from collections.abc import Sequence
from typing import Any

from symbayes.lint.algebra.arrays import Matrix
from symbayes.lint.algebra.atoms import OfMatrix
from symbayes.model import functions as f
from symbayes.model import terms as t
from symbayes.model.family import Family
from symbayes.model.terms import Sym, Term


def matrix_families(name: str) -> tuple[Family, ...]:
    """The conventions of the family with this name, the usual one first."""
    from symbayes.model import families, multivariate

    return families.named(name, multivariate.FAMILIES)


def matrix_member(family: Family, values: Sequence[Any]) -> tuple[Family, list[Any]]:
    """The family for these values, some of which are arrays, and the values in its own order."""
    found = matrix_families(family.name)
    if not found or family.convention == "standard deviation":
        raise ValueError("this family is of numbers")
    own = next((one for one in found if one.convention == family.convention), found[0])
    # Authors put the degrees of freedom first or last. A mean of 0 is a vector.
    is_late = own.parameters[0].name == "nu" and isinstance(values[0], Matrix)
    return own, [values[-1], *values[:-1]] if is_late else list(values)


def without_shapes(term: Term) -> Term:
    """A family's density, with its matrices as plain symbols."""
    parts = [without_shapes(part) for part in term.children()]
    match type(term).__name__:
        case "Mat":
            return Sym(term.name)  # type: ignore[attr-defined]
        case "MatMul":
            return t.Mul(tuple(parts))
        case "Inverse":
            return parts[0] ** -t.ONE
        case "MultiGamma":
            return multigamma(*parts)
        case "Transpose" | "Trace" | "Det" as name:
            return OfMatrix(name.lower(), parts[0])
    return term.map(without_shapes)


def multigamma(order: Term, x: Term) -> Term:
    """The multivariate Gamma function, as a product."""
    step = Sym("ι")
    return t.PI ** (order * (order - 1) / 4) * t.Prod(
        f.gamma(x - (step - 1) / 2), step, t.ONE, order
    )
