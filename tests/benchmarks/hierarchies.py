"""CPU time of derivations on plates, with their cross-checks, and of samplers for growing models.

python tests/benchmarks/hierarchies.py
"""

import statistics
import time

import symbayes

NAMES = ("hierarchical.", "mixture.", "beta.order", "dirichlet.share")


def seconds(work, *args, **options):
    start = time.process_time()
    found = work(*args, **options)
    return found, time.process_time() - start


def chain_of_levels(count):
    """A Normal mean on each of `count` levels, each with its own draws and their variance."""
    for level in range(1, count + 1):
        mean, variance = f"mu_{{{level}}}", f"v_{{{level}}}"
        above = f"mu_{{{level - 1}}}" if level > 1 else "0"
        yield f"{mean} ~ N({above}, 1)"
        yield f"{variance} ~ InvGamma(a, b)"
        yield f"y_{{i,{level}}} ~ N({mean}, {variance}), i = 1, ..., n"


def main():
    symbayes.derive("beta.mean").crosscheck()
    times = []
    for name in (name for name in symbayes.catalogue() if name.startswith(NAMES)):
        derivation, deriving = seconds(symbayes.derive, name)
        checking = seconds(derivation.crosscheck, digits=15)[1]
        times.append(deriving)
        print(f"{name:28} {deriving * 1000:5.0f} ms, cross-check {checking:4.1f} s")
    print(f"median {statistics.median(times) * 1000:.0f} ms")
    for levels in (5, 10, 20, 40, 80):
        spent = seconds(symbayes.derive, "rest", given=list(chain_of_levels(levels)))[1]
        count = 3 * levels
        print(f"rest, {count:3} variables: {spent:5.2f} s, {1000 * spent / count:.0f} ms each")


if __name__ == "__main__":
    main()
