"""Narrow peaks behind an inner integral, an inner sum or ₁F₁, against plain mpmath."""

import mpmath
import pytest
from mpmath import exp, inf, mpf, quad, sqrt

import symbayes
from symbayes.errors import CannotEvaluate


def agrees(quantity, expected, given=(), digits=4):
    found = symbayes.evaluate(quantity, given=given, digits=digits)
    return abs(found - expected) < abs(expected) * 10.0**-digits


def test_a_far_peak_in_a_sum_of_integrals():
    def term(k):
        slope, level = mpf(4) ** -k, exp(-(mpf(k - 700) ** 2))
        return quad(lambda y: sqrt(slope * y + level), [0, 1])

    expected = sum(map(term, [*range(30), *range(690, 711)]))
    assert agrees(r"\sum_{k=0}^\infty \int_0^1 \sqrt{y 4^{-k} + e^{-(k-700)^2}} dy", expected)


def test_a_narrow_peak_beside_kummers_function():
    def integrand(x):
        return sqrt(1 + 1000 * exp(-(10**8) * (x - 0.37) ** 2)) * mpmath.hyp1f1(1, 2, x)

    expected = quad(integrand, [0, *mpmath.linspace(0.369, 0.371, 21), 1])
    assert agrees(r"\int_0^1 \sqrt{1 + 1000 e^{-10^8 (x-0.37)^2}} {}_1F_1(1; 2; x) dx", expected)


def test_an_inner_sum_whose_limit_varies():
    assert agrees(r"\sum_{k=1}^\infty (\sum_{j=1}^k 1/j)/2^k", 2 * mpmath.log(2), digits=12)


def test_one_count_above_another():
    def mass(k, rate):
        return exp(-rate) * mpf(rate) ** k / mpmath.factorial(k)

    expected = sum(mass(x, 3) * mass(y, 4) for x in range(40) for y in range(x))
    assert agrees("P(X > Y)", expected, ["X ~ Poisson(3)", "Y ~ Poisson(4)"], 12)


def test_a_count_whose_trials_are_a_count():
    expected = sum(sqrt(k) * exp(-1.2) * mpf(1.2) ** k / mpmath.factorial(k) for k in range(30))
    assert agrees("E[sqrt(Y)]", expected, ["N ~ Poisson(4)", "Y | N ~ Binomial(N, 0.3)"])


def test_an_inner_sum_that_is_0_on_a_tail():
    expected = mpmath.gammainc(5, 5, regularized=True)
    assert agrees("P(X + Y < 5)", expected, ["X ~ Poisson(3)", "Y ~ Poisson(2)"])


def test_an_inner_integral_whose_limit_varies():
    expected = quad(lambda y: exp(-y) * mpmath.ncdf(-mpmath.log(y)), [0, 1, inf])
    assert agrees("P(X > Y)", expected, ["X ~ LogNormal(0, 1)", "Y ~ Gamma(1, 1)"])


def test_what_cannot_be_bounded_is_refused():
    with pytest.raises(CannotEvaluate, match="cannot be bounded"):
        symbayes.evaluate(r"\int_0^1 {}_1F_1(x; 2; 1/2) dx", digits=4)


def test_plain_numbers_are_not_refuted_by_what_cannot_be_bounded():
    verdict = symbayes.verify(r"\int_0^1 {}_1F_1(x; 2; 1/2) dx = 2", repair=False)
    assert verdict.status == "undecided"
    assert "cannot be bounded" in verdict.reason
