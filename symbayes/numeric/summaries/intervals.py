"""Credible intervals: with equal tails, and of highest density."""

from itertools import pairwise

from symbayes.errors import CannotEvaluate, DoesNotExist, ModelError
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Number,
    Q,
    finite,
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
from symbayes.numeric.formulas.forms import Value, Var
from symbayes.numeric.formulas.operations import at
from symbayes.numeric.solving.pieces import pieces
from symbayes.numeric.solving.roots import Chart, Curve, increasing, outward
from symbayes.numeric.solving.zeros import Change
from symbayes.numeric.summaries.marginal import Marginal
from symbayes.numeric.summaries.modes import height_at, peaks_of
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
    _refuse_jumps(height, var)
    work, tails = current(), Tails(law)
    # The peak only has to lie between the ends, and each height of a nested density is slow.
    with at_precision(ROUGH if tails.direct else work.goal, work.prec):
        turns = _turns(law)
    chart, rise = tails.chart, _rise(law, tails.chart)
    tops = [sharp(chart.coordinate(x)) for x, after in turns if after < 0]
    if not turns:
        return _from_an_end(law, mass, _trend(rise))
    curve = chart.along(height, var)
    edges = [limit(height, var, end, -side) for end, side in ((var.low, -1), (var.high, 1))]
    for side, edge, other in zip((-1, 1), edges, edges[::-1], strict=True):
        # The density may stay so high at one end that the interval reaches it.
        if sign(edge) and finite(other):
            cut = tails.locate(1 - mass, -side, tops[0] if tops else NIL)
            level, ends = curve(cut), ((var.low, chart.point(cut)), (chart.point(cut), var.high))
            if order(edge, level) >= 0 >= order(other, level) and _is_whole_set(
                law, turns, level, *ends[side > 0]
            ):
                return _from_an_end(law, mass, side)
    if not tops:
        raise DoesNotExist("the set of highest density is no interval: the density is U-shaped")
    if not all(map(finite, edges)):
        raise _not_an_interval()
    with sampling():
        found = _level_set(tails, curve, rise, tops, edges, 1 - mass)
    if None in found or not _is_whole_set(law, turns, curve(found[0]), *map(chart.point, found)):
        raise _not_an_interval()
    return tuple(tails.image(t) for t in found)[:: law.direction]


def _rise(law: Marginal, chart: Chart) -> Curve:
    """The slope of the log of the density, from the formula of the piece that a point is in."""
    var = law.var
    parts = pieces(law.height, var, var.low, var.high)
    if len(parts) < 2:
        return chart.along(log_slope(law.height, var), var)

    def slope(t: Number) -> Number:
        x = chart.point(t)
        part = next((p for p in parts if order(x, p.var.high) <= 0), parts[-1])
        return at(log_slope(part.value, part.var), {part.var: x})

    return slope


def _not_an_interval() -> DoesNotExist:
    return DoesNotExist("the set of highest density is no interval: the density has several peaks")


def _refuse_jumps(height: Value, var: Var) -> None:
    for left, right in pairwise(pieces(height, var, var.low, var.high)):
        below = limit(left.value, left.var, left.var.high, -1)
        if order(below, limit(right.value, right.var, right.var.low, 1)) or not sign(below):
            raise CannotEvaluate("the density has a jump, so the set may not be an interval")


def _turns(law: Marginal) -> list[Change]:
    """The peaks and valleys of the density in order, those at its corners included."""
    var = law.var
    parts = pieces(law.height, var, var.low, var.high)
    if len(parts) < 2:
        value, x = (parts[0].value, parts[0].var) if parts else (law.height, var)
        return peaks_of(value, x, law.log_concave)
    found: list[Change] = []
    before = 0
    for part in parts:
        own = peaks_of(part.value, part.var, law.log_concave)
        inside = Chart(part.var.low, part.var.high).point(Q(1, 7))
        first = -own[0][1] if own else sign(at(log_slope(part.value, part.var), {part.var: inside}))
        if not first:
            raise CannotEvaluate(
                "the density is constant on a stretch, so the set may not be unique"
            )
        found += [(part.var.low, first)] * (before == -first) + own
        before = own[-1][1] if own else first
    return found


def _trend(rise: Curve) -> int:
    """The end at which a monotone density is highest."""
    if not (trend := sign(rise(Q(1, 7)))):
        raise DoesNotExist("the highest-density interval is not unique: the density is constant")
    return trend


def _from_an_end(law: Marginal, mass: Number, side: int) -> tuple[Number, ...]:
    cuts = (NIL, mass) if side * law.direction < 0 else (1 - mass, UNIT)
    return tuple(quantile(law, cut) for cut in cuts)


def _is_whole_set(
    law: Marginal, turns: list[Change], level: Number, low: Number, high: Number
) -> bool:
    """Whether the density is above the level at each turn between the ends, and at no other."""
    return all(
        (order(low, x) < 0 < order(high, x))
        == (order(height_at(law.height, law.var, x), level) > 0)
        for x, _ in turns
    )


def _level_set(
    tails: Tails,
    height: Curve,
    rise: Curve,
    tops: list[Number],
    edges: list[Number],
    outside: Number,
) -> list[Number]:
    """The outermost points of equal height with this mass outside. `rise` is (log height)′."""
    reaches = {-1: Q(1, 2**40), 1: Q(1, 2**40)}
    peaks = [(top, log(height(top))) for top in tops]
    summit = max((there for _, there in peaks), key=increasing)

    def end(depth: Number, side: int) -> Number:
        """Where the log of the height is e^depth below the peak, or None if it never is."""
        level, prec = summit - exp(depth), current().prec
        if sign(edge := edges[side > 0]) and order(log(edge), level) >= 0:
            return None
        top = [top for top, there in peaks if there is summit or order(there, level) > 0][
            -(side > 0)
        ]

        def above(t: Number) -> Number:
            return -(UNIT + exp(depth)) if vanishes(there := height(t)) else log(there) - level

        with at_precision((current().goal + prec) // 2, prec):
            found = outward(above, top, side, reaches[side])
        reaches[side] = Q(2) ** size(found - top)
        return found

    def beyond(depth: Number) -> tuple[Number, Number]:
        ends = {side: t for side in (-1, 1) if (t := end(depth, side)) is not None}
        pace = sum(tails.density(t) / abs(rise(t)) for t in ends.values())
        return sum(tails.tail(t, side) for side, t in ends.items()) + NIL, exp(depth) * pace

    for _, there in peaks:
        # The mass jumps where the level passes a lower peak, which then is a piece of its own.
        if order(there, summit) and order(there, summit + log(outside) - 8 * current().goal) > 0:
            more, less = (beyond(log(summit - there) + k * Q(1, 2**24))[0] for k in (-1, 1))
            if order(less, outside) < 0 < order(more, outside):
                raise _not_an_interval()
    depth = invert(beyond, outside, 1, sharp(log(-log(outside))) if float(outside) < 0.3 else NIL)
    return [end(depth, side) for side in (-1, 1)]
