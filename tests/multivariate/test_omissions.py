"""A quantity is neither derived nor evaluated in a model that leaves out what a given says."""

import pytest

from symbayes import SymbayesError, derive, evaluate

STATE = ["s ~ N(m, P)", "v ~ N(0, R)", "z = C s + v", "P is positive definite"]
NUMBERS = ["s ~ N(m, P)", "m = [1, 2]", "P = [[2, 0], [0, 2]]"]
DRAWS = [r"\mu ~ N(0, I)", r"y_i | \mu ~ N(\mu, I), i = 1, ..., n", "y = [[1, 2], [3, 4], [5, 6]]"]


@pytest.mark.parametrize(
    ("quantity", "given", "reason"),
    [
        ("z", "Cov(s, v) = M", "more than means and covariances"),
        ("s | z", "s > 0", "would restrict"),
        ("C s", "A s = b", "would restrict"),
        (r"Cov(z - C \hat{s})", "R is positive definite", "may be random"),
    ],
)
def test_derive_refuses(quantity, given, reason):
    with pytest.raises(SymbayesError, match=reason):
        derive(quantity, [*STATE, given])


@pytest.mark.parametrize(
    ("formula", "givens", "reason"),
    [
        ("E[s]", [*NUMBERS, "s > 0"], "would restrict"),
        (r"\|P\|_2", NUMBERS, "spectral"),
        (r"E[\mu | y_{1:2}]", DRAWS, "only all the draws"),
        (r"\det L", ["L is unit lower triangular"], "cannot be read"),
    ],
)
def test_evaluate_refuses(formula, givens, reason):
    with pytest.raises(SymbayesError, match=reason):
        evaluate(formula, givens)


@pytest.mark.parametrize(("cross", "variance"), [("0", 4), ("P/2", 6)])
def test_a_stated_covariance_counts(cross, variance):
    givens = [*NUMBERS, "v ~ N(0, P)", f"Cov(s, v) = {cross}"]
    assert evaluate("Cov(s + v)", givens) == ((variance, 0), (0, variance))


def test_the_data_say_how_many_draws_there_are():
    assert evaluate(r"E[\mu | y_1, ..., y_3]", DRAWS) == (2.25, 3)
