"""Random densities with far, narrow or several peaks, and references from plain mpmath.

A reference is told where the features are, and cuts its range at ever wider steps around each.
"""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import pairwise

from mpmath import mp, mpf

DIGITS = 12


@dataclass
class Case:
    """A density on the line, up to a factor, with the place and the width of each feature."""

    of: str
    given: list[str]
    density: Callable
    features: list[tuple[str, str]]

    def grid(self, low=-mp.inf):
        steps = [0, *(side * 2**k for side in (-1, 1) for k in range(-1, 3))]
        steps += [side * 4**k for side in (-1, 1) for k in range(2, 40)]
        places = {mpf(x) + mpf(width) * step for x, width in self.features for step in steps}
        if mp.isfinite(low):
            # All the mass of a far tail lies just above its start.
            places = {x for x in places if x > low} | {
                low + step / mpf(10**9) for step in steps if step >= 0
            }
        centre = mpf(self.features[0][0])
        top = max(map(self.density, places))
        kept = [x for x in places if self.density(x) * (1 + abs(x - centre)) ** 2 > top * 1e-30]
        order = sorted(places)
        return order[max(order.index(min(kept)) - 1, 0) : order.index(max(kept)) + 2]

    def integral(self, weight=lambda x: 1, low=-mp.inf, high=mp.inf):
        grid = self.grid(low)
        top = max(map(self.density, grid))
        cuts = sorted({min(max(x, low), high) for x in grid})
        return top * sum(
            mp.quad(lambda x: weight(x) * self.density(x) / top, ends, method="gauss-legendre")
            for ends in pairwise(cuts)
        )

    def peaks(self):
        """Each local maximum, highest first."""
        grid = [a + (b - a) * k / 8 for a, b in pairwise(self.grid()) for k in range(8)]
        heights = list(map(self.density, grid))
        found = [
            mp.findroot(
                lambda x: mp.diff(lambda z: mp.log(self.density(z)), x),
                (grid[k - 1], grid[k + 1]), solver="anderson", verify=False,
            )
            for k in range(1, len(grid) - 1)
            if heights[k - 1] < heights[k] > heights[k + 1]
        ]  # fmt: skip
        return sorted(found, key=self.density, reverse=True)

    def questions(self):
        """Each quantity, with a test of its value."""
        mass, name = self.integral(), self.of.split(" | ")[0]
        bar = self.of.removeprefix(name)
        cut = (mpf(self.features[0][0]) + mpf(self.features[-1][0])) / 2

        def near(found, expected):
            return abs(found - expected) <= abs(expected) * 10 ** (1 - DIGITS)

        def is_hdi(ends):
            level = self.density(ends[0])
            inside = [self.density(x) for x in self.grid() if ends[0] < x < ends[1]]
            outside = [x for x in self.peaks() if not ends[0] < x < ends[1]]
            return (
                abs(self.integral(low=ends[0], high=ends[1]) / mass - mpf("0.6")) < 1e-6
                and abs(self.density(ends[1]) / level - 1) < 1e-5
                and all(height > level for height in inside)
                and all(self.density(x) < level for x in outside)
            )

        yield f"mode({self.of})", lambda x: near(x, self.peaks()[0])
        yield f"E[{self.of}]", lambda x: near(x, self.integral(lambda z: z) / mass)
        yield f"P({name} > {cut}{bar})", lambda x: near(x, self.integral(low=cut) / mass)
        yield f"HDI({self.of}, 0.6)", is_hdi


def _width(rng, least=-3, most=1):
    return f"{rng.randint(11, 99)}e{rng.randint(least, most) - 1}"


def _places(rng, count):
    origin, spread = rng.choice([3, 50, 170, 10**4, -900]), rng.choice([5, 30, 1000])
    return [f"{origin + rng.uniform(-spread, spread):.2f}" for _ in range(count)]


def _student(x, nu, centre, scale):
    return (1 + ((x - mpf(centre)) / mpf(scale)) ** 2 / nu) ** (-mpf(nu + 1) / 2)


def _bell(x, centre, sd):
    return mp.exp(-(((x - mpf(centre)) / mpf(sd)) ** 2) / 2)


def student_prior_and_data(rng):
    (centre, *data), nu, s, t = (
        _places(rng, rng.randint(2, 4)),
        rng.randint(1, 5),
        _width(rng),
        _width(rng),
    )
    given = [
        f"m ~ Student({nu}, {centre}, ({s})^2)",
        f"y_i | m ~ Student(3, m, ({t})^2), i = 1, ..., {len(data)}",
        f"y = ({', '.join(data)})",
    ]
    if len(data) == 1:
        given[1:] = [f"y | m ~ Student(3, m, ({t})^2)", f"y = {data[0]}"]
    return Case(
        "m | y",
        given,
        lambda m: _student(m, nu, centre, s) * mp.fprod(_student(m, 3, y, t) for y in data),
        [(centre, s), *((y, t) for y in data)],
    )


def student_prior_normal_data(rng):
    (centre, y), nu, s, t = _places(rng, 2), rng.randint(1, 5), _width(rng), _width(rng, 0, 2)
    return Case(
        "m | y",
        [f"m ~ Student({nu}, {centre}, ({s})^2)", f"y | m ~ N(m, ({t})^2)", f"y = {y}"],
        lambda m: _student(m, nu, centre, s) * _bell(m, y, t),
        [(centre, s), (y, t)],
    )


def two_roots(rng):
    """The data fit m = c ± r."""
    centre, r, sd = rng.randint(20, 900), rng.randint(2, 15), _width(rng, -3, -1)
    prior = centre + rng.randint(1, 4)
    width = str(mpf(sd) / (2 * r))
    return Case(
        "m | y",
        [f"m ~ N({prior}, 100)", f"y | m ~ N((m - {centre})^2, ({sd})^2)", f"y = {r * r}"],
        lambda m: _bell(m, prior, 10) * _bell((m - centre) ** 2, r * r, sd),
        [(str(centre - r), width), (str(centre + r), width)],
    )


def hidden_bump(rng):
    """A narrow bump under a root, so that the density is no sum."""
    centre, sd, weight = (
        f"{rng.uniform(-4, 6):.3f}",
        _width(rng, -6, -2),
        f"1e{rng.randint(-4, 12)}",
    )
    bump = rf"{weight} \exp(-(x - ({centre}))^2/(2 ({sd})^2))"
    return Case(
        "x",
        [rf"p(x) \propto \exp(-(x - 1)^2/2) \sqrt{{1 + {bump}}}"],
        lambda x: _bell(x, 1, 1) * mp.sqrt(1 + mpf(weight) * _bell(x, centre, sd)),
        [("1", "1"), (centre, sd), (centre, str(3 * mpf(sd)))],
    )


def mixture(rng):
    parts = [(rng.randint(1, 99), x, _width(rng)) for x in _places(rng, 3)]
    terms = [rf"{w} \exp(-(x - ({x}))^2/(2 ({sd})^2))" for w, x, sd in parts]
    return Case(
        "x",
        [rf"p(x) \propto {' + '.join(terms)}"],
        lambda x: sum(w * _bell(x, centre, sd) for w, centre, sd in parts),
        sorted(((x, sd) for _, x, sd in parts), key=lambda feature: mpf(feature[0])),
    )


KINDS = [student_prior_and_data, student_prior_normal_data, two_roots, hidden_bump, mixture]
