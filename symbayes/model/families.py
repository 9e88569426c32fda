"""The named families. Where a name has several conventions, the default comes first."""

from dataclasses import replace

from symbayes.model import functions as f
from symbayes.model.family import Family
from symbayes.model.substitution import substitute, vector
from symbayes.model.supports import (
    NATURAL,
    POSITIVE,
    REAL,
    UNIT,
    Counts,
    Integers,
    Interval,
    Simplex,
)
from symbayes.model.terms import INF, ONE, PI, ZERO, Each, Prod, Sum, Term, Whole, symbols

x, a, b, n, p, r, k, K = symbols("x a b n p r k K")
alpha, theta, rate, mu, v, nu = symbols("alpha theta lambda mu v nu")

_TRIALS = (Whole(n), n >= 0)
_CHANCE = (p > 0, p < 1)
_CATEGORIES = (Whole(K), K >= 2)
_CONCENTRATIONS = (*_CATEGORIES, Each(alpha[k] > 0, k, K))
_WEIGHT = Sum(alpha[k], k, ONE, K)
_CHANCES = (*_CATEGORIES, *Simplex(K).contains(theta))


def _variant(family: Family, convention: str, density: Term) -> Family:
    return replace(family, convention=convention, density=density)


BETA = Family(
    "Beta", (a, b), x,
    1 / f.beta(a, b) * x ** (a - 1) * (1 - x) ** (b - 1),
    UNIT, (a > 0, b > 0),
    aliases=("Beta", "Bet", "Be"),
)  # fmt: skip

DIRICHLET = Family(
    "Dir", (alpha,), x,
    1 / f.vector_beta(vector(alpha, K, brief=True)) * Prod(x[k] ** (alpha[k] - 1), k, ONE, K),
    Simplex(K), _CONCENTRATIONS, size=K,
    aliases=("Dirichlet", "Diri", "Dirich"),
)  # fmt: skip

BERNOULLI = Family(
    "Bernoulli", (p,), x,
    p**x * (1 - p) ** (1 - x),
    Integers(ZERO, ONE), _CHANCE,
    aliases=("Bernoulli", "Bern", "Ber"),
)  # fmt: skip

BINOMIAL = Family(
    "Bin", (n, p), x,
    f.binomial(n, x) * p**x * (1 - p) ** (n - x),
    Integers(ZERO, n), _TRIALS + _CHANCE,
    aliases=("Binomial", "Binom", "Bi"),
)  # fmt: skip

CATEGORICAL = Family(
    "Cat", (theta,), x,
    theta[x],
    Integers(ONE, K), _CHANCES, size=K,
    aliases=("Categorical", "Discrete", "Multinoulli"),
)  # fmt: skip

MULTINOMIAL = Family(
    "Mult", (n, theta), x,
    f.multinomial(n, vector(x, K)) * Prod(theta[k] ** x[k], k, ONE, K),
    Counts(K, n), _TRIALS + _CHANCES, size=K,
    aliases=("Multinomial", "Multi", "Multinom", "Multin", "Mu"),
)  # fmt: skip

UNIFORM = Family(
    "Uniform", (a, b), x,
    1 / (b - a),
    Interval(a, b), (b > a,),
    aliases=("Uniform", "Unif", "U"),
)  # fmt: skip

GAMMA = Family(
    "Gamma", (a, b), x,
    b**a / f.gamma(a) * x ** (a - 1) * f.exp(-(b * x)),
    POSITIVE, (a > 0, b > 0),
    convention="rate", aliases=("Gamma", "Gam", "Ga"),
)  # fmt: skip
GAMMA_SCALE = _variant(GAMMA, "scale", 1 / (f.gamma(a) * b**a) * x ** (a - 1) * f.exp(-(x / b)))

EXPONENTIAL = Family(
    "Exponential", (rate,), x,
    rate * f.exp(-(rate * x)),
    POSITIVE, (rate > 0,),
    convention="rate", aliases=("Exponential", "Exp", "Expo", "Expon"),
)  # fmt: skip
EXPONENTIAL_SCALE = _variant(EXPONENTIAL, "scale", 1 / rate * f.exp(-(x / rate)))

POISSON = Family(
    "Poisson", (rate,), x,
    rate**x * f.exp(-rate) / f.factorial(x),
    NATURAL, (rate > 0,),
    aliases=("Poisson", "Poiss", "Pois", "Poi", "Po"),
)  # fmt: skip

