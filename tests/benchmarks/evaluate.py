"""The speed and accuracy of `evaluate`, and the speed of the cross-check, in CPU seconds.

python -m tests.benchmarks.evaluate [MEMBERS OF EACH FAMILY] [SEED]
"""

import random
import statistics
import sys
import time

from mpmath import mp

from symbayes.api import Derivation
from symbayes.derivation.catalogue import ENTRIES
from symbayes.errors import DoesNotExist, SymbayesError
from symbayes.model.model import Model
from symbayes.model.variables import Variable
from symbayes.printing import text
from symbayes.verification.evaluation import evaluate, evaluate_term
from tests.evaluation.extremes import FAMILIES, SPARE_DIGITS, X, questions

DIGITS = 50


def timed(function, *args):
    start = time.process_time()
    try:
        found = function(*args)
    except SymbayesError as error:
        found = error
    return found, time.process_time() - start


def summary(seconds):
    return f"median {statistics.median(seconds):.3f} s, worst {max(seconds):.2f} s"


@mp.workdps(DIGITS + SPARE_DIGITS)
def extremes(family, members, rng):
    seconds, faults = [], 0
    for _ in range(members):
        law = family(rng)
        for quantity, is_right in questions(rng, law):
            found, spent = timed(evaluate_term, quantity, Model((Variable(X, law.dist),)), DIGITS)
            seconds.append(spent)
            refused = isinstance(found, SymbayesError)
            right = not refused and is_right(found) if is_right else isinstance(found, DoesNotExist)
            faults += not right
            if not right or spent > 2:
                print(f"  {text(quantity)[:60]} of {text(law.dist)}: {found!s:.60} ({spent:.1f} s)")
    print(f"{family.__name__}: {len(seconds) - faults}/{len(seconds)} right, {summary(seconds)}")
    return seconds, faults


def large(rng):
    shapes = ", ".join(f"{rng.uniform(0.01, 10):.2f}" for _ in range(10_000))
    for quantity in ("E[X]", "H(X)"):
        yield f"{quantity}, 10,000 categories", (quantity, [f"X ~ Dirichlet({shapes})"], DIGITS)
    for quantity in ("H(X)", "P(X <= 0.3)", "median(X)", "HDI(X, 0.95)", r"E[\sin X]"):
        yield f"{quantity}, 1000 digits", (quantity, ["X ~ Beta(5.3, 3.1)"], 1000)
    yield "P(X > Y)", ("P(X > Y)", ["X ~ Beta(120, 880)", "Y ~ Beta(140, 860)"], DIGITS)
    for quantity in ("10^{10^{10}}", r"\Gamma(10^9)", "10^{10^{10^{10}}}"):
        yield quantity, (quantity, [], DIGITS)


def main(members=10, seed=0):
    rng = random.Random(seed)
    runs = [extremes(family, members, rng) for family in FAMILIES]
    seconds, faults = [s for run in runs for s in run[0]], sum(run[1] for run in runs)
    print(f"all: {len(seconds) - faults}/{len(seconds)} right, {summary(seconds)}")
    for label, arguments in large(rng):
        found, spent = timed(evaluate, *arguments)
        print(f"{label}: {spent:.2f} s", f"({found})" if isinstance(found, Exception) else "")
    checks = [timed(Derivation(x.derive()).crosscheck, DIGITS)[1] for x in ENTRIES.values()]
    print(f"cross-check of {len(checks)} entries: {summary(checks)}")
    return faults > 0


if __name__ == "__main__":
    sys.exit(main(*map(int, sys.argv[1:])))
