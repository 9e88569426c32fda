"""The trapezoid rule in u, where t = centre + scale · sinh u, halved until two levels agree."""

import math
from contextlib import suppress
from functools import lru_cache

from flint import arb
from mpmath.libmp import fhalf, from_float, fzero, mpf_add, mpf_div, mpf_exp, mpf_shift, mpf_sub

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    NIL,
    Ball,
    Number,
    Q,
    Raw,
    as_arb,
    as_mpmath,
    exactly,
    from_arb,
    from_mpmath,
    sign,
    size,
)
from symbayes.numeric.arithmetic.work import (
    Coarse,
    Diverges,
    Undefined,
    current,
    notice,
    remembered,
    sampling,
)
from symbayes.numeric.bounding.boxes import has_box
from symbayes.numeric.bounding.corners import Unbounded
from symbayes.numeric.formulas.forms import Value, Var
from symbayes.numeric.integration.integrands import Integrand, Node, Sample
from symbayes.numeric.integration.peaks import Negligible, Plateau, Split, Stretch, peak, stretches

_FIRST_LEVEL = 2
_FINEST_FEATURE = 6
"""A feature that needs a finer level than this gets a range of its own."""
_GENTLE = -5
_LN2 = math.log(2)


def quadrature(value: Value, var: Var, bounded: bool, floor: arb, plain: bool = False) -> Number:
    """The integral over (0, 1) if `bounded`, or else (0, ∞), of a form smooth inside.

    If it is part of a larger one, an error of exp(`floor`) does not matter. A `plain` one has
    been bounded already, and has no narrow feature.
    """
    with sampling():
        integrand = Integrand(value, var, bounded)
    integrand.one_peak |= plain
    if floor.is_finite():
        with suppress(Negligible):
            return _integral(integrand, floor)
        return Ball(arb(0, (floor + 8).exp().abs_upper()))
    key = ("integral", bounded, *[half.form for half in integrand.halves])
    return remembered(key, lambda: _integral(integrand, floor))


def _integral(integrand: Integrand, floor: arb) -> Number:
    _refuse_divergence(integrand)
    current().costly = True
    with sampling():
        found = _Rule(integrand, floor).total()
    for end in integrand.ends:
        # An integral cut off where the integrand is tiny differs that little from the whole one.
        if end and end.power == 1 and found != 0:
            notice(size(found) - size(end.coefficient))
    return found


def _refuse_divergence(integrand: Integrand) -> None:
    """∫ Uᵖ log(1/U)ᵐ dU/U converges at 0 just when p > 0, or p = 0 and m < −1."""
    directions = {
        sign(end.coefficient)
        for end in integrand.ends
        if end and (sign(end.power) or -sign(end.logs + 1) or -1) < 0
    }
    if directions:
        known = len(directions) == 1 and all(integrand.ends)
        raise Diverges("the integral diverges", directions.pop() if known else 0)


