"""Integrals, sums, limits and derivatives, where mpmath's own routines go wrong."""

from fractions import Fraction

import pytest
from mpmath import mp, mpf

from symbayes import budget, numeric
from symbayes.errors import CannotEvaluate, OutOfTime
from symbayes.model import functions as f
from symbayes.model.families import BETA
from symbayes.model.model import Model
from symbayes.model.quantities import stat
from symbayes.model.terms import ONE, ZERO, Integral, Prod, SimplexIntegral, symbols, term
from symbayes.model.variables import Variable
from symbayes.reader import read_givens, read_question

x, k, a, b = symbols("x k a b")


def value(text, *given, digits=25):
    return numeric.value(*read_question(text, read_givens(given)), {}, digits)


def agrees(found, expected, digits):
    return abs(found - expected) <= abs(expected) * mpf(10) ** -digits


@pytest.mark.parametrize(
    "shapes", ["2 3", "0.5 0.5", "0.01 0.01", "1e-6 2", "1e3 1e3", "1e6 1e6", "1e9 3", "1e120 0.5"]
)
def test_eulers_integral_and_the_beta_function(shapes):
    point = dict(zip((a, b), map(Fraction, shapes.split()), strict=True))
    integral = Integral(x ** (a - 1) * (1 - x) ** (b - 1), x, ZERO, ONE)
    found = [numeric.value(side, Model(), point, 50) for side in (integral, f.beta(a, b))]
    with mp.workdps(400):
        expected = mp.beta(*map(mpf, shapes.split()))
        assert all(agrees(one, expected, 50) for one in found)


def test_the_simplex_against_a_rule_in_two_dimensions():
    body = x[1] ** 2 * x[2] / (1 + x[1] + 2 * x[1] + 3 * x[2])
    with mp.workdps(15):
        expected = mp.quad(
            lambda u, v: u**2 * (1 - u) ** 2 * v / (1 + 3 * u + 3 * (1 - u) * v), [0, 1], [0, 1],
            method="gauss-legendre",
        )  # fmt: skip
    found = numeric.value(SimplexIntegral(body, x, term(3)), Model(), {}, 12)
    assert agrees(found, expected, 12)


def test_the_simplex_with_singular_edges():
    integral = SimplexIntegral(Prod(x[k] ** Fraction(-1, 2), k, ONE, term(6)), x, term(6))
    with mp.workdps(60):
        assert agrees(numeric.value(integral, Model()), mp.pi**3 / 2, 50)


def test_cancellation_is_not_mistaken_for_zero():
    shape, other = 63 * 10**12, 30
    total = shape + other
    expected = 6 * (Fraction((shape - other) ** 2 * (total + 1), shape * other * (total + 2)) - 1)
    found = numeric.value(stat("excess_kurtosis", x), Model((Variable(x, BETA(shape, other)),)))
    with mp.workdps(60):
        assert agrees(found, mpf(expected.numerator) / expected.denominator / (total + 3), 50)


VALUES = {
    r"\int_0^1 |x - 0.3| dx": lambda: mpf("0.29"),
    r"\int_1^0 \log x dx": lambda: 1,
    r"\int_{-\infty}^\infty \exp(-10^{12} (x - 500)^2) dx": lambda: mp.sqrt(mp.pi) / 10**6,
    r"\int_0^\infty e^{-x} \sin x dx": lambda: 0.5,
    r"\int_0^\infty (1 + x)^{-1.001} dx": lambda: 1000,
    r"\int_0^1 (1 - x^{2.5})^{-0.7} dx": lambda: mp.beta("0.4", "0.3") / 2.5,
    r"\int_0^1 \int_0^x x y dy dx": lambda: 0.125,
    r"\int_0^\infty \int_0^1 s^2 \exp(-s/x) dx ds": lambda: 0.5,
    r"\sum_{k=1}^\infty 1/k^2": lambda: mp.pi**2 / 6,
    r"\sum_{k=1}^\infty (-1)^k/k": lambda: -mp.log(2),
    r"\sum_{k=0}^\infty 1000^k/k!": lambda: mp.exp(1000),
    r"\sum_{k=1}^{10^9} 1/k": lambda: mp.harmonic(10**9),
    r"\lim_{n \to \infty} (1 + 2/n)^n": lambda: mp.exp(2),
    r"\lim_{x \to 0} \sin(3 x)/x": lambda: 3,
    r"e^{10^{-60}} - 1": lambda: mp.expm1("1e-60"),
}


@pytest.mark.parametrize("text", VALUES)
def test_value(text):
    with mp.workdps(40):
        assert agrees(value(text), VALUES[text](), 25)


@pytest.mark.parametrize(
    "text",
    [
        r"\int_0^1 1/x dx",
        r"\int_{-1}^1 1/x^2 dx",
        r"\int_1^\infty x^{-0.999} dx",
        r"\sum_{k=1}^\infty 1/k",
        r"\sum_{k=0}^\infty k! (-0.1)^k",
        r"\sum_{k=0}^\infty k! \pi^{-40 k}",
    ],
)
def test_divergence(text):
    with pytest.raises(numeric.Diverges):
        value(text)


@pytest.mark.parametrize("text", ["1/(2 - 2)", r"\Gamma(-2)", r"\sqrt{-2}", r"\log(0)"])
def test_no_value(text):
    with pytest.raises(numeric.Undefined):
        value(text)


def test_a_limit_varies_the_parameters_of_the_model():
    assert agrees(value(r"\lim_{a \to \infty} E[X]", "X ~ Beta(a, 3)", digits=10), 1, 10)


def test_an_index_that_is_also_a_parameter_is_refused():
    with pytest.raises(CannotEvaluate, match="both an index and a parameter"):
        value(r"\sum_{n=1}^3 E[X]", "X ~ Binomial(n, 0.5)")


def test_exact_gives_rationals_only():
    assert numeric.exact(f.beta(2, 3) + f.sqrt(Fraction(9, 4))) == Fraction(19, 12)
    assert [numeric.exact(t) for t in (f.sqrt(2), a + 1, ONE / 0)] == [None] * 3


def test_a_spent_budget_stops_the_work():
    with budget.limit(0), pytest.raises(OutOfTime):
        value(r"\int_0^1 \sin x dx")
