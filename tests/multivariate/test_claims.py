"""Each claim in claims.txt gets the verdict that its line starts with."""

from pathlib import Path

import pytest

from symbayes import verify


def claims():
    givens = []
    for line in Path(__file__).with_name("claims.txt").read_text(encoding="utf-8").splitlines():
        word, _, rest = line.partition(" ")
        if word == "given":
            givens = rest.split(" ;; ")
        elif word and word != "#":
            yield pytest.param(rest, givens, word, id=rest[:60])


@pytest.mark.parametrize(("claim", "givens", "status"), list(claims()))
def test_verdict(claim, givens, status):
    assert verify(claim, givens, 60, repair=False).status == status


def test_a_missing_inverse_is_repaired():
    givens = [r"A \in \mathbb{R}^{k \times d}", r"x \sim N(0, covariance = \Lambda^{-1})"]
    verdict = verify(r"Cov(A x) = A \Lambda A^T", givens, 60)
    assert verdict.suggestion == r"Cov(A x) = A \Lambda^{-1} A^T"
