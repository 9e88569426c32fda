"""Time the reader, in CPU time, on typical claims and on inputs at its limits.

python tests/benchmarks/read.py [CLAIMS.jsonl]

Each line of the file has a "claim" and its "given". Nothing is cached between claims.
"""

import json
import statistics
import sys
import time

from symbayes.errors import SymbayesError
from symbayes.reader import parse, read_claim, read_givens
from symbayes.reader.givens.context import checked

COIN = [r"\theta \sim \mathrm{Beta}(a, b)", r"y \mid \theta \sim \mathrm{Bin}(n, \theta)"]
DIE = [r"\theta \sim \mathrm{Dir}(\alpha_1, \dots, \alpha_K)", r"\alpha_0 = \sum_k \alpha_k"]
TYPICAL = [
    (r"B(a,b) = \Gamma(a)\Gamma(b)/\Gamma(a+b)", []),
    (r"\mathbb{E}[\theta \mid y] = \frac{a + y}{a + b + n}", COIN),
    (r"p(\theta|y) \propto p(y|\theta)p(\theta) \propto \theta^{a+y-1}(1-\theta)^{b+n-y-1}", COIN),
    (
        r"p(y) = \int_0^1 p(y|\theta) p(\theta) d\theta = \binom{n}{y}\frac{B(a+y,b+n-y)}{B(a,b)}",
        COIN,
    ),
    (r"\mathrm{Var}(\theta_j) = \frac{\alpha_j(\alpha_0-\alpha_j)}{\alpha_0^2(\alpha_0+1)}", DIE),
]
LARGE = {
    "4,900 summands": ("x = " + "a + " * 4900 + "a", []),
    "9,000 factors": ("x = " + "a " * 9000, []),
    "4,000 links": ("a = " * 4000 + "a", []),
    "2,000 statements": ("E[θ] = a, " * 1990, COIN),
    "4,000 commas": ("a, " * 4000 + "b > 0", []),
    "900 sums in a row": ("x = " + r"\sum_k \alpha_k\cdot " * 900 + "1", DIE),
    "900 sums added": ("x = " + r"\sum_k \alpha_k + " * 900 + "1", DIE),
    "3,000 bars": ("x = " + "|a| b " * 3000, []),
    "2,500 slashes": ("x = " + "a/bc + " * 2500 + "1", []),
    "1,500 ellipses": ("x = " + "1+...+n + " * 1500 + "1", []),
    "1,000 integrals": ("x = " + r"\int_0^1 u du " * 1000, []),
    "99 fractions deep": ("x = " + r"\frac{1}{1+" * 99 + "a" + "}" * 99, []),
    "40 brackets evaluated": ("x = " + "[" * 40 + "u" + "]_0^1" * 40, []),
    "40 densities deep": ("x = " + "f(θ; 1, " * 40 + "2" + ")" * 40, COIN[:1]),
    "10,000 categories": ("E[p_1] = 1", ["p ~ Dir(" + "2.5, " * 9999 + "1)"]),
    "500 givens": ("a_1 = 1", [f"a_{{{n}}} = a_{{{n + 1}}} + 1" for n in range(500)]),
    "300 variables": ("E[x_1] = 1", [f"x_{{{n}}} ~ N(x_{{{n + 1}}}, 1)" for n in range(300)]),
}


def seconds(claim, givens):
    parse.cache_clear()
    checked.cache_clear()
    start, outcome = time.process_time(), "read"
    try:
        next(read_claim(claim, read_givens(givens)))
    except SymbayesError as error:
        outcome = f"refused: {str(error).splitlines()[0]}"
    return time.process_time() - start, outcome


def main(path=None):
    cases = TYPICAL * 20
    if path:
        with open(path, encoding="utf-8") as lines:
            cases = [(case["claim"], case["given"]) for case in map(json.loads, lines)]
    times = [seconds(*case)[0] * 1000 for case in cases]
    print(
        f"{len(times)} claims: median {statistics.median(times):.1f} ms, most {max(times):.0f} ms"
    )
    for name, case in LARGE.items():
        took, outcome = seconds(*case)
        print(f"{name:24}{took:6.2f} s  {outcome}", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
