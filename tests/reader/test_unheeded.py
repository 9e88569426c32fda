"""A given that would be passed over, or read as something else, is refused."""

import pytest

import symbayes


@pytest.mark.parametrize("ask", [symbayes.derive, symbayes.evaluate])
def test_a_bound_on_a_value_is_not_left_out_of_a_mean(ask):
    with pytest.raises(symbayes.SymbayesError, match="X > 1 is about a value"):
        ask("E[X]", ["X ~ Exp(1)", "X > 1"])


def test_a_bound_on_the_data_is_used():
    given = ["θ ~ Beta(1, 1)", "y | θ ~ Binomial(n, θ)", "0 < y < n"]
    assert symbayes.verify("mode(θ | y) = y/n", given).status == "proved"


@pytest.mark.parametrize(
    "law",
    ["2 N(0, 1)", "N(0, 1)^2", "|N(0, 1)|", "1 + Exp(b)", "2 N(1, 1) + 3 N(1, 1)", "dlnorm(0, 1)"],
)
def test_a_formula_in_a_distribution_is_not_taken_for_one_in_its_density(law):
    with pytest.raises(symbayes.SymbayesError, match="stands alone or in a mixture"):
        symbayes.derive("E[X]", [f"X ~ {law}"])


@pytest.mark.parametrize(
    ("quantity", "given", "reason"),
    [
        ("E[θ | y]", ["θ | y ~ Beta(8, 4)", "y ~ Bin(10, θ)"], "there is no prior"),
        ("E[X]", ["X ~ Poisson(λ), x = 1, 2, ..."], "truncated"),
        ("E[X]", [r"X \sim \mathrm{Gamma}(a, b) \quad \text{(shape, scale)}"], "comment"),
        ("λ | y", ["λ ~ Gamma(a, b)", "y_i ~ Poisson(λ), 0 ≤ i ≤ n"], "counted from 1"),
        (r"\hat μ_{MLE}", ["y ~ N(μ, 1)", "μ ≥ 0"], "write the range"),
        ("E[μ]", ["(τ, μ) ~ NormalGamma(1, 2, 3, 4)"], "mean first"),
        ("sd(y)", ["y_i ~ N(0, 25)", "y = (1, 2, 3)"], "listed values"),
        (
            "θ | D",
            ["θ ~ U(0, 1)", "x_i ~ Bern(θ), i = 1, ..., 3", "D = (x_1, x_2)"],
            "all the draws",
        ),
    ],
)
def test_a_given_that_would_be_lost_is_refused(quantity, given, reason):
    with pytest.raises(symbayes.SymbayesError, match=reason):
        symbayes.derive(quantity, given)


def test_a_sample_mean_is_enough_for_a_value():
    given = ["μ ~ N(0, 1)", "y_i ~ N(μ, 1), i = 1, ..., n", "n = 4", r"\bar y = 10"]
    assert symbayes.evaluate("E[μ | y]", given) == 8


BINOMIAL = ["θ ~ Beta(a, b)", "y ~ Bin(n, θ)"]
SAMPLE = ["μ ~ N(m, τ^2)", "y_i ~ N(μ, σ^2), i = 1, ..., n"]
COUNT = ["X ~ Bin(4, 1/2)"]


@pytest.mark.parametrize(
    ("claim", "givens", "reason"),
    [
        ("p(y | n + 1, θ) = p(y | θ)", BINOMIAL, "which variable has this value"),
        ("p(y | E[θ]) = p(y)", BINOMIAL, "which variable has this value"),
        (r"E[θ] \overset{a=b}{=} 1/2", BINOMIAL, "the remark “a=b” was not used"),
        (r"p(y | θ) = θ^y (1-θ)^{n-y} \quad \text{(up to a constant)}", BINOMIAL, "“up to”"),
        ("Jeffreys(θ) ∝ θ^-1/2 (1-θ)^-1/2", BINOMIAL, "exponent in brackets"),
        (r"E[μ | \{y_i\}_{i=1}^{n-1}] = E[μ | y]", SAMPLE, "only all the entries"),
        (r"E[μ | y_1, y_2, \dots] = E[μ | y]", SAMPLE, "up to the last one"),
        ("P(X = 0 || X = 4) = 1/8", COUNT, "may be a bar"),
        ("median((X-1)^2/2) = 0", COUNT, "not whole numbers"),
        ("F(X) ~ U(0, 1)", COUNT, "at a random point"),
        (r"\max_λ f(x) = 1/(e x)", ["X ~ Exp(λ)"], "write the density out"),
    ],
)
def test_a_part_of_a_claim_is_not_passed_over(claim, givens, reason):
    verdict = symbayes.verify(claim, given=givens)
    assert verdict.status == "undecided"
    assert reason in verdict.reason
