import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
import sympy
from mpmath import mp, mpf

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError, TooLarge
from symbayes.verification.evaluation import decimal, evaluate

BETA = "X ~ Beta(2, 3)"
LOGIT = "t ~ N(0, 1); y | t ~ Binomial(10, 1/(1 + exp(-t))); y = 7"


def ask(question, digits=30):
    quantity, *given = question.split("; ")
    return evaluate(quantity, given, digits)


def posterior_mean(density, *places):
    with mp.workdps(34):
        return mp.quad(lambda t: t * density(t), places) / mp.quad(density, places)


def logit_density(t):
    return mp.exp(7 * t - t * t / 2) / (1 + mp.exp(t)) ** 10


# Each reference is a function, so that it is computed at the precision of the test.
VALUES = {
    # The edges of a support
    "pdf(X, 0); X ~ Beta(1, 7)": lambda: 7,
    "pdf(X, 1); X ~ Beta(3, 0.4)": lambda: mp.inf,
    f"pdf(X, 1.5); {BETA}": lambda: 0,
    f"log(pdf(X, 0)); {BETA}": lambda: -mp.inf,
    "pdf(X, 0); X ~ Gamma(1, 3)": lambda: 3,
    "pdf(X, 0); X ~ InvGamma(1, 3)": lambda: 0,
    "pdf(X, (0, 1/4, 3/4)); X ~ Dirichlet(1, 2, 2)": lambda: mpf(9) / 2,
    "pdf(X, (0.2, 0.2, 0.2)); X ~ Dirichlet(1, 2, 2)": lambda: 0,
    "P(X = 2.5); X ~ Poisson(3)": lambda: 0,
    f"P(X <= 2); {BETA}": lambda: 1,
    "quantile(X, 1); X ~ N(0, 1)": lambda: mp.inf,
    "mode(X); X ~ Beta(1, 3)": lambda: 0,
    "mode(X); X ~ Dirichlet(1, 2, 3)": lambda: (0, mpf(1) / 3, mpf(2) / 3),
    # Far tails
    "P(X > 0.9); X ~ Beta(1, 2000.5)": lambda: mpf(10) ** -2000.5,
    "1 - P(X <= 0.9); X ~ Beta(1, 200000.5)": lambda: mpf(10) ** -200000.5,
    "log(P(X <= 0.9)); X ~ Beta(1, 200000.5)": lambda: -(mpf(10) ** -200000.5),
    "P(X > 1e5); X ~ N(0, 1)": lambda: mp.ncdf(-(10**5)),
    "P(X < 1e5000); X ~ InvGamma(1e-6, 1)": lambda: mp.gammainc("1e-6", "1e-5000", mp.inf, True),
    "quantile(X, 0.3); X ~ Beta(1e-8, 1)": lambda: mpf("0.3") ** 10**8,
    "1 - quantile(X, 0.99); X ~ Beta(1, 0.01)": lambda: mpf(10) ** -200,
    "quantile(X, 1 - 1e-1200); X ~ Exponential(2)": lambda: 600 * mp.log(10),
    "P(X > 0); X ~ BetaBinomial(1000000, 1e-80, 1e-80)": lambda: 0.5,
    "P(X < 1000000) + P(X >= 0); X ~ BetaBinomial(1000000, 1e-80, 1e-80)": lambda: 1.5,
    # Cancellation, and true zeros
    "E[(X - 1/2)^4]; X ~ Beta(1e20, 1e20)": lambda: (
        3 / mpf(16 * (2 * 10**20 + 1) * (2 * 10**20 + 3))
    ),
    "H(X); X ~ Beta(1, 1e20)": lambda: 1 - mp.log(10**20) - mpf(10) ** -20,
    "skewness(X); X ~ Beta(2.5, 2.5)": lambda: 0,
    "median(X); X ~ N(0, 1)": lambda: 0,
    # Quantiles and intervals
    "median(X); X ~ Beta(1e20, 1e20)": lambda: 0.5,
    "median(X); X ~ BetaBinomial(9, 2, 2)": lambda: 4,
    "median(X); X ~ Poisson(1e15)": lambda: 10**15,
    "median(X + Y); X ~ Poisson(3); Y ~ Poisson(4)": lambda: 7,
    "median(X^2); X ~ N(0, 1)": lambda: 2 * mp.erfinv(0.5) ** 2,
    "quantile(X - Y, 0.125); X ~ Beta(1, 1); Y ~ Beta(1, 1)": lambda: -0.5,
    "quantile(1/X, 0.75); X ~ Beta(2, 1)": lambda: 2,
    "interval(X, 0.5); X ~ Beta(2, 1)": lambda: (0.5, mp.sqrt(0.75)),
    "HDI(X, 0.75); X ~ Beta(2, 1)": lambda: (0.5, 1),
    "HDI(X, 11/16); X ~ Beta(2, 2)": lambda: (0.25, 0.75),
    # Comparisons
    "P(X > Y); X ~ Beta(2.5, 1); Y ~ Beta(1.5, 1)": lambda: mpf(5) / 8,
    f"P(X > Y); {BETA}; Y ~ Beta(1e20, 1e20)": lambda: mp.mpf(5) / 16 + 3 / mpf(16 * 10**20),
    "P(X > Y, X > Z); X ~ Beta(2, 1); Y ~ Beta(3, 1); Z ~ Beta(5, 1)": lambda: mpf(1) / 5,
    "P(X_1 > X_2); X ~ Dirichlet(4, 2, 3)": lambda: mpf(13) / 16,
    # Posteriors
    "E[n | y]; n ~ Poisson(20); y | n ~ Binomial(n, 0.3); y = 7": lambda: 21,
    f"E[t | y]; {LOGIT}": lambda: posterior_mean(logit_density, -14, -3, 0, 3, 14),
    "E[t | y]; t ~ N(0, 10^4); y | t ~ Binomial(10, e^t/(1 + e^t)); y = 7": lambda: posterior_mean(
        lambda t: logit_density(t) * mp.exp(t * t * mpf("0.49995")), -30, -3, 0, 3, 30
    ),
    f"mode(t | y); {LOGIT}": lambda: mp.findroot(lambda t: 7 - t - 10 / (1 + mp.exp(-t)), 0),
    f"E[X | y]; {BETA}; y | X ~ Poisson(20 X); y = 7": lambda: posterior_mean(
        lambda x: x**8 * (1 - x) ** 2 * mp.exp(-20 * x), 0, 1
    ),
    "E[t | y]; t ~ Uniform(0, 2 pi); y | t ~ N(cos(t), 1e-8); y = 0.5": lambda: +mp.pi,
    r"E[t | y]; p(t) \propto 1/(t (1 - t)); y | t ~ Binomial(10, t); y = 3": lambda: mpf("0.3"),
    "median(X); f_X(x) = 1.25 x^{1.5} (1 - x^{2.5})^{-0.5}, 0 < x < 1": lambda: 0.75 ** mpf("0.4"),
    # Equations, and plain arithmetic
    "(a, b); X ~ Beta(a, b); E[X] = 0.25; Var(X) = 0.0375": lambda: (1, 3),
    "10^{10^{10}}": lambda: mpf(10) ** 10**10,
    r"\Gamma(10^9)": lambda: mp.gamma(10**9),
}


