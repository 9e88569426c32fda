"""A constrained optimum by Newton's method, once the function is seen to bend one way only."""

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.model.constrained import Constrained
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Number,
    Q,
    ball,
    order,
    sharp,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.work import current
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import Form, Value, Var, variables
from symbayes.numeric.formulas.operations import at, sub
from symbayes.numeric.interpreter import Valuation, count, meaning, scalar
from symbayes.numeric.solving.zeros import between, poles, zeros

MOST_STEPS = 400


@meaning.register
def _constrained(term: Constrained, scope: Valuation) -> Value:
    problem = term.body
    entries = tuple(Var(NIL) if problem.positive else Var() for _ in range(count(term.size, scope)))
    inner = scope.counting(term.var, entries)
    objective = scalar(problem.objective, inner)
    excess = sub(scalar(problem.constraint.left, inner), scalar(problem.constraint.right, inner))
    slopes = [derivative(objective, x) for x in entries]
    normal = [derivative(excess, x) for x in entries]
    if variables(tuple(normal)) or any(
        variables(g) - {x} for g, x in zip(slopes, entries, strict=True)
    ):
        raise CannotEvaluate("an optimum is found only for a sum of functions of one entry each")
    if not any(map(sign, normal)):
        raise CannotEvaluate("the constraint does not restrict the entries")
    for slope, x in zip(slopes, entries, strict=True):
        _check_bend(slope, x, 1 if problem.least else -1)
    return _newton(entries, slopes, normal, excess)


def _check_bend(slope: Value, x: Var, wanted: int) -> None:
    """With one sign for the second derivative, a stationary point is the only optimum."""
    bend = derivative(slope, x)
    cuts = [*poles(slope, x), *zeros(bend, x)] if variables(bend) else []
    if len(between(cuts, x.low, x.high)) > 1 or sign(at(bend, {x: UNIT})) != wanted:
        raise CannotEvaluate(
            f"the function is not strictly {'convex' if wanted > 0 else 'concave'}"
        )


def _newton(
    entries: tuple[Var, ...], slopes: list[Value], normal: list[Number], excess: Value
) -> Value:
    bends = [derivative(slope, x) for slope, x in zip(slopes, entries, strict=True)]
    point: list[Number] = [ball(Q(1, len(entries)))] * len(entries)
    for _ in range(MOST_STEPS):
        tick(len(entries))
        here: dict[Form, Value] = dict(zip(entries, point, strict=True))
        rows = [
            (a, at(slope, {x: here[x]}), at(bend, {x: here[x]}))
            for a, slope, bend, x in zip(normal, slopes, bends, entries, strict=True)
        ]
        pull = sum(a * g / h for a, g, h in rows) - at(excess, here)
        multiplier = pull / sum(a * a / h for a, _, h in rows)
        steps = [(multiplier * a - g) / h for a, g, h in rows]
        pairs = list(zip(point, steps, strict=True))
        if all(vanishes(d) or size(d) < size(x) - current().goal - 8 for x, d in pairs):
            return tuple([widened(x + d, size(d) + 2) if d != 0 else x for x, d in pairs])
        share = UNIT
        for (x, d), entry in zip(pairs, entries, strict=True):
            if entry.low == NIL and order(x + share * d, x / 100) < 0:
                share = -x / d * Q(99, 100)
        point = [sharp(ball(x + share * d)) for x, d in pairs]
    raise CannotEvaluate("no stationary point was found inside the domain")
