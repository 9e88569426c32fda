"""Where a density has its mass, how high it gets, and enough points to draw it smoothly."""

from __future__ import annotations

import math
from collections.abc import Iterable
from itertools import accumulate, pairwise

from symbayes.errors import CannotEvaluate
from symbayes.figures.profiles import Profile

Window = tuple[float, float]

_TAIL = 5e-4
"""The mass that a window may leave out at each end."""
_FLAT = 0.02
"""A peak is resolved once the log height beside it falls by less than this."""
_NARROW = 0.6
"""A bounded support is shown whole, unless all the mass lies in this share of it."""
_CELLS = 48


class Outline:
    """The heights of a profile, sampled where they change. `seeds` are places worth a look.

    Heights are divided by the area that was found, unless the profile is `normalised`.
    """

    def __init__(
        self, profile: Profile, seeds: Iterable[float] = (), *, normalised: bool = True
    ) -> None:
        self.profile = profile
        self._logs: dict[float, float] = {}
        self._look([*_ladder(profile.low, profile.high), *seeds])
        places = sorted(self._logs)
        self.poles = tuple(
            end
            for end, (near, far) in ((profile.low, places[:2]), (profile.high, places[:-3:-1]))
            if math.isfinite(end) and self._logs[near] > self._logs[far] + 1e-4
            if self._grows_as_a_power(end, near, far)
        )
        for three in zip(places, places[1:], places[2:], strict=False):
            left, middle, right = (self._logs[x] for x in three)
            if left < middle >= right:
                self._climb(*three)
        self._shift = max(self._logs.values())
        if not math.isfinite(self._shift):
            raise CannotEvaluate("the density is 0 or infinite wherever it was sampled")
        self._resolve_mass()
        self._shift = 0.0 if normalised else self._shift + math.log(self.area)

    def height(self, x: float) -> float:
        """The height, which at an end of the support is that just inside it."""
        if x in (self.profile.low, self.profile.high):
            x = (min if x == self.profile.low else max)(self._logs)
        self._look([x])
        return math.exp(min(self._logs.get(x, -math.inf) - self._shift, 700))

    def scale_to(self, window: Window) -> None:
        """Give a curve of infinite area half the height of a uniform density, in mid-window."""
        low, high = window
        self._look([(low + high) / 2])
        self._shift = self._logs[(low + high) / 2] + math.log(2 * (high - low))

    @property
    def area(self) -> float:
        return sum(mass for _, _, mass in self._cells())

    @property
    def window(self) -> Window:
        """The range that holds nearly all the mass, less tails that are too low to see."""
        cells = self._cells()
        below = list(accumulate(mass for _, _, mass in cells))

        def between(tail: float) -> Window:
            inside = [
                (a, b)
                for (a, b, mass), total in zip(cells, below, strict=True)
                if total > tail * below[-1] and total - mass < (1 - tail) * below[-1]
            ]
            return inside[0][0], inside[-1][1]

        (low, high), core = between(_TAIL), between(0.05)
        floor = self.peak(core) / 300
        seen = [x for x in self._logs if low <= x <= high and self.height(x) >= floor]
        ends = [*seen, *core, *self.poles]
        return min(ends), max(ends)

    def distribution_function(self) -> tuple[list[float], list[float]]:
        """Probabilities from 0 to 1 in fine steps, and the places where they are reached."""
        coarse = [a for a, _, mass in self._cells() if mass > 1e-7] + [max(self._logs)]
        self._look(a + (b - a) * k / 8 for a, b in pairwise(coarse) for k in range(1, 8))
        cells = self._cells()
        below = [0.0, *accumulate(mass for _, _, mass in cells)]
        return [total / below[-1] for total in below], [cells[0][0], *(b for _, b, _ in cells)]

    def peak(self, window: Window) -> float:
        return self.height(self.summit(window))

    def summit(self, window: Window) -> float:
        """The highest place in the window, where a pole counts by a place just beside it."""
        low, high = window
        margin = (high - low) / 100
        low += margin * (self.profile.low in self.poles)
        high -= margin * (self.profile.high in self.poles)
        return max([x for x in [low, high, *self._logs] if low <= x <= high], key=self.height)

    def points(self, window: Window, top: float) -> tuple[tuple[float, float], ...]:
        """A line that stays within `top`/1500 of the curve. What is far above `top` is cut off."""
        low, high = max(window[0], self.profile.low), min(window[1], self.profile.high)
        if low >= high:
            return ()
        finest = (high - low) / 20_000

        def shown(x: float) -> float:
            return min(self.height(x), 1.5 * top)

        self._look(low + (high - low) * k / _CELLS for k in range(_CELLS + 1))
        places = sorted(x for x in self._logs if low <= x <= high)
        waiting = list(pairwise(places))
        while waiting:
            a, b = waiting.pop()
            middle = (a + b) / 2
            if b - a > finest and a < middle < b:
                places.append(middle)
                if abs(shown(middle) - (shown(a) + shown(b)) / 2) > top / 1500:
                    waiting += [(a, middle), (middle, b)]
        line = [(x, shown(x)) for x in places]
        line += [(end, 1.5 * top) for end in self.poles if low <= end <= high]
        return tuple(sorted(line))

    def _look(self, places: Iterable[float]) -> None:
        for x in places:
            if x not in self._logs and self.profile.low < x < self.profile.high:
                self._logs[x] = self.profile.log_height(x)

    def _grows_as_a_power(self, end: float, near: float, far: float) -> bool:
        """Whether the rise keeps its rate in log distance, as that of a steep slope does not."""
        middle = end + math.copysign(math.sqrt((near - end) * (far - end)), near - end)
        self._look([middle])
        logs = self._logs
        return logs[near] - logs[middle] > 0.4 * (logs[near] - logs[far])

    def _climb(self, left: float, best: float, right: float) -> None:
        """Close in on the peak between two places. The halving leaves samples at every scale."""
        logs = self._logs
        while logs[best] - min(logs[left], logs[right]) > _FLAT:
            five = [left, (left + best) / 2, best, (best + right) / 2, right]
            if len(set(five)) < 5 or right - left < 1e-14 * abs(best):
                return
            self._look(five)
            top = max((2, 1, 3), key=lambda place: logs[five[place]])
            left, best, right = five[top - 1 : top + 2]

    def _cells(self) -> list[tuple[float, float, float]]:
        pairs = pairwise(sorted(self._logs))
        return [(a, b, (b - a) * (self.height(a) + self.height(b)) / 2) for a, b in pairs]

    def _resolve_mass(self) -> None:
        """Halve the cells whose mass is in doubt."""
        for _ in range(12):
            cells = self._cells()
            doubt = sum(mass for _, _, mass in cells) / 400
            middles = [
                (a + b) / 2
                for a, b, _ in cells
                if (b - a) * abs(self.height(a) - self.height(b)) > doubt
            ]
            if not middles:
                return
            self._look(middles)


