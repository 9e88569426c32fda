"""Notation that is easily taken for something else gets the right verdict, or none."""

import pytest

from symbayes import verify

HUMP = ["X ~ Beta(2, 2)"]
COIN = ["θ ~ Beta(a, b)", "y | θ ~ Bin(2, θ)"]
FLIPS = ["θ ~ Beta(a, b)", "X_1, ..., X_n | θ ~ Bern(θ)"]

TRUE = [
    (HUMP, "P(X = 0.5) = 0"),
    (HUMP, r"\Pr(X = 1/2) = 0"),
    (HUMP, "p(X = 0.5) = 1.5"),
    (HUMP, "P(X = x) = 0"),
    (HUMP, "P(X = x) = 6x(1 - x)"),
    (COIN, r"\mathbb{P}(\theta = 0.5 | y) = 0"),
    (COIN, "P(y = 1 | θ = 0.5) = 0.5"),
    (["X ~ Dir(1, 2, 3)"], "P(X = (0.5, 0.2, 0.3)) = 0"),
    ([*HUMP, "Y = I(X > 1/2)"], "P(Y = 1) = 1/2"),
]
FALSE = [
    (HUMP, "P(X = 0.5) = 1.5"),
    (HUMP, "P(X = x) = 2 P(X = x)"),
    (COIN, "P(y = 1) = 0"),
]
UNCLEAR = [
    (HUMP, "P(X = 0.5)/P(X = 0.25) = 4/3"),
    (FLIPS, "P(X_1 = X_2 | θ) = θ^2 + (1 - θ)^2"),
    (["X ~ Bern(1/2)", "Y ~ Bern(1/2)"], "P(X = 1 - Y) = 1/2"),
]


def status(claim, givens):
    return verify(claim, givens, seconds=60, repair=False).status


@pytest.mark.parametrize(("givens", "claim"), TRUE)
def test_a_true_formula_holds(givens, claim):
    assert status(claim, givens) in ("proved", "confirmed")


@pytest.mark.parametrize(("givens", "claim"), FALSE)
def test_a_false_formula_is_refuted(givens, claim):
    assert status(claim, givens) == "refuted"


@pytest.mark.parametrize(("givens", "claim"), UNCLEAR)
def test_an_unclear_formula_is_undecided(givens, claim):
    assert status(claim, givens) == "undecided"
