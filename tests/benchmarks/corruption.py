"""Corrupt every step of the catalogue in every way, and list what either judge lets through.

python -m tests.benchmarks.corruption [PART OF A NAME]...
"""

import sys
from collections import Counter

from symbayes.derivation.catalogue import ENTRIES
from tests.entries import OF_NUMBERS
from tests.evaluation.corruptions import corruptions


def main(wanted):
    tally = Counter()
    for name, entry in [(name, ENTRIES[name]) for name in OF_NUMBERS]:
        if wanted and not any(part in name for part in wanted):
            continue
        for kinds in corruptions(entry.derive()):
            tally["steps"] += 1
            for corruption in (one for kind in kinds for one in kind):
                tally["corruptions"] += 1
                if fault := corruption.fault():
                    tally[fault] += 1
                    print(f"{name}: {fault}: {corruption}", flush=True)
    print(", ".join(f"{what}: {count}" for what, count in tally.items()))
    return len(tally) > 2


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
