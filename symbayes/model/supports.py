"""The sets on which a density lives."""

from collections.abc import Iterable

from symbayes.errors import CannotDerive
from symbayes.model.node_methods import shared
from symbayes.model.substitution import entry, fresh
from symbayes.model.terms import (
    INF,
    NEG_INF,
    ONE,
    ZERO,
    CountsSum,
    Each,
    Integral,
    Operand,
    SimplexIntegral,
    Sum,
    Sym,
    Term,
    Whole,
    equals,
    node,
    term,
)


class Support(Term):
    """A set of values. Its ends and sizes may be given as numbers or as SymPy expressions."""

    @staticmethod
    def _converted(*ends: Operand) -> Iterable[Term]:
        return map(term, ends)

    def contains(self, value: Term) -> tuple[Term, ...]:
        """The statements that put `value` in the set, or in its interior if it is continuous."""
        return ()

    def total(self, body: Term, var: Sym) -> Term:
        """The integral or sum of `body` as `var` runs over the set."""
        raise CannotDerive(f"the values that {var.name} can take are not stated")


@node
class Unstated(Support):
    """The support of data known only through a likelihood. Such data can only be conditioned on."""


@node
class Interval(Support):
    low: Term
    high: Term

    @shared
    def contains(self, value: Term) -> tuple[Term, ...]:
        above = () if self.low == NEG_INF else (value > self.low,)
        return above + (() if self.high == INF else (value < self.high,))

    def total(self, body: Term, var: Sym) -> Term:
        return Integral(body, var, self.low, self.high)


@node
class Integers(Support):
    low: Term
    high: Term

    @shared
    def contains(self, value: Term) -> tuple[Term, ...]:
        above = () if self.low == NEG_INF else (value >= self.low,)
        return (Whole(value), *above, *(() if self.high == INF else (value <= self.high,)))

    def total(self, body: Term, var: Sym) -> Term:
        return Sum(body, var, self.low, self.high)


@node
class Simplex(Support):
    """Positive vectors of `size` entries that sum to 1."""

    size: Term

    @shared
    def contains(self, value: Term) -> tuple[Term, ...]:
        k = fresh(value.free | self.free)
        part = entry(value, k)
        return Each(part > ZERO, k, self.size), equals(Sum(part, k, ONE, self.size), ONE)

    def total(self, body: Term, var: Sym) -> Term:
        return SimplexIntegral(body, var, self.size)


@node
class Counts(Support):
    """Vectors of `size` counts that add up to `trials`."""

    size: Term
    trials: Term

    @shared
    def contains(self, value: Term) -> tuple[Term, ...]:
        k = fresh(value.free | self.free)
        part = entry(value, k)
        return (
            Each(Whole(part), k, self.size),
            Each(part >= ZERO, k, self.size),
            equals(Sum(part, k, ONE, self.size), self.trials),
        )

    def total(self, body: Term, var: Sym) -> Term:
        return CountsSum(body, var, self.size, self.trials)


UNIT = Interval(ZERO, ONE)
POSITIVE = Interval(ZERO, INF)
REAL = Interval(NEG_INF, INF)
NATURAL = Integers(ZERO, INF)
