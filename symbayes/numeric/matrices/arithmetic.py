"""Numbers and matrices in FLINT: exact rationals until a function makes balls of them.

A matrix of one row and one column is always held as a number.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

from flint import acb_mat, arb, arb_mat, fmpq, fmpq_mat

from symbayes.errors import CannotEvaluate, TooLarge
from symbayes.numeric import Undefined

Value: TypeAlias = Any
"""An `fmpq`, an `arb`, an `fmpq_mat` or an `arb_mat`."""

MAX_ENTRIES = 4_000_000
_MAX_EXACT_BITS = 50_000
_MAX_EXACT_ROWS = 40
_FUNCTIONS = {
    "exp": arb.exp, "log": arb.log, "sqrt": arb.sqrt, "sin": arb.sin, "cos": arb.cos,
    "tan": arb.tan, "asin": arb.asin, "atan": arb.atan, "gamma": arb.gamma,
    "digamma": arb.digamma, "erf": arb.erf, "factorial": lambda x: (x + 1).gamma(),
    "beta": lambda a, b: a.gamma() * b.gamma() / (a + b).gamma(),
    "normal_cdf": lambda x: (-x / arb(2).sqrt()).erfc() / 2,
}  # fmt: skip


class NotInvertible(Undefined):
    """A singular matrix stands under an inverse."""


class Imprecise(CannotEvaluate):
    """The balls are too wide at this precision."""


def is_matrix(value: Value) -> bool:
    return isinstance(value, fmpq_mat | arb_mat)


def is_exact(value: Value) -> bool:
    return isinstance(value, fmpq | fmpq_mat)


def size(value: Value) -> tuple[int, int]:
    return (value.nrows(), value.ncols()) if is_matrix(value) else (1, 1)


def entries(value: Value) -> list[Value]:
    return list(value.entries()) if is_matrix(value) else [value]


def rows_of(value: Value) -> list[list[Value]]:
    return list(value.tolist()) if is_matrix(value) else [[value]]


def from_rows(rows: Sequence[Sequence[Value]]) -> Value:
    if len(rows) == len(rows[0]) == 1:
        return fmpq(only) if isinstance(only := rows[0][0], int) else only
    is_ball = any(isinstance(entry, arb) for row in rows for entry in row)
    return (arb_mat if is_ball else fmpq_mat)([list(row) for row in rows])


def built(rows: int, columns: int, entry: Callable[[int, int], Value]) -> Value:
    if rows * columns > MAX_ENTRIES:
        raise TooLarge(f"a matrix may have {MAX_ENTRIES:,} entries, not {rows:,} × {columns:,}")
    return from_rows([[entry(i, j) for j in range(columns)] for i in range(rows)])


def identity(rows: int) -> Value:
    return built(rows, rows, lambda i, j: int(i == j))


def ball(value: Value) -> Value:
    if not is_exact(value):
        return value
    return arb_mat(value) if is_matrix(value) else arb(value)


def _alike(one: Value, other: Value) -> tuple[Value, Value]:
    return (one, other) if is_exact(one) == is_exact(other) else (ball(one), ball(other))


def plus(one: Value, other: Value) -> Value:
    if is_matrix(one) and is_matrix(other) and size(one) != size(other):
        raise CannotEvaluate("matrices of different sizes are added")
    one, other = _alike(one, other)
    return one + other


def minus(one: Value, other: Value) -> Value:
    return plus(one, -other)


def times(one: Value, other: Value) -> Value:
    if is_matrix(other) and not is_matrix(one):
        one, other = other, one
    if is_matrix(other) and size(one)[1] != size(other)[0]:
        raise CannotEvaluate("the sizes of two matrices in a product do not fit")
    if size(one)[0] * size(other)[1] > MAX_ENTRIES:
        raise TooLarge(f"a matrix may have {MAX_ENTRIES:,} entries")
    one, other = _alike(one, other)
    product = one * other
    return product[0, 0] if is_matrix(product) and size(product) == (1, 1) else product


def transpose(value: Value) -> Value:
    return value.transpose() if is_matrix(value) else value


def _workable(matrix: Value) -> Value:
    """A large matrix in balls, since the digits of its exact inverse grow with its size."""
    return ball(matrix) if matrix.nrows() > _MAX_EXACT_ROWS else matrix


def inverse(value: Value) -> Value:
    if not is_matrix(value):
        if value == 0:
            raise Undefined("it divides by zero")
        return finite(1 / value)
    value = _workable(value)
    try:
        return value.inv()
    except ZeroDivisionError:
        if is_exact(value):
            raise NotInvertible from None
        raise Imprecise("a matrix under an inverse is singular, or nearly so") from None


def determinant(value: Value) -> Value:
    return _workable(value).det() if is_matrix(value) else value


def diagonal(value: Value) -> list[Value]:
    return [value[i, i] for i in range(value.nrows())] if is_matrix(value) else [value]


def whole_power(value: Value, exponent: int) -> Value:
    value = inverse(value) if exponent < 0 else value
    bits = max(x.height_bits() for x in entries(value)) if is_exact(value) else 0
    if is_matrix(value) and abs(exponent) > _MAX_EXACT_BITS:
        raise TooLarge(f"a matrix may be raised to a power of up to {_MAX_EXACT_BITS:,}")
    return (ball(value) if bits * abs(exponent) > _MAX_EXACT_BITS else value) ** abs(exponent)


def power(base: Value, exponent: Value) -> Value:
    if is_exact(exponent) and exponent.q == 1:
        return whole_power(base, int(exponent))
    if base == 0 and exponent > 0:
        return fmpq(0)
    if base <= 0:
        raise Undefined("a number that is not positive is raised to a fractional power")
    return finite(ball(base) ** ball(exponent))


def square_root(value: Value) -> Value:
    """The positive definite root of a positive definite matrix."""
    if not is_matrix(value):
        return function("sqrt", [value])
    if not is_definite(value):
        raise Undefined("only a positive definite matrix has a square root")
    rows = value.nrows()
    if is_exact(value) and not any(value[i, j] for i in range(rows) for j in range(i)):
        return built(rows, rows, lambda i, j: arb(value[i, j]).sqrt())
    try:
        roots, vectors = acb_mat(ball(value)).eig(right=True)
        middle = acb_mat([[roots[i].sqrt() * (i == j) for j in range(rows)] for i in range(rows)])
        return (vectors * middle * vectors.inv()).real
    except (ValueError, ZeroDivisionError):
        raise CannotEvaluate("a square root needs eigenvalues that differ") from None


def function(name: str, args: list[Value]) -> Value:
    first = args[0]
    if name == "abs":
        return abs(first)
    if name == "delta":
        return fmpq(int(first == args[1]))
    if name not in _FUNCTIONS:
        raise CannotEvaluate(f"{name} is not evaluated in a formula with matrices")
    if (name == "log" and first <= 0) or (name == "sqrt" and first < 0):
        raise Undefined(f"{name} is taken of a number that is not positive")
    if name in ("gamma", "digamma") and is_exact(first) and first.q == 1 and first <= 0:
        raise Undefined(f"{name} is taken at a pole")
    return finite(_FUNCTIONS[name](*map(ball, args)))


def finite(value: Value) -> Value:
    if not is_exact(value) and not value.is_finite():
        raise Imprecise("a value is too close to where it is not defined")
    return value


def may_be_zero(value: Value) -> bool:
    return all(x == 0 if is_exact(x) else x.contains(0) for x in entries(value))


def is_symmetric(value: Value) -> bool:
    return may_be_zero(minus(value, transpose(value)))


def is_definite(value: Value, *, strictly: bool = True) -> bool:
    """Whether a matrix is symmetric, and elimination finds positive pivots in it."""
    if not is_symmetric(value):
        return False
    rows = rows_of(value)
    if all(entry == 0 for i, row in enumerate(rows) for entry in row[:i]):
        return all(x > 0 or (not strictly and x == 0) for x in diagonal(value))
    while rows:
        (pivot, *first), *rest = rows
        if pivot > 0:
            rows = [[x - r[0] / pivot * y for x, y in zip(r[1:], first, strict=True)] for r in rest]
        elif not strictly and all(entry == 0 for entry in (pivot, *first)):
            rows = [row[1:] for row in rest]
        else:
            return False
    return True


def rank(value: Value) -> int:
    if not is_matrix(value):
        return int(not may_be_zero(value))
    if is_exact(value):
        return int(value.rank())
    rows, columns = size(value)
    gram = value.transpose() * value if columns <= rows else value * value.transpose()
    if gram.det().contains(0):
        raise Imprecise("the rank of a matrix cannot be told")
    return min(rows, columns)


def has_quality(value: Value, quality: str) -> bool:
    rows, columns = size(value)
    below = [x for i, row in enumerate(rows_of(value)) for x in row[:i]]
    above = [x for i, row in enumerate(rows_of(value)) for x in row[i + 1 :]]
    tests: dict[str, Callable[[], bool]] = {
        "symmetric": lambda: is_symmetric(value),
        "positive definite": lambda: is_definite(value),
        "positive semidefinite": lambda: is_definite(value, strictly=False),
        "invertible": lambda: rank(value) == rows == columns,
        "diagonal": lambda: all(map(may_be_zero, below + above)),
        "lower triangular": lambda: all(map(may_be_zero, above)),
        "upper triangular": lambda: all(map(may_be_zero, below)),
        "idempotent": lambda: may_be_zero(minus(times(value, value), value)),
        "orthogonal": lambda: may_be_zero(minus(times(transpose(value), value), identity(columns))),
        "of full column rank": lambda: rank(value) == columns,
        "of full row rank": lambda: rank(value) == rows,
        "of full rank": lambda: rank(value) == min(rows, columns),
    }
    return tests[quality]()
