"""Quantiles, by Newton's method on the logarithm of a tail."""

from collections.abc import Callable
from math import isqrt

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate, ModelError
from symbayes.numeric.arithmetic.balls import (
    HALF,
    INFINITY,
    NIL,
    UNIT,
    Number,
    Q,
    ball,
    exactly,
    finite,
    order,
    sharp,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.elementary import log, power
from symbayes.numeric.arithmetic.work import Coarse, Undefined, at_precision, current, sampling
from symbayes.numeric.formulas.asymptotics import U, limit
from symbayes.numeric.formulas.forms import Value, Var, atoms, is_nested, variables
from symbayes.numeric.formulas.operations import at, is_gate, substitute
from symbayes.numeric.integration.integrals import integrate
from symbayes.numeric.integration.sums import summate
from symbayes.numeric.integration.terms import peak
from symbayes.numeric.solving.roots import Chart
from symbayes.numeric.solving.zeros import stationary
from symbayes.numeric.summaries.marginal import Marginal

ROUGH = 30
_Tail = Callable[[Number], tuple[Number, Number]]
"""A tail's mass, and how fast it changes."""


class Tails:
    """The two tails of a continuous law, at the point with coordinate t."""

    def __init__(self, law: Marginal) -> None:
        var = law.var
        self.chart = chart = Chart(var.low, var.high)
        self.density = chart.along(law.density, var)
        self.image = chart.along(law.image, var)
        self.direct = None
        if is_nested(law.density, var) or any(map(is_gate, atoms(law.density, var))):
            self.direct = law.tail or (
                lambda x, side: integrate(
                    law.density, var, *((var.low, x), (x, var.high))[side > 0]
                )
            )
        self.halves = chart.halves(law.density, var)
        self.forms = {} if self.direct else {
            (upper, side): self._beyond(Var(NIL, chart.high - chart.low), upper, side)
            for upper in (False, True)
            for side in (-1, 1)
        }  # fmt: skip

    def _beyond(self, distance: Value, upper: bool, side: int) -> Value:
        chart = self.chart
        origin, away = chart.origin(upper)
        end = away * ((chart.low, chart.high)[side > 0] - origin)
        least = NIL if finite(chart.low) or finite(chart.high) else -INFINITY
        u = Var(least, chart.high - chart.low)
        return integrate(
            substitute(self.halves[upper], {U: u}), u, *(distance, end)[:: side * away]
        )

    def tail(self, t: Number, side: int) -> Number:
        if self.direct:
            return self.direct(self.chart.point(t), side)
        upper, distance = float(t) > 0, self.chart.distance(t)
        # A tail that reaches from so far off across the middle is slow to integrate.
        if side * float(t) < -64 and float(rest := 1 - self.tail(t, -side)) > 1e-12:
            return rest
        form = self.forms[upper, side]
        if any(is_nested(form, var) for var in variables(form)):
            return self._beyond(distance, upper, side)
        return at(form, dict.fromkeys(variables(form), distance))

    def slope(self, t: Number) -> Number:
        """The density of t."""
        chart, gap = self.chart, self.chart.distance(t)
        if chart.bounded:
            return self.density(t) * gap * (1 - gap / (chart.high - chart.low))
        whole_line = not (finite(chart.low) or finite(chart.high))
        return self.density(t) * (power(gap * gap + 1, HALF) if whole_line else gap)

    def locate(self, mass: Number, side: int, start: Number) -> Number:
        """The t beyond which, on that side, lies this much mass."""
        return invert(lambda t: (self.tail(t, side), self.slope(t)), mass, side, start)


def invert(tail: _Tail, mass: Number, side: int, t: Number) -> Number:
    """Where a tail on this side has this mass. Each stage doubles the precision."""
    work = current()
    stages = [work.goal]
    while stages[0] > 2 * ROUGH:
        stages.insert(0, stages[0] // 2 + 4)
    for goal in stages[:-1]:
        with at_precision(goal, goal + work.prec - work.goal):
            t = sharp(_newton(tail, mass, side, t, goal // 2))
    return _newton(tail, mass, side, t, work.goal // 2 + 4)


def _newton(curve: _Tail, mass: Number, side: int, t: Number, bits: int) -> Number:
    """Steps until one changes the tail by under 2^−bits, and so leaves the square of that."""
    bracket: dict[int, Number] = {}
    stride = last = INFINITY
    for _ in range(400):
        tick()
        try:
            tail, slope = curve(t)
        except Undefined:
            raise Coarse("a quantile lies too near an end to be found") from None
        if vanishes(tail) and tail != 0:
            raise Coarse("a tail is too small to be seen")
        # A function of variables may have no mass at all beyond a point inside its bounds.
        miss = -UNIT if tail == 0 else log(tail / mass)
        step = INFINITY if tail == 0 or vanishes(slope) else side * miss * tail / slope
        if finite(step) and (vanishes(miss) or max(size(miss), size(step)) < -bits):
            error = size(step) + max(size(miss), size(step)) + 4 if step != 0 else -2 * bits
            return widened(t + step, error)
        direction = side * sign(miss)
        bracket[direction] = t
        if len(bracket) == 2:
            width = abs(bracket[1] - bracket[-1])
            if order(2 * abs(step), stride) > 0 or order(abs(step), width) >= 0:
                step = direction * width / 2
        elif order(abs(step), leap := 4 + abs(t) * (2 if abs(float(t)) < 64 else abs(t))) > 0:
            step = direction * leap
        elif order(4 * abs(step), 3 * last) > 0 and float(miss) < -8:
            # In a tail like exp(−eᵗ), each of Newton's steps gains only a factor e.
            step = direction * 2 * max(abs(step), last, key=float)
        stride, last = last, abs(step)
        t = sharp(ball(UNIT) * t + step)
    raise CannotEvaluate("the search for a quantile does not converge")


def checked(law: Marginal, mass: Number) -> None:
    if variables((law.density, mass)) - {law.var}:
        raise CannotEvaluate("a quantile cannot be integrated over or differentiated")
    if sign(mass) < 0 or order(mass, UNIT) > 0:
        raise ModelError("a probability lies between 0 and 1")


def quantile(law: Marginal, below: Number) -> Number:
    """The least value with at least this much probability at or below it."""
    checked(law, below)
    var = law.var
    side, mass = (-1, below) if order(below, HALF) <= 0 else (1, 1 - below)
    side *= law.direction
    if sign(mass) == 0:
        return limit(law.image, var, (var.low, var.high)[side > 0], -side)
    if var.whole:
        return at(law.image, {var: _count(law, mass, side)})
    tails = Tails(law)
    with sampling():
        t = tails.locate(mass, side, _start(law, tails.chart))
    if vanishes(t) and mass == HALF and vanishes(tails.image(t)) and law.is_even:
        return NIL
    return tails.image(t)


def _start(law: Marginal, chart: Chart) -> Number:
    """A coordinate in the bulk: that of a peak, if there is one."""
    if is_nested(law.density, law.var):
        return NIL
    with at_precision(ROUGH + current().prec - current().goal, 2 * current().prec):
        try:
            tops = [x for x, after in stationary(law.density, law.var, True) if after < 0]
        except CannotEvaluate:
            return Q(1, 7)  # 0 itself may be a pole.
        return sharp(chart.coordinate(tops[0])) if tops else NIL


def _count(law: Marginal, mass: Number, side: int) -> Number:
    """The count at which the tail on this side passes the mass, by steps of Newton's size."""
    var = law.var
    if not finite(var.low):
        raise CannotEvaluate("a quantile of a count with no least value is not known")
    # The tail is cut between k and k + 1. At `under` the cut is too low, and at `over` it is not.
    under, over, last, stride = var.low - 1, var.high, INFINITY, INFINITY
    with sampling():
        k = peak(lambda j: at(law.density, {var: j}), var.low, var.high) or var.low
    k = min(k, over - 1) if finite(over) else k
    while order(over, under + 1) > 0:
        ends = (var.low, k) if side < 0 else (k + 1, var.high)
        reach = k - var.low + 2
        tail = _tail_beside(mass, law, ends, reach)
        direction = side * order(tail, mass) or -law.direction
        under, over = (k, over) if direction > 0 else (under, k)
        step = over - under if finite(over) else reach**4
        with sampling():
            height = at(law.density, {var: ends[side < 0]})
            if not (vanishes(tail) or vanishes(height)):
                newton = abs(log(tail / mass)) * tail / height
                error = size(reach) - current().goal
                if error > 0 and (newton == 0 or size(newton) < error - 4):
                    return widened(k, error)
                if order(newton, step) < 0:
                    step = max(UNIT, exactly(newton + HALF) // 1)
        if not finite(over):
            step = max(step, min(step * step // reach, reach**4))
        elif step >= over - under or order(2 * step, stride) > 0:
            middle = var.low - 2 + isqrt(int((under - var.low + 2) * (over - var.low + 2)))
            step = abs(max(middle, under + 1) - k)
        k, stride, last = k + direction * step, last, step
    return over


def _tail_beside(mass: Number, law: Marginal, ends: tuple[Number, Number], reach: Number) -> Number:
    """The probability between two counts, only as precisely as tells it from the mass."""
    work = current()
    # Telling one count from the next takes few more bits than the count has.
    # Far from the quantile, a rough tail already says which way to go and how far.
    for goal in sorted(
        {min(x, work.goal) for x in (ROUGH, size(reach) // 16 * 16 + 48, work.goal)}
    ):
        with at_precision(goal, goal + work.prec - work.goal):
            tail = summate(law.density, law.var, *ends)
        if not vanishes(tail - mass):
            break
    return tail
