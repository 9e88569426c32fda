"""Sentences among the givens."""

import pytest

from symbayes import SymbayesError, verify

COIN = ["θ ~ Beta(a, b)", "y_i | θ ~ Bern(θ), i = 1, ..., n"]


@pytest.mark.parametrize(
    "sentence",
    [
        r"a, b \text{ are known}",
        r"a > 0 \text{ known}",
        "a and b are fixed positive constants",
        r"y_1, \ldots, y_n \text{ are i.i.d. given } \theta",
        "y_1, ..., y_n are conditionally independent given θ",
        r"\psi \text{ is the digamma function}",
        "θ is the probability of heads",
        "n is a positive integer",
    ],
)
def test_a_gloss_changes_no_verdict(sentence):
    assert verify("E[θ] = a/(a + b)", [*COIN, sentence]).status == "proved"
    assert verify("E[θ] = b/(a + b)", [*COIN, sentence], repair=False).status == "refuted"


@pytest.mark.parametrize(
    "sentence",
    [
        "y_1, ..., y_n are not independent",
        "θ is the probability of heads, truncated to a half",
        "the draws are correlated",
    ],
)
def test_a_sentence_that_may_matter_is_refused(sentence):
    with pytest.raises(SymbayesError):
        verify("E[θ] = a/(a + b)", [*COIN, sentence])


@pytest.mark.parametrize(
    "given",
    [
        ["X ~ Gamma(a, b)", "b is the scale parameter"],
        [r"X \sim \mathrm{Gamma}(a, b) \text{ with scale } b"],
        ["X ~ Gamma(a, b)", "Gamma distributions use the shape and scale"],
    ],
)
def test_words_settle_a_convention(given):
    assert verify("E[X] = a b", given).status == "proved"
    assert verify("E[X] = a/b", given, repair=False).status == "refuted"


@pytest.mark.parametrize("sentence", ["the coin is a penny", "b is the precision"])
def test_a_sentence_that_is_not_read_is_a_condition_and_stops_a_refutation(sentence):
    true, false = (verify(f"E[θ] = {x}/(a + b)", [*COIN, sentence]) for x in "ab")
    assert (true.status, false.status) == ("conditional", "undecided")
    assert sentence in true.reason
    assert sentence in false.reason


def test_words_give_a_sign():
    assert verify("|c| = c", ["c is a positive constant"]).status == "proved"


def test_the_total_of_counts_may_be_restated():
    given = ["θ ~ Dir(α)", "x | θ ~ Mult(N, θ)", r"N = \sum_k x_k"]
    assert verify("E[θ_j | x] = (α_j + x_j)/(α_0 + N)", given).status == "proved"
