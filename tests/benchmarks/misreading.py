"""Look for misreadings in generated input, for a given CPU time.

    python -m tests.benchmarks.misreading tokens|writer [SECONDS] [SEED] [-v]

`tokens` edits one token of each test claim or given, and `writer` compares with plain mpmath. Each
fault is printed, and with -v each refusal too. A case that takes a minute of CPU time is a
fault too, where the system has timers. The exit status is 1 if there was a fault.
"""

import signal
import sys
import time
from collections import Counter

from tests.reader import token_edits, writer

LONGEST = 60


def interrupt(*_):
    raise TimeoutError(f"no answer in {LONGEST} s")


def set_timer():
    if hasattr(signal, "setitimer"):
        signal.signal(signal.SIGVTALRM, interrupt)
        signal.setitimer(signal.ITIMER_VIRTUAL, LONGEST)


def tokens(seed):
    for edited, before in token_edits.samples(seed):
        try:
            yield edited, "wrong" if token_edits.is_ignored(edited, before) else "right"
        except Exception as error:
            yield f"{edited}: {error!r}", "crash"


def written(seed):
    for case in writer.cases(seed):
        try:
            for name, outcome in writer.outcomes(case):
                is_decided = outcome in ("right", "wrong")
                yield f"{name} {case}: {outcome}", outcome if is_decided else "refused"
        except Exception as error:
            yield f"{case}: {error!r}", "crash"


def main(kind, seconds="600", seed="2"):
    tally, shown = Counter(), ("wrong", "crash", *["refused"] * ("-v" in sys.argv))
    set_timer()
    for subject, outcome in {"tokens": tokens, "writer": written}[kind](int(seed)):
        set_timer()
        tally[outcome] += 1
        if outcome in shown:
            print(f"{outcome}: {subject}", flush=True)
        if time.process_time() > float(seconds):
            break
    print(", ".join(f"{count} {outcome}" for outcome, count in tally.most_common()))
    return bool(tally["wrong"] or tally["crash"])


if __name__ == "__main__":
    sys.exit(main(*[arg for arg in sys.argv[1:] if arg != "-v"]))
