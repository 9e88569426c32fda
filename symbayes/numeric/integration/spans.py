"""An integral over one smooth stretch, moved onto (0, 1) or (0, ∞) for the quadrature."""

from flint import arb

from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Number,
    Q,
    as_arb,
    finite,
    order,
    sharp,
    sign,
    size,
    vanishes,
)
from symbayes.numeric.arithmetic.work import Coarse, Diverges
from symbayes.numeric.bounding.intervals import UNKNOWN
from symbayes.numeric.formulas.forms import Form, Plus, Value, Var, atoms, factors
from symbayes.numeric.formulas.operations import (
    add,
    exp,
    log,
    mul,
    product,
    settled,
    sub,
    substitute,
)
from symbayes.numeric.formulas.polynomials import coefficients
from symbayes.numeric.integration.peaks import Plateau, Split
from symbayes.numeric.integration.quadrature import quadrature
from symbayes.numeric.solving.pieces import singular
from symbayes.numeric.solving.roots import Chart, exact_roots

_MOST_CUTS = 40


def over_span(
    value: Value, var: Var, low: Number, high: Number, cuts: int = 0, floor: arb = UNKNOWN
) -> Number:
    """An integral with a finite end, of a form that is smooth between the ends."""
    if (found := _near_singularity(value, var, low, high)) is not None:
        return found
    if finite(low) and finite(high):
        unit = Var(NIL, UNIT)
        moved, standard = mul(high - low, rescaled(value, var, low, high, unit)), unit
    else:
        standard = Var(NIL)
        place = add(low, standard) if finite(low) else sub(high, standard)
        moved = substitute(value, {var: place}, settle=True)
    scale, powers = factors(moved)
    shift = as_arb(scale).abs_upper().log()
    try:
        return scale and scale * quadrature(
            product(UNIT, powers), standard, finite(standard.high), floor - shift
        )
    except Diverges as error:
        raise Diverges(str(error), error.direction * sign(scale)) from None
    except Split as split:
        cut = sharp(Chart(low, high).point(split.place if finite(low) else -split.place))
        if cuts > _MOST_CUTS:
            raise
        if not order(low, cut) < 0 < order(high, cut):
            raise Coarse("a feature of an integrand lies too near an end") from None
        return sum(
            over_span(value, var, *ends, cuts + 1, split.floor + shift)
            for ends in ((low, cut), (cut, high))
        )
    except Plateau as plateau:
        side = -sign(plateau.edge)
        end, other = (low, high)[::side]
        gap = (high - low) * exp(-abs(plateau.edge))
        rest = Var(NIL)
        close = over_span(
            substitute(value, {var: add(end, mul(Q(side), rest))}, True), rest, NIL, gap
        )
        return close + _from_afar(value, var, end, gap, other)


def over_plain_tail(value: Value, var: Var) -> Number:
    """The integral from `var.low` to ∞, of a form that is known to have no more features."""
    distance = Var(NIL)
    moved = substitute(value, {var: add(var.low, distance)}, settle=True)
    return quadrature(moved, distance, False, UNKNOWN, plain=True)


def _near_singularity(value: Value, var: Var, low: Number, high: Number) -> Number:
    """With a singular point just outside an end, integrate over the log of the distance to it."""
    width = high - low if finite(low) and finite(high) else Q(2)
    for root in (x for base in singular(value, var) for x in exact_roots(base, var) or ()):
        for end, other, side in ((low, high, 1), (high, low, -1)):
            gap = side * (end - root)
            if finite(gap) and not vanishes(gap) and sign(gap) > 0 and size(gap / width) < -100:
                return _from_afar(value, var, root, gap, other)
    return None


def _from_afar(value: Value, var: Var, root: Number, gap: Number, far: Number) -> Number:
    """The integral from a tiny `gap` beside `root` to `far`, at first in log distance."""
    side = order(far, root)
    reach = abs(far - root) / 2 if finite(far) else UNIT
    s = Var(log(gap), log(reach))
    moved = substitute(value, {var: add(root, mul(Q(side), exp(s)))}, settle=True)
    close = over_span(mul(moved, exp(s)), s, s.low, s.high)
    return close + over_span(value, var, *(root + side * reach, far)[::side])


def rescaled(value: Value, var: Var, low: Value, high: Value, unit: Var) -> Value:
    """The form at low + (high − low) · unit, with each sum that is 0 at an end in factors."""
    width = sub(high, low)
    places: dict[Form, Value] = {var: add(low, mul(width, unit))}
    for part in atoms(value, var):
        line = coefficients(part, var, 1) if type(part) is Plus or part is var else None
        for end, distance in ((low, unit), (high, mul(-UNIT, sub(UNIT, unit)))) if line else ():
            if line and vanishes(settled(add(line[0], mul(line[1], end)))):
                places[part] = mul(line[1], width, distance)
    return substitute(value, places)
