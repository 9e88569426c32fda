"""Time 60 derivations in symbayes, guided SymPy and Maxima, and check every answer.

python tests/benchmarks/peers/run.py [--only TEXT] [--alone] [--no-sympy] [--crosscheck]
"""

import argparse
import math
import signal
import statistics
import time

import answers
import guides
import mpmath
import questions
from systems import Maxima, SymPy, value_at

from symbayes.bridge import to_sympy
from symbayes.model.family import Dist
from symbayes.verification.evaluation import crosscheck

SECONDS = 20
SYMBOLIC_SIZE = 4  # where the answers for symbolic K are checked


def tasks():
    """Each task's name, question, guide, point and right value."""
    scalar, at = answers.scalar(), answers.point(2) | {"n": 7}
    at |= {"x": at["z"], "alpha": at["a"], "beta": at["b"]}
    for title in ("Beta", "Gamma-Poisson", "Normal-Normal"):
        table = title.upper().replace("-", "_")
        for name, question in getattr(questions, table).items():
            task = f"{title} {name}"
            yield task, question, getattr(guides, table)[name], at, scalar[task]
    for size in (3, 5, 10, None):
        led = guides.dirichlet(size) if size else {"mode": guides.any_size_mode}
        at, right = answers.point(size or SYMBOLIC_SIZE), answers.dirichlet(size or SYMBOLIC_SIZE)
        for name, question in questions.dirichlet(size).items():
            yield f"Dirichlet({size or 'K'}) {name}", question, led.get(name), at, right[name]


def ours(question, point, repeats):
    times = []
    for _ in range(repeats):
        start = time.process_time()
        argument = question()
        times.append(time.process_time() - start)
    result = argument.results[0]
    answer = (
        result.right.density(result.left.of) if isinstance(result.right, Dist) else result.right
    )
    return min(times), value_at(to_sympy(argument.model.expand(answer)), point)


def attempt(run, right, *args):
    """The time, or else the word for what went wrong."""
    signal.alarm(SECONDS * args[-1])
    try:
        seconds, value = run(*args)
        return seconds if abs(complex(value) / right - 1) < 1e-9 else "wrong"
    except Exception:
        return "failed"
    finally:
        signal.alarm(0)


def _late(*_):
    raise TimeoutError


def compare(rows, peer):
    pairs = [(row["symbayes"], row[peer]) for row in rows if isinstance(row.get(peer), float)]
    pairs = [(own, other) for own, other in pairs if isinstance(own, float)]
    if pairs:
        ratios = [other / own for own, other in pairs]
        own, other = map(math.fsum, zip(*pairs, strict=True))
        print(
            f"{peer}: {len(pairs)} solved in {other:.3f} s, against {own:.3f} s. symbayes is "
            f"{statistics.geometric_mean(ratios):.2f} times as fast (geometric mean), "
            f"{min(ratios):.2f} at worst, and {other / own:.2f} in total."
        )


def checks(chosen):
    """The numeric cross-check of every step at 50 digits, beside one plain quadrature."""
    times = []
    for _, question, *_ in chosen:
        argument, start = question(), time.process_time()
        crosscheck(argument, 50)
        times.append(time.process_time() - start)
    with mpmath.workdps(50):
        start = time.process_time()
        mpmath.quad(lambda x: x ** mpmath.mpf("1.3") * (1 - x) ** mpmath.mpf("2.4"), [0, 1])
        quad = time.process_time() - start
    print(
        f"cross-check: median {statistics.median(times):.3f} s, slowest {max(times):.3f} s; "
        f"one mp.quad of a Beta kernel: {quad:.3f} s"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="")
    parser.add_argument("--alone", action="store_true", help="time symbayes only")
    parser.add_argument("--no-sympy", action="store_true", help="compare with Maxima only")
    parser.add_argument("--crosscheck", action="store_true")
    options = parser.parse_args()
    signal.signal(signal.SIGALRM, _late)
    chosen, rows = [task for task in tasks() if options.only in task[0]], []
    for name, question, guide, point, right in chosen:
        row = {"symbayes": attempt(ours, right, question, point, 3)}
        if guide and not options.alone:
            if not options.no_sympy:
                row["SymPy"] = attempt(SymPy.run, right, guide, point, 3)
            if "(K)" not in name:
                row["Maxima"] = attempt(Maxima.run, right, guide, point, 1)
        rows.append(row)
        cells = [
            f"{x * 1000:9.1f} ms" if isinstance(x, float) else f"{x:>12}" for x in row.values()
        ]
        print(f"{name:28}", *cells, flush=True)
    own = [row["symbayes"] for row in rows if isinstance(row["symbayes"], float)]
    print(f"symbayes: {len(own)} of {len(rows)} solved in {sum(own):.3f} s, ", end="")
    print(f"median {statistics.median(own) * 1000:.1f} ms, slowest {max(own) * 1000:.1f} ms")
    compare(rows, "SymPy")
    compare(rows, "Maxima")
    if options.crosscheck:
        checks(chosen)


if __name__ == "__main__":
    main()
