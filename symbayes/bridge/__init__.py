"""Terms to and from SymPy, which is imported only when one of these needs it."""

import sys
from collections.abc import Iterable
from typing import Any

from symbayes.model.hooks import is_sympy
from symbayes.model.model import Definition, Model
from symbayes.model.plates import over_plates
from symbayes.model.substitution import vector
from symbayes.model.terms import Each, Term
from symbayes.model.variables import Variable

__all__ = ["from_sympy", "implied", "is_sympy", "statements_of", "symbols_in", "to_sympy"]


def from_sympy(expression: Any) -> Term:
    """The term for an expression or a relation. A float is the decimal that it prints as."""
    from symbayes.bridge.inward import convert

    return convert(expression)


def implied(given: object) -> tuple[Term, ...]:
    """What the SymPy symbols in an expression or a model object carry, as statements.

    These are assumptions such as `positive`, and the distributions of `sympy.stats` variables.
    """
    if not symbols_in([given]):
        return ()
    from symbayes.bridge.families import statements

    return statements(_terms(given))


def symbols_in(givens: Iterable[object]) -> tuple[Any, ...]:
    """The SymPy symbols of these expressions and model objects."""
    if "sympy" not in sys.modules:
        return ()
    from symbayes.bridge.assumptions import origins

    return tuple(origins(term for given in givens for term in _terms(given)))


def _terms(given: object) -> list[Term]:
    match given:
        case Term():
            return [given]
        case Definition(symbol, value):
            return [symbol, value]
        case Variable():
            size = given.size_at(*[plate.index for plate in given.plates])
            parts = [given.dist, vector(given.one_draw, size) if size else given.one_draw]
            return [over_plates(Each, part, given.plates) for part in parts]
        case Model(variables, definitions, observed, conditions, equations):
            stated = (*variables, *definitions, *observed, *conditions, *equations)
            return [term for part in stated for term in _terms(part)]
    return list(statements_of(given)) if is_sympy(given) else []


def statements_of(expression: Any) -> tuple[Term, ...]:
    """The term for an expression, or for each part of an `And`."""
    from symbayes.bridge.inward import conjuncts, convert

    return conjuncts([expression]) or (convert(expression),)


def to_sympy(term: Term, like: Iterable[Any] = ()) -> Any:
    """The term in SymPy's own functions, and in the symbols of the expressions in `like`.

    A vector is an `IndexedBase` counted from 1. A distribution is a function of its parameters,
    such as `Beta(12, 6)`. A condition on every entry keeps its index free.
    """
    from symbayes.bridge.outward import to_sympy as export

    return export(term, like)