@pytest.mark.parametrize("question", VALUES)
def test_value(question):
    found = ask(question, 20)
    with mp.workdps(60):
        expected = VALUES[question]()
        pairs = zip(found, expected, strict=True) if type(found) is tuple else [(found, expected)]
        for ours, theirs in pairs:
            assert ours == theirs or abs(ours / theirs - 1) < 1e-20


REFUSALS = [
    ("E[1/X]; X ~ Beta(1, 3)", DoesNotExist, "mean does not exist"),
    ("Var(X); X ~ InvGamma(2, 1)", DoesNotExist, "variance does not exist"),
    ("E[X]; X ~ Student(1, 0, 1)", DoesNotExist, "diverges"),
    ("E[exp(3 X)]; X ~ Geometric(0.5)", DoesNotExist, "the sum diverges"),
    ("mode(X); X ~ Beta(0.9, 4)", DoesNotExist, "unbounded at 0"),
    ("mode(X); X ~ Dirichlet(3, 0.5, 2)", DoesNotExist, "unbounded where entry 2"),
    ("mode(X); X ~ Uniform(2, 5)", DoesNotExist, "not unique: the density is constant"),
    ("mode(X); X ~ Poisson(5e9)", DoesNotExist, "not unique.* 4999999999 and at 5000000000"),
    ("HDI(X, 0.9); X ~ Beta(0.5, 0.7)", DoesNotExist, "U-shaped"),
    ("pdf(X, (0, 0, 1)); X ~ Dirichlet(0.3, 4, 2)", DoesNotExist, "depends on the path"),
    (r"E[t | y]; p(t) \propto 1/t; y | t ~ Binomial(5, t); y = 0", DoesNotExist, "improper"),
    ("E[X]; X ~ Beta(0, 3)", ModelError, "positive"),
    ("E[X]; X ~ Beta(a, 3)", ModelError, "no value is given for a"),
    (f"E[X | y]; {BETA}; y | X ~ Binomial(10, X); y = 11", ModelError, "y = 11"),
    (f"quantile(X, 1.2); {BETA}", ModelError, "between 0 and 1"),
    ("pdf(X, (0.2, 0.8)); X ~ Dirichlet(1, 2, 3)", ModelError, "3 entries"),
    ("E[floor(X)]; X ~ Exponential(1)", CannotEvaluate, "jumps"),
    ("10^{10^{10^{10}}}", CannotEvaluate, "too large"),
]