class _Rule:
    def __init__(self, integrand: Integrand, floor: arb) -> None:
        self.integrand = integrand
        self.work = work = current()
        forms = [] if integrand.one_peak else integrand.surveyed
        if forms is None and work.strict:
            raise Unbounded
        self.is_sampled = forms is None
        self.is_boxed = any(map(has_box, forms or ()))
        self.stretches, self.floor = stretches(forms, floor) if forms else ([], floor)
        top = peak(integrand, _around_highest(self.stretches))
        # A coarse lattice of centres and scales lets similar integrands share their nodes.
        self.scale = min(Q(2), Q(2) ** (size(top.width) + 2))
        centre = (2 * top.centre / self.scale + Q(1, 2)) // 1 * self.scale / 2
        self.origin, self.centre, self.stretch = centre, as_arb(centre), as_arb(self.scale)
        # Toward an end where the integrand already falls fast, sinh would leave too few nodes.
        powers = [float(end.power) if end and integrand.one_peak else 0 for end in integrand.ends]
        least = 32 if min(powers) < 8 else 1e300
        self.rates = tuple(_GENTLE if power > least else 0 for power in powers)
        key = ("nodes", integrand.bounded, centre, self.scale, self.rates)
        self.nodes: dict[float, tuple[Node, arb]] = work.cache.setdefault(key, {})
        self.top = arb(0)
        self.sum = self.mass = fzero
        self.error = arb(0)

    def sample(self, u: float) -> tuple[Sample | None, arb]:
        tick()
        if u not in self.nodes:
            weight, offset = _cosh_sinh(u, self.rates, self.work.prec)
            t = self.centre + offset * self.stretch
            self.nodes[u] = Node(t.mid(), self.integrand.bounded), weight
        node, weight = self.nodes[u]
        return self.integrand.sample(node), weight

    def include(self, u: float) -> bool:
        """Add the term at u, and say whether it mattered."""
        found, weight = self.sample(u)
        if found is None:
            return False
        log = found.log - self.top
        bits = float(log.upper()) / _LN2 + abs(u) / _LN2
        if bits < self.mass[2] + self.mass[3] - self.work.goal - 12:
            return False
        if float(log) > 1e12:
            raise CannotEvaluate("an integrand grows too fast, so its integral may diverge")
        if found.sign and log.rad() > 0.25:
            raise Coarse("an integrand is not known well enough")
        term = log.exp() * weight
        self.error += term.rad() if found.sign else term.abs_upper()
        centre = as_mpmath(term)
        self.mass = mpf_add(self.mass, centre, 53)
        if found.sign:
            self.sum = (mpf_add if found.sign > 0 else mpf_sub)(self.sum, centre, self.work.prec)
        return True

    def walk(self, step: float) -> float:
        """Go outward until the terms no longer matter, and return where that was."""
        u, last = 0.0, 0.0
        # Without bounds, a second peak or a tail that rises again is looked for a little further.
        patience = 1 if self.is_sampled else 2 * abs(step)
        ends = [(s.high if step > 0 else s.low) for s in self.stretches]
        goal = (max if step > 0 else min)(ends, default=self.centre)
        while abs(u - last) < patience:
            u += step
            if abs(u) > 100 + self.work.goal:
                raise CannotEvaluate("an integrand decays too slowly, so it may diverge")
            try:
                matters = self.include(u)
            except (Coarse, Undefined):
                if abs(u - last) <= 2 * abs(step):
                    raise
                break
            last = u if matters or (goal - self.place(u - step)) * step > 0 else last
        return last + step

    def place(self, u: float) -> arb:
        return self.centre + self.stretch * _cosh_sinh(u, self.rates, self.work.prec)[1]

    def coarsest(self) -> tuple[float, Stretch | None]:
        """The longest step in u that puts a node in each stretch, and the stretch that needs it."""

        def step(stretch: Stretch) -> float:
            far = abs(stretch.low - self.centre).max(abs(stretch.high - self.centre))
            return float((stretch.high - stretch.low) / (far + self.stretch))

        hardest = min(self.stretches, key=step, default=None)
        return (1.0 if hardest is None else step(hardest)), hardest

    def total(self) -> Number:
        step = 2.0**-_FIRST_LEVEL
        middle = [found for u in (-step, 0.0, step) if (found := self.sample(u)[0])]
        if middle:
            self.top = max(found.log.mid() for found in middle)
        needed, hardest = self.coarsest()
        # A wide stretch is only far away, toward an end, and a cut there would gain little.
        is_wide = hardest is not None and hardest.high - hardest.low > 0.125
        # The stretches of an inner integral are narrow only because its bounds are loose.
        if hardest and needed < 2.0 ** -(_FINEST_FEATURE + 3 * (is_wide or self.is_boxed)):
            raise Split(from_arb(hardest.middle), self.floor)
        self.include(0.0)
        low, high = self.walk(-step), self.walk(step)
        self.refuse_plateau()
        if self.mass == fzero:
            if any(half.form != 0 for half in self.integrand.halves):
                raise CannotEvaluate("an integrand is 0 wherever it was sampled")
            return NIL
        for level in range(_FIRST_LEVEL + 1, self.work.goal.bit_length() + 5):
            before, step = self.sum, step / 2
            for k in range(1, round((high - low) / step), 2):
                self.include(low + k * step)
            change = from_mpmath(mpf_sub(self.sum, mpf_add(before, before), 53))
            noise = 2 * self.error + from_mpmath(mpf_shift(self.mass, -self.work.goal))
            if self.floor.is_finite():
                noise += (self.floor - self.top).exp() * as_arb(2**level / self.scale)
            if level > _FIRST_LEVEL + 1 and step <= needed and abs(change) <= noise:
                found = from_mpmath(self.sum) + arb(0, noise.abs_upper())
                return from_arb(found * self.top.exp()) * (self.scale / 2**level)
        if hardest and self.floor.is_finite():
            raise Split(from_arb(hardest.middle), self.floor)
        raise CannotEvaluate("the quadrature does not converge")

    def refuse_plateau(self) -> None:
        middle = self.integrand.bounded and abs(self.origin) > 64 and self.integrand.at(NIL)
        if middle and middle.log - self.top > -(self.work.goal + 16) * _LN2:
            raise Plateau(self.origin)


def _around_highest(found: list[Stretch]) -> list[Number]:
    """Three places from which to climb."""
    known = [stretch for stretch in found if stretch.log.is_finite()]
    if not known:
        return [Q(-2), NIL, Q(2)]
    top = max(
        known, key=lambda stretch: (stretch.log + (stretch.high - stretch.low).min(1).log()).mid()
    )
    return [exactly(Ball(t)) for t in top[:3]]


@lru_cache(maxsize=16384)
def _half_exp(x: float, prec: int) -> Raw:
    if x < 0:
        return mpf_shift(mpf_div(fhalf, _half_exp(-x, prec), prec), -1)  # type: ignore[no-any-return]
    return mpf_shift(mpf_exp(from_float(x), prec), -1)  # type: ignore[no-any-return]


@lru_cache(maxsize=8192)
def _cosh_sinh(u: float, rates: tuple[int, ...], prec: int) -> tuple[arb, arb]:
    """cosh u and sinh u, but growing on each side as exp(2^rate · |u|) with the same slope at 0."""
    weight = offset = fzero
    for side, rate in zip((-1, 1), rates, strict=True):
        half = _half_exp(side * u * 2.0**rate, prec)
        weight = mpf_add(weight, half, prec)
        part = mpf_shift(mpf_sub(half, fhalf, prec), -rate)
        offset = (mpf_add if side > 0 else mpf_sub)(offset, part, prec)
    return from_mpmath(weight), from_mpmath(offset)
