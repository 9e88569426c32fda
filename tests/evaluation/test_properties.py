"""Seeded comparisons on random models: of the two sides with each other, and with SciPy."""

import random
from fractions import Fraction
from itertools import islice

import pytest
from scipy import stats

from symbayes import numeric
from symbayes.derivation.closed_forms import closed_form
from symbayes.errors import DoesNotExist
from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.model import Model
from symbayes.model.quantities import At, Chance, Prob, mean, prob, stat
from symbayes.model.substitution import vector
from symbayes.model.terms import equals, symbols, term
from symbayes.model.variables import Variable
from symbayes.verification.evaluation import evaluate_term

X, y, a, b, c, n, j, K, alpha = symbols("X y a b c n j K alpha")

# Each model is a prior, its conjugate likelihoods, and functions of X whose means are known.
UNIT = [X, X**2, X**c, 1 - X, X / (1 - X), 1 / X, f.log(X), f.log(1 - X), X * f.log(X)]
POSITIVE = [X, X**2, X**c, 1 / X, f.sqrt(X), f.log(X)]
MODELS = [
    (
        families.BETA(a, b),
        [families.BINOMIAL(n, X), families.GEOMETRIC(X), families.NEGATIVE_BINOMIAL(n, X)],
        UNIT,
    ),
    (families.GAMMA(a, b), [families.POISSON(X), families.EXPONENTIAL(X)], POSITIVE),
    (families.GAMMA_SCALE(a, b), [families.NORMAL_PRECISION(n, X)], POSITIVE),
    (families.INVERSE_GAMMA(a, b), [families.NORMAL(n, X)], POSITIVE),
    (families.NORMAL(a, b), [families.NORMAL(X, n)], [X, X**2, X**3, f.exp(c * X)]),
    (
        families.DIRICHLET(vector(alpha, K)),
        [families.MULTINOMIAL(n, vector(X, K))],
        [X[j], X[j] ** 2, f.log(X[j]), 1 / X[j]],
    ),
]


@pytest.mark.parametrize("seed", range(48))
def test_a_closed_form_agrees_with_the_densities(seed):
    rng = random.Random(seed)
    prior, likelihoods, bodies = MODELS[seed % len(MODELS)]
    model = Model((Variable(X, prior), Variable(y, rng.choice(likelihoods))))
    given = rng.choice([(), (y,)])
    body = rng.choice(bodies)
    quantity = rng.choice(
        [
            mean(body, *given),
            mean(rng.randint(2, 9) * body - rng.choice(bodies), *given),
            stat("var", rng.choice(bodies[:2]), given=given),
            stat("entropy", X, given=given),
            stat("mode", X, given=given),
            prob(y),
        ]
    )
    closed = closed_form(quantity, model)
    claim, model = equals(quantity, closed.term), model.assuming(*closed.conditions)
    for kind in ("generic", "extreme"):
        (point,) = islice(numeric.points([claim], model, seed, kind), 1)
        assert numeric.compare(claim, model, point, 25).holds, point


def shape(rng):
    return Fraction(rng.randint(3, 200), 11)


def chance(rng):
    return Fraction(rng.randint(5, 92), 97)


def trials(rng):
    return rng.randint(3, 40)


SCIPY = {
    "beta": (families.BETA, (shape, shape), stats.beta),
    "gamma": (families.GAMMA, (shape, shape), lambda a, b: stats.gamma(a, scale=1 / b)),
    "invgamma": (families.INVERSE_GAMMA, (shape, shape), lambda a, b: stats.invgamma(a, scale=b)),
    "expon": (families.EXPONENTIAL, (shape,), lambda rate: stats.expon(scale=1 / rate)),
    "norm": (families.NORMAL, (shape, shape), lambda m, v: stats.norm(m, v**0.5)),
    "t": (families.STUDENT, (trials, shape, shape), lambda n, m, v: stats.t(n, m, v**0.5)),
    "uniform": (families.UNIFORM, (chance, trials), lambda a, b: stats.uniform(a, b - a)),
    "bernoulli": (families.BERNOULLI, (chance,), stats.bernoulli),
    "binom": (families.BINOMIAL, (trials, chance), stats.binom),
    "poisson": (families.POISSON, (shape,), stats.poisson),
    "geom": (families.GEOMETRIC, (chance,), stats.geom),
    "nbinom": (families.NEGATIVE_BINOMIAL, (shape, chance), stats.nbinom),
    "betabinom": (families.BETA_BINOMIAL, (trials, shape, shape), stats.betabinom),
}


@pytest.mark.parametrize("name", SCIPY)
def test_ordinary_values_agree_with_scipy(name):
    rng = random.Random(name)
    family, draws, theirs = SCIPY[name]
    args = [draw(rng) for draw in draws]
    model = Model((Variable(X, family(*args)),))
    law = theirs(*[x if isinstance(x, int) else float(x) for x in args])
    p = chance(rng)
    x = Fraction(f"{law.ppf(float(p)):.4g}")
    moments = ("mean", "var", "skewness", "excess_kurtosis")
    expected = {
        **{stat(s, X): value for s, value in zip(moments, law.stats("mvsk"), strict=True)},
        Prob((At(X, term(x)),)): (law.pmf if hasattr(law, "pmf") else law.pdf)(float(x)),
        Chance((x >= X,)): law.cdf(float(x)),
        Chance((x < X,)): law.sf(float(x)),
        stat("entropy", X): law.entropy(),
        stat("quantile", X, p): law.ppf(float(p)),
    }
    for quantity, value in expected.items():
        try:
            ours = float(evaluate_term(quantity, model, 12))
        except DoesNotExist:
            assert not abs(value) < float("inf"), quantity
        else:
            assert ours == pytest.approx(value, rel=1e-8, abs=1e-12), quantity
