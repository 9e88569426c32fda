"""Time matrix claims, and the posterior of a regression, in CPU seconds.

python -m tests.benchmarks.matrices
"""

import statistics
import time

import numpy as np

from symbayes import evaluate, verify
from tests.matrices.test_claims import cases

POSTERIOR = [
    r"V_n = (V_0^{-1} + X^T X / \sigma^2)^{-1}",
    r"m_n = V_n (V_0^{-1} m_0 + X^T y / \sigma^2)",
    r"\sigma^2 = 0.7",
]


def timed(work):
    start = time.process_time()
    work()
    return time.process_time() - start


def main():
    print(f"first claim, with its imports: {timed(lambda: verify('(AB)^T = B^T A^T')):.2f} s")
    seconds = [timed(lambda c=case: verify(*c.values[1:])) for case in cases()]
    print(f"{len(seconds)} claims with repairs: median {1000 * statistics.median(seconds):.1f} ms,")
    print(f"  longest {1000 * max(seconds):.0f} ms")
    draw = np.random.default_rng(0)
    for rows, columns in ((1000, 20), (10_000, 20), (1000, 100)):
        x, y = draw.normal(size=(rows, columns)), draw.normal(size=rows)
        data = {"X": x, "y": y, "V_0": 4 * np.eye(columns), "m_0": np.ones(columns)}
        for name in ("m_n", "V_n"):
            spent = timed(lambda n=name, d=data: evaluate(n, [d, *POSTERIOR], 30))
            print(f"{name} for {rows} rows and {columns} coefficients: {spent:.2f} s")


if __name__ == "__main__":
    main()
