"""Random extreme members of each family, with references that share nothing with the package.

Moments come from the textbook formulas, and tails from Gauss-Legendre panels on the log density.
Call these at a working precision well above the digits that are checked.
"""

from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from itertools import pairwise

from mpmath import mp, mpf

from symbayes.model import families
from symbayes.model import functions as f
from symbayes.model.family import Dist
from symbayes.model.quantities import At, Chance, Prob, stat
from symbayes.model.terms import Sym, term

X = Sym("X")
SPARE_DIGITS = 170
lgamma, psi, log = mp.loggamma, mp.digamma, mp.log


def real(x):
    return mpf(x.numerator) / x.denominator


def lbeta(a, b):
    return lgamma(a) + lgamma(b) - lgamma(a + b)


def _tails(log_density, t, peak, width):
    """Both tails of a log-concave density, from the smaller."""
    digits, side, top = mp.dps - SPARE_DIGITS + 14, 1 if t > peak else -1, log_density(t)
    step = mpf(min(width, 1)) / 256
    while log_density(t + side * step) < top - 1:
        step /= 4
    ends = [0, 1]
    while log_density(t + side * step * ends[-1]) > top - 2.4 * digits - 30:
        ends.append(2 * ends[-1])

    @mp.workdps(mp.dps)
    def scaled(u):
        return mp.exp(log_density(t + side * step * u) - top)

    def rule(a, b):
        return mp.quad(scaled, [a, b], method="gauss-legendre", maxdegree=5)

    def panel(a, b):
        """mpmath's own estimate of the error is too hopeful, so the halves are compared."""
        halves = (a, (a + b) / 2), ((a + b) / 2, b)
        area = sum(rule(*half) for half in halves)
        if abs(area - rule(a, b)) < max(area, 1) * mpf(10) ** (6 - digits):
            return area
        return sum(panel(*half) for half in halves)

    with mp.workdps(digits):
        area = sum(panel(mpf(a), mpf(b)) for a, b in pairwise(ends))
    tail = area * step * mp.exp(top)
    return (1 - tail, tail)[::side]


def beta_tails(a, b, x):
    if not 0 < x < 1:
        return (0, 1) if x <= 0 else (1, 0)
    scale = lbeta(a, b)

    def in_logit(t):
        return (a * t if t < 0 else -b * t) - (a + b) * mp.log1p(mp.exp(-abs(t))) - scale

    return _tails(in_logit, log(x / (1 - x)), log(a / b), mp.sqrt(1 / a + 1 / b))


def gamma_tails(a, x):
    if x == 0:
        return 0, 1
    scale = lgamma(a)
    return _tails(lambda t: a * t - mp.exp(t) - scale, log(x), log(a), 1 / mp.sqrt(a))


@dataclass(frozen=True)
class Reference:
    """`statistics` has None for one that does not exist."""

    dist: Dist
    centre: mpf
    spread: mpf
    log_density: Callable
    tails: Callable
    statistics: dict
    low: mpf = 0
    high: mpf = mp.inf
    whole: bool = False


def shape(rng, least=-8, most=20):
    if rng.random() < 0.25:
        return Fraction(rng.choice(["1/2", 1, "3/2", 2, 5, 30, 171, 1000]))
    return Fraction(rng.randint(10, 99), 10) * Fraction(10) ** rng.randrange(least, most)


def chance(rng, zeros=(3, 8, 17, 40)):
    p = rng.choice([Fraction(rng.randint(1, 96), 97), Fraction(3, 10 ** rng.choice(zeros))])
    return p if rng.random() < 0.6 else 1 - p


def beta(rng):
    shapes = shape(rng), shape(rng)
    a, b = map(real, shapes)
    s = a + b
    var = a * b / (s * s * (s + 1))
    return Reference(
        families.BETA(*shapes), a / s, mp.sqrt(var),
        lambda x: (a - 1) * log(x) + (b - 1) * log(1 - x) - lbeta(a, b),
        lambda x: beta_tails(a, b, x),
        {
            "mean": a / s,
            "var": var,
            "skewness": 2 * (b - a) * mp.sqrt((s + 1) / (a * b)) / (s + 2),
            "excess_kurtosis": 6 * ((a - b) ** 2 * (s + 1) / (a * b * (s + 2)) - 1) / (s + 3),
            "entropy": lbeta(a, b) - (a - 1) * psi(a) - (b - 1) * psi(b) + (s - 2) * psi(s),
            "mode": (a - 1) / (s - 2) if min(a, b) >= 1 and s > 2 else None,
        },
        high=1,
    )  # fmt: skip


