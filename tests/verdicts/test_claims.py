"""Labelled claims get their verdicts, and each suggestion holds."""

import pytest

from symbayes.verification.verdicts import verify
from tests.verdicts.claims import ALLOWED, claims
from tests.verdicts.mutants import mutants, originals

SECONDS = 60


@pytest.mark.parametrize("claim", claims(), ids=lambda claim: claim.text[:60])
def test_labelled_claim(claim):
    verdict = verify(claim.text, claim.given, SECONDS, repair=False)
    assert verdict.status in ALLOWED[claim.label], str(verdict)
    assert (verdict.counterexample is not None) == (verdict.status == "refuted")
    assert (verdict.otherwise is not None and verdict.otherwise.holds) == (claim.label == "~")


def test_the_formulas_that_are_mutated_hold():
    failing = [f.claim for f in originals() if not verify(f.claim, f.given, SECONDS).holds]
    assert failing == []


def test_no_mutant_gets_a_wrong_verdict():
    decided = set()
    for mutant in mutants(80, seed=7):
        verdict = verify(mutant.claim, mutant.given, SECONDS, repair=False)
        assert not (verdict.status == "refuted" if mutant.true else verdict.holds), mutant
        if verdict.status != "undecided":
            decided.add(mutant)
    assert len(decided) >= 75
    assert {mutant.true for mutant in decided} == {True, False}
