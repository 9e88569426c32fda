"""The named families. Where a name has several conventions, the default comes first."""

from dataclasses import replace
from functools import lru_cache
from typing import Any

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

x, a, b, m, n, p, r, k, K = symbols("x a b m n p r k K")
alpha, theta, rate, mu, v, nu = symbols("alpha theta lambda mu v nu")

_SHAPES = ("alpha beta", "a b", "alpha_0 beta_0", "a_0 b_0")
_TRIALS = (Whole(n), n >= 0)
_CHANCE = (p > 0, p < 1)
_CATEGORIES = (Whole(K), K >= 2)
_CONCENTRATIONS = (*_CATEGORIES, Each(alpha[k] > 0, k, K))
_WEIGHT = Sum(alpha[k], k, ONE, K)
_CHANCES = (*_CATEGORIES, *Simplex(K).contains(theta))


def _variant(family: Family, convention: str, density: Term, **changes: Any) -> Family:
    """The family under another convention, which by default is the last parameter's role."""
    own: dict[str, Any] = {"roles": (*family.roles[:-1], convention), "r_name": "", "sympy": {}}
    return replace(family, convention=convention, density=density, **(own | changes))


def _chi_squared(freedom: Term) -> tuple[Term, ...]:
    return freedom / 2, ONE / 2


def _standard_t(freedom: Term) -> tuple[Term, ...]:
    return freedom, ZERO, ONE


def _cauchy(centre: Term, scale: Term) -> tuple[Term, ...]:
    return ONE, centre, scale**2


BETA = Family(
    "Beta", (a, b), x,
    1 / f.beta(a, b) * x ** (a - 1) * (1 - x) ** (b - 1),
    UNIT, (a > 0, b > 0),
    aliases=("Beta", "Bet", "Be"),
    translations=("bêta", "贝塔"), roles=("shape", "shape"),
    letters=(*_SHAPES, "p q", "alpha_1 alpha_2", "r s"), r_name="beta", sympy={"Beta": None},
)  # fmt: skip

DIRICHLET = Family(
    "Dir", (alpha,), x,
    1 / f.vector_beta(vector(alpha, K, brief=True)) * Prod(x[k] ** (alpha[k] - 1), k, ONE, K),
    Simplex(K), _CONCENTRATIONS, size=K,
    aliases=("Dirichlet", "Diri", "Dirich"),
    translations=("狄利克雷",), roles=("concentration",), letters=("alpha", "a"),
    r_name="dirichlet", sympy={"MultivariateBeta": None},
)  # fmt: skip

BERNOULLI = Family(
    "Bernoulli", (p,), x,
    p**x * (1 - p) ** (1 - x),
    Integers(ZERO, ONE), _CHANCE,
    aliases=("Bernoulli", "Bern", "Ber"),
    point_masses=((p, 0, ZERO), (p, 1, ONE)),
    translations=("bernouli", "伯努利"), roles=("probability",), letters=("p", "theta", "pi", "mu"),
    r_name="bern", sympy={"Bernoulli": None},
)  # fmt: skip

BINOMIAL = Family(
    "Bin", (n, p), x,
    f.binomial(n, x) * p**x * (1 - p) ** (n - x),
    Integers(ZERO, n), _TRIALS + _CHANCE,
    aliases=("Binomial", "Binom", "Bi"),
    point_masses=((p, 0, ZERO), (p, 1, n)),
    translations=("binomiale", "二项"), roles=("trials", "probability"),
    letters=("n p", "n theta", "N p", "N theta", "n pi", "N mu", "m p"),
    r_name="binom", sympy={"Binomial": None},
)  # fmt: skip

CATEGORICAL = Family(
    "Cat", (theta,), x,
    theta[x],
    Integers(ONE, K), _CHANCES, size=K,
    aliases=("Categorical", "Discrete", "Multinoulli"),
    roles=("probabilities",), r_name="cat",
)  # fmt: skip

