"""SymPy and Maxima behind one interface, so that each guided derivation is written once."""

import re
import subprocess
import time

import sympy
from sympy.core.cache import clear_cache


class SymPy:
    def integral(self, body, x, low=0, high=1):
        found = sympy.integrate(body, (x, low, high), meijerg=True, conds="none")
        return sympy.hyperexpand(found)

    def diff(self, body, x):
        return sympy.diff(body, x)

    def solve(self, equations, unknowns):
        found = sympy.solve(equations, unknowns, dict=True)[0]
        return [found[unknown] for unknown in unknowns]

    def put(self, body, values):
        return body.subs(values, simultaneous=True)

    def tidy(self, body):
        return sympy.gammasimp(body)

    def rational(self, body):
        return sympy.factor(body)

    @classmethod
    def run(cls, guide, point, repeats):
        """The least CPU time of a derivation from empty caches, and its value at the point."""
        times = []
        for _ in range(repeats):
            clear_cache()
            start = time.process_time()
            answer = guide(cls())
            times.append(time.process_time() - start)
        return min(times), value_at(answer, point)


def value_at(answer, point):
    """A SymPy expression at a point, where `alpha_3` is also entry 3 of the vector `alpha`."""
    sized = answer.subs({s: point["K"] for s in answer.free_symbols if s.name == "K"}).doit()
    entries = {e: point[f"{e.base}_{e.indices[0]}"] for e in sized.atoms(sympy.Indexed)}
    plain = sized.xreplace(entries)
    return sympy.N(plain.subs({s: point[s.name] for s in plain.free_symbols}), 25)


class Maxima:
    """Writes a Maxima program, in which each operation assigns a new variable."""

    SECONDS = 0.25  # Its clock ticks at 10 ms, so each derivation is repeated for this long.

    def __init__(self):
        self.lines, self.symbols = [], set()

    def _keep(self, template, *parts):
        self.symbols |= {s for part in parts for s in sympy.sympify(part).free_symbols}
        written = [re.sub(r"\bpi\b", "%pi", str(part)).replace("oo", "inf") for part in parts]
        self.lines.append(f"v{len(self.lines)}: {template.format(*written)}")
        return sympy.Symbol(f"v{len(self.lines) - 1}")

    def integral(self, body, x, low=0, high=1):
        return self._keep("makegamma(integrate({}, {}, {}, {}))", body, x, low, high)

    def diff(self, body, x):
        return self._keep("diff({}, {})", body, x)

    def solve(self, equations, unknowns):
        lists = [f"[{', '.join(['{}'] * len(side))}]" for side in (equations, unknowns)]
        found = self._keep(f"solve({lists[0]}, {lists[1]})", *equations, *unknowns)
        return [self._keep("subst(last({}), {})", found, unknown) for unknown in unknowns]

    def put(self, body, values):
        pairs = ", ".join(["{} = {}"] * len(values))
        return self._keep(f"psubst([{pairs}], {{}})", *[x for p in values.items() for x in p], body)

    def tidy(self, body):
        return self._keep("factor(ev({}, gamma_expand=true))", body)

    def rational(self, body):
        return self._keep("factor({})", body)

    @classmethod
    def run(cls, guide, point, _repeats):
        """The mean CPU time of a derivation, and its value at the point."""
        writer = cls()
        answer = writer._keep("{}", guide(writer))
        known = sorted((s for s in writer.symbols if s.name in point), key=str)
        facts = [f"assume({s} > 0)$ declare({s}, noninteger)$" for s in known if s.is_positive]
        facts += ["assume(z < 1)$"]
        values = ", ".join(f"{s} = {point[s.name]}" for s in known)
        program = f"""display2d: false$ linel: 500$ {" ".join(facts)}
            task() := ({", ".join(writer.lines)})$
            task()$ runs: 0$ start: elapsed_run_time()$
            while elapsed_run_time() - start < {cls.SECONDS} do (task(), runs: runs + 1)$
            print("RESULT", (elapsed_run_time() - start)/runs,
                  float(subst([{values}], {answer})))$"""
        output = subprocess.run(
            ["maxima", "--very-quiet", f"--batch-string={program}"],
            capture_output=True,
            text=True,
            stdin=subprocess.DEVNULL,
            timeout=20,
        ).stdout
        found = re.search(r"^RESULT (\S+) (.+)$", output, re.MULTILINE)
        if found is None:
            raise ValueError("Maxima gave no answer")
        return float(found[1]), float(found[2])
