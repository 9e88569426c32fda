"""Where an integrand has its mass."""

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass

from flint import arb

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import NIL, Number, Q
from symbayes.numeric.arithmetic.work import Coarse, Undefined, current
from symbayes.numeric.integration.integrands import Integrand, Sample

_FARTHEST = 2**44
_GRID = [Q(k, 4) for k in range(-20, 21)]


class Plateau(CannotEvaluate):
    """The mass stretches from the middle of (0, 1) to a logit as far off as `edge`."""

    def __init__(self, edge: Number) -> None:
        super().__init__("the quadrature does not converge")
        self.edge = edge


class Valley(CannotEvaluate):
    """A second peak, too narrow for the nodes of the first, lies beyond t = `floor`."""

    def __init__(self, floor: Number) -> None:
        super().__init__("the quadrature does not converge")
        self.floor = floor


@dataclass(frozen=True)
class Peak:
    """`width` is how far from the centre the logarithm falls by about 1."""

    centre: Number
    width: Number


def peak(integrand: Integrand, around: Sequence[Number] = (Q(-2), NIL, Q(2))) -> Peak:
    """Climb the integrand, tilted so that a long flat stretch is left at its steep end."""
    low, high = integrand.slopes

    def height(t: Number) -> arb | None:
        if abs(t) > _FARTHEST:
            raise CannotEvaluate("an integrand has no peak, so its integral may diverge")
        found, x = integrand.at(t, shape_only=True), float(t)
        if low is not None and high is not None:
            tilt = x * (high - low) / 2
        else:
            tilt = -abs(x) / 2 - math.log1p(math.exp(-abs(x)))
        return found and found.log.mid() + tilt

    return _climb(height, list(around))


def _climb(height: Callable[[Number], arb | None], places: list[Number]) -> Peak:
    def fall(top: arb | None, other: arb | None) -> float:
        if top is None or other is None:
            return math.inf if other is None else -math.inf
        return -1.0 if other > top else max(float(top - other), 0)

    heights = [height(t) for t in places]
    for side in (2, 0):
        while fall(heights[1], heights[side]) < 0:
            beyond = 3 * places[side] - 2 * places[1]
            places[2 - side], places[1], places[side] = places[1], places[side], beyond
            heights[2 - side], heights[1], heights[side] = heights[1], heights[side], height(beyond)
    for _ in range(4 * current().prec):
        falls = [fall(heights[1], other) for other in heights]
        gaps = [abs(t - places[1]) for t in places]
        if heights[1] is None or (max(falls) < 3 and max(gaps) <= 2):
            return Peak(places[1], max(gaps))
        side = 0 if (gaps[0], falls[0]) > (gaps[2], falls[2]) else 2
        middle = (places[side] + places[1]) / 2
        there = height(middle)
        if fall(heights[1], there) < 0:
            places[2 - side], heights[2 - side], side = places[1], heights[1], 1
        places[side], heights[side] = middle, there
    raise Coarse("the peak of an integrand is too narrow to be found")


def refuse_hidden_mass(
    integrand: Integrand, centre: Number, top: arb, seen: Mapping[Number, Sample | None]
) -> None:
    """Raise `Plateau` or `Valley` if nodes around `centre` would miss some of the mass.

    A peak that falls between the points `seen` still shows in the logarithm, as a local maximum.
    """

    def height(found: Sample | None) -> float:
        return float(found.log - top) if found else -math.inf

    least = -(current().goal + 16) * math.log(2)
    if integrand.bounded and abs(centre) > 64 and height(integrand.at(NIL)) > least:
        raise Plateau(centre)
    if integrand.one_peak or integrand.nested:
        return
    samples = dict(seen)
    for t in _GRID:
        with suppress(Coarse, Undefined):
            samples[t] = integrand.at(t)
    heights = {t: height(found) for t, found in samples.items() if found and found.sign}
    path = sorted(heights)
    for around in zip(path, path[1:], path[2:], strict=False):
        before, here, after = map(heights.__getitem__, around)
        if here <= max(before, after) or here - min(before, after) < 16:
            continue
        with suppress(Coarse):
            other = peak(integrand, around)
            summit = height(integrand.at(other.centre))
            missed = summit > here + 32 or 128 * other.width < around[2] - around[0]
            between = [t for t in path if (t - centre) * (t - other.centre) < 0]
            if missed and summit > least and around[0] < other.centre < around[2] and between:
                floor = min(between, key=heights.__getitem__)
                if heights[floor] < min(summit, 0) - 4:
                    raise Valley(floor)
