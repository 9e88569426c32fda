"""Which symbols of a step are matrices or vectors, and sample values that do not commute."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from symbayes.lint.algebra.atoms import Moment, OfMatrix, atoms_in, name_of
from symbayes.model import terms as t
from symbayes.model.terms import Idx, Sym, Term

ORDER = 3
"""The number of rows of every sample matrix and vector."""


@dataclass(frozen=True)
class Shapes:
    """The names of the `vectors` and `matrices`. A matrix that is never `transposed` may be
    symmetric, so its samples are."""

    vectors: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    transposed: frozenset[str] = frozenset()

    def __or__(self, other: Shapes) -> Shapes:
        return Shapes(
            *(a | b for a, b in zip(vars(self).values(), vars(other).values(), strict=True))
        )

    def __bool__(self) -> bool:
        return bool(self.vectors or self.matrices)

    def within(self, names: frozenset[str]) -> Shapes:
        return Shapes(*(known & names for known in vars(self).values()))


def is_capital(name: str) -> bool:
    return name[:1].isupper() and not name[1:2].isupper() and name.split("_")[0] not in ("N",)


def is_identity(name: str) -> bool:
    return name.split("_")[0] == "I"


def shapes_of(sides: Iterable[Term], known: Shapes) -> Shapes:
    """The shapes that these equal sides show, with those that are `known` of their symbols."""
    sides = list(sides)
    parts = [part for side in sides for part in side.walk()]
    names = frozenset(name_of(part) for part in parts if isinstance(part, Sym | Idx))
    shapes = known.within(names)
    if not shapes and not any(map(_shows_matrices, parts)):
        return Shapes()
    scalars = {name_of(atom) for part in parts for one in _scalars(part) for atom in atoms_in(one)}
    matrices = {name for name in names - scalars if is_capital(name)} | shapes.matrices
    vectors, transposed = set(shapes.vectors), set(shapes.transposed)
    for part in parts:
        if isinstance(part, OfMatrix) and part.name == "transpose":
            vectors.update(_columns(part.arg, matrices))
            transposed.update(name_of(one) for one in [part.arg] if name_of(one) in matrices)
        elif isinstance(part, t.Mul) and _is_matrix(part.factors[-2], matrices):
            vectors.update(_columns(part.factors[-1], matrices))
    for group in [*(part.terms for part in parts if isinstance(part, t.Add)), sides] * 2:
        columns = {name for one in group for name in _columns(one, matrices)}
        vectors |= columns if columns & vectors else set()
    return Shapes(frozenset(vectors - scalars), frozenset(matrices), frozenset(transposed))


def _shows_matrices(part: Term) -> bool:
    match part:
        case OfMatrix():
            return True
        case t.Pow(base, t.Neg(t.ONE)):
            return any(is_capital(name_of(a)) for a in atoms_in(base) if isinstance(a, Sym | Idx))
        case t.Add((Sym("I"), second, *_)):
            return any(is_capital(name_of(atom)) for atom in atoms_in(second))
        case t.Call("abs", (Sym(name),)):
            return name.startswith(("Sigma", "Lambda", "Omega", "Psi"))
    return isinstance(part, Sym) and part.name in ("I_n", "I_p", "I_d", "I_N", "I_k")


def _scalars(part: Term) -> Iterator[Term]:
    """The parts of a node that must be numbers, if they are single symbols."""
    found: list[Term] = []
    if isinstance(part, t.Pow):
        found = [part.exponent, *([part.base] if _is_small_letter(part.base) else [])]
    elif isinstance(part, t.Div):
        found = [part.bottom, *([part.top] if isinstance(part.bottom, t.Num) else [])]
    elif isinstance(part, t.Sum | t.Prod):
        found = [part.high]
    return (one for one in found if isinstance(one, Sym | Idx))


def _is_small_letter(term: Term) -> bool:
    return isinstance(term, Sym | Idx) and not is_capital(name_of(term))


def _is_matrix(term: Term, matrices: set[str]) -> bool:
    if isinstance(term, t.Pow | t.Neg | t.Add | t.Mul):
        return any(_is_matrix(part, matrices) for part in term.children()[:2])
    is_turned = isinstance(term, OfMatrix) and term.name == "transpose"
    return is_turned or (isinstance(term, Sym | Idx) and name_of(term) in matrices)


def _columns(term: Term, matrices: set[str]) -> Iterator[str]:
    """The small letters that are vectors if the term is one: the last factor of each summand."""
    match term:
        case t.Add(parts):
            for part in parts:
                yield from _columns(part, matrices)
        case t.Mul(factors) if not any(_is_row(one, matrices) for one in factors[:-1]):
            yield from _columns(factors[-1], matrices)
        case t.Neg(inner) | t.Sum(inner) | Moment("mean", (inner,)):
            yield from _columns(inner, matrices)
        case Sym() | Idx() if name_of(term) not in matrices and name_of(term) not in ("n", "N"):
            yield name_of(term)


def _is_row(term: Term, matrices: set[str]) -> bool:
    is_turned = isinstance(term, OfMatrix) and term.name == "transpose"
    return is_turned and any(_columns(term.children()[0], matrices))


class Matrix:
    """An array whose product is that of matrices. Shapes that do not fit raise `ValueError`."""

    __slots__ = ("array",)

    def __init__(self, array: Any) -> None:
        self.array = array

    @staticmethod
    def sample(name: str, shapes: Shapes, draw: Callable[[int], float]) -> Matrix:
        import numpy

        if is_identity(name):
            return Matrix(numpy.eye(ORDER))
        columns = ORDER if name in shapes.matrices else 1
        array = numpy.array([draw(n) - 0.5 for n in range(ORDER * columns)]).reshape(ORDER, -1)
        if columns == 1:
            return Matrix(2 * array)
        return Matrix(numpy.eye(ORDER) + (array if name in shapes.transposed else array @ array.T))

    def __add__(self, other: Any) -> Matrix:
        if not isinstance(other, Matrix):
            if other == 0:
                return self
        elif other.array.shape == self.array.shape:
            return Matrix(self.array + other.array)
        raise ValueError("the shapes differ")

    __radd__ = __add__

    def __neg__(self) -> Matrix:
        return Matrix(-self.array)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Matrix):
            return Matrix(self.array * other)
        product = self.array @ other.array
        return product.item() if product.size == 1 else Matrix(product)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Matrix:
        return Matrix(self.array * (1 / other))

    def __pow__(self, exponent: float) -> Matrix:
        import numpy

        if exponent != int(exponent) or (exponent < 0 and abs(self.of("det")) < 1e-9):
            raise ValueError("the matrix has no such power")
        return Matrix(numpy.linalg.matrix_power(self.array, int(exponent)))

    def __abs__(self) -> float:
        return float(self.of("det"))

    def of(self, name: str) -> Any:
        import numpy

        if name == "transpose":
            return Matrix(self.array.T)
        if self.array.shape != (ORDER, ORDER):
            raise ValueError("the matrix is not square")
        return float(self.array.trace() if name == "trace" else numpy.linalg.det(self.array))

    def largest(self) -> float:
        return float(abs(self.array).max())

    def digest(self) -> float:
        """One number that depends on every entry, and not on whether a vector is a row."""
        return float(sum((1 + n / 7) * x for n, x in enumerate(self.array.ravel().tolist())))
