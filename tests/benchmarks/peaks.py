"""Modes, means, tails and HDIs of densities with hard peaks, against mpmath.

python -m tests.benchmarks.peaks [CASES OF EACH KIND] [SEED]
"""

import random
import sys
from collections import Counter

from mpmath import mp

from symbayes.errors import DoesNotExist
from symbayes.verification.evaluation import evaluate
from tests.benchmarks.evaluate import summary, timed
from tests.evaluation.peaks import DIGITS, KINDS


@mp.workdps(DIGITS + 18)
def main(cases=10, seed=0):
    rng, tally, seconds = random.Random(seed), Counter(), []
    for case in (kind(rng) for _ in range(cases) for kind in KINDS):
        for quantity, is_right in case.questions():
            found, spent = timed(evaluate, quantity, case.given, DIGITS + 6)
            seconds.append(spent)
            if isinstance(found, DoesNotExist) and "HDI" in quantity and len(case.peaks()) > 1:
                outcome = "no interval"
            else:
                outcome = (
                    "refused"
                    if isinstance(found, Exception)
                    else ("wrong", "right")[is_right(found)]
                )
            tally[outcome] += 1
            if outcome in ("refused", "wrong") or spent > 2:
                print(
                    f"{outcome} {spent:.1f} s: {quantity}; {'; '.join(case.given)}: {found}",
                    flush=True,
                )
    print(dict(tally), summary(seconds))
    return tally["wrong"] > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
