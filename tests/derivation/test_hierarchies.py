"""Hierarchical models: what is derived, what is refused, and that the numeric side agrees."""

from fractions import Fraction

import pytest

import symbayes
from symbayes.derivation.checking import failing_step
from symbayes.errors import CannotDerive, DoesNotExist, ModelError

PUMPS = [
    "beta ~ Gamma(c, d)",
    "lambda_i | beta ~ Gamma(alpha, beta), i = 1, ..., n",
    "y_i | lambda_i ~ Poisson(lambda_i t_i), i = 1, ..., n",
]
RATS = [
    "p(a, b) ∝ (a + b)^(-5/2), a > 0, b > 0",
    "theta_j | a, b ~ Beta(a, b), j = 1, ..., J",
    "y_j | theta_j ~ Bin(n_j, theta_j), j = 1, ..., J",
]
MIXTURE = [
    "pi ~ Dir(alpha_1, ..., alpha_K)",
    "mu_k ~ N(m, s^2), k = 1, ..., K",
    "sigma_k^2 ~ InvGamma(a, b), k = 1, ..., K",
    "z_i | pi ~ Cat(pi), i = 1, ..., n",
    "x_i | z_i ~ N(mu_{z_i}, sigma_{z_i}^2), i = 1, ..., n",
]
TOPICS = [
    "theta_d ~ Dir(alpha_1, ..., alpha_K), d = 1, ..., D",
    "phi_k ~ Dir(beta_1, ..., beta_V), k = 1, ..., K",
    "z_{di} | theta_d ~ Cat(theta_d), i = 1, ..., N_d, d = 1, ..., D",
    "w_{di} | z_{di}, phi ~ Cat(phi_{z_{di}}), i = 1, ..., N_d, d = 1, ..., D",
]


def results(quantity, given):
    return list(map(str, symbayes.derive(quantity, given=given).general.results))


@pytest.mark.parametrize(
    ("quantity", "given", "expected"),
    [
        ("lambda_i | rest", PUMPS, "λᵢ | λ₋ᵢ, β, y ~ Gamma(α + yᵢ, β + tᵢ)"),
        ("a, b | y", RATS, "p(a, b | y) ∝ (a + b)^(−5/2) ∏_{j=1}^J B(a + yⱼ, b + nⱼ − yⱼ)/B(a, b)"),
        ("E[theta_{dk} | z]", TOPICS, "E[θ_{dk} | z] = (αₖ + n_{dk})/(α₀ + N_d)"),
        ("phi_k | z, w", TOPICS, "φₖ | z, w ~ Dir(β + nₖ)"),
    ],
)
def test_a_result_has_the_textbook_form(quantity, given, expected):
    assert results(quantity, given)[0] == expected


def test_a_sampler_names_each_family_and_its_counts_once():
    derivation = symbayes.derive("rest", given=MIXTURE)
    found = list(map(str, derivation.general.results))
    assert found[0] == "π | z ~ Dir(α + N)"
    assert found[2].startswith("σₖ² | μ, z, x ~ InvGamma(a + Nₖ/2, b + ")
    assert found[4:] == ["Nₖ = ∑_{i=1}^n 1[zᵢ = k]"]
    assert not any(map(failing_step, derivation.general.chains()))
    assert not derivation.crosscheck(digits=15).unchecked


def test_a_conditional_of_no_family_is_given_by_its_kernel():
    first, _, last = symbayes.derive("rest", given=RATS).general.results
    assert (first.op, last.op) == ("∝", "~")


def test_a_child_of_all_the_draws_at_once_is_refused():
    given = ["theta_j ~ N(0, 1), j = 1, ..., J", r"y ~ N(\sum_{j=1}^J theta_j, 1)"]
    with pytest.raises(CannotDerive, match="several entries of θ at once"):
        symbayes.derive("rest", given=given)


def test_an_improper_conditional_is_refused():
    given = ["p(mu) ∝ 1/mu^3, mu > 0", "t_j | mu ~ Exp(mu), j = 1, ..., 2"]
    with pytest.raises(DoesNotExist, match="improper"):
        symbayes.derive("rest", given=[*given, "y_j | t_j ~ Poisson(t_j), j = 1, ..., 2"])


def test_a_cycle_is_named_in_one_line():
    with pytest.raises(ModelError, match=r"of a depends on a itself, through b and c$"):
        symbayes.derive("rest", given=["a ~ N(b, 1)", "b ~ N(c, 1)", "c ~ N(a, 1)"])


@pytest.mark.parametrize(("quantity", "given"), [("theta_{J+2}", RATS), ("z_{D+1,1}", TOPICS)])
def test_an_index_out_of_its_plate_is_refused(quantity, given):
    with pytest.raises(symbayes.SymbayesError, match="is out of its plate"):
        symbayes.derive(f"E[{quantity}]", given=given)


def test_a_collapsed_update_is_evaluated_from_the_densities():
    given = ["pi ~ Dir(1, 2)", "z_i | pi ~ Cat(pi), i = 1, ..., 4", "z = (1, 1, 2, 1)"]
    found = symbayes.evaluate("P(z_2 = 1 | z_{-2})", given=given, digits=20)
    assert abs(found - Fraction(3, 6)) < 1e-18
