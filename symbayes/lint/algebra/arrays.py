"""Sample vectors and matrices, which do not commute."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any


class Matrix:
    """An array whose product is that of matrices. Shapes that do not fit raise `ValueError`."""

    __slots__ = ("array",)

    def __init__(self, array: Any) -> None:
        self.array = array

    @staticmethod
    def identity(order: int) -> Matrix:
        """The identity matrix. With an order of 0, it has whatever order is needed."""
        import numpy

        return Matrix(numpy.eye(order)) if order else _Scalar(numpy.eye(1))

    @staticmethod
    def sample(rows: int, columns: int, draw: Callable[[int], float], symmetric: bool) -> Matrix:
        """A vector, or a matrix that is far from singular. Only a square one is `symmetric`."""
        import numpy

        array = numpy.array([draw(n) - 0.5 for n in range(rows * columns)]).reshape(rows, -1)
        if columns == 1:
            return Matrix(2 * array)
        is_symmetric = symmetric and rows == columns
        return Matrix(numpy.eye(rows, columns) + (array @ array.T if is_symmetric else array))

    @staticmethod
    def of_cells(cells: Sequence[float], width: int) -> Matrix:
        import numpy

        return Matrix(numpy.array([*map(float, cells)]).reshape(-1, width))

    def __add__(self, other: Any) -> Matrix:
        if not isinstance(other, Matrix):
            if other == 0:
                return self
        elif type(other) is _Scalar:
            return other + self
        elif self.is_like(other):
            return Matrix(self.array + other.array)
        raise ValueError("the shapes differ")

    __radd__ = __add__

    def __neg__(self) -> Matrix:
        return type(self)(-self.array)

    def __sub__(self, other: Any) -> Any:
        return self + -other

    def __rsub__(self, other: Any) -> Any:
        return -self + other

    def __mul__(self, other: Any) -> Any:
        if not isinstance(other, Matrix):
            return type(self)(self.array * other)
        if type(other) is _Scalar:
            return self * other.array.item()
        if type(self) is _Scalar:
            return other * self.array.item()
        product = self.array @ other.array
        return product.item() if product.size == 1 else Matrix(product)

    __rmul__ = __mul__

    def __truediv__(self, other: Any) -> Matrix:
        return type(self)(self.array * (1 / other))

    def __pow__(self, exponent: float) -> Matrix:
        import numpy

        least = 1e-9 * self.largest() ** len(self.array)
        if exponent < 0 and abs(Matrix.of(self, "det")) < least:
            raise ValueError("the matrix is singular")
        if exponent == int(exponent) and abs(exponent) < 20:
            return Matrix(numpy.linalg.matrix_power(self.array, int(exponent)))
        values, vectors = numpy.linalg.eigh(self.array)
        if values[0] <= 0 or abs(exponent) > 20 or (self - self.of("transpose")).largest() > 1e-9:
            raise ValueError("the matrix has no such power")
        return Matrix(vectors * values**exponent @ vectors.T)

    def __abs__(self) -> float:
        return float(self.of("det" if self.is_square else "norm"))

    @property
    def is_square(self) -> bool:
        return bool(self.array.shape[0] == self.array.shape[1])

    def is_like(self, other: Matrix) -> bool:
        return bool(self.array.shape == other.array.shape)

    def of(self, name: str) -> Any:
        """Its "transpose", "norm", "trace" or "det"."""
        import numpy

        if name == "transpose":
            return Matrix(self.array.T)
        if name == "norm":
            return float(numpy.linalg.norm(self.array))
        if not self.is_square:
            raise ValueError("the matrix is not square")
        return float(self.array.trace() if name == "trace" else numpy.linalg.det(self.array))

    def entry(self, indices: Sequence[float]) -> float:
        if len(indices) != 1 + self.is_square or not {*indices} <= {*range(1, len(self.array) + 1)}:
            raise ValueError("there is no such entry")
        return self.array[tuple(int(index) - 1 for index in indices)].item()  # type: ignore[no-any-return]

    def gradient(self, slope: Callable[[Matrix], Any]) -> Matrix:
        """The `slope` along each entry. Those of a vector make the rows of a matrix."""
        import numpy

        units = numpy.eye(self.array.size).reshape(-1, *self.array.shape)
        slopes = [slope(Matrix(unit)) for unit in units]
        if isinstance(slopes[0], Matrix):
            return Matrix(numpy.array([one.array.ravel() for one in slopes]))
        return Matrix(numpy.array(slopes, float).reshape(self.array.shape))

    def largest(self) -> float:
        return float(abs(self.array).max())

    def digest(self) -> float:
        """One number that depends on every entry, and not on whether a vector is a row."""
        return float(sum((1 + n / 7) * x for n, x in enumerate(self.array.ravel().tolist())))


class _Scalar(Matrix):
    """A multiple of an identity matrix that takes its order from what it is added to."""

    def __add__(self, other: Any) -> Matrix:
        if type(other) is _Scalar:
            return _Scalar(self.array + other.array)
        if not isinstance(other, Matrix):
            return super().__add__(other)
        return other + Matrix(Matrix.identity(len(other.array)).array * self.array.item())

    def __pow__(self, exponent: float) -> Matrix:
        return _Scalar(super().__pow__(exponent).array)

    def of(self, name: str) -> Any:
        if name != "transpose":
            raise ValueError("the order of the identity matrix is not known")
        return self


def of_matrix(name: str, value: Any) -> Any:
    """What `Matrix.of` gives, for a number too."""
    if isinstance(value, Matrix):
        return value.of(name)
    return abs(value) if name == "norm" else value
