"""Time `symbayes run` and `symbayes plot`, and check the built course.

    python tests/benchmarks/notes.py

Times are CPU seconds of the command and its children, at the median of three runs.
"""

import resource
import statistics
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import symbayes

COURSE = sorted(map(str, (Path(__file__).parents[2] / "derivations").glob("*.py")))
COIN = ["--at=alpha=5", "--at=beta=3", "--at=n=10", "--at=y=7"]
COMMANDS = {
    "course as PDF": ["run", *COURSE],
    "course as slides": ["run", *COURSE, "--layout", "wide-slide", "--name", "slides"],
    "course as LaTeX": ["run", *COURSE, "--format", "tex"],
    "course as Markdown": ["run", *COURSE, "--format", "markdown"],
    "one chapter as PDF": ["run", str(Path(COURSE[0]).with_name("beta.py"))],
    "eight densities": ["plot", "Beta(1, b)", "--vary", "b=0.5,1,2,3,4,5,6,7", "-o", "a.pdf"],
    "an update": ["plot", "beta-binomial.posterior", *COIN, "-o", "b.pdf"],
    "a triangle": ["plot", "Dir(2, 4, 8)", "-o", "c.pdf"],
}


def seconds(arguments, folder):
    def used():
        usage = resource.getrusage(resource.RUSAGE_CHILDREN)
        return usage.ru_utime + usage.ru_stime

    before = used()
    command = [sys.executable, "-m", "symbayes", *arguments]
    subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL)
    return used() - before


def main():
    with tempfile.TemporaryDirectory() as folder:
        for name, arguments in COMMANDS.items():
            times = [seconds(arguments, folder) for _ in range(3)]
            print(f"{name:20} {statistics.median(times):5.1f} s")
        for name in ("notes.md", "notes.tex"):
            start = time.process_time()
            found = Counter(f.status for f in symbayes.check([Path(folder, "build", name)]))
            claims = found.total() - found["given"]
            print(
                f"check {name:14} {time.process_time() - start:5.1f} s, "
                f"{1 - found['undecided'] / claims:.1%} of {claims} claims decided: {dict(found)}"
            )


if __name__ == "__main__":
    main()