@pytest.mark.parametrize(("question", "error", "cause"), REFUSALS)
def test_a_refusal_names_its_cause(question, error, cause):
    with pytest.raises(error, match=cause):
        ask(question)


def test_a_thousand_digits_and_no_more():
    found = ask("median(X); X ~ Beta(2.5, 1)", 1000)
    with mp.workdps(1020):
        assert abs(found - 2 ** mpf("-0.4")) < mpf(10) ** -1000
    with pytest.raises(TooLarge):
        ask("1", 1001)


def test_many_categories():
    given = f"X ~ Dirichlet({', '.join(['1'] * 500)})"
    assert decimal(ask(f"E[X]; {given}")[-1], 30) == "0.002"
    with mp.workdps(40):
        assert abs(ask(f"H(X); {given}") + mp.loggamma(500)) < 1e-27


def test_a_sympy_expression():
    assert evaluate(sympy.Symbol("a") ** 2, ["a = 1.5"]) == 2.25


def test_the_callers_precision_is_neither_used_nor_changed():
    with mp.workdps(5):
        found = ask("E[X]; X ~ Beta(1, 2)", 40)
        assert mp.dps == 5
    assert decimal(found, 40) == "0." + "3" * 40


def test_threads_do_not_interfere():
    jobs = [
        (f"{quantity}; X ~ Beta(2.3, 4.1)", digits)
        for quantity in ("P(X < 0.3)", "median(X)", "E[erf(X)]", "H(X)")
        for digits in (8, 45)
    ]
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(4) as pool:
            together = list(pool.map(lambda job: ask(*job), jobs))
    finally:
        sys.setswitchinterval(interval)
    assert together == [ask(*job) for job in jobs]


@pytest.mark.parametrize(
    ("arguments", "output"),
    [
        (["P(X <= 0.5)", "--given", BETA], "0.6875"),
        (["E[X]", "--given", "X ~ Dir(1, 2)", "--digits", "5"], "(0.33333, 0.66667)"),
        (["P(X > 0.9)", "--given", "X ~ Beta(1, 2000)"], "1e-2000"),
        (["100^3", "--digits", "3"], "1e6"),
    ],
)
def test_the_command_prints_the_digits_asked_for(cli, arguments, output):
    result = cli("evaluate", *arguments)
    assert (result.exit_code, result.stdout) == (0, output + "\n")


def test_the_command_refuses_in_one_line(cli):
    result = cli("evaluate", "mode(X)", "--given", "X ~ Beta(1, 1)")
    assert (result.exit_code, result.stdout) == (2, "")
    assert result.stderr == "error: the mode is not unique: the density is constant\n"


def test_the_numeric_side_loads_nothing_symbolic():
    script = "import sys, symbayes.numeric; print(*sys.modules)"
    run = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True)
    symbolic = {"sympy", "symbayes.kernel", "symbayes.derivation"}
    assert symbolic.isdisjoint(run.stdout.split())
