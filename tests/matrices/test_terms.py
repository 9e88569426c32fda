"""Matrix terms: their shapes, how they print, and their way to SymPy and back."""

from fractions import Fraction

import pytest
import sympy

from symbayes.bridge import from_sympy, to_sympy
from symbayes.model import matrices as m
from symbayes.model.shapes import ShapeError, shape
from symbayes.model.terms import ONE, symbols
from symbayes.printing import latex, text

n, p, c = symbols("n p c")
X, A, y, b = m.matrix("X", n, p), m.matrix("A", n, n), m.matrix("y", n), m.matrix("b", p)
BLOCK = m.Block((A, X, X.T, m.Identity(p)), 2)


@pytest.mark.parametrize(
    ("term", "rows", "columns"),
    [
        (X.T @ y, p, ONE),
        (y.T @ A @ y, ONE, ONE),
        (y.T @ y @ X, n, p),
        (m.matmul(c, X, b, y.T), n, n),
        (BLOCK, p + n, n + p),
        (m.Kronecker(A, X), n * n, p * n),
        (m.Gradient(X @ b, b), p, n),
    ],
)
def test_shapes(term, rows, columns):
    assert shape(term).matches(m.Shape(rows, columns))


@pytest.mark.parametrize(
    ("term", "message"),
    [
        (X @ y, "these cannot be multiplied: X is n × p and y is n × 1"),
        (A + X, "these cannot be added: A is n × n and X is n × p"),
        (m.Trace(A) + A, "these cannot be added: tr(A) is a number and A is n × n"),
        (m.Inverse(X), "only a square matrix has an inverse or a power: X is n × p"),
        (A * A, "a product with a matrix in it is written with @: A is n × n"),
    ],
)
def test_parts_that_do_not_fit(term, message):
    with pytest.raises(ShapeError) as error:
        shape(term)
    assert str(error.value) == message


@pytest.mark.parametrize(
    ("term", "plain", "tex"),
    [
        (m.Inverse(X.T @ X) @ X.T, "(Xᵀ X)⁻¹ Xᵀ", r"(X^{\top} X)^{-1} X^{\top}"),
        (A @ A - m.Inverse(A).T, "A A − A⁻ᵀ", r"A A - A^{-\top}"),
        (A @ (y.T @ y), "A (yᵀ y)", r"A (y^{\top} y)"),
        (m.Det(A) * m.Norm(y) ** 2, "|A| ‖y‖²", r"|A| \|y\|^2"),
        (BLOCK, "[A, X; Xᵀ, I]", r"\begin{bmatrix} A & X \\ X^{\top} & I \end{bmatrix}"),
        (m.matrix("Xbm", n, p) @ m.matrix("mubm_0", p), "𝐗 𝛍₀", r"\mathbf{X} \boldsymbol{\mu}_0"),
    ],
)
def test_printing(term, plain, tex):
    assert (text(term), latex(term)) == (plain, tex)


@pytest.mark.parametrize(
    "term",
    [
        m.Inverse(X.T @ X) @ X.T @ y,
        y.T @ A @ y,
        m.Trace(A) * m.Det(A),
        m.MatPow(A, Fraction(1, 2)),
        m.Kronecker(A, X),
        m.Entry(X, ONE, p),
        BLOCK,
    ],
)
def test_to_sympy_and_back(term):
    back = from_sympy(to_sympy(term))
    assert back == term or sorted(map(str, back.factors)) == sorted(map(str, term.factors))


def test_sympy_keeps_the_order_of_a_product():
    size = sympy.Symbol("n")
    first, second = sympy.MatrixSymbol("A", size, size), sympy.MatrixSymbol("B", size, size)
    assert to_sympy(m.matrix("B", n, n) @ A) == second * first != first * second
