"""Input below the limit of nesting is answered and printed, with the caller's stack as it was."""

import sys

from symbayes import derive, verify


def fraction(depth):
    return r"\frac{1}{1+" * depth + "a" + "}" * depth


def test_a_deep_verdict_prints():
    limit = sys.getrecursionlimit()
    assert str(verify(fraction(95) + " = 1", seconds=60, repair=False)).startswith("refuted")
    assert sys.getrecursionlimit() == limit


def test_a_deep_derivation_prints():
    found = derive("E[X]", [f"X ~ Beta({fraction(95)}, 2)", "a > 0"])
    assert found.latex().count("1 + ") >= 95
