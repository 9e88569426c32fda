"""Values at matrices of numbers, against NumPy and SciPy."""

import inspect

import numpy as np
import pytest
from flint import arb, ctx, fmpq_mat
from scipy import stats

from symbayes import derive, evaluate
from symbayes.errors import DoesNotExist, ModelError
from symbayes.model.shapes import shape
from symbayes.model.terms import ONE
from symbayes.numeric.matrices.fits import Bell, Cone, NoFit
from tests.entries import OF_MATRICES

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


def _arguments(function, derivation):
    """Arrays that fit every entry: each size is 2, and each square matrix is definite."""
    symbols = {
        x.name.rstrip("_"): x
        for x in derivation.general.model.symbols | derivation.general.results[0].free
    }
    drawn = {x.symbol.name.rstrip("_") for x in derivation.general.model.variables if x.count}
    values = {}
    for place, name in enumerate(inspect.signature(function).parameters):
        axes = sum(size != ONE for size in shape(symbols.get(name, ONE))) + (name in drawn)
        square = [[place + 3, 0.5], [0.5, place + 2]] if name != "Sigma_12" else [[1, 0], [0.5, 1]]
        values[name] = (4.5 + place, [0.25 * place, -1], square)[axes]
    return values


@pytest.mark.parametrize("name", OF_MATRICES)
def test_every_result_is_a_function(name):
    derivation = derive(name)
    fast, precise = derivation.function(), derivation.function("mpmath")
    values = _arguments(fast, derivation)
    found = fast(**values)
    assert np.all(np.isfinite(found)) and np.any(found)
    exact = precise(**values)
    entries = [float(x) for x in exact] if np.ndim(found) else [float(exact)]
    assert np.ravel(found) == pytest.approx(entries, rel=1e-14)


def test_functions_agree_with_scipy():
    spread, design = np.array([[2, 0.5], [0.5, 1]]), np.array([[1, 0.5], [1, 1.5], [1, 3]])
    entropy = derive("mvnormal.entropy").function()(Sigma=spread)
    assert entropy == pytest.approx(stats.multivariate_normal(cov=spread).entropy())
    assert derive("wishart.mean").function()(nu=5, W=spread) == pytest.approx(5 * spread)
    evidence = derive("regression.evidence").function()
    law = stats.multivariate_normal(design @ [1, 2], 0.25 * np.eye(3) + design @ spread @ design.T)
    found = evidence(X=design, m_0=[1, 2], V_0=spread, sigma=0.5, y=[2, 4, 8])
    assert found == pytest.approx(law.pdf([2, 4, 8]))
    posterior = derive("wishart.inverse-posterior").function()
    given = {"Psi_0": spread, "nu_0": 4, "mu": [0, 0], "y": design}
    law = stats.invwishart(7, spread + design.T @ design)
    assert posterior(Sigma=spread, **given) == pytest.approx(law.pdf(spread))
    assert posterior(Sigma=-spread, **given) == 0
    with pytest.raises(ModelError, match="positive definite"):
        posterior(Sigma=spread, **given | {"Psi_0": -spread})
