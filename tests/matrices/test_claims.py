"""Claims about matrices, as many kinds of author type them, with their verdicts."""

from pathlib import Path

import pytest

from symbayes import verify
from tests.matrices.mutants import GIVENS, mutants

STATUSES = {
    "+": {"proved"},
    "~": {"proved", "confirmed", "conditional"},
    "-": {"refuted"},
    "!": {"refuted"},
    "?": {"undecided"},
}


def cases():
    givens = []
    for line in Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines():
        mark, _, text = line.partition(" ")
        if mark == "given":
            givens = [given.strip() for given in text.split(";;") if given.strip()]
        elif mark in STATUSES:
            yield pytest.param(mark, text, givens, id=text[:60])


@pytest.mark.parametrize(("mark", "claim", "givens"), list(cases()))
def test_verdict(mark, claim, givens):
    verdict = verify(claim, givens, repair=mark == "!")
    assert verdict.status in STATUSES[mark], str(verdict)
    if mark == "!":
        assert verdict.suggestion and verify(verdict.suggestion, givens).holds, str(verdict)


def test_mutants_agree_with_numpy():
    found = [(verify(claim, GIVENS, repair=False), truth) for claim, truth in mutants(150, seed=1)]
    assert [v.claim for v, truth in found if v.status != ("proved" if truth else "refuted")] == []
    assert 10 < sum(truth for _, truth in found) < 140