MULTINOMIAL = Family(
    "Mult", (n, theta), x,
    f.multinomial(n, vector(x, K)) * Prod(theta[k] ** x[k], k, ONE, K),
    Counts(K, n), _TRIALS + _CHANCES, size=K,
    aliases=("Multinomial", "Multi", "Multinom", "Multin", "Mu"),
    translations=("多项",), roles=("trials", "probabilities"), sympy={"Multinomial": None},
)  # fmt: skip

UNIFORM = Family(
    "Uniform", (a, b), x,
    1 / (b - a),
    Interval(a, b), (b > a,),
    aliases=("Uniform", "Unif", "U"),
    translations=("uniforme", "均匀"), roles=("minimum", "maximum"), letters=("a b",),
    r_name="unif", sympy={"Uniform": None},
)  # fmt: skip

GAMMA = Family(
    "Gamma", (a, b), x,
    b**a / f.gamma(a) * x ** (a - 1) * f.exp(-(b * x)),
    POSITIVE, (a > 0, b > 0),
    convention="rate", aliases=("Gamma", "Gam", "Ga", "Gama", "Erlang"),
    translations=("gama", "伽马", "伽玛"), roles=("shape", "rate"),
    letters=(*_SHAPES, "k theta", "alpha lambda", "alpha theta", "r lambda", "k lambda"),
    r_name="gamma", sympy={"ChiSquared": _chi_squared},
)  # fmt: skip
GAMMA_SCALE = _variant(
    GAMMA, "scale", 1 / (f.gamma(a) * b**a) * x ** (a - 1) * f.exp(-(x / b)), sympy={"Gamma": None}
)

EXPONENTIAL = Family(
    "Exponential", (rate,), x,
    rate * f.exp(-(rate * x)),
    POSITIVE, (rate > 0,),
    convention="rate", aliases=("Exponential", "Exp", "Expo", "Expon"),
    translations=("exponencial", "指数"), roles=("rate",), letters=("lambda", "theta", "beta"),
    r_name="exp", sympy={"Exponential": None},
)  # fmt: skip
EXPONENTIAL_SCALE = _variant(EXPONENTIAL, "scale", 1 / rate * f.exp(-(x / rate)))

POISSON = Family(
    "Poisson", (rate,), x,
    rate**x * f.exp(-rate) / f.factorial(x),
    NATURAL, (rate > 0,),
    aliases=("Poisson", "Poiss", "Pois", "Poi", "Po"),
    point_masses=((rate, 0, ZERO),),
    translations=("泊松",), roles=("rate",), letters=("lambda", "theta", "mu"),
    r_name="pois", sympy={"Poisson": None},
)  # fmt: skip

GEOMETRIC = Family(
    "Geometric", (p,), x,
    p * (1 - p) ** (x - 1),
    Integers(ONE, INF), _CHANCE,
    convention="trials", aliases=("Geometric", "Geom", "Geo"),
    point_masses=((p, 1, ONE),),
    translations=("geométrica", "几何"), roles=("probability",), letters=("p", "theta"),
    sympy={"Geometric": None},
)  # fmt: skip
GEOMETRIC_FAILURES = _variant(
    GEOMETRIC, "failures", p * (1 - p) ** x,
    support=NATURAL, point_masses=((p, 1, ZERO),), roles=GEOMETRIC.roles, r_name="geom",
)  # fmt: skip

NEGATIVE_BINOMIAL = Family(
    "NegBin", (r, p), x,
    f.binomial(x + r - 1, x) * p**r * (1 - p) ** x,
    NATURAL, (r > 0, *_CHANCE),
    convention="failures", aliases=("Negative binomial", "NegBinomial", "NegBinom", "NBin", "NB"),
    point_masses=((p, 1, ZERO),),
    translations=("binomial negativa", "负二项"), roles=("size", "probability"),
    letters=("r p", "r theta"), r_name="nbinom", sympy={"NegativeBinomial": None},
)  # fmt: skip
NEGATIVE_BINOMIAL_SUCCESSES = _variant(
    NEGATIVE_BINOMIAL, "successes", f.binomial(x + r - 1, x) * p**x * (1 - p) ** r,
    point_masses=((p, 0, ZERO),), roles=NEGATIVE_BINOMIAL.roles,
)  # fmt: skip
NEGATIVE_BINOMIAL_TRIALS = _variant(
    NEGATIVE_BINOMIAL, "trials", f.binomial(x - 1, r - 1) * p**r * (1 - p) ** (x - r),
    support=Integers(r, INF), domain=(Whole(r), r >= 1, *_CHANCE),
    point_masses=((p, 1, r),), roles=NEGATIVE_BINOMIAL.roles,
)  # fmt: skip

