"""Notation that is easily taken for something else gets the right verdict, or none."""

import pytest

from symbayes import verify

HUMP = ["X ~ Beta(2, 2)"]
COIN = ["θ ~ Beta(a, b)", "y | θ ~ Bin(2, θ)"]
FLIPS = ["θ ~ Beta(a, b)", "X_1, ..., X_n | θ ~ Bern(θ)"]

TRUE = [
    (
        ["p ~ Dir(a)", r"P(n | p) = \frac{N!}{\prod_k n_k!} \prod_k p_k^{n_k}"],
        "E[p_k | n] = (a_k + n_k)/(a_0 + N)",
    ),
    (HUMP, "P(X = 0.5) = 0"),
    (HUMP, r"\Pr(X = 1/2) = 0"),
    (HUMP, "p(X = 0.5) = 1.5"),
    (HUMP, "P(X = x) = 0"),
    (HUMP, "P(X = x) = 6x(1 - x)"),
    (COIN, r"\mathbb{P}(\theta = 0.5 | y) = 0"),
    (COIN, "P(y = 1 | θ = 0.5) = 0.5"),
    (["X ~ Dir(1, 2, 3)"], "P(X = (0.5, 0.2, 0.3)) = 0"),
    ([*HUMP, "Y = I(X > 1/2)"], "P(Y = 1) = 1/2"),
    ([], "7/2 = 3½"),
    ([], r"-2\frac12 = -2.5"),
    ([], "2 x 3 = 6"),
    ([], "2x3x4 = 24"),
    ([], "1.5 x 10^-3 = 0.0015"),
    (HUMP, "f(x) = 2 x 3 (1 - x)"),
    ([], "z_{0.975} = 1.96"),
    ([], "z_{0.975} = -z_{0.025}"),
    ([], r"\binom{20}{10} = 184,756 = 2 \cdot 92,378"),
    ([], r"B(11, 11) = \frac{1}{3,879,876}"),
    ([], "1/8 = 0{,}125"),
    (["X ~ Bin(n, 1/2)", "n = 1,000"], "E[X] = 500"),
    (["X ~ Beta(1,100)"], "E[X] = 1/101"),
    (COIN, r"\log p(\theta|y) \propto (a+y-1)\log\theta + (b+1-y)\log(1-\theta)"),
    (["X ~ N(m, 1/t)"], "Var(X) = 1/t"),
]
FALSE = [
    (["X ~ N(m, 1/t)"], "Var(X) = t"),
    ([], "3½ = 1.5"),
    ([], r"2\frac12 = 3"),
    ([], "2 x 3 = 7"),
    ([], "z_{0.975} = 1.64"),
    ([], "z_{0.975} = z_{0.025}"),
    (["c = 2"], "c = 1.96"),
    ([], r"\binom{20}{10} = 184,757"),
    (COIN, r"\log p(\theta|y) \propto (a+y)\log\theta + (b+1-y)\log(1-\theta)"),
    (["(p, q, r) ~ Dir(a, b, c)"], "p = 1 - q + r"),
    (HUMP, "P(X = 0.5) = 1.5"),
    (COIN, "P(y = 1) = 0"),
]
UNCLEAR = [
    ([], r"2\frac12 = 1"),
    ([], "z_{0.025} ≈ 1.96"),
    ([], "3/2 = 1{,}500"),
    (["X ~ N(m, 1/v)"], "Var(X) = v"),
    ([], "2½^2 = 6.25"),
    ([], r"e^{i\pi} = -1"),
    ([], r"\ln\Gamma(x+1) = x\ln x - x + O(\ln x)"),
    ([], r"z_{\alpha/2} = 1.96"),
    ([], "t_{0.975, 10} = 2.228"),
    ([], "1.96 = c"),
    ([], "s^2 = 4"),
    ([], "1/2 = 0,5 = 2/4"),
    ([r"x \sim Dir(\alpha)"], r"x_i = (\alpha_i - 1)/(\alpha_0 - K)"),
    (COIN, "θ = (a + y - 1)/(a + b)"),
    (HUMP, "P(X = x) = 2 P(X = x)"),
    (["t_i ~ Exp(r)"], "P(t > 5) = e^{-5r}"),
    (["t_i ~ Exp(r)"], "p(t) = r e^{-rt}"),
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