def gamma(rng):
    shapes = shape(rng), shape(rng)
    a, b = map(real, shapes)
    return Reference(
        families.GAMMA(*shapes), a / b, mp.sqrt(a) / b,
        lambda x: a * log(b) + (a - 1) * log(x) - b * x - lgamma(a),
        lambda x: gamma_tails(a, b * x),
        {
            "var": a / b**2,
            "excess_kurtosis": 6 / a,
            "entropy": a - log(b) + lgamma(a) + (1 - a) * psi(a),
            "mode": (a - 1) / b if a >= 1 else None,
        },
    )  # fmt: skip


def inverse_gamma(rng):
    shapes = shape(rng), shape(rng)
    a, b = map(real, shapes)
    return Reference(
        families.INVERSE_GAMMA(*shapes), b / (a + 1), b / (a + 1) ** 1.5,
        lambda x: a * log(b) - (a + 1) * log(x) - b / x - lgamma(a),
        lambda x: gamma_tails(a, b / x)[::-1],
        {
            "mean": b / (a - 1) if a > 1 else None,
            "skewness": 4 * mp.sqrt(a - 2) / (a - 3) if a > 3 else None,
            "entropy": a + log(b) + lgamma(a) - (1 + a) * psi(a),
            "mode": b / (a + 1),
        },
    )  # fmt: skip


def normal(rng):
    values = shape(rng) * rng.choice([-1, 0, 1]), shape(rng)
    m, v = map(real, values)
    return Reference(
        families.NORMAL(*values), m, mp.sqrt(v),
        lambda x: -((x - m) ** 2) / (2 * v) - log(2 * mp.pi * v) / 2,
        lambda x: [mp.ncdf(side * (x - m) / mp.sqrt(v)) for side in (1, -1)],
        {"mean": m, "var": v, "skewness": 0, "entropy": log(2 * mp.pi * mp.e * v) / 2, "mode": m},
        low=-mp.inf,
    )  # fmt: skip


def student(rng):
    values = shape(rng, -2), shape(rng, -2, 5) * rng.choice([-1, 0, 1]), shape(rng, -3, 5)
    n, m, v = map(real, values)
    scale = lbeta(n / 2, mpf(0.5)) + log(n * v) / 2

    def tails(x):
        far = beta_tails(n / 2, mpf(0.5), n / (n + (x - m) ** 2 / v))[0] / 2
        return (far, 1 - far) if x < m else (1 - far, far)

    return Reference(
        families.STUDENT(*values), m, mp.sqrt(v),
        lambda x: -scale - (n + 1) / 2 * mp.log1p((x - m) ** 2 / (n * v)),
        tails,
        {
            "mean": m if n > 1 else None,
            "excess_kurtosis": 6 / (n - 4) if n > 4 else None,
            "entropy": (n + 1) / 2 * (psi((n + 1) / 2) - psi(n / 2)) + scale,
        },
        low=-mp.inf,
    )  # fmt: skip


def poisson(rng):
    rate = shape(rng)
    r = real(rate)
    return Reference(
        families.POISSON(rate), r, mp.sqrt(r),
        lambda k: k * log(r) - r - lgamma(k + 1),
        lambda k: gamma_tails(k + 1, r)[::-1] if k >= 0 else (0, 1),
        {"var": r, "skewness": r**-0.5, "mode": mp.floor(r) if rate.denominator > 1 else None},
        low=-1, whole=True,
    )  # fmt: skip


def binomial(rng):
    values = Fraction(int(shape(rng, 0)) + 1), chance(rng)
    n, p = map(real, values)
    var = n * p * (1 - p)
    return Reference(
        families.BINOMIAL(*values), n * p, mp.sqrt(var),
        lambda k: k * log(p) + (n - k) * log(1 - p) - lbeta(k + 1, n - k + 1) - log(n + 1),
        lambda k: (0, 1) if k < 0 else (1, 0) if k >= n else beta_tails(k + 1, n - k, p)[::-1],
        {"var": var, "skewness": (1 - 2 * p) / mp.sqrt(var), "mode": mp.floor((n + 1) * p)},
        low=-1, high=n, whole=True,
    )  # fmt: skip


