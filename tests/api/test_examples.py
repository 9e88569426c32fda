from decimal import Decimal
from fractions import Fraction

import pytest
import sympy as sp

from symbayes import ModelError, derive

R = sp.Rational


def last_line(derivation):
    return derivation.text().splitlines()[-1].strip()


def test_formula_substitution_exact_value_and_decimal():
    worked = derive("beta.mean").at(alpha=2, beta=5)
    assert last_line(worked) == "E[θ] = α/(α + β) = 2/(2 + 5) = 2/7 ≈ 0.285714"
    assert worked.result == R(2, 7)
    assert worked.crosscheck().checked > derive("beta.mean").crosscheck().checked


@pytest.mark.parametrize("tenth", [0.1, "0.1", "1e-1", Decimal("0.1"), Fraction(1, 10), R(1, 10)])
def test_decimals_are_exact(tenth):
    assert derive("beta.mean").at(alpha=tenth, beta=1).result == R(1, 11)


@pytest.mark.parametrize("name", ["alpha", "α", r"\alpha", sp.Symbol("alpha")])
def test_spellings_of_a_name(name):
    assert derive("beta.mean").at({name: 1}, beta=3).result == R(1, 4)


@pytest.mark.parametrize("counts", [[3, 0, 5], "3,0,5", "(3, 0, 5)", "[3,0,5]", sp.Tuple(3, 0, 5)])
def test_a_free_index_runs_over_the_vector(counts):
    worked = derive("dirichlet-multinomial.predictive").at(alpha=1, N=counts)
    assert worked.result == (R(4, 11), R(1, 11), R(6, 11))
    assert worked.at(j=3).result == R(6, 11)


def test_a_long_vector_is_listed_whole():
    worked = derive("dirichlet.mean").at(alpha=range(1, 41))
    assert worked.result == tuple(R(k, 820) for k in range(1, 41))


def test_pairs_of_indices_meet_the_conditions():
    worked = derive("dirichlet.covariance").at(alpha=[1, 2, 3])
    assert worked.results == {
        "Cov(θ₁, θ₂)": R(-2, 252),
        "Cov(θ₁, θ₃)": R(-3, 252),
        "Cov(θ₂, θ₃)": R(-6, 252),
    }


@pytest.mark.parametrize("name", ["sigma^2", "sigma2", "σ²"])
def test_a_variance_gives_the_standard_deviation(name):
    worked = derive("beta.from-moments").at({name: 0.02}, mu=0.5)
    assert "σ² = 0.02" in worked.text()
    assert last_line(worked).endswith("= Beta(5.75, 5.75)")


def test_some_values_may_stay_open():
    worked = derive("beta.mode").at(alpha=3)
    beta = sp.Symbol("beta")
    assert (worked.result, worked.conditions) == (2 / (beta + 1), (beta > 1,))


def test_a_sufficient_statistic_stands_in_for_the_data():
    posterior = derive("gamma-exponential.posterior").at(alpha=2, beta=1, n=4, S=10)
    assert last_line(posterior).endswith("= Gamma(6, 11)")
    assert posterior.result.args == (6, 11)


def test_a_concrete_length_writes_sums_out():
    written = derive("dirichlet.mode").at(K=3).text()
    assert "θ₁ + θ₂ + θ₃ = 1" in written
    assert "∑" not in written


def test_written_out_steps_are_still_true():
    from symbayes.verification.evaluation import crosscheck

    check = crosscheck(derive("dirichlet.variance").at(K=3).argument, 20)
    assert (check.unchecked, check.lengths) == ((), (3,))


def test_values_go_by_their_printed_names():
    assert derive("beta.mean", notation="bolstad").at(a=1, b=3).result == R(1, 4)


def test_huge_values_get_a_decimal():
    assert last_line(derive("gamma-function.recurrence").at(n=10**9)).endswith("10⁸⁵⁶⁵⁷⁰⁵⁵²²")


def test_examples_fit_the_page(pdflatex):
    from symbayes import render

    worked = [
        derive("beta.kurtosis").at(alpha=123.456, beta=7890.12),
        derive("dirichlet.entropy").at(alpha=range(1, 12)),
        derive("dirichlet.mean").at(alpha=range(1, 60)),
        derive("dirichlet-multinomial.map").at(K=6),
        derive("beta-binomial.evidence").at(alpha=2.5, beta=3, n=100, y=37),
    ]
    assert pdflatex(render.document([d.section() for d in worked])).overfull == []


@pytest.mark.parametrize(
    ("name", "values", "cause"),
    [
        ("beta.mean", {"alpha": float("nan")}, "finite"),
        ("beta.mean", {"alpha": True}, "needs a number"),
        ("beta.mean", {"alpha": None}, "needs a number"),
        ("beta.mean", {"alpha": "0,5"}, "not a vector"),
        ("beta.mean", {"alpha": 1, "α": 2}, "two values"),
        ("beta.mean", {"theta": 0.5}, "does not depend on theta; it takes alpha, beta"),
        ("beta.mode", {"alpha": 0.5}, "only if α > 1"),
        ("dirichlet.mean", {"alpha": 2}, "is a vector"),
        ("dirichlet.mean", {"alpha": []}, "flat list"),
        ("dirichlet.mean", {"alpha": "1,,2"}, "missing"),
        ("dirichlet.mean", {"alpha": [1, 2], "K": 3}, "2 entries, but K = 3"),
        ("dirichlet.mean", {"alpha": [1, 2], "j": 3}, "j ≤ K"),
        ("dirichlet.covariance", {"alpha": [1, 2], "i": 1, "j": 1}, "≠"),
        ("dirichlet-multinomial.posterior", {"N": [1, 2], "n": 4}, "n = 4"),
    ],
)
def test_bad_values(name, values, cause):
    with pytest.raises(ModelError, match=cause):
        derive(name).at(values)
