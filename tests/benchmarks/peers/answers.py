"""The right value of each task at one point, from textbook formulas in mpmath."""

from fractions import Fraction

from mpmath import beta, betainc, binomial, exp, fprod, gamma, hyp1f1, log, mpf, npdf, psi, rf, sqrt

SCALARS = {"a": "23/10", "b": "17/5", "c": "3/2", "d": "7/10", "r": "5/2", "t": "4/5", "z": "3/10"}
SCALARS |= {"m": "2/5", "v": "1/50", "s": "3/4", "y": "4", "f": "3", "u": "6/5", "w": "1/5"}


def point(size):
    found = {name: Fraction(value) for name, value in SCALARS.items()}
    for k in range(1, size + 1):
        found[f"alpha_{k}"], found[f"gamma_{k}"] = Fraction(10 + 3 * k, 7), Fraction(2 + k, 5)
        found[f"N_{k}"], found[f"theta_{k}"] = Fraction(k % 4), Fraction(2 * k, size * (size + 1))
    return found | {"K": size, "n": sum(found[f"N_{k}"] for k in range(1, size + 1))}


def _real(value):
    return mpf(value.numerator) / value.denominator


def _normaliser(shapes):
    return fprod(map(gamma, shapes)) / gamma(sum(shapes))


def _cross_entropy(shapes, others):
    logs = [psi(0, p) - psi(0, sum(shapes)) for p in shapes]
    return log(_normaliser(others)) - sum((q - 1) * e for q, e in zip(others, logs, strict=True))


def scalar():
    a, b, c, d, r, t, z, m, v, s, y, f, u, w = (_real(Fraction(x)) for x in SCALARS.values())
    n, p, q = a + b, a + y, b + 1
    spread = 1 / (1 / v + 1 / s)
    centre = spread * (m / v + u / s)
    return {
        "Beta normaliser": beta(a, b),
        "Beta mean": a / n,
        "Beta variance": a * b / (n**2 * (n + 1)),
        "Beta moment": rf(a, r) / rf(n, r),
        "Beta skewness": 2 * (b - a) * sqrt(n + 1) / ((n + 2) * sqrt(a * b)),
        "Beta kurtosis": 3 + 6 * ((a - b) ** 2 * (n + 1) / (a * b) - (n + 2)) / ((n + 2) * (n + 3)),
        "Beta mode": (a - 1) / (n - 2),
        "Beta log mean": psi(0, a) - psi(0, n),
        "Beta entropy": _cross_entropy((a, b), (a, b)),
        "Beta KL": _cross_entropy((a, b), (c, d)) - _cross_entropy((a, b), (a, b)),
        "Beta MGF": hyp1f1(a, n, t),
        "Beta CDF": betainc(a, b, 0, z, regularized=True),
        "Beta matching": m * (m * (1 - m) / v - 1),
        "Beta posterior": z ** (p - 1) * (1 - z) ** (b + f - 1) / beta(p, b + f),
        "Beta evidence": binomial(y + f, y) * beta(p, b + f) / beta(a, b),
        "Beta predictive": p / (n + y + f),
        "Gamma-Poisson posterior": q**p * z ** (p - 1) * exp(-q * z) / gamma(p),
        "Gamma-Poisson predictive": binomial(p + f - 1, f) * q**p / (q + 1) ** (p + f),
        "Normal-Normal posterior": npdf(z, centre, sqrt(spread)),
        "Normal-Normal predictive": npdf(w, centre, sqrt(spread + s)),
    }


def dirichlet(size):
    at = point(size)
    shapes, others, counts, theta = (
        [_real(at[f"{name}_{k}"]) for k in range(1, size + 1)]
        for name in ("alpha", "gamma", "N", "theta")
    )
    total, first = sum(shapes), shapes[0]
    updated = [p + n for p, n in zip(shapes, counts, strict=True)]
    kernel = fprod(q ** (p - 1) for p, q in zip(updated, theta, strict=True))
    marginal = theta[0] ** (first - 1) * (1 - theta[0]) ** (total - first - 1)
    return {
        "normaliser": _normaliser(shapes),
        "mean": first / total,
        "variance": first * (total - first) / (total**2 * (total + 1)),
        "covariance": -first * shapes[1] / (total**2 * (total + 1)),
        "mode": (first - 1) / (total - size),
        "posterior": kernel / _normaliser(updated),
        "predictive": updated[0] / sum(updated),
        "marginal": marginal / beta(first, total - first),
        "entropy": _cross_entropy(shapes, shapes),
        "KL": _cross_entropy(shapes, others) - _cross_entropy(shapes, shapes),
    }
