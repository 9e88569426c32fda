"""Verify seeded mutants of true formulas, and compare with labels from plain mpmath.

Run from the project's root:  python -m tests.benchmarks.soundness [COUNT] [SEED]
It exits with 1 if a false mutant holds, a true one is refuted, or an error is raised.
"""

import sys
import time
from collections import Counter

from symbayes import SymbayesError, verify
from tests.verdicts.mutants import mutants


def main(count=5000, seed=1):
    tally, faults, start = Counter(), 0, time.process_time()
    for mutant in mutants(count, seed):
        try:
            verdict = verify(mutant.claim, mutant.given, 60, repair=False)
            status, reason = verdict.status, verdict.reason
            wrong = status == "refuted" if mutant.true else verdict.holds
        except SymbayesError as error:
            status, reason, wrong = "error", str(error), True
        tally[mutant.true, status] += 1
        faults += wrong
        if wrong or status == "undecided":
            print("WRONG" if wrong else "     ", mutant.true, status, mutant.claim, "|", reason)
    for true in (True, False):
        counts = [f"{n} {status}" for (label, status), n in tally.most_common() if label == true]
        print(f"{'true' if true else 'false'} mutants: {', '.join(counts)}")
    print(f"{count} mutants, {faults} wrong, in {time.process_time() - start:.0f} s of CPU")
    return int(faults > 0)


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
