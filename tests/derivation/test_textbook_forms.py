"""Results on plates and of several unknowns come out in the form that a textbook has."""

import pytest

from symbayes import derive

ARMS = ["θ_A ~ Beta(a, b)", "θ_B ~ Beta(a, b)", "x ~ Bin(m, θ_A)", "y ~ Bin(n, θ_B)"]
TUMOURS = ["θ_j ~ Beta(a, b), j = 1, ..., J", "y_j ~ Bin(n_j, θ_j)"]
SCHOOLS = ["μ ~ N(m, v)", "θ_j ~ N(μ, τ^2), j = 1, ..., J", "y_j ~ N(θ_j, σ_j^2)"]
LABELS = ["π ~ Dir(α)", "z_i ~ Cat(π), i = 1, ..., n"]
NORMALS = [*LABELS, "μ_k ~ N(0, τ^2), k = 1, ..., K", "x_i ~ N(μ_{z_i}, σ^2)"]
COUNTS = [*LABELS, "λ_k ~ Gamma(a, b), k = 1, ..., K", "x_i ~ Poisson(λ_{z_i})"]
CHANGE = [
    "λ ~ Gamma(a, b)",
    "μ ~ Gamma(c, d)",
    "m ~ DiscreteUniform(1, n)",
    "y_i ~ Poisson(λ), i = 1, ..., m",
    "y_i ~ Poisson(μ), i = m + 1, ..., n",
]
RATES = [f"θ_{n} ~ Beta(a_{n}, b_{n})" for n in range(1, 7)]
FORMS = [
    ("P(θ_B - θ_A > 0 | x, y)", ARMS, "(1 − Iₜ(a + y, b + n − y)) Beta(t | a + x, b + m − x) dt"),
    ("P(θ_B/θ_A > 1 | x, y)", ARMS, "(1 − Iₜ(a + y, b + n − y)) Beta(t | a + x, b + m − x) dt"),
    ("P(θ_2 > θ_1 | y)", TUMOURS, "Beta(t | a + y₁, b + n₁ − y₁) dt"),
    ("E[θ_2 - θ_1 | y]", TUMOURS, "(a + y₂)/(a + b + n₂) − (a + y₁)/(a + b + n₁)"),
    (r"E[\sum_j θ_j | y]", TUMOURS, "∑_{j=1}^J (a + yⱼ)/(a + b + nⱼ)"),
    ("θ_j | y", SCHOOLS, "N((μ̂/τ² + yⱼ/σⱼ²)/(1/τ² + 1/σⱼ²),"),
    ("Cov(y_1, y_2)", SCHOOLS, "Cov(y₁, y₂) = v."),
    ("P(z_i = k | z_{-i}, x)", NORMALS, "(αₖ + Nₖ^{−i}) N(xᵢ |"),
    ("p(x | z)", COUNTS, "(Nₖ + b)^"),
    ("x_{n+1} | π, λ", COUNTS, "∑_{k=1}^K πₖ λₖ^(xₙ₊₁) e^(−λₖ)"),
    ("λ | μ, m, y", CHANGE, "Gamma(a + ∑_{i=1}^m yᵢ, b + m)"),
    ("rest", CHANGE, "Gamma(c + ∑_{i=m + 1}^n yᵢ, d + n − m)"),
    ("SD(θ_1 + θ_2 + θ_3 + θ_4 + θ_5 + θ_6)", RATES, "+ a₆ b₆/((a₆ + b₆)² (a₆ + b₆ + 1))"),
    ("E[(θ_1 + θ_2 + θ_3 + θ_4 + θ_5 + θ_6)^2]", RATES, "+ a₅/(a₅ + b₅) + a₆/(a₆ + b₆))²"),
    ("E[(θ_B - θ_A)^2 | x, y]", ARMS, "+ ((a + y)/(a + b + n) − (a + x)/(a + b + m))²"),
    ("SD(θ_2 - θ_1 | y)", TUMOURS, "/((a + b + n₁)² (a + b + n₁ + 1))"),
    ("(θ_1 + θ_2, θ_3, ..., θ_K)", ["θ ~ Dir(α)"], "~ Dir(α₁ + α₂, α₃, …, α_K)"),
    ("z | x", ["z ~ Cat(0.2, 0.3, 0.5)", "x | z ~ Poisson(z)"], "p(z = 3 | x) ="),
    ("E[X | X > a]", ["X ~ N(μ, σ^2)"], "Φ("),
    ("E[z]", ["z ~ Cat(0.5, 0, 0.5)"], "E[z] = 2."),
]


@pytest.mark.parametrize(("asked", "given", "form"), FORMS, ids=[case[0] for case in FORMS])
def test_the_result_has_its_form(asked, given, form):
    derivation = derive(asked, given)
    assert form in " ".join(derivation.text(detail="result").split())
    assert derivation.crosscheck(15).checked
