"""Terms for vectors and matrices of symbolic size, and their shapes.

A vector is a matrix of one column, and a number is a matrix of one row and one column. `Add`,
`Neg`, `Sum` and division by a number serve for matrices too. A product with a matrix in it is
always a `MatMul` and never a `Mul`, whose factors the scalar algebra reorders.
"""

from __future__ import annotations

from collections import Counter
from fractions import Fraction
from functools import lru_cache
from itertools import product
from typing import Literal, NamedTuple, TypeAlias

from symbayes.model import functions as f
from symbayes.model.substitution import fresh
from symbayes.model.terms import (
    ONE,
    PI,
    Add,
    Binder,
    Mul,
    Neg,
    Num,
    Operand,
    Pow,
    Prod,
    Sum,
    Sym,
    Term,
    node,
    term,
    whole_value,
)

Property: TypeAlias = Literal[
    "symmetric",
    "positive definite",
    "positive semidefinite",
    "invertible",
    "diagonal",
    "lower triangular",
    "upper triangular",
    "idempotent",
    "orthogonal",
    "of full column rank",
    "of full row rank",
    "of full rank",
]
"""A definite matrix is symmetric. An orthogonal one has orthonormal columns, and may be tall."""
OF_RANK = ("invertible", "of full column rank", "of full row rank", "of full rank")
"""The properties that almost every matrix has, if its shape allows."""


class Shape(NamedTuple):
    rows: Term
    columns: Term

    @property
    def transposed(self) -> Shape:
        return Shape(self.columns, self.rows)

    @property
    def is_square(self) -> bool:
        return same_size(self.rows, self.columns)

    def matches(self, other: Shape) -> bool:
        return same_size(self.rows, other.rows) and same_size(self.columns, other.columns)


SCALAR = Shape(ONE, ONE)


class MatrixTerm(Term):
    """The base of the nodes that only the matrix algebra and the matrix evaluator understand."""

    def __matmul__(self, other: Operand) -> Term:
        return matmul(self, other)

    def __rmatmul__(self, other: Operand) -> Term:
        return matmul(other, self)

    @property
    def T(self) -> Transpose:
        return Transpose(self)


@node
class Mat(Sym, MatrixTerm):
    """A vector or a matrix, by name. A bold one has `bm` in its name, as in `Sigmabm_0`.

    With an index, as in `Idx(x, i)`, it names many vectors or matrices, each of this shape.
    """

    shape: Shape = SCALAR


@node
class Identity(MatrixTerm):
    size: Term


@node
class Filled(MatrixTerm):
    """The matrix whose entries are all `value`, which is 0 or 1."""

    value: int
    rows: Term
    columns: Term


@node
class Block(MatrixTerm):
    """A matrix written out row by row, `width` cells to a row. A cell is a number or a matrix."""

    cells: tuple[Term, ...]
    width: int

    @property
    def rows(self) -> list[tuple[Term, ...]]:
        return [self.cells[at : at + self.width] for at in range(0, len(self.cells), self.width)]


class Cells(tuple[tuple[Fraction, ...], ...]):
    """Rows of numbers. They are not terms, so nothing walks through them."""


@node
class Table(MatrixTerm):
    """A matrix of data."""

    cells: Cells

    @property
    def block(self) -> Block:
        return Block(tuple([term(x) for row in self.cells for x in row]), len(self.cells[0]))


@node
class MatMul(MatrixTerm):
    """A product from left to right. A factor that is a number scales it, wherever it stands."""

    factors: tuple[Term, ...]


@node
class Transpose(MatrixTerm):
    arg: Term


@node
class Inverse(MatrixTerm):
    arg: Term


@node
class MatPow(MatrixTerm):
    """A whole power of a square matrix, or of the positive definite square root of one."""

    base: Term
    exponent: Fraction


@node
class Repeated(MatrixTerm):
    """Aᵏ, where the whole number k is a formula."""

    base: Term
    count: Term


@node
class Trace(MatrixTerm):
    arg: Term


@node
class Det(MatrixTerm):
    arg: Term


