"""A joint table, and the value that a formula has in it, straight from the definitions."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import prod
from random import Random
from typing import Any, TypeAlias

import gmpy2
from gmpy2 import mpq

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.model import general as g
from symbayes.model import terms as t
from symbayes.model.quantities import At, Prob, Stat
from symbayes.model.terms import Term

Number: TypeAlias = Any
"""An exact `mpq`, or an `mpfr` of `BITS` bits after a logarithm or a root."""
Values: TypeAlias = Mapping[Term, Number]
Masses: TypeAlias = dict[tuple[Number, ...], Number]

BITS = 200
MAIN = ""
_HIGHEST_POWER = 64
_FUNCTIONS: dict[str, Callable[..., Number]] = {
    "log": gmpy2.log, "exp": gmpy2.exp, "sqrt": gmpy2.sqrt, "abs": abs, "min": min, "max": max,
}  # fmt: skip


@dataclass
class Table:
    """Variables with a few `values` each, and their joint `masses` under each distribution.

    `point` gives the constants and the free values. Unknown functions get values on first use.
    """

    values: dict[Term, tuple[Number, ...]]
    point: dict[Term, Number]
    random: Random
    masses: dict[str, Masses] = field(default_factory=dict)
    functions: dict[tuple[str, tuple[Number, ...]], Number] = field(default_factory=dict)
    _margins: dict[tuple[str, tuple[Term, ...]], Masses] = field(default_factory=dict)

    def value(self, term: Term, point: Values | None = None) -> Number:
        """It raises `CannotEvaluate` if the term has no real value here."""
        try:
            with gmpy2.context(precision=BITS):
                found = self._value(term, self.point if point is None else point)
        except (ZeroDivisionError, OverflowError, KeyError):
            raise CannotEvaluate("the formula has no value in this table") from None
        if not gmpy2.is_finite(found):
            raise CannotEvaluate("the formula has no value in this table")
        return found

    def _value(self, term: Term, point: Values) -> Number:
        match term:
            case t.Sym():
                return point[term]
            case t.Num(value):
                return mpq(value)
            case t.Add(terms):
                return sum([self._value(one, point) for one in terms], mpq(0))
            case t.Neg(arg):
                return -self._value(arg, point)
            case t.Mul(factors):
                return prod([self._value(one, point) for one in factors], start=mpq(1))
            case t.Div(top, bottom):
                return self._value(top, point) / self._value(bottom, point)
            case t.Pow(base, exponent):
                return _power(self._value(base, point), self._value(exponent, point))
            case t.Call(name, args) if name in _FUNCTIONS:
                return _FUNCTIONS[name](*[self._value(one, point) for one in args])
            case g.Applied(name, args):
                key = name, tuple([self._value(one, point) for one in args])
                return self.functions.setdefault(key, mpq(self.random.randint(1, 9)))
        return self._quantity(term, point)

    def _quantity(self, term: Term, point: Values) -> Number:
        tick()
        match term:
            case Prob():
                return self._conditional(MAIN, term, point)
            case g.Under(name, density):
                return self._conditional(name, density, point)
            case g.Total(body, At(variable, value)):
                each = [self._value(body, {**point, value: x}) for x in self.values[variable]]
                return sum(each, mpq(0))
            case Stat():
                return self._statistic(term, point)
        raise CannotEvaluate("this formula cannot be evaluated in a table")

    def margin(self, measure: str, variables: Sequence[Term]) -> Masses:
        key = measure, tuple(variables)
        if key not in self._margins:
            column_of = {variable: column for column, variable in enumerate(self.values)}
            columns = [column_of[variable] for variable in variables]
            found: Masses = {}
            for outcome, mass in self.masses[measure].items():
                cell = tuple([outcome[column] for column in columns])
                found[cell] = found.get(cell, 0) + mass
            self._margins[key] = found
        return self._margins[key]

    def happens(self, event: Term, outcome: Values, point: Values) -> bool:
        match event:
            case At(variable) if isinstance(variable, g.COMPOUND_EVENTS):
                return self.happens(variable, outcome, point)
            case At(variable, value):
                return bool(outcome[variable] == self._value(value, point))
            case g.Not(inner):
                return not self.happens(inner, outcome, point)
            case g.AllOf(events):
                return all(self.happens(one, outcome, point) for one in events)
            case g.AnyOf(events):
                return any(self.happens(one, outcome, point) for one in events)
        raise CannotEvaluate("a table says nothing of an event that depends on continuity")

    def _outcomes(
        self, measure: str, events: tuple[At, ...], more: Iterable[Term], point: Values
    ) -> list[tuple[Values, Number]]:
        """The outcomes in which the events happen, told apart by `more` variables too."""
        event = g.AllOf(events)
        variables = list(dict.fromkeys([*[x.variable for x in g.places_of(event)], *more]))
        cells = self.margin(measure, variables).items()
        named = [(dict(zip(variables, cell, strict=True)), mass) for cell, mass in cells if mass]
        return [pair for pair in named if self.happens(event, pair[0], point)]

    def _chance(self, measure: str, events: tuple[At, ...], point: Values) -> Number:
        variables = [place.variable for place in events]
        if all(variable in self.values for variable in variables):
            cell = tuple([self._value(place.value, point) for place in events])
            return self.margin(measure, variables).get(cell, mpq(0))
        return sum([mass for _, mass in self._outcomes(measure, events, (), point)], mpq(0))

    def _conditional(self, measure: str, density: Prob, point: Values) -> Number:
        both = self._chance(measure, density.of + density.given, point)
        return both / self._chance(measure, density.given, point)

    def _statistic(self, stat: Stat, point: Values) -> Number:
        averaged = [x for arg in stat.args for x in g.unaveraged(arg) if x in self.values]
        outcomes = self._outcomes(MAIN, stat.given, averaged, point)
        whole = sum([mass for _, mass in outcomes], mpq(0))
        xs, ys = (
            [self._value(arg, {**point, **outcome}) for outcome, _ in outcomes]
            for arg in (stat.args[0], stat.args[-1] if len(stat.args) > 1 else t.ZERO)
        )

        def mean(values: Iterable[Number]) -> Number:
            return sum([x * m for x, (_, m) in zip(values, outcomes, strict=True)], mpq(0)) / whole

        def covariance(first: list[Number], second: list[Number]) -> Number:
            a, b = mean(first), mean(second)
            return mean((x - a) * (y - b) for x, y in zip(first, second, strict=True))

        match stat.name:
            case "mean":
                return mean(xs)
            case "var":
                return covariance(xs, xs)
            case "sd":
                return gmpy2.sqrt(covariance(xs, xs))
            case "cov":
                return covariance(xs, ys)
            case "corr":
                return covariance(xs, ys) / gmpy2.sqrt(covariance(xs, xs) * covariance(ys, ys))
        raise CannotEvaluate(f"a table gives no {stat.name}")


def _power(base: Number, exponent: Number) -> Number:
    if not abs(exponent) <= _HIGHEST_POWER or abs(base) > 2**BITS:
        raise OverflowError
    return base ** int(exponent) if exponent == int(exponent) else gmpy2.mpfr(base) ** exponent


def is_close(left: Number, right: Number) -> bool:
    """Equality, which for inexact numbers is to half their bits."""
    if isinstance(left, mpq) and isinstance(right, mpq):
        return bool(left == right)
    with gmpy2.context(precision=BITS):
        return bool(abs(left - right) <= (1 + abs(left)) / mpq(2) ** (BITS // 2))
