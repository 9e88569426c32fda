"""The range of U cut into cells, which are halved until enough is known about a form on each."""

from __future__ import annotations

import heapq
from collections.abc import Callable, Iterable
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import count, pairwise

from flint import arb

from symbayes.budget import tick
from symbayes.numeric.arithmetic.balls import Number, as_arb, finite
from symbayes.numeric.arithmetic.work import current
from symbayes.numeric.bounding.boxes import has_box
from symbayes.numeric.bounding.corners import Unbounded
from symbayes.numeric.bounding.enclosures import Enclosure, Enclosures
from symbayes.numeric.bounding.intervals import UNKNOWN, Interval, point
from symbayes.numeric.bounding.tails import Size, Tail, Unclear
from symbayes.numeric.formulas.forms import Value

_MOST_CELLS = 20_000
_SHARE = arb(0.4871)
"""Cells are cut off centre, so that no cut falls on a round number."""
_FIRST = arb(1.0313)


@dataclass(eq=False)
class Cell:
    """A form in U while s = log U runs from `low` to `high`. In a tail, one of them is None.

    `half` tells the caller which of its forms this is.
    """

    form: Value
    low: arb
    high: arb
    half: int = 0

    @property
    def side(self) -> int:
        """The direction in which a tail runs, and 0 for any other cell."""
        return (self.high is None) - (self.low is None)

    @property
    def edge(self) -> arb:
        """Where a tail starts."""
        return self.high if self.low is None else self.low

    @cached_property
    def span(self) -> Interval:
        return Interval(self.low, self.high)

    @cached_property
    def middle(self) -> arb:
        if not self.side:
            return (self.low + self.span.width * _SHARE).mid()
        return (self.edge * (1.5 if abs(self.edge) < 2**20 else 1024) + self.side).mid()

    def halves(self) -> list[Cell]:
        spare = current().prec - current().goal
        if self.side and (abs(self.edge) > arb((1, spare - 16)) or self.tail.endless):
            raise Unbounded
        return [replace(self, high=self.middle), replace(self, low=self.middle)]

    @cached_property
    def _enclosures(self) -> Enclosures:
        """In U on a narrow cell, unless the slopes of the factors cancel better in log U."""
        if not self.span.width < 0.5 or has_box(self.form):
            return Enclosures(self.span, self.middle, linear=False)
        linear = Enclosures(self.span, self.middle, linear=True)
        spread = linear.of(self.form).rate.width
        if not spread * self.span.width > 200:
            return linear
        other = Enclosures(self.span, self.middle, linear=False)
        return other if other.of(self.form).rate.width < spread else linear

    def enclose(self, form: Value) -> Enclosure:
        return self._enclosures.of(form)

    @cached_property
    def centre(self) -> Enclosure:
        return Enclosures(point(self.middle), self.middle, linear=False).of(self.form)

    @cached_property
    def bounds(self) -> Enclosure:
        """Those of the form, tightened by the mean value theorem."""
        found = self.enclose(self.form)
        offset = self._enclosures.offset
        if found.sign:
            return found._replace(log=found.log & (self.centre.log + found.rate * offset))
        value = found.value & (self.centre.value + found.slope * offset)
        return found._replace(sign=value.sign, value=value, log=found.log & value.log())

    @cached_property
    def tail(self) -> Tail:
        return Tail(abs(self.edge), self.side)

    def size(self, form: Value) -> Size | None:
        """That of a form on this tail, if it is clear."""
        with suppress(Unclear):
            return self.tail.size(form)
        return None

    @cached_property
    def _size(self) -> Size | None:
        return self.size(self.form)

    @property
    def is_smooth(self) -> bool:
        """Whether the form has no feature here that is narrower than the cell."""
        if not self.side:
            return self.bounds.smooth and self.bounds.log.high.is_finite()
        with suppress(Unclear):
            return self._size is not None and self.tail.is_settled(self._size)
        return False

    def log_height(self, tilt: arb | int = 0) -> arb:
        """An upper bound on the logarithm of the absolute value."""
        if not self.side:
            return self.bounds.log.high
        with suppress(Unclear):
            return UNKNOWN if self._size is None else self.tail.ceiling(self._size, tilt)
        return UNKNOWN

    def log_mass(self) -> arb:
        """An upper bound on the logarithm of the integral of the absolute value, in s."""
        if not self.side:
            return self.log_height() + self.span.width.log()
        return self.log_height(1 / abs(self.edge)) + abs(self.edge).log()


def cover(form: Value, low: Number, high: Number, half: int = 0) -> list[Cell]:
    """The first cells, for U between two numbers that may be 0 and ∞."""
    first = as_arb(low).log().lower() if low != 0 else None
    last = as_arb(high).log().upper() if finite(high) else None
    start = (
        first if first is not None else -_FIRST if last is None else min(-_FIRST, (last - 1).mid())
    )
    stop = last if last is not None else max(_FIRST, (start + 1).mid())
    ends = [*[None] * (first is None), start, stop, *[None] * (last is None)]
    return [Cell(form, a, b, half) for a, b in pairwise(ends)]


class Search:
    """Branch and bound: a cell is dropped once its `ceiling` is below the `floor`."""

    def __init__(self, ceiling: Callable[[Cell], arb]) -> None:
        self.ceiling, self.floor = ceiling, UNKNOWN

    def raise_floor(self, level: arb) -> None:
        if level.is_finite() and not level.lower() <= self.floor:
            self.floor = level.lower()

    def run(self, cells: Iterable[Cell], is_done: Callable[[Cell], bool]) -> list[Cell]:
        """Halve the highest cell until each is done or dropped, and return those that are done."""
        waiting: list[tuple[bool, arb, int, Cell]] = []
        done: list[tuple[arb, Cell]] = []
        numbers = count()
        while True:
            for cell in cells:
                tick(8)
                top = self.ceiling(cell)
                known = top.is_finite()
                heapq.heappush(waiting, (known, -top.upper() if known else 0, next(numbers), cell))
            if not waiting or (waiting[0][0] and -waiting[0][1] < self.floor):
                return [cell for top, cell in done if not top < self.floor]
            known, depth, number, cell = heapq.heappop(waiting)
            if number > _MOST_CELLS:
                raise Unbounded
            cells = () if is_done(cell) else cell.halves()
            if not cells:
                done.append((-depth if known else UNKNOWN, cell))