NORMAL = Family(
    "N", (mu, v), x,
    1 / f.sqrt(2 * PI * v) * f.exp(-((x - mu) ** 2 / (2 * v))),
    REAL, (v > 0,),
    convention="variance", aliases=("Normal", "Gaussian", "Norm", "Nor"),
    translations=("normale", "gaussiana", "gaussiano", "正态", "高斯"), roles=("mean", "variance"),
    letters=("mu sigma^2", "mu_0 sigma_0^2", "mu_0 tau_0^2", "m s^2", "theta sigma^2"),
)  # fmt: skip
NORMAL_PRECISION = _variant(
    NORMAL, "precision", f.sqrt(v / (2 * PI)) * f.exp(-(v / 2 * (x - mu) ** 2))
)
NORMAL_SD = _variant(
    NORMAL,
    "standard deviation",
    substitute(NORMAL.density, {v: v**2}),
    r_name="norm",
    sympy={"Normal": None},
)

INVERSE_GAMMA = Family(
    "InvGamma", (a, b), x,
    b**a / f.gamma(a) * x ** (-a - 1) * f.exp(-(b / x)),
    POSITIVE, (a > 0, b > 0),
    aliases=("Inverse gamma", "InvGam", "IGamma", "IG"),
    translations=("inverted gamma", "gamma inversa", "gama inversa"), roles=("shape", "scale"),
    letters=_SHAPES, sympy={"GammaInverse": None},
)  # fmt: skip

STUDENT = Family(
    "Student", (nu, mu, v), x,
    f.gamma((nu + 1) / 2) / (f.gamma(nu / 2) * f.sqrt(nu * PI * v))
    * (1 + (x - mu) ** 2 / (nu * v)) ** -((nu + 1) / 2),
    REAL, (nu > 0, v > 0),
    convention="squared scale", aliases=("Student t", "St"),
    roles=("degrees of freedom", "location", "squared scale"),
    sympy={"StudentT": _standard_t, "Cauchy": _cauchy},
)  # fmt: skip

BETA_PRIME = Family(
    "BetaPrime", (a, b), x,
    1 / f.beta(a, b) * x ** (a - 1) * (1 + x) ** -(a + b),
    POSITIVE, (a > 0, b > 0),
    aliases=("Beta prime", "InvertedBeta"),
    roles=("shape", "shape"), sympy={"BetaPrime": None},
)  # fmt: skip

LOG_NORMAL = Family(
    "LogNormal", (mu, v), x,
    1 / (x * f.sqrt(2 * PI * v)) * f.exp(-((f.log(x) - mu) ** 2 / (2 * v))),
    POSITIVE, (v > 0,),
    convention="variance", aliases=("Log-normal", "LogNorm", "LN"),
    roles=("location", "variance"),
)  # fmt: skip
LOG_NORMAL_SD = _variant(
    LOG_NORMAL,
    "standard deviation",
    substitute(LOG_NORMAL.density, {v: v**2}),
    sympy={"LogNormal": None},
)

PARETO = Family(
    "Pareto", (m, a), x,
    a * m**a / x ** (a + 1),
    Interval(m, INF), (m > 0, a > 0),
    convention="scale first", aliases=("Pareto", "Par", "Pa"),
    roles=("scale", "shape"), letters=("x_m alpha", "m k", "b K"), sympy={"Pareto": None},
)  # fmt: skip
PARETO_SHAPE_FIRST = _variant(
    PARETO, "shape first", PARETO.density,
    parameters=(a, m), roles=("shape", "scale"), letters=("alpha x_m", "k m"),
)  # fmt: skip

