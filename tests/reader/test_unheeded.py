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
        ("p(D)", ["θ ~ U(0, 1)", "p(D | θ) ∝ θ^2"], "only up to a factor"),
        ("E[X Y]", ["X ~ Exp(1)", "Y ~ Exp(1)", "c = Cov(X, Y)"], "give a joint one"),
        ("λ | y", ["λ ~ Exp(1)", "y_0, ..., y_n ~ Poisson(λ)"], "counted from 1"),
        ("λ | y", ["λ ~ Exp(1)", "y_i ~ Poisson(λ)", "y = 2:5"], "list the values"),
        ("λ | D", ["λ ~ Exp(1)", "y_1, y_2 ~ Exp(λ)", "y_1 = 1", "y_2 > 3"], "only a bound"),
        ("E[y]", ["y ~ Bern(p)", "p = 0.66..."], "an exact value"),
        ("quantile(X, upper = 0.1)", ["X ~ Exp(1)"], "give the level alone"),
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


NORMAL = ["X ~ N(0, 4)"]
OBSERVED = ["θ ~ Beta(1, 1)", "y ~ Bin(4, θ)", "y = 3"]
PAIR = ["X ~ U(0, 1)", "Y ~ U(0, 1)"]


@pytest.mark.parametrize(
    ("claim", "givens", "reason"),
    [
        ("Now E[θ] = a/(a+b)", BINOMIAL, "“Now” may be a word"),
        ("P(X mod 2 = 1) = 1/2", COUNT, "“mod” may be a word"),
        ("(ii) Var(X) = 4", NORMAL, "“ii” may be a word"),
        ("Var(X) = 4 (2.1)", NORMAL, "may be a label"),
        ("prior p(θ) ∝ θ^{a-1} (1-θ)^{b-1}", BINOMIAL, "may be a label"),
        (r"E[θ] \underset{a=b}{=} 1/2", BINOMIAL, "the remark “a=b”"),
        ("S(k + 1) = P(X > k + 1)", ["X ~ Exp(1)"], "S may be a function"),
        ("E[μ | y_1^{n-1}] = m", SAMPLE, "which variable has this value"),
        ("SD(X) = 2 m", NORMAL, "may be a unit"),
        ("P(X > 0) = 1/2 (50%)", NORMAL, "or a remark"),
        ("P(X > 0) = 1/2, which is < 0.2", NORMAL, '"which is" has no meaning'),
        (r"Var(X) = 4 \; E[X] = 0", NORMAL, "a new statement may start"),
        ("a = 2b: E[θ] = 2/3", BINOMIAL, "not a list"),
        ("Posterior: θ ~ Beta(a, b)", BINOMIAL, "needs its data"),
        ("B(a, b) π(1/2) = 2^{2-a-b}", BINOMIAL, "may be a density"),
        (r"\int L(θ) p(θ) dθ = p(y)", BINOMIAL, "a constant was left free"),
        (r"\int θ^2 dθ = θ^3/3", BINOMIAL, "an indefinite one"),
        (r"p(y | y/n) = \binom{n}{y} (y/n)^y (1-y/n)^{n-y}", BINOMIAL, "value for a parameter"),
        ("P(θ > y/4) = 1/4", OBSERVED, "y may stand for its given value"),
        (r"P(\bar Y > \bar y | μ) = 1/2", SAMPLE, "may be a value"),
        ("P(X > 1/2; Y > 1/4) = 3/8", PAIR, "the semicolon may mean"),
        ("P(1/4 < X, Y < 3/4) = 1/4", PAIR, "both bounds"),
        ("P(X > 1/2 : X > 1/4) = 1/2", PAIR, "a colon may be a bar"),
        ("P(X > 1/2 / X > 1/4) = 2/3", PAIR, "the slash may be a bar"),
        ("median(X) = 2", ["X ~ Bin(3, 1/2)"], "halves the distribution too"),
        ("(f * f)(x) = x e^{-x}", ["X ~ Exp(1)"], "f may be a function"),
        ("E[X] = 3/4", ["h(θ) = 3θ^2, 0 < θ < 1", "X ~ Bern(θ)"], "meant as a prior"),
        ("E[θ | y] = 1/2", ["θ ~ U(0, 1)", "y_i ~ Bern(θ)", "y = (S, F)"], "has the unknown"),
        (
            "E[μ | y] = 1",
            [
                "μ ~ N(0, 1)",
                "y_i ~ N(μ, 1), i = 1, ..., 2",
                r"y = \begin{bmatrix} 1 \\ 2 \end{bmatrix}",
            ],
            "values of the draws",
        ),
    ],
)
def test_a_text_that_may_mean_something_else_gets_no_verdict(claim, givens, reason):
    verdict = symbayes.verify(claim, given=givens)
    assert verdict.status == "undecided"
    assert reason in verdict.reason


@pytest.mark.parametrize(
    ("claim", "givens", "variable", "other"),
    [
        ("p(θ | y) ∝ p(y | θ) p(θ)", [], "θ", "y"),
        ("p(w) ∝ exp(-w^T Σ^{-1} w/2)", ["w ~ N(0, Σ)", "Σ is positive definite"], "w", "Σ"),
    ],
)
def test_rules_and_matrix_claims_are_proportional_in_what_the_sign_names(
    claim, givens, variable, other
):
    assert symbayes.verify(claim.replace("∝", f"∝_{variable}"), givens).holds
    assert symbayes.verify(claim.replace("∝", f"∝_{other}"), givens).status == "refuted"
