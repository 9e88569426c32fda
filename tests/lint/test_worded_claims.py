"""Formulas that are claims by the words around them, or by the names of their symbols."""

import pytest

from tests.lint.slips import alarms, assert_found, findings

COIN = r"Let $y \mid p \sim Bin(n, p)$ and $p \sim Beta(a, b)$." + "\n\n"
COUNTS = (
    r"Let $y_i \sim Pois(\lambda)$, $i = 1, \dots, n$, and $\lambda \sim Gamma(a, b)$." + "\n\n"
)
STATED = r"$$p(q \mid D) \propto q^{h + a - 1} (1 - q)^{m + b - 1}$$" + "\n\n"


@pytest.mark.parametrize(
    "text",
    [
        STATED + r"$$E[q \mid D] = \frac{h + a}{h + m + a @+@-@ b}$$",
        STATED + r"$$\hat q_{MAP} = \frac{h + a - 1}{h + m + a + b - @2@1@}$$",
        STATED + r"This is a $Beta(h + a, m + b@@ - 1@)$ distribution.",
        r"We take $q \sim Beta(2, 8)$, with mean $@0.2@0.25@$.",
        r"Let $X \sim Gamma(a, b)$, where $b$ is the rate. It has variance $a/b@^2@@$.",
        COUNTS + r"The likelihood is $$L(\lambda) \propto \lambda^{\sum_i y_i} e^{-@n@@\lambda}$$",
        COUNTS + r"$$a_n = a + \sum_{i=1}^n y_i$$" + "\n\n" + r"$$b_n = b @+@-@ n$$",
        r"Let $y \mid p \sim Bin(n, p)$. Jeffreys' prior is "
        r"$$\pi(p) \propto p^{-1/2} (1 - p)^{@-@@1/2}$$",
        "| Distribution | Density |\n|---|---|\n"
        r"| Poisson | $e^{@-@@\lambda} \lambda^k / k!$ |",
    ],
)
def test_a_slip_in_what_the_words_claim_is_refuted(text):
    assert_found(text)


def test_what_holds_under_an_unchecked_posterior_is_only_given():
    page = STATED + r"$$E[q \mid D] = \frac{h + a}{h + m + a + b}$$"
    assert findings(page)[-1].status == "given"


@pytest.mark.parametrize(
    "text",
    [
        STATED + r"Before any data, $$E[q] = \frac{a}{a + b}$$",
        COUNTS + r"The negative log likelihood is $$\ell(\lambda) = n\lambda - "
        r"\sum_i y_i \log\lambda + \text{const}$$",
        COIN + r"If we also discount the prior, $a' = a/2 + y$ and $b' = b/2 + n - y$.",
    ],
)
def test_a_formula_about_something_else_raises_no_alarm(text):
    assert alarms(text) == []
