"""Time `derive` on every entry of the catalogue: in Python, and as a command with its cross-check.

Each measurement is made in a new process, so no cache carries over. Times are CPU seconds.
"""

import json
import os
import statistics
import subprocess
import sys

from symbayes import catalogue

IN_PYTHON = """
import json, sys, time
from symbayes import derive
marks = [time.process_time()]
derivation = derive(sys.argv[1])
marks.append(time.process_time())
derivation.latex()
marks.append(time.process_time())
print(json.dumps([after - before for before, after in zip(marks, marks[1:])]))
"""


def command(*arguments):
    """The CPU seconds and the peak megabytes of one run."""
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    process = subprocess.Popen([sys.executable, "-m", "symbayes", *arguments], **quiet)
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"symbayes {' '.join(arguments)} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def report(label, values, unit, scale=1):
    worst = max(values, key=values.get)
    median = statistics.median(values.values()) * scale
    print(f"{label:32} median {median:6.0f} {unit}, most {values[worst] * scale:6.0f} ({worst})")


def main():
    names = sys.argv[1:] or list(catalogue())
    inside = {
        n: json.loads(subprocess.check_output([sys.executable, "-c", IN_PYTHON, n])) for n in names
    }
    runs = {name: command("derive", name) for name in names}
    bare = {name: command("derive", name, "--no-crosscheck") for name in names}
    print(f"{len(names)} entries")
    report("derive()", {n: times[0] for n, times in inside.items()}, "ms", 1000)
    report("latex()", {n: times[1] for n, times in inside.items()}, "ms", 1000)
    report("command, --no-crosscheck", {n: run[0] for n, run in bare.items()}, "ms", 1000)
    report("command, with its cross-check", {n: run[0] for n, run in runs.items()}, "ms", 1000)
    report("its peak memory", {n: run[1] for n, run in runs.items()}, "MB")
    for arguments in (["--help"], ["list"]):
        print(f"{arguments[0]:32} {min(command(*arguments)[0] for _ in range(5)) * 1000:13.0f} ms")


if __name__ == "__main__":
    main()
