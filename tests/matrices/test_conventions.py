"""A convention that the caller states is honoured in a model with matrices too."""

import pytest

from symbayes import Notes, SymbayesError, derive, evaluate, verify

MODEL = [r"\mu \in \mathbb{R}^n", "Y ~ Gamma(2, 3)", r"X | Y ~ N(\mu, I/Y)"]
SCALE = {"gamma": "scale"}


def test_a_convention_reaches_every_entry_point():
    assert verify("E[Y] = 6", MODEL, conventions=SCALE).status == "proved"
    assert verify("E[Y] = 2/3", MODEL, conventions=SCALE).status == "refuted"
    assert derive("E[Y]", MODEL, conventions=SCALE).result == 6
    assert evaluate("E[Y]", MODEL, conventions=SCALE) == 6
    notes = Notes("T", conventions=SCALE)
    notes.equation("E[Y] = 6", given=MODEL)
    with pytest.raises(SymbayesError):
        notes.equation("E[Y] = 2/3", given=MODEL)


@pytest.mark.parametrize(
    ("convention", "status"), [("precision", "proved"), ("variance", "refuted")]
)
def test_the_convention_of_the_normal_holds_for_vectors(convention, status):
    model = [r"P \in \mathbb{R}^{d \times d}", "x ~ N(m, P)"]
    assert verify("Cov(x) = P^{-1}", model, conventions={"normal": convention}).status == status


def test_the_usual_convention_and_a_keyword_are_taken():
    assert verify("E[Y] = 2/3", MODEL, conventions={"gamma": "rate"}).holds
    named = [MODEL[0], "Y ~ Gamma(shape = 2, scale = 3)", MODEL[2]]
    assert verify("E[Y] = 6", named).holds
