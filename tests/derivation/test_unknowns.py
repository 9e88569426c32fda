"""Several unknowns, hypotheses, information, losses and events: answers, wording and refusals."""

import re

import pytest

from symbayes import SymbayesError, derive, evaluate
from symbayes.derivation.checking import failing_step
from tests.derivation.unknowns import (
    ARMS,
    COIN,
    COUNT,
    COUNTED,
    DATA,
    QUESTIONS,
    RANGE,
    RIVALS,
    WAIT,
)


@pytest.mark.parametrize(
    ("question", "given", "answer", "conditions"), QUESTIONS, ids=[row[0] for row in QUESTIONS]
)
def test_answers(question, given, answer, conditions):
    derivation = derive(question, given)
    argument = derivation.argument
    assert str(argument.results[0].right) == answer
    assert ", ".join(map(str, argument.conditions)) == conditions
    assert not any(map(failing_step, argument.chains()))
    if "mu" not in "".join(given):  # The catalogue's tests and the benchmark have the slow ones.
        derivation.crosscheck(15)
    for page in (str(derivation), derivation.latex()):
        assert not re.search("[#@]|flat", page), "an internal name is printed"


@pytest.mark.parametrize(
    ("question", "given", "said"),
    [
        ("p(z | y)", [*COIN, "z | theta ~ Bin(m, theta)"], "BetaBin"),
        ("E[theta_B - theta_A | y_A, y_B]", ARMS, "linearity"),
        ("P(theta_B > theta_A | y_A, y_B)", ARMS, "Hold θ_A at t"),
        ("P(theta_B > theta_A | y_A, y_B)", COUNTED, "445/494"),
        ("BF_{10}", [*COIN, "H_0: theta <= 1/2", "H_1: theta > 1/2"], "over the prior odds"),
        ("P(theta > 1/2 | y)", COIN, "Beta(t | a + y, b + n − y) dt"),
        ("p(x)", ["z ~ Bernoulli(w)", "x | z ~ Poisson(lambda_z)"], "Average over z"),
        ("theta_k", ["theta ~ Dir(alpha_1, ..., alpha_K)"], "∏_{l ≠ k}"),
        ("E[theta_B - theta_A | y_A, y_B]", ARMS, "Likewise, θ_"),
        ("E[theta_B/theta_A | y_A, y_B]", ARMS, "independence"),
        ("theta | y", RANGE, "therefore conjugate"),
        ("theta | y > c", WAIT, "therefore conjugate"),
    ],
)
def test_wording(question, given, said):
    assert said in " ".join(str(derive(question, given)).split())


def test_a_long_fraction_is_shown_as_a_decimal_and_kept_exact():
    derivation = derive("BF_{10}", [*RIVALS, "a = 1", "b = 1", "n = 200", "y = 120"])
    assert "BF₁₀ = 4.85328…" in str(derivation)
    assert not re.search(r"\d{10}", derivation.latex())
    assert derivation.result.is_Rational


@pytest.mark.parametrize(
    ("question", "given", "value"),
    [
        ("BF_{10}", [*RIVALS, "a = 1", "b = 1", "n = 4", "y = 4"], 16 / 5),
        ("I(theta)", [COUNT, "n = 10", "theta = 0.2"], 62.5),
        ("E[sigma^2 | y]", ["p(mu, sigma^2) ∝ 1/sigma^2", DATA, "y = (7, 9, 11, 13)"], 20),
        ("E[theta | y > c]", [*WAIT, "a = 2", "b = 1", "c = 3"], 1 / 2),
    ],
)
def test_values(question, given, value):
    assert float(evaluate(question, given)) == pytest.approx(value)


@pytest.mark.parametrize(
    ("question", "given", "cause"),
    [
        ("mu | y", ["p(mu, sigma^2) ∝ 1/sigma^2", DATA, "n = 1"], "posterior is improper"),
        ("BF_{10}", ["x | mu ~ N(mu, 1)", "H_0: mu = 0", "H_1: p(mu) ∝ 1"], "prior is improper"),
        ("I(theta)", RANGE[1:], "range moves with θ"),
        ("p(y | H_2)", RIVALS, "hypothesis label H_2"),
        ("BF_{10}", [*RIVALS, "P(H_0) = 0.7", "P(H_1) = 0.7"], "contradicts"),
        (r"\arg\min_d E[-(\theta - d)^2 | y]", COIN, "which is false"),
    ],
)
def test_refusals_name_their_cause(question, given, cause):
    with pytest.raises(SymbayesError, match=cause):
        derive(question, given)
