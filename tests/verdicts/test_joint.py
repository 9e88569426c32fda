"""Claims about several unknowns, tests and decisions get their verdicts."""

from pathlib import Path

import pytest

from symbayes.verification.verdicts import verify
from tests.verdicts.claims import ALLOWED, claims

FILES = [Path(__file__).with_name(name) for name in ("joint.txt", "textbooks.txt")]
CLAIMS = [claim for path in FILES for claim in claims(path)]


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:60])
def test_labelled_claim(claim):
    verdict = verify(claim.text, claim.given, 60, repair=False)
    assert verdict.status in ALLOWED[claim.label], str(verdict)


@pytest.mark.parametrize(
    ("claim", "given"),
    [
        ("(p + q, r, s) ~ Dir(a + b, c, d)", ["(p, q, r, s) ~ Dir(a, b, c, d)"]),
        ("(θ_1 + θ_2, θ_3, ..., θ_K) ~ Dir(α_1 + α_2, α_3, ..., α_K)", ["θ ~ Dir(α)", "K > 2"]),
        ("(θ_1, θ_2, 1 - θ_1 - θ_2) ~ Dir(α_1, α_2, α_0 - α_1 - α_2)", ["θ ~ Dir(α)", "K > 2"]),
    ],
)
def test_merged_entries_are_proved(claim, given):
    assert verify(claim, given, 60).status == "proved"
