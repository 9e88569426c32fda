"""The rules of probability, which are verified with no model."""

from fractions import Fraction
from pathlib import Path

import pytest

from symbayes import verify
from symbayes.printing import latex
from symbayes.verification.verdicts.general import verify_general

LINES = Path(__file__).with_name("rules.txt").read_text(encoding="utf-8").splitlines()
CASES = [line.split(" ¦ ") for line in LINES if line and not line.startswith("#")]
STATUSES = {
    "holds": ("proved", "confirmed"),
    "fixed": ("refuted",),
    "open": ("undecided",),
}


@pytest.mark.parametrize("case", CASES, ids=lambda case: case[1][:50])
def test_rule(case):
    expected, claim, *givens = case
    if expected == "other":
        assert verify_general(claim, givens) is None
        return
    verdict = verify(claim, givens)
    assert verdict.status in STATUSES.get(expected, (expected,)), verdict.reason
    assert all(latex(link.relation) for link in verdict.links)
    assert verdict.repair or expected != "fixed"
    if verdict.repair:
        assert verify(verdict.suggestion, givens).holds


def test_the_counterexample_is_a_table_that_gives_the_two_sides():
    found = verify("P(A | B) = P(B | A)").counterexample
    both, a_only, b_only = (found.point[f"P({x})"] for x in ("A, B", "A, ¬B", "¬A, B"))
    assert sum(found.point.values()) == 1
    assert Fraction(found.left) == both / (both + b_only)
    assert Fraction(found.right) == both / (both + a_only)


@pytest.mark.parametrize(
    ("claim", "named"),
    [
        ("p(ỹ | y) = ∫ p(ỹ | θ) p(θ | y) dθ", "y\u0303 ⊥ y | θ"),
        (r"p(y|\theta) = \prod_{i=1}^n p(y_i|\theta)", "the yᵢ are independent given θ"),
        ("p(θ | y, α) ∝ p(y | θ) p(θ | α)", "y ⊥ α | θ"),
    ],
)
def test_an_unsaid_independence_is_named(claim, named):
    verdict = verify(claim)
    assert verdict.status == "undecided"
    assert named in verdict.reason


def test_only_a_failure_that_no_assumption_mends_has_no_guesses():
    assert verify_general("E[XY] = E[X] E[Y]").guesses == ("it holds if X ⊥ Y",)
    assert verify_general("Var(X + Y) = Var(X) + Var(Y) + Cov(X, Y)").guesses == ()


def test_a_given_settles_whether_a_letter_is_random():
    claim = "Var(X + w) = Var(X)"
    assert verify(claim, "w is a constant").status == "proved"
    assert verify(claim, "w is a random variable").status == "refuted"
