"""Events that hold on a narrow set or across a pole, and means that cancel but do not exist."""

import pytest
from mpmath import mp, mpf

from symbayes import numeric
from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.reader import read_givens, read_question

N, U, POISSON = "X ~ N(0, 1)", "X ~ Uniform(0, 1)", "X ~ Poisson(3)"


def from_densities(question):
    quantity, *given = question.split("; ")
    return numeric.value(*read_question(quantity, read_givens(given)), {}, 16)


def width(f, *guesses):
    first, second = (mp.findroot(f, guess) for guess in guesses)
    return second - first


def normal(centre, radius):
    return mp.ncdf(centre + radius) - mp.ncdf(centre - radius)


def poisson(*counts):
    return sum(mp.exp(-3) * mpf(3) ** k / mp.factorial(k) for k in counts)


VALUES = {
    # Narrow intervals
    "P(|X - 0.45| < 0.02); X ~ Beta(30, 20)": lambda: mp.betainc(30, 20, "0.43", "0.47", True),
    "P(|X - 100| < 1); X ~ N(98, 25)": lambda: normal(mpf("0.4"), mpf("0.2")),
    "P(|X - 1| < 0.1); X ~ N(1, 0.0025)": lambda: normal(0, 2),
    "P(|X - 5| < 0.1); X ~ Gamma(5, 1)": lambda: mp.gammainc(5, "4.9", "5.1", True),
    f"P(|X - 0.3| < 1e-40); {U}": lambda: mpf("2e-40"),
    f"E[max(0, 0.01 - |X - 0.3|)]; {U}": lambda: mpf("1e-4"),
    f"P(exp(-(X - 3)^2) > 0.99); {N}": lambda: normal(3, mp.sqrt(-mp.log("0.99"))),
    f"P(X^7 (1 - X)^3 > 0.00222); {U}": lambda: width(
        lambda x: x**7 * (1 - x) ** 3 - mpf("0.00222"), 0.69, 0.71
    ),
    f"P(X log(X) < -0.3678); {U}": lambda: width(
        lambda x: x * mp.log(x) + mpf("0.3678"), 0.36, 0.375
    ),
    f"P(sqrt(X) - X > 0.2499); {U}": lambda: mpf("0.02"),
    r"P(\Gamma(X) < 0.886); X ~ Uniform(1, 2)": lambda: width(
        lambda x: mp.gamma(x) - mpf("0.886"), 1.43, 1.5
    ),
    "P(cos(X) > 0.999); X ~ Uniform(0, 20 pi)": lambda: mp.acos("0.999") / mp.pi,
    # Three close roots, and a triple one
    f"P(X^3 - 0.93 X^2 + 0.2882 X > 0.02976); {U}": lambda: mpf("0.69"),
    f"P(X^3 - 0.9 X^2 + 0.27 X > 0.027); {U}": lambda: mpf("0.7"),
    # Poles and jumps
    f"P(1/X > 0); {N}": lambda: 0.5,
    f"P(1/X > 2); {N}": lambda: mp.ncdf(0.5) - 0.5,
    f"P(1/(X - 0.5) > 4); {U}": lambda: 0.25,
    "P(tan(X) > 1); X ~ Uniform(0, 3)": lambda: mp.pi / 12,
    "median(1/X); X ~ N(1, 1)": lambda: mp.findroot(
        lambda m: mp.ncdf(1 / m - 1) - mp.ncdf(-1) - 0.5, 0.7
    ),
    f"quantile(X - I(X > 0.5), 0.25); {U}": lambda: -0.25,
    f"median(|X|); {N}": lambda: mp.sqrt(2) * mp.erfinv(0.5),
    f"pdf((X - 0.3)^2, 0.0001); {U}": lambda: 100,
    # Two variables
    f"P(|X - Y| < 0.01); {U}; Y ~ Uniform(0, 1)": lambda: mpf("0.0199"),
    f"P(|X - Y| < 0.1); {N}; Y ~ N(0, 1)": lambda: mp.erf("0.05"),
    "P(|X - Y| < 1/2); X ~ Beta(2, 1); Y ~ Beta(2, 1)": lambda: mpf(41) / 48,
    # Counts
    f"P(|X - 50| < 1); {POISSON}": lambda: poisson(50),
    f"P((X - 500)^2 <= 1); {POISSON}": lambda: poisson(499, 500, 501),
    f"E[I(X = 500)]; {POISSON}": lambda: poisson(500),
    f"P(1/(X - 2.5) < 0); {POISSON}": lambda: poisson(0, 1, 2),
    # A mean that exists though the variance does not
    "E[X]; X | Y ~ N(0, Y); Y ~ InvGamma(0.75, 1)": lambda: 0,
}


@pytest.mark.parametrize("question", VALUES)
def test_value(question):
    found = from_densities(question)
    with mp.workdps(40):
        expected = VALUES[question]()
        assert found == expected or abs(found / expected - 1) < 1e-15


@pytest.mark.parametrize(
    "question",
    [
        "E[X]; X | Y ~ N(0, Y); Y ~ InvGamma(1/2, 1/2)",
        "E[X^3]; X | Y ~ N(0, Y); Y ~ InvGamma(3/2, 1)",
        "E[X]; X | Y ~ Uniform(-Y, Y); Y ~ InvGamma(1, 1)",
        f"E[X/Y]; {N}; Y ~ N(0, 1)",
        f"Cov(X, Z); {N}; Z | Y ~ N(0, Y); Y ~ InvGamma(1/2, 1/2)",
    ],
)
def test_a_mean_that_cancels_has_to_converge_absolutely(question):
    with pytest.raises(DoesNotExist, match="does not exist"):
        from_densities(question)


def test_terms_that_diverge_and_cancel_are_not_called_divergent():
    with pytest.raises(CannotEvaluate, match="cannot be told from 0"):
        from_densities("E[X - Y]; X | Y ~ N(Y + 2, 1); Y ~ Student(1, 0, 1)")


@pytest.mark.parametrize("question", [f"P(sin(X) > 0.999); {N}", f"P(X sin(X) > 1); {N}"])
def test_roots_that_cannot_all_be_found_are_refused(question):
    with pytest.raises(CannotEvaluate, match="a condition changes"):
        from_densities(question)
