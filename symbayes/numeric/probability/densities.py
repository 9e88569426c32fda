"""A distribution with values for its parameters: its density, and the set on which it lives."""

from collections.abc import Callable
from dataclasses import replace

from symbayes.errors import CannotEvaluate, ModelError
from symbayes.model.family import Density, Dist
from symbayes.model.supports import Counts, Integers, Interval, Simplex
from symbayes.numeric.arithmetic.balls import INFINITY, NIL, UNIT, Q, finite, order, sign
from symbayes.numeric.arithmetic.work import Undefined
from symbayes.numeric.formulas.asymptotics import limit
from symbayes.numeric.formulas.forms import Form, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import add, bounds, mul, power, substitute
from symbayes.numeric.integration.regions import Region
from symbayes.numeric.interpreter import Valuation, count, evaluate, meaning, scalar


class Member:
    """A member of a family."""

    def __init__(self, dist: Dist, scope: Valuation) -> None:
        self.family = family = dist.family
        values = {p: evaluate(a, scope) for p, a in zip(family.parameters, dist.args, strict=True)}
        if family.size:
            if type(values[family.parameters[-1]]) is not tuple:
                raise ModelError(f"{family.title} needs a vector, such as (1, 2, 3)")
            values[family.size] = Q(len(values[family.parameters[-1]]))
        self.scope = replace(scope, values=values)
        # A list of chances may have a 0, which the family's own domain does not allow.
        self.domain = (dist.domain, scope) if family.has_chances else (family.domain, self.scope)

    def check(self) -> None:
        """Refuse parameters that are seen to be outside the domain."""
        facts, scope = self.domain
        if any(evaluate(fact, scope) == 0 for fact in facts):
            raise Undefined(f"a parameter of the {self.family.title} distribution is not allowed")

    def region(self) -> Region | None:
        """The support, with new variables, or None if it is not stated."""
        support, scope = self.family.support, self.scope
        if isinstance(support, Interval | Integers):
            low, high = scalar(support.low, scope), scalar(support.high, scope)
            var = Var(bounds(low)[0], bounds(high)[1], isinstance(support, Integers))
            return Region((var,), low, high)
        if isinstance(support, Simplex | Counts):
            whole = isinstance(support, Counts)
            mass = scalar(support.trials, scope) if isinstance(support, Counts) else UNIT
            size = count(support.size, scope)
            return Region(tuple(Var(NIL, bounds(mass)[1], whole) for _ in range(size)), mass=mass)
        return None

    def stated_region(self) -> Region:
        region = self.region()
        if region is None:
            raise CannotEvaluate("data known only by a likelihood can only be conditioned on")
        return region

    def formula(self, x: Value) -> Value:
        scope = self.scope if x is None else self.scope.counting(self.family.variable, x)
        return scalar(self.family.density, scope)

    def density(self, x: Value) -> Value:
        """The density: 0 off the support, and its limit on the edge."""
        region = self.region()
        if region is None:
            return self.formula(x)
        inside = region.contains(x)
        if inside == 0:
            return NIL
        return mul(inside, to_the_edge(self.formula, x, region.value))


def to_the_edge(density: Callable[[Value], Value], x: Value, shape: Value) -> Value:
    """A density at x, as a limit if x is on the edge of the values that `shape` can take."""
    if type(x) is tuple and type(shape) is tuple and len(x) == len(shape):
        return _vector_to_the_edge(density, x, shape)
    plain = isinstance(shape, Form) and not isinstance(x, Form | tuple) and x is not None
    if plain and not any(var.whole for var in shape.variables):
        low, high = bounds(shape)
        for end, side in ((low, 1), (high, -1)):
            if finite(end) and order(x, end) == 0:
                near = Var(low, high)
                return limit(density(near), near, end, side)
    return density(x)


def _vector_to_the_edge(density: Callable[[Value], Value], x: Value, shape: Value) -> Value:
    small = {
        k: Var(NIL, UNIT)
        for k, (entry, var) in enumerate(zip(x, shape, strict=True))
        if entry == 0 and type(var) is Var and var.low == 0 and not var.whole
    }
    if not small or variables(x) or (sign(add(*x) - 1) and all(bounds(v)[1] == 1 for v in shape)):
        return density(x)
    return _corner(density(tuple(small.get(k, e) for k, e in enumerate(x))), [*small.values()])


def _corner(value: Value, small: list[Var]) -> Value:
    """The limit as several entries tend to 0 together, if it is the same along every path."""
    if len(small) == 1:
        return limit(value, small[0], NIL, 1)
    powers = factors(value)[1]
    trends = {sign(powers[var]) for var in small if var in powers}
    if trends == {-1, 1}:
        raise Undefined("the density has no value on this edge: its limit depends on the path")
    rest = mul(value, *[power(var, -powers[var]) for var in small if var in powers])
    rest = substitute(rest, dict.fromkeys(small, NIL))
    return mul(rest, NIL if 1 in trends else INFINITY if -1 in trends else UNIT)


@meaning.register
def _density(term: Density, scope: Valuation) -> Value:
    member = Member(term.dist, scope)
    member.check()
    x = evaluate(term.at, scope)
    region = member.region()
    if type(x) is tuple and region and region.mass is None:
        return mul(*map(member.density, x))
    return member.density(x)
