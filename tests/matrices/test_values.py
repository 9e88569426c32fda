"""`evaluate` at matrices of numbers, and what is said of bad input."""

import numpy as np
import pytest
import sympy
from mpmath import mp, mpf

from symbayes import SymbayesError, derive, evaluate, verify

RIDGE = r"(X^T X + \lambda I)^{-1} X^T y"


def test_a_ridge_estimate_agrees_with_numpy():
    draw = np.random.default_rng(0)
    x, y = draw.normal(size=(30, 4)), draw.normal(size=30)
    found = evaluate(RIDGE, [{"X": x, "y": y}, r"\lambda = 0.5"], 30)
    expected = np.linalg.solve(x.T @ x + 0.5 * np.eye(4), x.T @ y)
    assert np.allclose(np.array(found, dtype=float), expected, rtol=1e-12)


@pytest.mark.parametrize(
    "given",
    [
        "A = [[2, 1], [1, 3]]",
        "A = [2, 1; 1, 3]",
        r"A = \begin{bmatrix} 2 & 1 \\ 1 & 3 \end{bmatrix}",
        r"A = \left(\begin{array}{cc} 4/2 & 1 \\ 1 & 3.0 \\ \end{array}\right)",
        {"A": [[2, 1], [1, 3.0]]},
        {"A": np.array([[2, 1], [1, 3]])},
        {"A": sympy.Matrix([[2, 1], [1, 3]])},
    ],
)
def test_ways_to_give_a_matrix(given):
    assert evaluate("5 A^{-1}", [given]) == ((3, -1), (-1, 2))


def test_every_digit_of_a_log_determinant():
    givens = [r"A \in \mathbb{R}^{n \times n}", "A = [[2, 1], [1, 3]]"]
    with mp.workdps(60):
        assert abs(evaluate(r"\log|A| + n", givens) - mp.log(5) - 2) < mpf(10) ** -50


def test_sympy_expressions():
    n = sympy.Symbol("n")
    a, b = sympy.MatrixSymbol("A", n, n), sympy.MatrixSymbol("B", n, n)
    assert evaluate(sympy.Trace(a * a.T), [{"A": [[1, 2], [3, 4]]}]) == 30
    woodbury = sympy.Eq((a.I + b.I).I, a * (a + b).I * b, evaluate=False)
    assert verify(woodbury).status == "proved"
    assert verify(sympy.Eq(a * b, b * a, evaluate=False)).status == "refuted"


@pytest.mark.parametrize(
    ("formula", "givens", "message"),
    [
        ("A^{-1}", ["A = [[1, 2], [2, 4]]"], "A is singular, so it has no inverse"),
        (
            r"\det S",
            ["S = [[1, 2], [2, 1]]", "S is positive definite"],
            "S is not symmetric positive definite",
        ),
        (
            "A x",
            ["A = [[1, 2], [3, 4]]", "x = [1, 2, 3]"],
            "these cannot be multiplied: A is 2 × 2 and x is 3 × 1",
        ),
        ("A B", ["A = [[1, 2], [3, 4]]"], "no value is given for B; give one, as in 'B = [["),
        ("tr(A)", ["A = [[1, 2], [3]]"], "the rows of A must have the same length"),
        ("tr(A)", [{"A": [[1, float("nan")], [3, 4]]}], "A must hold finite numbers, and not nan"),
    ],
)
def test_bad_input(formula, givens, message):
    with pytest.raises(SymbayesError) as error:
        evaluate(formula, givens)
    assert str(error.value).startswith(message)


def test_shapes_that_do_not_fit():
    shapes = [r"A \in \mathbb{R}^{n \times m}", r"B \in \mathbb{R}^{n \times m}"]
    verdict = verify("A B = B^T A", shapes)
    assert verdict.status == "refuted"
    assert verdict.reason == "these cannot be multiplied: A is n × m and B is n × m"
    with pytest.raises(SymbayesError, match="in a given, these cannot be multiplied"):
        verify("C^T = C", [*shapes, "C = A B"])


def test_a_counterexample_is_exact_and_its_sizes_differ():
    givens = [r"X \in \mathbb{R}^{n \times p}"]
    point = verify("X (X^T X)^{-1} X^T = I", givens).counterexample.point
    x = sympy.Matrix(point["X"])
    assert x.rows > x.cols and x * (x.T * x).inv() * x.T != sympy.eye(x.rows)


REGRESSION = [
    r"X \in R^{n \times p}",
    r"\beta ~ N(m_0, V_0)",
    r"y | \beta ~ N(X \beta, \sigma^2 I)",
]
DESIGN = {
    "X": [[1, 0], [1, 1], [1, 2]],
    "y": "1,2,4",
    "m_0": [0, 0],
    "V_0": "4,0;0,4",
    "sigma^2": 1,
}


def test_a_worked_example_with_matrices():
    example = derive(r"\beta | y", REGRESSION).at(DESIGN)
    x, y = sympy.Matrix(DESIGN["X"]), sympy.Matrix([1, 2, 4])
    spread = (sympy.eye(2) / 4 + x.T * x).inv()
    assert example.results["Vₙ"] == spread and example.results["mₙ"] == spread * x.T * y
    assert r"\begin{bmatrix} 1 & 0 \\ 1 & 1 \\ 1 & 2 \end{bmatrix}" in example.latex()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"V_0": "1,2;2,1"}, "V₀ is not symmetric positive definite"),
        ({"y": [1, 2]}, "y is given as 2 × 1, but X makes n = 3"),
        ({"y": "one"}, "y needs numbers, as in y=1,2,3 or y='1,2;3,4'"),
    ],
)
def test_bad_values_in_a_worked_example(change, message):
    with pytest.raises(SymbayesError) as error:
        derive(r"\beta | y", REGRESSION).at(DESIGN | change)
    assert str(error.value) == message


def test_a_covariance_of_numbers_must_be_definite():
    with pytest.raises(SymbayesError, match=r"^S is not symmetric positive definite$"):
        evaluate("H(x)", ["x ~ N(m, S)", "m = [0, 0]", "S = [[1, 2], [0, 1]]"])
