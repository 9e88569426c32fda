"""The derivations as a practised user leads a computer algebra system through them.

Integrals use Meijer's G function, the simplex is broken into sticks, the Lagrangian is written
out, and logarithms come from differentiating the normaliser. Each guide takes a system.
"""

from functools import cache, partial

from sympy import (
    IndexedBase,
    Mul,
    Piecewise,
    Rational,
    Sum,
    binomial,
    exp,
    factorial,
    log,
    oo,
    pi,
)
from sympy import symbols as sympy_symbols

symbols = partial(sympy_symbols, positive=True)
a, b, c, d, r, t, z, m, v, s, y, f, u, w = symbols("a b c d r t z m v s y f u w")
x, lam = symbols("x lam")
mu = sympy_symbols("mu", real=True)


def weighted(cas, weight=1, high=1):
    return cas.integral(weight * x ** (a - 1) * (1 - x) ** (b - 1), x, 0, high)


_general = cache(weighted)


def euler(cas, p, q):
    """Euler's integral is done once in a derivation, and other exponents are put into it."""
    return cas.put(_general(cas), {a: p, b: q})


def moments(cas, *orders):
    total = euler(cas, a, b)
    return [cas.tidy(euler(cas, a + order, b) / total) for order in orders]


def variance(cas):
    first, second = moments(cas, 1, 2)
    return cas.rational(second - first**2)


def standardised(cas, order):
    raw = [1, *moments(cas, *range(1, order + 1))]
    central = sum(binomial(order, k) * raw[k] * (-raw[1]) ** (order - k) for k in range(order + 1))
    return cas.rational(central) / cas.rational(raw[2] - raw[1] ** 2) ** Rational(order, 2)


def matching(cas):
    first, second = moments(cas, 1, 2)
    spread = cas.rational(second - first**2)
    (shape,) = cas.solve([first - m], [a])
    (other,) = cas.solve([cas.rational(cas.put(spread, {a: shape})) - v], [b])
    return cas.rational(cas.put(shape, {b: other}))


def sticks(cas, shapes):
    """Dirichlet's integral, as one Beta integral for each stick."""
    return Mul(*[euler(cas, shapes[k], sum(shapes[k + 1 :])) for k in range(len(shapes) - 1)])


def raised(cas, shapes, *powers):
    """The mean of each product of powers of the first entries."""
    total = sticks(cas, shapes)
    padded = [[*extra, *[0] * (len(shapes) - len(extra))] for extra in powers]
    shifted = [[p + q for p, q in zip(shapes, extra, strict=True)] for extra in padded]
    return [cas.tidy(sticks(cas, moved) / total) for moved in shifted]


def cross_entropy(cas, shapes, *others):
    """−E[log q] for q with the parameters `shapes`, and then with each of `others`."""
    total = cas.tidy(sticks(cas, shapes))
    logs = [cas.diff(log(total), shape) for shape in shapes]
    return [
        log(cas.put(total, dict(zip(shapes, own, strict=True))))
        - sum((p - 1) * mean for p, mean in zip(own, logs, strict=True))
        for own in (shapes, *others)
    ]


def divergence(cas, shapes, others):
    entropy, crossed = cross_entropy(cas, shapes, others)
    return crossed - entropy


BETA = {
    "normaliser": lambda cas: cas.tidy(euler(cas, a, b)),
    "mean": lambda cas: moments(cas, 1)[0],
    "variance": variance,
    "moment": lambda cas: moments(cas, r)[0],
    "skewness": lambda cas: standardised(cas, 3),
    "kurtosis": lambda cas: standardised(cas, 4),
    "mode": lambda cas: cas.solve([cas.diff((a - 1) * log(x) + (b - 1) * log(1 - x), x)], [x])[0],
    "log mean": lambda cas: cas.rational(cas.diff(log(cas.tidy(euler(cas, a, b))), a)),
    "entropy": lambda cas: cross_entropy(cas, (a, b))[0],
    "KL": lambda cas: divergence(cas, (a, b), (c, d)),
    "MGF": lambda cas: cas.tidy(weighted(cas, exp(t * x)) / euler(cas, a, b)),
    "CDF": lambda cas: cas.tidy(weighted(cas, high=z) / euler(cas, a, b)),
    "matching": matching,
    "posterior": lambda cas: (
        z ** (a + y - 1) * (1 - z) ** (b + f - 1) / cas.tidy(euler(cas, a + y, b + f))
    ),
    "evidence": lambda cas: (
        binomial(y + f, y) * cas.tidy(euler(cas, a + y, b + f) / euler(cas, a, b))
    ),
    "predictive": lambda cas: cas.tidy(euler(cas, a + y + 1, b + f) / euler(cas, a + y, b + f)),
}


