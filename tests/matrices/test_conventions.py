"""A convention that the caller states is honoured or refused, and never passed over."""

import pytest

from symbayes import ModelError, Notes, derive, evaluate, verify

MODEL = [r"\mu \in \mathbb{R}^n", "Y ~ Gamma(2, 3)", r"X | Y ~ N(\mu, I/Y)"]
SCALE = {"gamma": "scale"}


@pytest.mark.parametrize(
    "ask",
    [
        lambda: verify("E[Y] = 2/3", MODEL, conventions=SCALE),
        lambda: derive("E[Y]", MODEL, conventions=SCALE),
        lambda: evaluate("E[Y]", MODEL, conventions=SCALE),
        lambda: Notes("T", conventions=SCALE).equation("E[Y] = 2/3", given=MODEL),
    ],
)
def test_an_unusual_convention_is_refused_with_matrices(ask):
    with pytest.raises(ModelError, match="name the parameters"):
        ask()


def test_the_usual_convention_and_a_keyword_are_taken():
    assert verify("E[Y] = 2/3", MODEL, conventions={"gamma": "rate"}).holds
    named = [MODEL[0], "Y ~ Gamma(shape = 2, scale = 3)", MODEL[2]]
    assert verify("E[Y] = 6", named).holds