GEOMETRIC = Family(
    "Geometric", (p,), x,
    p * (1 - p) ** (x - 1),
    Integers(ONE, INF), _CHANCE,
    convention="trials", aliases=("Geometric", "Geom", "Geo"),
)  # fmt: skip
GEOMETRIC_FAILURES = replace(_variant(GEOMETRIC, "failures", p * (1 - p) ** x), support=NATURAL)

NEGATIVE_BINOMIAL = Family(
    "NegBin", (r, p), x,
    f.binomial(x + r - 1, x) * p**r * (1 - p) ** x,
    NATURAL, (r > 0, *_CHANCE),
    convention="failures", aliases=("Negative binomial", "NegBinomial", "NegBinom", "NBin", "NB"),
)  # fmt: skip
NEGATIVE_BINOMIAL_SUCCESSES = _variant(
    NEGATIVE_BINOMIAL, "successes", f.binomial(x + r - 1, x) * p**x * (1 - p) ** r
)
NEGATIVE_BINOMIAL_TRIALS = replace(
    _variant(NEGATIVE_BINOMIAL, "trials", f.binomial(x - 1, r - 1) * p**r * (1 - p) ** (x - r)),
    support=Integers(r, INF),
    domain=(Whole(r), r >= 1, *_CHANCE),
)

NORMAL = Family(
    "N", (mu, v), x,
    1 / f.sqrt(2 * PI * v) * f.exp(-((x - mu) ** 2 / (2 * v))),
    REAL, (v > 0,),
    convention="variance", aliases=("Normal", "Gaussian", "Norm"),
)  # fmt: skip
NORMAL_PRECISION = _variant(
    NORMAL, "precision", f.sqrt(v / (2 * PI)) * f.exp(-(v / 2 * (x - mu) ** 2))
)
NORMAL_SD = _variant(NORMAL, "standard deviation", substitute(NORMAL.density, {v: v**2}))

INVERSE_GAMMA = Family(
    "InvGamma", (a, b), x,
    b**a / f.gamma(a) * x ** (-a - 1) * f.exp(-(b / x)),
    POSITIVE, (a > 0, b > 0),
    aliases=("Inverse gamma", "InvGam", "IGamma", "IG"),
)  # fmt: skip

STUDENT = Family(
    "Student", (nu, mu, v), x,
    f.gamma((nu + 1) / 2) / (f.gamma(nu / 2) * f.sqrt(nu * PI * v))
    * (1 + (x - mu) ** 2 / (nu * v)) ** -((nu + 1) / 2),
    REAL, (nu > 0, v > 0),
    convention="squared scale", aliases=("Student t",),
)  # fmt: skip

BETA_PRIME = Family(
    "BetaPrime", (a, b), x,
    1 / f.beta(a, b) * x ** (a - 1) * (1 + x) ** -(a + b),
    POSITIVE, (a > 0, b > 0),
    aliases=("Beta prime", "InvertedBeta"),
)  # fmt: skip

LOG_NORMAL = Family(
    "LogNormal", (mu, v), x,
    1 / (x * f.sqrt(2 * PI * v)) * f.exp(-((f.log(x) - mu) ** 2 / (2 * v))),
    POSITIVE, (v > 0,),
    convention="variance", aliases=("Log-normal", "LogNorm"),
)  # fmt: skip
LOG_NORMAL_SD = _variant(
    LOG_NORMAL, "standard deviation", substitute(LOG_NORMAL.density, {v: v**2})
)

BETA_BINOMIAL = Family(
    "BetaBin", (n, a, b), x,
    f.binomial(n, x) * (f.beta(a + x, b + n - x) / f.beta(a, b)),
    Integers(ZERO, n), (*_TRIALS, a > 0, b > 0),
    aliases=("Beta-binomial", "BetaBinom", "BetBin", "BB"),
)  # fmt: skip

DIRICHLET_MULTINOMIAL = Family(
    "DirMult", (n, alpha), x,
    f.factorial(n) * f.gamma(_WEIGHT) / f.gamma(_WEIGHT + n)
    * Prod(f.gamma(alpha[k] + x[k]) / (f.factorial(x[k]) * f.gamma(alpha[k])), k, ONE, K),
    Counts(K, n), _TRIALS + _CONCENTRATIONS, size=K,
    aliases=("Dirichlet-multinomial", "DirMulti", "DirMultinomial", "DCM"),
)  # fmt: skip

FAMILIES = tuple(family for family in globals().values() if isinstance(family, Family))


def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def named(name: str, among: tuple[Family, ...] = FAMILIES) -> tuple[Family, ...]:
    """The families that go by this name, whatever its case, spaces and hyphens; default first."""
    return tuple(one for one in among if _key(name) in map(_key, (one.name, *one.aliases)))
