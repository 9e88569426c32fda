"""Integrals over vectors and definite matrices, from values of the integrand alone.

The logarithm of the integrand is fitted exactly at a few points, and the fit is tested at another.
Whatever does not fit is refused. No formula is looked into.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache, reduce
from itertools import combinations, combinations_with_replacement
from typing import TypeAlias

from flint import arb, arb_mat, ctx, fmpq, fmpq_mat

from symbayes.errors import CannotEvaluate, TooLarge
from symbayes.numeric import Undefined
from symbayes.numeric.matrices import arithmetic as a
from symbayes.numeric.matrices.arithmetic import Value

OfVector: TypeAlias = Callable[[Sequence[Value]], Value]
OfMatrix: TypeAlias = Callable[[Value], tuple[arb, Value | None]]

MAX_COORDINATES = 40
MAX_ROWS = 5


class NoFit(CannotEvaluate):
    """A function is not of the form that was fitted to it."""


def _combined(weights: Sequence[Value], values: Sequence[Value]) -> Value:
    return reduce(a.plus, map(a.times, weights, values))


def _agree(one: Value, other: Value) -> bool:
    return a.may_be_zero(a.minus(one, other))


def _irregular(count: int) -> list[fmpq]:
    return [fmpq((-1) ** k * (3 + 2 * k), 7 + k * k) for k in range(count)]


def _cholesky(matrix: arb_mat) -> arb_mat:
    size = matrix.nrows()
    lower = arb_mat(size, size)
    for j in range(size):
        for i in range(j, size):
            rest = matrix[i, j] - sum((lower[i, k] * lower[j, k] for k in range(j)), arb(0))
            if i == j and not rest > 0:
                raise Undefined("an integral diverges")
            lower[i, j] = rest.sqrt() if i == j else rest / lower[j, j]
    return lower


def _quadratic(function: OfVector, size: int) -> tuple[arb, arb_mat, arb_mat]:
    """The greatest value, its place and the matrix P of a function c − ½ (x − m)ᵀP(x − m)."""

    def at(*places: int, step: int = 1) -> arb:
        return a.ball(function([fmpq(step * (k in places)) for k in range(size)]))

    origin, up = at(), [at(k) for k in range(size)]
    slope, curvature = arb_mat(size, 1), arb_mat(size, size)
    for k in range(size):
        down = at(k, step=-1)
        slope[k, 0], curvature[k, k] = (up[k] - down) / 2, 2 * origin - up[k] - down
    for i, j in combinations(range(size), 2):
        curvature[i, j] = curvature[j, i] = up[i] + up[j] - origin - at(i, j)
    point = _irregular(size)
    x = arb_mat([[entry] for entry in point])
    if not _agree(origin + (x.transpose() * (slope - curvature * x / 2))[0, 0], function(point)):
        raise NoFit("the logarithm of an integrand is not quadratic")
    _cholesky(curvature)
    centre = curvature.solve(slope)
    return origin + (slope.transpose() * centre)[0, 0] / 2, centre, curvature


@dataclass(frozen=True)
class Bell:
    """A Normal shape, or with `freedom` that of Student's t, whose scale matrix is `spread`."""

    log_total: arb
    centre: arb_mat
    spread: arb_mat
    freedom: arb | None = None

    @classmethod
    def fitted(cls, log: OfVector, size: int) -> Bell:
        if size > MAX_COORDINATES:
            raise TooLarge(f"densities are integrated over {MAX_COORDINATES} entries at most")
        try:
            height, centre, precision = _quadratic(log, size)
        except NoFit:
            return cls._with_tails(log, size)
        width = (size * (2 * arb.pi()).log() - precision.det().log()) / 2
        return cls(height + width, centre, precision.inv())

    @classmethod
    def _with_tails(cls, log: OfVector, size: int) -> Bell:
        """A negative power of a quadratic. The power is the slope of its logarithm far out."""
        far = [x * 2 ** (ctx.prec // 2) for x in _irregular(size)]
        power = (log(far) - log([2 * x for x in far])) / arb(4).log()
        if not 0 < power < 10**9:
            raise NoFit("an integrand is neither a Normal kernel nor Student's")
        power += arb(0, arb(2) ** (20 - ctx.prec // 2)) * power
        height, centre, curvature = _quadratic(lambda x: -(-log(x) / power).exp(), size)
        if not (freedom := 2 * power - size) > 0 or not height < 0:
            raise Undefined("an integral diverges")
        gammas = (freedom / 2).lgamma() - power.lgamma() - freedom / 2 * (-height).log()
        width = (size * (2 * arb.pi()).log() - curvature.det().log()) / 2
        return cls(gammas + width, centre, curvature.inv() * (-2 * height / freedom), freedom)

    def mean_of(self, function: OfVector) -> Value:
        """Of a polynomial of degree 5 at most. Two rules with different axes have to agree."""
        size, root = self.centre.nrows(), _cholesky(self.spread)
        v = arb_mat([[entry] for entry in _irregular(size)])
        mirrored = root - root * v * v.transpose() * (2 / (v.transpose() * v)[0, 0])
        normal = replace(self, freedom=None)
        if self.freedom is not None and not self.freedom > 3:
            # The rules below are symmetric, so they are blind to an odd power that has no mean.
            line = [function((self.centre + v * k).entries()) for k in (-2, -1, 1, 2)]
            odd = (-1, 2, -2, 1) if self.freedom > 1 else (0, -1, 1, 0)
            if not a.may_be_zero(_combined(odd, line)):
                raise Undefined("a moment of Student's t diverges")
        for quartic in (False, True):
            one = normal._cubature(function, root, arb(1), quartic)
            if _agree(one, normal._cubature(function, mirrored, arb(7) / 5, quartic)):
                return (
                    one if self.freedom is None else self._cubature(function, root, arb(1), quartic)
                )
        raise NoFit("only a polynomial of degree 5 at most is averaged over a vector")

    def _cubature(self, function: OfVector, axes: arb_mat, step: arb, quartic: bool) -> Value:
        """E[g] = g + Δg/2 + Δ²g/8 at the centre, with differences that are exact for such a g."""
        size = axes.nrows()

        @cache
        def at(*moves: tuple[int, int]) -> Value:
            shift = arb_mat([[step * dict(moves).get(k, 0)] for k in range(size)])
            return function((self.centre + axes * shift).entries())

        def second(k: int, *held: tuple[int, int], reach: int = 1) -> Value:
            return _combined((1, 1, -2), (at((k, reach), *held), at((k, -reach), *held), at(*held)))

        seconds, fourths = [second(k) for k in range(size)], []
        for k in range(size) if quartic else ():
            fourths.append(_combined((1, -4), (second(k, reach=2), seconds[k])))
            seconds[k] = _combined((1, fmpq(-1, 12)), (seconds[k], fourths[k]))
        for i, j in combinations(range(size), 2) if quartic else ():
            rows = (second(i, (j, 1)), second(i, (j, -1)), second(i))
            fourths.append(_combined((2, 2, -4), rows))
        found, weight = at(), arb(1)
        for order, parts in enumerate((seconds, fourths), 1):
            weight /= 2 * order * step**2
            if all(map(a.may_be_zero, parts)):
                parts = []
            if self.freedom is not None:
                if parts and not self.freedom > 2 * order:
                    raise Undefined("a moment of Student's t diverges")
                weight *= self.freedom / (self.freedom - 2 * order)
            found = reduce(a.plus, [a.times(weight, part) for part in parts], found)
        return found

    def log_density(self, linear: OfVector, value: Value) -> arb:
        """That of a linear function of the vector, at a value."""
        size = self.centre.nrows()

        def at(shift: Sequence[Value]) -> arb_mat:
            moved = [x + y for x, y in zip(self.centre.entries(), shift, strict=True)]
            return arb_mat([[entry] for entry in a.entries(linear(moved))])

        middle, test = at([0] * size), _irregular(size)
        slopes = [(at([int(k == j) for k in range(size)]) - middle).entries() for j in range(size)]
        slope = arb_mat(slopes).transpose()
        if not _agree(at(test), middle + slope * arb_mat([[x] for x in test])):
            raise NoFit("only a linear function of vectors has its density evaluated")
        spread, gap = (
            slope * self.spread * slope.transpose(),
            arb_mat([[x] for x in a.entries(value)]) - middle,
        )
        _cholesky(spread)
        square = (gap.transpose() * spread.solve(gap))[0, 0]
        if (freedom := self.freedom) is None:
            return -(square + (spread * (2 * arb.pi())).det().log()) / 2
        power = (freedom + spread.nrows()) / 2
        width = (
            (freedom / 2).lgamma()
            - power.lgamma()
            + (spread * (freedom * arb.pi())).det().log() / 2
        )
        return -power * (1 + square / freedom).log() - width


def _definite_point(size: int, seed: int) -> fmpq_mat:
    pick = random.Random(seed).randint
    root = fmpq_mat([[fmpq(pick(-40, 40), 23) for _ in range(size)] for _ in range(size)])
    return root * root.transpose() + fmpq_mat(
        size, size, [fmpq(seed + 2, 5) * (k % (size + 1) == 0) for k in range(size**2)]
    )


def _lower(matrix: Value) -> list[Value]:
    return [matrix[i, j] for i in range(matrix.nrows()) for j in range(i + 1)]


def _features(point: fmpq_mat) -> list[Value]:
    return [arb(1), arb(point.det()).log(), *_lower(point), *_lower(point.inv())]


def _coefficients(rows: list[list[Value]], values: list[Value]) -> arb_mat:
    """A row of coefficients for each feature, from all points but the last, which tests them."""
    targets = [a.entries(a.ball(value)) for value in values]
    found = arb_mat(rows[:-1]).solve(arb_mat(targets[:-1]))
    if not _agree(arb_mat(rows[-1:]) * found, arb_mat(targets[-1:])):
        raise NoFit("a function of a scale is not of a form that is integrated")
    return found


class Cone:
    """An integrand |Y|^order exp(−tr(rate Y)) |X|^(−(d + 1)/2), where Y is X or its inverse.

    `function` gives its logarithm at X, and the value there of what is to be averaged. Its total
    and moments are those of Y = L T Tᵀ Lᵀ, in which the entries of the triangle T are independent.
    """

    def __init__(self, function: OfMatrix, size: int) -> None:
        if size > MAX_ROWS:
            raise TooLarge(f"densities are integrated over matrices of {MAX_ROWS} rows at most")
        self.size, self.points = size, cache(lambda seed: _definite_point(size, seed))
        self.at = cache(lambda seed: function(a.from_rows(self.points(seed).tolist())))
        count = size * (size + 1) // 2
        seeds = range(2 * count + 3)
        rows = [_features(self.points(seed)) for seed in seeds]
        constant, power, *rest = _coefficients(rows, [self.at(k)[0] for k in seeds]).entries()
        direct, inverse = rest[:count], rest[count:]
        self.inverted = not all(x.contains(0) for x in inverse)
        if self.inverted and not all(x.contains(0) for x in direct):
            raise NoFit("an integrand has both a scale and its inverse in the exponent")
        self.order = (power + fmpq(size + 1, 2)) * (-1 if self.inverted else 1)
        self.rate, own = arb_mat(size, size), iter(inverse if self.inverted else direct)
        for i in range(size):
            for j in range(i + 1):
                self.rate[i, j] = self.rate[j, i] = -next(own) / (1 if i == j else 2)
        self.shapes = [self.order - fmpq(k, 2) for k in range(size)]
        if not self.shapes[-1] > 0:
            raise Undefined("an integral diverges")
        self.log_rate = 2 * sum(x.log() for x in a.diagonal(_cholesky(self.rate)))
        gammas = sum(x.lgamma() for x in self.shapes) + (count - size) * arb.pi().log() / 2
        self.log_total: arb = constant + gammas - self.order * self.log_rate

    @property
    def peak(self) -> Value:
        edge = fmpq(self.size + 1, 2)
        if not self.inverted and not self.order > edge:
            raise Undefined("the density is greatest on the edge")
        found = (
            self.rate / (self.order + edge)
            if self.inverted
            else self.rate.inv() * (self.order - edge)
        )
        return a.from_rows(found.tolist())

    def mean(self) -> Value:
        """Of a function that is linear in X, X⁻¹ and log |X|, or failing that of degree 2 too."""
        try:
            return self._mean([])
        except NoFit:
            return self._mean(self._powers() if self.size == 1 else self._products())

    def _mean(self, more: list[tuple[Callable[[fmpq_mat], Value], arb | None]]) -> Value:
        log = sum(x.digamma() for x in self.shapes) - self.log_rate
        own, last = _lower(self.rate.inv() * self.order), self.shapes[-1] - 1
        other = _lower(self.rate / last) if last > 0 else [None] * len(own)
        means = [1, -log, *other, *own] if self.inverted else [1, log, *own, *other]
        means += [mean for _, mean in more]
        points = [self.points(seed) for seed in range(len(means) + 1)]
        rows = [[*_features(point), *[feature(point) for feature, _ in more]] for point in points]
        values = [self.at(seed)[1] for seed in range(len(points))]
        found = _coefficients(rows, values).tolist()
        if any(
            mean is None and not x.contains(0)
            for mean, row in zip(means, found, strict=True)
            for x in row
        ):
            raise Undefined("a moment diverges")
        flat = (arb_mat([[mean or 0 for mean in means]]) * arb_mat(found)).entries()
        height, width = a.size(values[0])
        return a.built(height, width, lambda i, j: flat[i * width + j])

    def _own(self, point: fmpq_mat) -> fmpq_mat:
        return point.inv() if self.inverted else point

    def _powers(self) -> list[tuple[Callable[[fmpq_mat], Value], arb | None]]:
        def moment(k: fmpq) -> arb | None:
            grown = self.order + k
            return (
                (grown.lgamma() - self.order.lgamma() - k * self.log_rate).exp()
                if grown > 0
                else None
            )

        exponents = [fmpq(sign * twice, 2) for twice in (1, 3, 4, 6) for sign in (1, -1)]
        return [(lambda x, k=k: arb(self._own(x)[0, 0]) ** arb(k), moment(k)) for k in exponents]  # type: ignore[misc]

    def _products(self) -> list[tuple[Callable[[fmpq_mat], Value], arb | None]]:
        c, n = self.rate.inv(), self.order
        places = [(i, j) for i in range(self.size) for j in range(i + 1)]
        return [
            (
                lambda x, p=(i, j), q=(k, h): self._own(x)[p] * self._own(x)[q],  # type: ignore[misc]
                n * n * c[i, j] * c[k, h] + n / 2 * (c[i, k] * c[j, h] + c[i, h] * c[j, k]),
            )
            for (i, j), (k, h) in combinations_with_replacement(places, 2)
        ]
