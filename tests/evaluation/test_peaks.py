"""Far and narrow peaks, poles in a tail, and tiny results. tests/benchmarks/peaks.py runs more."""

import random
from itertools import islice

import pytest
from flint import ctx
from mpmath import mp, mpf

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.verification.evaluation import evaluate
from tests.evaluation.peaks import DIGITS, KINDS


def ask(question):
    quantity, *given = question.split("; ")
    return evaluate(quantity, given, 15)


@pytest.mark.parametrize("kind", KINDS)
@mp.workdps(DIGITS + 12)
def test_the_mode_and_the_mean(kind):
    case = kind(random.Random(kind.__name__))
    for quantity, is_right in islice(case.questions(), 2):
        assert is_right(evaluate(quantity, case.given, DIGITS)), quantity


def count_mean(weight, counts):
    return mp.fsum(n * weight(n) for n in counts) / mp.fsum(map(weight, counts))


SQUARE = "n ~ Poisson(300); y | n ~ N((n - 300)^2, 1); y = 2500"
VALUES = {
    f"E[n | y]; {SQUARE}": lambda: count_mean(
        lambda n: mpf(300) ** n / mp.factorial(n), [250, 350]
    ),
    f"mode(n | y); {SQUARE}": lambda: 350,
    r"\sum_{k=0}^\infty (4^{-k} + e^{-2 (k - 10^6)^2})^{1/2}": lambda: (
        2 + mp.jtheta(3, 0, mp.exp(-1))
    ),
    r"\sum_{k=1}^\infty (1/k - \log(1 + 1/k))": lambda: +mp.euler,
    r"\sum_{k=0}^\infty \binom{1/2}{k} 0.3^k": lambda: mp.sqrt("1.3"),
    r"\int_0^1 \log(1 + 10^{-20} e^{-10^{12} (x - 0.3)^2}) + 10^{-26} dx": lambda: (
        (1 + mp.sqrt(mp.pi)) / 10**26
    ),
    r"mode(x); p(x) \propto \exp(-(x - 5)^4)": lambda: 5,
    r"HDI(x, 0.9); p(x) \propto \exp(-|x - 1|)": lambda: (1 - mp.log(10), 1 + mp.log(10)),
    r"mode(x); p(x) \propto \exp(-x^2 - ((x - 0.1)^2)^{1/4}), -3 < x < 3": lambda: mpf("0.1"),
    r"HDI(x, 2/3); p(x) \propto x^2, -1 < x < 2": lambda: (mp.cbrt(2), 2),
    "mode((m, v)); v ~ InvGamma(2, 7); m | v ~ N(3, v)": lambda: (3, 2),
    r"\sum_{k=0}^\infty \binom{2k}{k} 4^{-k}/(k + 1)": lambda: 2,
    "mode(n | y); n ~ Poisson(21); y | n ~ Binomial(n, 0.3); y = 7": lambda: 21,
    "mode(X + Y); X ~ Poisson(3); Y ~ Poisson(2.5)": lambda: 5,
    r"E[\lfloor X/2 \rfloor]; X ~ Poisson(3)": lambda: (5 + mp.exp(-6)) / 4,
    r"E[\log \Phi(X)]; X ~ N(0, 1)": lambda: -1,
    "pdf(X_1^2, 0.25); X ~ Dirichlet(1, 2, 3)": lambda: mpf(5) / 16,
    r"P(\log X = 0); X ~ Geometric(0.3)": lambda: mpf("0.3"),
    "median(X); X ~ BetaBinomial(1, 2, 1)": lambda: 1,
    r"\sum_{k=5}^{2} k + \prod_{k=5}^{2} k": lambda: 1,
    # Tiny, and truly 0
    r"e^2 - \sum_{k=0}^{300} 2^k/k!": lambda: mp.nsum(lambda k: 2**k / mp.factorial(k), [301, 400]),
    r"\sum_{k=1}^\infty 1/k^{2000} - 1": lambda: mpf(2) ** -2000,
    r"\Gamma(1/2)^2 - \pi": lambda: 0,
    r"\sin(\pi) + \cos(3 \pi/2)": lambda: 0,
    r"E[\sin X]; X ~ N(0, 1)": lambda: 0,
    "E[m | y]; m ~ Student(3, -5, 1); y | m ~ Student(3, m, 1); y = 5": lambda: 0,
}


@pytest.mark.parametrize("question", VALUES)
@mp.workdps(30)
def test_value(question):
    found, expected = ask(question), VALUES[question]()
    pairs = zip(found, expected, strict=True) if type(found) is tuple else [(found, expected)]
    assert all(ours == theirs or abs(ours / theirs - 1) < 1e-14 for ours, theirs in pairs)


REFUSALS = [
    ("E[1/(X - 10^9)]; X ~ Poisson(2)", DoesNotExist, "a denominator is 0"),
    (r"\sum_{k=1}^\infty 1/(k^2 - 250000)", DoesNotExist, "a denominator is 0"),
    (r"\sum_{k=1}^\infty (\sum_{j=1}^k 1/j)/(2^k (k - 900))", DoesNotExist, "a denominator is 0"),
    (r"E[\log(500 - X)]; X ~ Poisson(1)", DoesNotExist, "logarithm"),
    ("mode(m | y); m ~ Student(2, 7, 1); y | m ~ Student(2, m, 1); y = 90", DoesNotExist, "unique"),
    (r"HDI(x, 0.9); p(x) \propto e^{-x^2} + e^{-(x - 40)^2}/2", DoesNotExist, "no interval"),
    (r"\sum_{k=-\infty}^\infty e^{-k^2/10^4} - 100 \sqrt{\pi}", CannotEvaluate, "told from 0"),
]


@pytest.mark.parametrize(("question", "error", "cause"), REFUSALS)
def test_a_refusal_names_its_cause(question, error, cause):
    with pytest.raises(error, match=cause):
        ask(question)


def test_the_callers_precision_in_arb_is_left_alone():
    with ctx.workprec(20):
        assert abs(ask(r"\Gamma(1/2)^2") - mp.pi) < 1e-14
        with pytest.raises(DoesNotExist):
            ask("1/(2 - 2)")
        assert ctx.prec == 20
