"""Claims about several unknowns, tests and decisions get their verdicts."""

from pathlib import Path

import pytest

from symbayes.verification.verdicts import verify
from tests.verdicts.claims import ALLOWED, claims

CLAIMS = claims(Path(__file__).with_name("joint.txt"))


@pytest.mark.parametrize("claim", CLAIMS, ids=lambda claim: claim.text[:60])
def test_labelled_claim(claim):
    verdict = verify(claim.text, claim.given, 60, repair=False)
    assert verdict.status in ALLOWED[claim.label], str(verdict)
