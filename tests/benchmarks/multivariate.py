"""Time claims, cross-checks and values in models with vectors and matrices, in CPU seconds.

Run it from the root of the project: python -m tests.benchmarks.multivariate
"""

import time
from statistics import median

import numpy as np

import symbayes
from tests.entries import OF_MATRICES
from tests.multivariate.test_claims import claims

KNOWN = ["beta ~ N(0, 4 I)", "y | beta ~ N(X beta, I/2)"]
UNKNOWN = [
    "sigma^2 ~ InvGamma(2, 1)",
    "beta | sigma^2 ~ N(0, 4 sigma^2 I)",
    "y | beta, sigma^2 ~ N(X beta, sigma^2 I)",
]


def timed(work, *args, **options):
    start = time.process_time()
    work(*args, **options)
    return time.process_time() - start


def report(what, seconds):
    middle = median(seconds) * 1000
    print(f"{len(seconds)} {what}: median {middle:.0f} ms, slowest {max(seconds):.2f} s")


def main():
    rng = np.random.default_rng(0)
    data = {"X": rng.normal(size=(1000, 20)), "y": rng.normal(size=1000)}
    for name, model in (("known", KNOWN), ("unknown", UNKNOWN)):
        for query in ("E[beta | y]", "Cov(beta | y)", r"\log p(y)"):
            seconds = timed(symbayes.evaluate, query, [data, *model], 30)
            print(f"{query}, {name} variance, 1,000 rows and 20 coefficients: {seconds:.2f} s")
    report("claims", [timed(symbayes.verify, *case.values[:2]) for case in claims()])
    report("derivations", [timed(symbayes.derive, name) for name in OF_MATRICES])
    report("cross-checks", [timed(symbayes.derive(name).crosscheck, 50) for name in OF_MATRICES])


if __name__ == "__main__":
    main()
