"""The trapezoid rule in u, where t = centre + scale · sinh u, halved until two levels agree."""

import math
from functools import lru_cache

from flint import arb
from mpmath.libmp import fhalf, from_man_exp, fzero, mpf_add, mpf_exp, mpf_shift, mpf_sub

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    NIL,
    Number,
    Q,
    as_arb,
    as_mpmath,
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
from symbayes.numeric.formulas.forms import Value, Var
from symbayes.numeric.integration.integrands import Integrand, Node, Sample
from symbayes.numeric.integration.peaks import peak, refuse_hidden_mass

_FIRST_LEVEL = 2
_GENTLE = -5
_LN2 = math.log(2)


def quadrature(value: Value, var: Var, bounded: bool) -> Number:
    """The integral over (0, 1) if `bounded`, or else (0, ∞), of a form smooth inside."""
    with sampling():
        integrand = Integrand(value, var, bounded)
    key = ("integral", bounded, *[half.form for half in integrand.halves])
    return remembered(key, lambda: _integral(integrand))


def _integral(integrand: Integrand) -> Number:
    _refuse_divergence(integrand)
    current().costly = True
    with sampling():
        found = _Rule(integrand).total()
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
    def __init__(self, integrand: Integrand) -> None:
        self.integrand = integrand
        self.work = work = current()
        top = peak(integrand)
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
        self.seen: dict[float, Sample | None] = {}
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
        self.seen[u] = found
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
        while abs(u - last) < 2 * abs(step) or self.unexplored(u, last):
            u += step
            if abs(u) > 100 + self.work.goal:
                raise CannotEvaluate("an integrand decays too slowly, so it may diverge")
            try:
                last = u if self.include(u) else last
            except (Coarse, Undefined):
                if abs(u - last) <= 2 * abs(step):
                    raise
                break
        return last + step

    def unexplored(self, u: float, last: float) -> bool:
        """Whether to look further out, for a second peak or a tail that rises again."""
        if self.integrand.one_peak:
            return False
        if self.integrand.nested:
            return abs(u - last) < 1
        return abs(u) < 6 - math.log(self.scale)

    def place(self, u: float) -> Number:
        return self.origin + self.scale * Q(float(_cosh_sinh(u, self.rates, self.work.prec)[1]))

    def total(self) -> Number:
        step = 2.0**-_FIRST_LEVEL
        middle = [found for u in (-step, 0.0, step) if (found := self.sample(u)[0])]
        if middle:
            self.top = max(found.log.mid() for found in middle)
        self.include(0.0)
        low, high = self.walk(-step), self.walk(step)
        seen = {} if self.integrand.one_peak else {self.place(u): x for u, x in self.seen.items()}
        refuse_hidden_mass(self.integrand, self.origin, self.top, seen)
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
            if level > _FIRST_LEVEL + 1 and abs(change) <= noise:
                found = from_mpmath(self.sum) + arb(0, noise.abs_upper())
                return from_arb(found * self.top.exp()) * (self.scale / 2**level)
        raise CannotEvaluate("the quadrature does not converge")


@lru_cache(maxsize=8192)
def _cosh_sinh(u: float, rates: tuple[int, ...], prec: int) -> tuple[arb, arb]:
    """cosh u and sinh u, but growing on each side as exp(2^rate · |u|) with the same slope at 0."""
    weight = offset = fzero
    for side, rate in zip((-1, 1), rates, strict=True):
        half = mpf_shift(mpf_exp(from_man_exp(int(side * u * 2**20), rate - 20), prec), -1)
        weight = mpf_add(weight, half, prec)
        part = mpf_shift(mpf_sub(half, fhalf, prec), -rate)
        offset = (mpf_add if side > 0 else mpf_sub)(offset, part, prec)
    return from_mpmath(weight), from_mpmath(offset)