def dirichlet(size):
    shapes, others, counts, theta = (
        symbols(f"{name}_1:{size + 1}") for name in ("alpha", "gamma", "N", "theta")
    )
    updated = [p + n for p, n in zip(shapes, counts, strict=True)]

    def spread(cas, *powers):
        joint, one, other = raised(cas, shapes, *powers)
        return cas.rational(joint - one * other)

    def mode(cas):
        logged = sum((p - 1) * log(q) for p, q in zip(shapes, theta, strict=True))
        slopes = [cas.diff(logged + lam * (1 - sum(theta)), q) for q in theta]
        entries = [cas.solve([slope], [q])[0] for slope, q in zip(slopes, theta, strict=True)]
        return cas.put(entries[0], {lam: cas.solve([sum(entries) - 1], [lam])[0]})

    def marginal(cas):
        kernel = theta[0] ** (shapes[0] - 1) * (1 - theta[0]) ** (sum(shapes[1:]) - 1)
        return kernel * cas.tidy(sticks(cas, shapes[1:]) / sticks(cas, shapes))

    def posterior(cas):
        kernel = Mul(*[q ** (p - 1) for p, q in zip(updated, theta, strict=True)])
        return kernel / cas.tidy(sticks(cas, updated))

    return {
        "normaliser": lambda cas: cas.tidy(sticks(cas, shapes)),
        "mean": lambda cas: raised(cas, shapes, [1])[0],
        "variance": lambda cas: spread(cas, [2], [1], [1]),
        "covariance": lambda cas: spread(cas, [1, 1], [1], [0, 1]),
        "mode": mode,
        "posterior": posterior,
        "predictive": lambda cas: raised(cas, updated, [1])[0],
        "marginal": marginal,
        "entropy": lambda cas: cross_entropy(cas, shapes)[0],
        "KL": lambda cas: divergence(cas, shapes, others),
    }


def any_size_mode(cas):
    """The only task for symbolic K that needs no K-fold integral, which neither system can do."""
    size, alpha, theta = sympy_symbols("K", integer=True), *map(IndexedBase, ("alpha", "theta"))
    j, k = symbols("j k", integer=True)
    lagrangian = Sum((alpha[k] - 1) * log(theta[k]) - lam * theta[k], (k, 1, size))
    slope = cas.diff(lagrangian, theta[j]).doit().replace(Piecewise, lambda first, *_: first[0])
    (entry,) = cas.solve([slope], [theta[j]])
    total = Sum(cas.put(entry * lam, {j: k}), (k, 1, size))
    return cas.put(entry, {lam: cas.solve([total / lam - 1], [lam])[0], j: 1})


@cache
def _gamma_integral(cas):
    return cas.integral(x ** (a - 1) * exp(-b * x), x, 0, oo)


def gamma_integral(cas, shape, rate):
    return cas.put(_gamma_integral(cas), {a: shape, b: rate})


def gaussian(cas, *observed):
    exponent = (mu - m) ** 2 / v + sum((value - mu) ** 2 / s for value in observed)
    return cas.integral(exp(-exponent / 2), mu, -oo, oo)


GAMMA_POISSON = {
    "posterior": lambda cas: (
        z ** (a + y - 1) * exp(-(b + 1) * z) / cas.tidy(gamma_integral(cas, a + y, b + 1))
    ),
    "predictive": lambda cas: cas.tidy(
        gamma_integral(cas, a + y + f, b + 2) / gamma_integral(cas, a + y, b + 1) / factorial(f)
    ),
}

NORMAL_NORMAL = {
    "posterior": lambda cas: exp(-((z - m) ** 2 / v + (u - z) ** 2 / s) / 2) / gaussian(cas, u),
    "predictive": lambda cas: (
        gaussian(cas, u, w) / gaussian(cas, u) / (2 * pi * s) ** Rational(1, 2)
    ),
}