@node
class Norm(MatrixTerm):
    """The root of the sum of the squared entries: Euclid's norm, or Frobenius's."""

    arg: Term


@node
class Diag(MatrixTerm):
    """The diagonal matrix with the entries of a vector."""

    arg: Term


@node
class Diagonal(MatrixTerm):
    """The diagonal of a square matrix, as a vector."""

    arg: Term


@node
class Entry(MatrixTerm):
    """An entry of a matrix, counted from 1. That of a vector is in column 1."""

    matrix: Term
    row: Term
    column: Term = ONE


@node
class Unit(MatrixTerm):
    """Column `index` of the identity matrix."""

    index: Term
    size: Term


@node
class Kronecker(MatrixTerm):
    left: Term
    right: Term


@node
class Hadamard(MatrixTerm):
    """The product entry by entry."""

    left: Term
    right: Term


@node
class Stacked(MatrixTerm):
    """vec(A): the columns of a matrix, one below the other."""

    arg: Term


@node
class Gradient(MatrixTerm):
    """The derivatives of `body` in the entries of `var`, which all vary freely.

    That of a number has the shape of `var`, and that in a number has the shape of `body`. That of
    a vector in a vector has one row for each entry of `var`: it is the transposed Jacobian.
    """

    body: Term
    var: Term


@node
class MultiGamma(MatrixTerm):
    """The multivariate Gamma function Γₚ(arg), or with `digamma` its logarithmic derivative."""

    size: Term
    arg: Term
    digamma: bool = False

    @property
    def definition(self) -> Term:
        j = fresh(self.free, "j", "k", "l")
        shifted = self.arg - (j - 1) / 2
        if self.digamma:
            return Sum(f.digamma(shifted), j, ONE, self.size)
        power = Pow(PI, self.size * (self.size - 1) / 4)
        return power * Prod(f.gamma(shifted), j, ONE, self.size)


@node
class Is(MatrixTerm):
    """The statement that a matrix has a property."""

    matrix: Term
    quality: Property


def matrix(name: str, rows: Operand, columns: Operand = 1) -> Mat:
    """The matrix of this name and shape, or the column vector if only `rows` is given."""
    return Mat(name, None, Shape(term(rows), term(columns)))


def matmul(*operands: Operand) -> Term:
    """One product. Only a first factor is spliced in, as a later one may stand for a number."""
    first, *rest = map(term, operands)
    factors = (*(first.factors if isinstance(first, MatMul) else (first,)), *rest)
    return MatMul(factors) if len(factors) > 1 else first


@node
class MatrixIntegral(Binder):
    """The integral over every vector or matrix `var`, or over those that are positive `definite`.

    The measure is Lebesgue's on the entries: of a definite matrix, those on and below the diagonal.
    """

    definite: bool = False


def has_matrices(target: Term) -> bool:
    return bool(target.kind_bits & MatrixTerm.bit)


def same_size(one: Term, other: Term) -> bool:
    """Whether two sizes are the same polynomial, as n + m and m + n are."""
    return one == other or size_key(one) == size_key(other)


@lru_cache(maxsize=1024)
def size_key(size: Term) -> frozenset[tuple[tuple[str, ...], Fraction]]:
    """A size multiplied out: each product of names, with its coefficient."""
    found: dict[tuple[str, ...], Fraction] = Counter()  # type: ignore[assignment]
    match size:
        case Num(value):
            found[()] = value
        case Neg(arg):
            found = {names: -count for names, count in size_key(arg)}
        case Add(parts):
            for names, count in (item for part in parts for item in size_key(part)):
                found[names] += count
        case Pow(base, exponent) if whole_value(exponent) in (2, 3):
            return size_key(Mul((base,) * (whole_value(exponent) or 0)))
        case Mul((first, *rest)) if rest:
            pairs = product(size_key(first), size_key(Mul(tuple(rest))))
            for (names, count), (others, times) in pairs:
                found[tuple(sorted(names + others))] += count * times
        case Mul((only,)):
            return size_key(only)
        case _:
            found[size.name if isinstance(size, Sym) else repr(size),] = Fraction(1)
    return frozenset([item for item in found.items() if item[1]])