def negative_binomial(rng):
    values = shape(rng), chance(rng)
    r, p = map(real, values)
    mean = r * (1 - p) / p
    return Reference(
        families.NEGATIVE_BINOMIAL(*values), mean, mp.sqrt(mean / p),
        lambda k: r * log(p) + k * log(1 - p) - lbeta(r, k + 1) - log(r + k),
        lambda k: beta_tails(r, k + 1, p) if k >= 0 else (0, 1),
        {"mean": mean, "var": mean / p},
        low=-1, whole=True,
    )  # fmt: skip


def beta_binomial(rng):
    values = Fraction(rng.choice([7, 100, 1000, 5000])), shape(rng), shape(rng)
    n, a, b = map(real, values)
    masses = [mp.exp(lbeta(a, b + n) - lbeta(a, b))]
    for k in range(int(n)):
        masses.append(masses[-1] * (n - k) * (a + k) / ((k + 1) * (b + n - k - 1)))
    var = n * a * b * (a + b + n) / ((a + b) ** 2 * (a + b + 1))
    return Reference(
        families.BETA_BINOMIAL(*values), n * a / (a + b), mp.sqrt(var),
        lambda k: log(masses[int(k)]),
        lambda k: (sum(masses[: int(k) + 1]), sum(masses[int(k) + 1 :])),
        {"mean": n * a / (a + b), "var": var, "entropy": -sum(p * log(p) for p in masses)},
        low=-1, high=n, whole=True,
    )  # fmt: skip


FAMILIES = [
    beta, gamma, inverse_gamma, normal, student, poisson, binomial, negative_binomial, beta_binomial
]  # fmt: skip


def _place(rng, law):
    while True:
        offset = law.spread * rng.choice([0, 0.3, -1, 2, -5, 8, 60, -60])
        x = rng.choice([law.centre + offset, law.centre * rng.choice([1e-100, 1e-3, 2, 1e3]), 0.3])
        exact = Fraction(int(x)) if law.whole else Fraction(mp.nstr(mpf(x), 25))
        if law.low < real(exact) < law.high:
            return exact


def questions(rng, law):
    """Quantities, each with a test of its value, or with None if it does not exist."""
    error = mpf(10) ** (SPARE_DIGITS - mp.dps)

    def near(expected):
        return lambda found: abs(found - expected) <= (abs(expected) or error**4) * error

    for name, expected in law.statistics.items():
        yield stat(name, X), None if expected is None else near(expected)
    x = _place(rng, law)
    below, above = law.tails(real(x))
    yield f.log(Prob((At(X, term(x)),))), near(law.log_density(real(x)))
    yield Chance((x >= X,)), near(below)
    yield Chance((x < X,)), near(above)
    p = chance(rng, (3, 17, 300, 1200))

    def is_quantile(q):
        ends = [q - abs(q) * error, q + abs(q) * error]
        if law.whole:
            ends = [mp.ceil(ends[0]) - 1, mp.floor(ends[1])]
        (less, more), (at_least, at_most) = map(law.tails, ends)
        return less <= real(p) <= at_least if p < 0.5 else more >= real(1 - p) >= at_most

    yield stat("quantile", X, p), is_quantile

    def is_hdi(ends):
        inner, outer = (
            [ends[0] + s * abs(ends[0]) * error, ends[1] - s * abs(ends[1]) * error]
            for s in (1, -1)
        )
        outside = [law.tails(low)[0] + law.tails(high)[1] for low, high in (outer, inner)]
        if not outside[0] <= mpf(1) / 20 <= outside[1]:
            return False
        if outer[0] <= law.low or outer[1] >= law.high:
            return True  # An end lies too near the edge for these digits to give its height.
        (out_low, out_high), (in_low, in_high) = (map(law.log_density, e) for e in (outer, inner))
        return out_low <= in_high and out_high <= in_low

    if not law.whole and law.statistics.get("mode", 0) is not None:
        yield stat("hdi", X, Fraction(19, 20)), is_hdi
