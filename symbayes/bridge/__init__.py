"""Terms to and from SymPy, which is imported only when one of these needs it."""

import sys
from collections.abc import Iterable
from typing import Any

from symbayes.model.terms import Term

__all__ = ["from_sympy", "implied", "is_sympy", "to_sympy"]


def is_sympy(value: object) -> bool:
    sympy = sys.modules.get("sympy")
    return sympy is not None and isinstance(value, sympy.Basic | sympy.MatrixBase)


def from_sympy(expression: Any) -> Term:
    """The term for an expression or a relation. A float is the decimal that it prints as."""
    from symbayes.bridge.inward import convert

    return convert(expression)


def implied(expression: Any) -> tuple[Term, ...]:
    """What its symbols carry: assumptions such as `positive`, and `sympy.stats` distributions."""
    from symbayes.bridge.inward import statements

    return statements(expression)


def to_sympy(term: Term, like: Iterable[Any] = ()) -> Any:
    """The term in SymPy's own functions, and in the symbols of the expressions in `like`.

    A vector is an `IndexedBase` counted from 1. A distribution is an undefined function of its
    parameters, such as `Beta(12, 6)`. A condition on every entry keeps its index free.
    """
    from symbayes.bridge.outward import Exporter, plainly_named

    return Exporter(like)(plainly_named(term))
