"""Each mark is used, or is refused by its name."""

import sys
from pathlib import Path

import pytest

from symbayes import SymbayesError, derive, evaluate, verify
from symbayes.reader import AFTER_PROPORTIONAL
from tests.verdicts.claims import ALLOWED, claims

CLAIMS = [
    claim
    for name in ("marks.txt", "ranges.txt")
    for claim in claims(Path(__file__).with_name(name))
]


@pytest.mark.parametrize("claim", [c for c in CLAIMS if c.label != "!"], ids=lambda c: c.text[:60])
def test_a_mark_decides_the_verdict(claim):
    verdict = verify(claim.text, claim.given, 60, repair=False)
    assert verdict.status in ALLOWED[claim.label], str(verdict)
    assert (verdict.otherwise is not None) == (claim.label == "~")


@pytest.mark.parametrize("claim", [c for c in CLAIMS if c.label == "!"], ids=lambda c: c.text[:60])
def test_a_refusal_names_the_notation(claim):
    words, text = (part.strip() for part in claim.text.split(";;"))
    try:
        verdict = verify(text, claim.given, 60, repair=False)
    except SymbayesError as error:
        reason = str(error)
    else:
        assert verdict.status == "undecided", str(verdict)
        reason = verdict.reason
    assert words in reason


def test_a_convention_holds_for_every_caller():
    given, conventions = ["X ~ N(1, 3)"], {"normal": "sd"}
    assert evaluate("Var(X)", given, conventions=conventions) == 9
    assert derive("Var(X)", given, conventions=conventions).result == 9
    assert verify("Var(X) = 9", given, conventions=conventions).status == "proved"
    assert verify("Var(X) = 3", given, conventions=conventions).status == "refuted"


@pytest.mark.parametrize(
    ("conventions", "words"),
    [
        ({"beta": "rate"}, "not a family that has conventions"),
        ({"gamma": "mean"}, "one of: rate, scale"),
        ({"gamma": "rate", "Ga": "scale"}, "two conventions"),
        ("gamma=scale", "a mapping"),
    ],
)
def test_a_bad_convention_is_named(conventions, words):
    with pytest.raises(SymbayesError, match=words):
        verify("1 = 1", conventions=conventions)


def test_an_equality_after_a_proportionality_says_how_it_was_read():
    verdict = verify("p(x) ∝ x = 2x", ["X ~ Beta(2, 1)"])
    assert verdict.holds
    assert AFTER_PROPORTIONAL in verdict.notes


def test_the_recursion_limit_is_left_as_it_was():
    before, nested = sys.getrecursionlimit(), "exp(" * 90 + "x" + ")" * 90
    sys.setrecursionlimit(1000)
    try:
        assert "read as" in str(verify(f"{nested} = {nested}"))
        assert sys.getrecursionlimit() == 1000
    finally:
        sys.setrecursionlimit(before)


def test_a_long_chain_of_definitions_is_refused_or_judged():
    chain = [f"c_{{{n + 1}}} = c_{{{n}}} + 1" for n in range(1, 1000)]
    verdict = verify("c_{1000} = c_1 + 999", chain, 60)
    assert verdict.status in ("proved", "undecided")
