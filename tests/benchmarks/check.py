"""Time `symbayes check` on given documents, on ten times the formulas, and on 500 files.

Run from the project's root:  python -m tests.benchmarks.check [PATH]...
"""

import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

SECTION = r"""
# Model {n}

Let $X \sim \mathrm{{Beta}}(a + {n}, b)$ and $s = a + b + {n}$.
Then $E[X] = \frac{{a + {n}}}{{s}}$ and

$$\mathrm{{Var}}(X) = E[X^2] - E[X]^2 = \frac{{(a + {n}) b}}{{s^2 (s + 1)}}.$$

We used $\Gamma(a + {n} + 1) = (a + {n}) \Gamma(a + {n})$.
"""


def measure(name, *paths):
    command = [sys.executable, "-m", "symbayes", "check", "--format", "concise", *paths]
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as process:
        summary = process.stdout.read().splitlines()[-1]
        usage = os.wait4(process.pid, 0)[2]
    print(
        f"{name:12} {time.perf_counter() - start:6.1f} s, "
        f"{usage.ru_utime + usage.ru_stime:6.1f} s of CPU, {usage.ru_maxrss / 1024:4.0f} MB; "
        + summary,
        flush=True,
    )


def main():
    if sys.argv[1:]:
        measure("given paths", *sys.argv[1:])
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for sections in (20, 200):
            file = folder / f"{sections}.md"
            file.write_text("".join(SECTION.format(n=n) for n in range(1, sections + 1)))
            measure("one file", file)
        (many := folder / "many").mkdir()
        for n in range(1, 501):
            (many / f"{n}.md").write_text(SECTION.format(n=n))
        measure("500 files", many)


if __name__ == "__main__":
    main()