def _ladder(low: float, high: float) -> list[float]:
    """Places across a range, and at every scale towards its ends."""
    if math.isfinite(low) and math.isfinite(high):
        width = high - low
        near = [width * 10.0**-k for k in (2, 3, 4, 6, 8, 10, 12, 14, 20, 30)]
        across = [low + width * k / _CELLS for k in range(1, _CELLS)]
        return [*across, *(low + step for step in near), *(high - step for step in near[:-2])]
    steps = [10.0**k for k in (-30, -20, -14, -10, -8, *range(-6, 7), 8, 10, 14, 20, 30)]
    steps += [3 * 10.0**k for k in range(-3, 4)]
    if math.isfinite(low) or math.isfinite(high):
        return [low + step if math.isfinite(low) else high - step for step in steps]
    return [0.0, *(side * step for side in (-1, 1) for step in steps if step > 1e-7)]


def frame(windows: Iterable[Window], low: float, high: float) -> Window:
    """The range to show for these windows, within a support. It takes in an end that is near."""
    starts, ends = zip(*windows, strict=True)
    start, end = min(starts), max(ends)
    width = end - start
    if width > _NARROW * (high - low):
        return low, high
    return (
        low if start - low < width / 3 else start - width / 20,
        high if high - end < width / 3 else end + width / 20,
    )
