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
