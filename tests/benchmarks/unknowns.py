"""Time `derive`, and then its cross-check, on models with several unknowns, tests and decisions.

Each question is asked in a new process, after one that loads the code. Times are CPU seconds.
"""

import json
import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[2]))

from tests.derivation.unknowns import QUESTIONS

TIMED = """
import json, sys, time
from symbayes import derive
question, given, is_checked = json.loads(sys.argv[1])
derive("E[r | k]", ["r ~ Gamma(2, g)", "k | r ~ Poisson(r)"]).crosscheck()
start = time.process_time()
derivation = derive(question, given, seconds=60)
derived = time.process_time()
if is_checked:
    derivation.crosscheck()
print(json.dumps([derived - start, time.process_time() - start]))
"""


def timed(question, given, *, is_checked=True):
    asked = json.dumps([question, given, is_checked])
    return json.loads(subprocess.check_output([sys.executable, "-c", TIMED, asked]))


def arms(count, sign):
    """The mean of a sum or product of rates, each with its own data: 2 × count variables."""
    letters = "ABCDFGHJKLMNPQRS"[:count]
    given = [f"theta_{x} ~ Beta(a, b); y_{x} | theta_{x} ~ Bin(n_{x}, theta_{x})" for x in letters]
    total = f" {sign} ".join(f"theta_{x}" for x in letters)
    return f"E[{total} | {', '.join(f'y_{x}' for x in letters)}]", given


def main():
    rows = [(question, timed(question, given)) for question, given, *_ in QUESTIONS]
    print(f"{len(rows)} questions")
    for place, label in enumerate(("derive()", "with its cross-check")):
        worst, times = max(rows, key=lambda row: row[1][place])
        median = statistics.median(row[1][place] for row in rows)
        print(f"{label:22} median {median:.3f} s, most {times[place]:.2f} s ({worst})")
    for sign in "*+":
        for count in (2, 4, 8, 16):
            seconds = timed(*arms(count, sign), is_checked=False)[0]
            print(f"rates joined by {sign}, {2 * count:2} variables: {seconds:.3f} s")


if __name__ == "__main__":
    main()
