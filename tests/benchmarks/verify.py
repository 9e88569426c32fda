"""Time `verify` on the labelled claims, and on a long chain.

Run from the project's root:  python -m tests.benchmarks.verify
"""

import statistics
import time
from collections import Counter

from symbayes import verify
from tests.verdicts.claims import claims


def timed(claim, given, **options):
    start = time.process_time()
    verdict = verify(claim, given, **options)
    return verdict, 1000 * (time.process_time() - start)


def summary(name, times):
    tail = statistics.quantiles(times, n=20)[-1]
    print(
        f"{name:22} {len(times):4} claims: median {statistics.median(times):4.0f} ms, "
        f"95% under {tail:4.0f} ms, slowest {max(times):4.0f} ms"
    )


def main():
    verify("E[X] = 1/2", ["X ~ Beta(1, 1)"])  # the imports are not timed
    results = [timed(claim.text, claim.given) for claim in claims()]
    summary("all", [ms for _, ms in results])
    summary("holding", [ms for verdict, ms in results if verdict.holds])
    refuted = [(verdict, ms) for verdict, ms in results if verdict.status == "refuted"]
    summary("refuted, with repair", [ms for _, ms in refuted])
    false = [claim for claim in claims() if claim.label == "-"]
    summary("refuted, no repair", [timed(c.text, c.given, repair=False)[1] for c in false])
    print(dict(Counter(verdict.status for verdict, _ in results)))
    repairs = [verdict.repair for verdict, _ in refuted if verdict.repair]
    print(f"{len(repairs)} repaired, {sum(not r.derived for r in repairs)} by small edits")
    for lines in (5, 50):
        steps = [rf"\frac{{a (a + {k})}}{{(a + b)(a + {k})}}" for k in range(1, lines + 1)]
        verdict, ms = timed(r"E[X] &= " + r" \\ &= ".join(steps), ["X ~ Beta(a, b)"])
        print(f"a chain of {lines} lines: {verdict.status} in {ms:.0f} ms")


if __name__ == "__main__":
    main()
