"""The values that are tried for one input, given the range that the facts leave it."""

import random
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, TypeAlias

from symbayes.numeric.arithmetic.balls import Number, Q, finite, order
from symbayes.numeric.arithmetic.elementary import floor

Kind: TypeAlias = Literal["small", "generic", "extreme"]

_FIRST = [Q(n) for n in (2, 3, 5, 4, 7, 6, 8, 9)]
_READABLE = [*_FIRST[:4], Q(1), Q(1, 2), Q(3, 2), Q(5, 2), Q(1, 3)]
_COUNTS = {"small": range(2, 7), "generic": range(5, 10), "extreme": range(3, 6)}
_FRACTIONS = [Q(1, 3), Q(1, 4), Q(1, 2), Q(1, 5), Q(2, 3), Q(3, 4), Q(1, 10)]


@dataclass(frozen=True)
class Chooser:
    """The choices for the point with this `number`, on this `attempt` at it."""

    kind: Kind
    number: int
    attempt: int
    seed: int
    name: str = ""

    def of(self, name: str) -> "Chooser":
        """For one input. Its values depend on its name, so related formulas get the same points."""
        return replace(self, name=name)

    @cached_property
    def rng(self) -> random.Random:
        return random.Random(repr(self))

    @property
    def first(self) -> bool:
        return self.kind == "small" and self.number == self.attempt == 0

    @property
    def is_large(self) -> bool:
        """Whether this is one of the first attempts at the point of large values."""
        return self.kind == "extreme" and self.number == 1 and self.attempt < 3

    def lengths(self, low: Number, high: Number) -> Iterator[Number]:
        """The lengths of vectors, which take each of 2, …, 5 in turn."""
        turn = self.number + self.attempt + {"small": 0, "generic": 0, "extreme": 2}[self.kind]
        usual = (3, 2, 4, 5) if self.kind == "small" else (3, 4, 2, 5)
        yield from (Q(usual[(turn + k) % 4]) for k in range(4))
        yield from self.integers(low, high)

    def extents(self, rank: int, low: Number, high: Number) -> Iterator[Number]:
        """The sizes of plates. They multiply, so they are small, and next ones differ."""
        turn = self.number + self.attempt + rank
        yield from (Q((2, 3, 4)[(turn + k) % 3]) for k in range(3))
        yield from self.integers(low, high)

    def categories(self, low: Number, high: Number, place: int) -> list[Number]:
        """Every whole number of a short range, for the entry at `place` of a value.

        Two extreme points put an index at its two ends, so that it is never the same at all points.
        """
        values = [low + k for k in range(int(high - low) + 1)]
        if self.kind == "extreme" and self.number < 2 and not place and not self.attempt:
            return values[::-1] if self.number else values
        return self.rng.sample(values, len(values))

    def integers(self, low: Number, high: Number, parts: int = 1) -> Iterator[Number]:
        start = -floor(-low) if finite(low) else Q(0) if order(high, Q(0)) > 0 else floor(high) - 8
        room = int(floor(high) - start) if finite(high) else 7 + self.attempt // 4
        if room < 0:
            return
        if self.first:
            yield from (start + k for k in ((1, 2, 3) if finite(high) else (3, 4, 2, 5)))
        # The ends and the middle of a range hide slips, so only every fourth point may be there.
        if self.number % 4 < 3 and not finite(high):
            usual = _COUNTS["small" if self.attempt > 2 else self.kind]
            yield from (start + k for k in self.rng.sample(usual, len(usual)))
        elif self.number % 4 < 3 and self.kind != "small" and self.attempt < 20:
            most = min(room - max(parts - 1, 1), 2 * room // parts, 1000)
            inside = self.rng.sample(range(1, most + 1), min(max(most, 0), 6))
            yield from (start + k for k in sorted(inside, key=lambda k: 2 * k == room))
        for _ in range(24):
            yield start + self.rng.randint(0, room)

    def reals(self, low: Number, high: Number, signed: bool, parts: int) -> Iterator[Number]:
        """`parts` is how many inputs, this one included, have to share the range."""
        if finite(low) and finite(high):
            if self.kind == "small" and parts == 1:
                yield from self._readable(_FIRST + _FRACTIONS)
            for share in self._shares(parts):
                yield _short(low + (high - low) * share, high - low)
            return
        flip = -1 if signed and self.number % 3 == 2 and self.rng.random() < 0.5 else 1
        for step in self._steps():
            if order(low, flip * step) < 0 < order(high, flip * step) and (
                self.kind != "extreme" or not finite(low) or order(low, Q(0)) <= 0
            ):
                yield flip * step
            elif finite(low) or finite(high):
                yield _short(low + step if finite(low) else high - step, step)

    def _readable(self, pool: list[Number]) -> Iterator[Number]:
        return iter(pool if self.first else self.rng.sample(pool, len(pool)))

    def _shares(self, parts: int) -> Iterator[Number]:
        if self.kind == "small":
            yield from self._readable(_FRACTIONS)
        for _ in range(24):
            yield Q(self.rng.randint(8, 92), 101) * min(1, Q(2, parts)) / self._shrink()

    def _steps(self) -> Iterator[Number]:
        if self.kind == "small":
            yield from self._readable(_FIRST + _FRACTIONS if self.first else _READABLE)
        for _ in range(24):
            fraction = Q(self.rng.randint(1, 96), 97)
            if self.kind != "extreme" or self.attempt > 20:
                yield (fraction + self.rng.randint(self.number % 4 < 3, 6)) / self._shrink()
            elif self.number == 0 or (self.number > 1 and self.rng.random() < 0.5):
                yield fraction / self.rng.choice((1, 1, 10))
            else:
                yield fraction + self.rng.randint(1000, 3000)

    def _shrink(self) -> Number:
        """After failures, values of other sizes are tried."""
        return Q(4) ** self.rng.randint(-2, 4) if self.attempt > 2 else Q(1)


def _short(x: Number, scale: Number) -> Number:
    """A rational near x, with no more digits than `scale` calls for."""
    if type(x) is Q and x.denominator < 10**6:
        return x
    grain = 997 * 10 ** len(str(floor(1 / scale))) if order(scale, Q(0)) > 0 else 1
    return floor(x * grain) / grain
