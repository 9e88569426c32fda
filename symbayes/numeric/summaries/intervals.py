"""Credible intervals: with equal tails, and of highest density."""

from itertools import pairwise

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Number,
    Q,
    order,
    sharp,
    sign,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.elementary import exp, log
from symbayes.numeric.arithmetic.work import at_precision, current, sampling
from symbayes.numeric.formulas.asymptotics import limit
from symbayes.numeric.formulas.derivatives import log_slope
from symbayes.numeric.solving.pieces import pieces
from symbayes.numeric.solving.roots import Curve, outward
from symbayes.numeric.summaries.marginal import Marginal
from symbayes.numeric.summaries.modes import stationary
from symbayes.numeric.summaries.quantiles import ROUGH, Tails, checked, invert, quantile


def interval(law: Marginal, mass: Number) -> tuple[Number, Number]:
    """The ends that leave equal tails."""
    checked(law, mass)
    return quantile(law, (1 - mass) / 2), quantile(law, (1 + mass) / 2)


def highest_density(law: Marginal, mass: Number) -> tuple[Number, ...]:
    """The ends of the set of this mass on which the density is highest."""
    checked(law, mass)
    var, height = law.var, law.height
    if var.whole:
        raise CannotEvaluate("a highest-density interval needs a continuous variable")
    if sign(mass) == 0 or order(mass, UNIT) == 0:
        raise ModelError("the mass of a highest-density interval lies strictly between 0 and 1")
    for left, right in pairwise(pieces(height, var, var.low, var.high)):
        below = limit(left.value, left.var, left.var.high, -1)
        if order(below, limit(right.value, right.var, right.var.low, 1)) or not sign(below):
            raise CannotEvaluate("the density has a jump, so the set may not be an interval")
    work, tails = current(), Tails(law)
    # The peak only has to lie between the ends, and each height of a nested density is slow.
    with at_precision(ROUGH if tails.direct else work.goal, work.prec):
        turns = stationary(height, var)
    chart = tails.chart
    if len(turns) > 1:
        raise CannotEvaluate("the density has several peaks, so the set may not be an interval")
    if turns and turns[0][1] > 0:
        raise DoesNotExist("the set of highest density is no interval: the density is U-shaped")
    if not turns:
        trend = sign(chart.along(log_slope(height, var), var)(Q(1, 7))) * law.direction
        if not trend:
            raise DoesNotExist(
                "the highest-density interval is not unique: the density is constant"
            )
        cuts = (NIL, mass) if trend < 0 else (1 - mass, UNIT)
        return tuple(quantile(law, cut) for cut in cuts)
    top = sharp(chart.coordinate(turns[0][0]))
    curve = chart.along(height, var)
    edges = [limit(height, var, end, -side) for end, side in ((var.low, -1), (var.high, 1))]
    for side, edge in zip((-1, 1), edges, strict=True):
        # The density may stay so high at one end that the interval reaches it.
        if sign(edge) and order(edge, curve(tails.locate(1 - mass, -side, top))) >= 0:
            cuts = (NIL, mass) if side * law.direction < 0 else (1 - mass, UNIT)
            return tuple(quantile(law, cut) for cut in cuts)
    with sampling():
        ends = _level_set(tails, curve, chart.along(log_slope(height, var), var), top, 1 - mass)
    return tuple(tails.image(t) for t in ends)[:: law.direction]


def _level_set(
    tails: Tails, height: Curve, rise: Curve, top: Number, outside: Number
) -> list[Number]:
    """The two points of equal height with this mass outside. `rise` is the slope of log height."""
    reaches = {-1: Q(1, 2**40), 1: Q(1, 2**40)}
    summit = log(height(top))

    def end(depth: Number, side: int) -> Number:
        """Where the log of the height is e^depth below the peak."""
        level, prec = summit - exp(depth), current().prec

        def above(t: Number) -> Number:
            return -(UNIT + exp(depth)) if vanishes(there := height(t)) else log(there) - level

        with at_precision((current().goal + prec) // 2, prec):
            found = outward(above, top, side, reaches[side])
        reaches[side] = Q(2) ** size(found - top)
        return found

    def beyond(depth: Number) -> tuple[Number, Number]:
        ends = {side: end(depth, side) for side in (-1, 1)}
        pace = sum(tails.density(t) / abs(rise(t)) for t in ends.values())
        return sum(tails.tail(t, side) for side, t in ends.items()), exp(depth) * pace

    depth = invert(beyond, outside, 1, sharp(log(-log(outside))) if float(outside) < 0.3 else NIL)
    return [end(depth, side) for side in (-1, 1)]
