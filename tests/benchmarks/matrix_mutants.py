"""Verdicts on mutants of matrix identities, against NumPy, and the time that they take.

Run with `python -m tests.benchmarks.matrix_mutants [COUNT] [SEED] [repair]`.
"""

import statistics
import sys
import time
from collections import Counter

from symbayes import verify
from tests.matrices.mutants import GIVENS, mutants


def main(count=2000, seed=0, repair=False):
    tally, seconds = Counter(), []
    for claim, truth in mutants(int(count), int(seed)):
        start = time.process_time()
        verdict = verify(claim, GIVENS, repair=bool(repair))
        seconds.append(time.process_time() - start)
        is_wrong = verdict.status != "undecided" and verdict.holds != truth
        tally[f"{truth}: {verdict.status}" + " WRONG" * is_wrong] += 1
        tally["repaired"] += verdict.repair is not None
        if is_wrong or verdict.status in ("undecided", "confirmed"):
            print(truth, verdict.status, claim, verdict.reason, sep=" | ")
    print(*(f"{n:5} {what}" for what, n in sorted(tally.items())), sep="\n")
    print(f"median {1000 * statistics.median(seconds):.1f} ms, most {1000 * max(seconds):.0f} ms")


if __name__ == "__main__":
    main(*sys.argv[1:])
