"""Where an integrand has its mass."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from flint import arb

from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import HALF, INFINITY, NIL, Number
from symbayes.numeric.arithmetic.work import Coarse, current
from symbayes.numeric.bounding.cells import Cell, Search, cover
from symbayes.numeric.formulas.forms import Value
from symbayes.numeric.integration.integrands import Integrand

_FARTHEST = 2**44


class Plateau(CannotEvaluate):
    """The mass stretches from the middle of (0, 1) to a logit as far off as `edge`."""

    def __init__(self, edge: Number) -> None:
        super().__init__("the quadrature does not converge")
        self.edge = edge


class Negligible(Exception):
    """All the mass of this part of an integral is too small to matter to the whole."""


class Split(CannotEvaluate):
    """The nodes around one peak cannot resolve a feature at t = `place`.

    Mass whose logarithm is below `floor` does not matter on either side of it.
    """

    def __init__(self, place: Number, floor: arb) -> None:
        super().__init__("the quadrature does not converge")
        self.place, self.floor = place, floor


@dataclass(frozen=True)
class Peak:
    """`width` is how far from the centre the logarithm falls by about 1."""

    centre: Number
    width: Number


def peak(integrand: Integrand, around: Sequence[Number]) -> Peak:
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


class Stretch(NamedTuple):
    """Values of t on which the integrand is smooth, and its logarithm is `log` at the `middle`."""

    low: arb
    middle: arb
    high: arb
    log: arb


def stretches(forms: list[Value], floor: arb) -> tuple[list[Stretch], arb]:
    """Stretches that hold all the mass that matters, apart from tails with no more features.

    There is a form for each half of (0, 1), or one for (0, ∞). With the stretches comes the
    logarithm of the mass that does not matter, which is at least `floor`.
    """
    bounded = len(forms) > 1
    if bounded:
        cells = cover(forms[0], NIL, HALF, 0) + cover(forms[1], NIL, HALF, 1)
    else:
        cells = cover(forms[0], NIL, INFINITY)
    search, goal = Search(Cell.log_mass), current().goal
    search.raise_floor(floor)

    def is_done(cell: Cell) -> bool:
        if cell.side:
            return cell.is_smooth
        width = cell.span.width
        if cell.centre.sign and (rate := cell.bounds.rate.magnitude).is_finite():
            reach = -(rate + 1 / width).log() - 2
            search.raise_floor(cell.centre.log.low + reach - (goal + 16) * math.log(2))
        elif cell.centre.sign and cell.is_smooth:
            search.raise_floor(cell.centre.log.low + width.log() - (goal + 40) * math.log(2))
        if width < arb((1, -current().prec + 16)):
            raise Coarse("a feature of an integrand is too narrow to be resolved")
        return cell.is_smooth

    def place(cell: Cell, s: arb) -> arb:
        return ((s - (-s.exp()).log1p()) * (1 - 2 * cell.half) if bounded else s).mid()

    found, done = [], search.run([cell for cell in cells if cell.form != 0], is_done)
    if not done and floor.is_finite():
        raise Negligible
    for cell in done:
        if not cell.side:
            low, middle, high = sorted(place(cell, s) for s in (cell.low, cell.middle, cell.high))
            found.append(Stretch(low, middle, high, cell.centre.log.high))
    return found, search.floor
