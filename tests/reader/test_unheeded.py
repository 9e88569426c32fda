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