CAUCHY = Family(
    "Cauchy", (mu, b), x,
    1 / (PI * b * (1 + (x - mu) ** 2 / b**2)),
    REAL, (b > 0,),
    convention="scale", aliases=("Cauchy",), roles=("location", "scale"), r_name="cauchy",
)  # fmt: skip
CAUCHY_SQUARED = _variant(
    CAUCHY, "squared scale", 1 / (PI * f.sqrt(b) * (1 + (x - mu) ** 2 / b))
)  # fmt: skip

HALF_CAUCHY = Family(
    "HalfCauchy", (b,), x,
    2 / (PI * b * (1 + x**2 / b**2)),
    POSITIVE, (b > 0,),
    aliases=("Half-Cauchy",), roles=("scale",),
)  # fmt: skip

HALF_NORMAL = Family(
    "HalfNormal", (v,), x,
    f.sqrt(2 / (PI * v)) * f.exp(-(x**2 / (2 * v))),
    POSITIVE, (v > 0,),
    convention="variance", aliases=("Half-normal",), roles=("variance",),
)  # fmt: skip
HALF_NORMAL_SD = _variant(
    HALF_NORMAL, "standard deviation", substitute(HALF_NORMAL.density, {v: v**2})
)

LAPLACE = Family(
    "Laplace", (mu, b), x,
    1 / (2 * b) * f.exp(-(f.absolute(x - mu) / b)),
    REAL, (b > 0,),
    convention="scale", aliases=("Laplace", "Lap", "Double exponential"),
    roles=("location", "scale"),
)  # fmt: skip
LAPLACE_RATE = _variant(LAPLACE, "rate", b / 2 * f.exp(-(b * f.absolute(x - mu))))

WEIBULL = Family(
    "Weibull", (k, b), x,
    k / b * (x / b) ** (k - 1) * f.exp(-((x / b) ** k)),
    POSITIVE, (k > 0, b > 0),
    convention="scale", aliases=("Weibull", "Weib"), roles=("shape", "scale"), r_name="weibull",
)  # fmt: skip
WEIBULL_RATE = _variant(WEIBULL, "rate", k * b * x ** (k - 1) * f.exp(-(b * x**k)))
WEIBULL_SCALE_FIRST = _variant(
    WEIBULL, "scale first", WEIBULL.density,
    parameters=(b, k), roles=("scale", "shape"), letters=("lambda k",),
)  # fmt: skip

BETA_BINOMIAL = Family(
    "BetaBin", (n, a, b), x,
    f.binomial(n, x) * (f.beta(a + x, b + n - x) / f.beta(a, b)),
    Integers(ZERO, n), (*_TRIALS, a > 0, b > 0),
    aliases=("Beta-binomial", "BetaBinom", "BetBin", "BB"),
    roles=("trials", "shape", "shape"), letters=("n alpha beta", "n a b"),
    sympy={"BetaBinomial": None},
)  # fmt: skip

DIRICHLET_MULTINOMIAL = Family(
    "DirMult", (n, alpha), x,
    f.factorial(n) * f.gamma(_WEIGHT) / f.gamma(_WEIGHT + n)
    * Prod(f.gamma(alpha[k] + x[k]) / (f.factorial(x[k]) * f.gamma(alpha[k])), k, ONE, K),
    Counts(K, n), _TRIALS + _CONCENTRATIONS, size=K,
    aliases=("Dirichlet-multinomial", "DirMulti", "DirMultinomial", "DCM"),
    roles=("trials", "concentration"),
)  # fmt: skip

DISCRETE_UNIFORM = Family(
    "DiscreteUniform", (a, b), x,
    1 / (b - a + 1),
    Integers(a, b), (Whole(a), Whole(b), b >= a),
    aliases=("Discrete uniform", "DiscUnif", "DUnif"), roles=("minimum", "maximum"),
)  # fmt: skip

FAMILIES = tuple(family for family in globals().values() if isinstance(family, Family))


@lru_cache(maxsize=1024)
def _key(name: str) -> str:
    return "".join(filter(str.isalnum, name)).lower()


def named(name: str, among: tuple[Family, ...] = FAMILIES) -> tuple[Family, ...]:
    """The families that go by this name, whatever its case, spaces and hyphens; default first."""
    key = _key(name)
    return tuple(one for one in among if key in map(_key, (one.name, *one.aliases)))
