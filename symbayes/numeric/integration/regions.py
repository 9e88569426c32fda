"""The sets over which variables are integrated or summed."""

from dataclasses import dataclass, replace

from symbayes.errors import ModelError
from symbayes.numeric.arithmetic.balls import NIL, UNIT, finite
from symbayes.numeric.formulas import functions
from symbayes.numeric.formulas.forms import Form, Value, Var, variables
from symbayes.numeric.formulas.operations import add, gate, mul, sub, substitute
from symbayes.numeric.integration.integrals import integrate
from symbayes.numeric.integration.simplex import over_counts, over_simplex
from symbayes.numeric.integration.sums import summate


@dataclass(frozen=True)
class Region:
    """Where variables run: one between `low` and `high`, or several that sum to `mass`."""

    entries: tuple[Var, ...]
    low: Value = None
    high: Value = None
    mass: Value = None

    @property
    def whole(self) -> bool:
        return self.entries[0].whole

    @property
    def value(self) -> Value:
        return self.entries[0] if self.mass is None else self.entries

    def total(self, value: Value) -> Value:
        if self.mass is not None:
            return (over_counts if self.whole else over_simplex)(value, self.entries, self.mass)
        return (summate if self.whole else integrate)(value, self.entries[0], self.low, self.high)

    def contains(self, x: Value) -> Value:
        """1 on the closure of the region, and 0 off it."""
        if (type(x) is tuple) != (self.mass is not None):
            raise ModelError(
                "a density is taken at a number where it needs a vector, or the reverse"
            )
        if self.mass is None:
            ends = [(x, self.low), (self.high, x)]
            gates = [gate(sub(a, b), True) for a, b in ends if finite(a) and finite(b)]
            return mul(*gates, self._integer(x)) if finite(x) else NIL
        if len(x) != len(self.entries):
            raise ModelError(f"a density of {len(self.entries)} entries is taken at {len(x)}")
        # Entries that vary are those of an integral over the simplex, or of a partial derivative.
        adds_up = UNIT if variables(x) else functions.equal(add(*x), self.mass)
        return mul(adds_up, *[mul(gate(e, True), self._integer(e)) for e in x])

    def _integer(self, x: Value) -> Value:
        # A count that varies is summed over, or is the variable of a derivative.
        return functions.whole(x) if self.whole and not variables(x) else UNIT

    def moved(self, values: dict[Form, Value]) -> "Region":
        low, high, mass = substitute((self.low, self.high, self.mass), values)
        return replace(self, low=low, high=high, mass=mass)
