"""Values at matrices of numbers, against NumPy and SciPy."""

import numpy as np
import pytest
from flint import arb, ctx, fmpq_mat
from scipy import stats

from symbayes import evaluate
from symbayes.errors import DoesNotExist, ModelError
from symbayes.numeric.matrices.fits import Bell, Cone, NoFit

S, X = [[2, 1], [1, 3]], [[3, -1], [-1, 2]]
REGRESSION = ["beta ~ N(0, 4 I)", "y | beta ~ N(X beta, I/2)"]


@pytest.mark.parametrize(
    ("query", "givens", "expected"),
    [
        ("N(x | m, S)", [], stats.multivariate_normal([1, 2], S).pdf([0, 1])),
        (
            "p(z = x)",
            ["z ~ t(df = 3, location = m, scale = S)"],
            stats.multivariate_t([1, 2], S, 3).pdf([0, 1]),
        ),
        (
            "H(z)",
            ["z ~ t(df = 3, location = m, scale = S)"],
            stats.multivariate_t([1, 2], S, 3).entropy(),
        ),
        ("p(W = X)", ["W ~ Wishart(df = 5, scale = S)"], stats.wishart(5, S).pdf(X)),
        ("p(W = X)", ["W ~ InvWishart(df = 5, scale = S)"], stats.invwishart(5, S).pdf(X)),
        ("H(W)", ["W ~ Wishart(df = 5, scale = S)"], stats.wishart(5, S).entropy()),
        ("E[W]", ["W ~ InvWishart(df = 5, scale = S)"], stats.invwishart(5, S).mean()),
        ("Var(tr(W))", ["W ~ Wishart(df = 5, scale = S)"], 2 * 5 * np.trace(np.dot(S, S))),
    ],
)
def test_families_agree_with_scipy(query, givens, expected):
    found = evaluate(query, [{"S": S, "X": X, "m": [1, 2], "x": [0, 1]}, *givens], 20)
    assert np.array(found, dtype=float) == pytest.approx(expected, rel=1e-10)


@pytest.mark.parametrize("rows", [3, 200])
def test_the_posterior_of_a_regression(rows):
    rng = np.random.default_rng(rows)
    design, y = rng.normal(size=(rows, 2)).round(3), rng.normal(size=rows).round(3)
    covariance, givens = (
        np.linalg.inv(np.eye(2) / 4 + 2 * design.T @ design),
        [{"X": design, "y": y}, *REGRESSION],
    )
    assert np.array(evaluate("Cov(beta | y)", givens), dtype=float) == pytest.approx(covariance)
    assert np.array(evaluate("E[beta | y]", givens), dtype=float) == pytest.approx(
        2 * covariance @ design.T @ y
    )
    evidence = stats.multivariate_normal(cov=np.eye(rows) / 2 + 4 * design @ design.T).logpdf(y)
    assert float(evaluate(r"\log p(y)", givens)) == pytest.approx(evidence)


def test_draws_are_the_rows_of_the_data():
    y = np.array([[1, 2], [3, 4], [5, 7]])
    givens = [
        {"y": y, "P": S},
        "S ~ InvWishart(df = 4, scale = P)",
        "y_i | S ~ N(0, S), i = 1, ..., n",
    ]
    assert np.array(evaluate("E[S | y]", givens), dtype=float) == pytest.approx((S + y.T @ y) / 4)


def test_bad_numbers_get_one_clear_line():
    with pytest.raises(ModelError, match="S is not symmetric positive definite"):
        evaluate("E[x]", [{"S": [[1, 2], [2, 1]], "m": [1, 2]}, "x ~ N(m, S)"])
    with pytest.raises(DoesNotExist):
        evaluate("E[W]", [{"S": S}, "W ~ InvWishart(df = 3, scale = S)"])


def test_a_fit_refuses_what_it_does_not_fit():
    with ctx.workprec(512):
        with pytest.raises(NoFit):
            Bell.fitted(lambda x: -arb(x[0] ** 4 + x[1] ** 2), 2)
        bell = Bell.fitted(lambda x: -arb(x[0] ** 2 + x[1] ** 2) / 2, 2)
        assert bell.mean_of(lambda x: x[0] ** 2 * x[1] ** 2 + x[0] ** 4).contains(4)
        with pytest.raises(NoFit):
            bell.mean_of(lambda x: (x[0] ** 2 + x[1] ** 2).sqrt())
        with pytest.raises(NoFit):
            Cone(lambda w: (-arb((w * w)[0, 0] + fmpq_mat(w)[1, 1]), None), 2)
