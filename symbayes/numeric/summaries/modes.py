"""The mode, by comparing every stationary point of the density with its limits at the ends."""

from contextlib import suppress

from symbayes.errors import CannotEvaluate, DoesNotExist
from symbayes.numeric.arithmetic.balls import (
    NIL,
    UNIT,
    Number,
    Q,
    ball,
    finite,
    order,
    show,
    sign,
    size,
    vanishes,
    widened,
)
from symbayes.numeric.arithmetic.work import Undefined, current, sampling
from symbayes.numeric.bounding.corners import Unbounded
from symbayes.numeric.formulas.asymptotics import limit
from symbayes.numeric.formulas.concavity import is_log_concave
from symbayes.numeric.formulas.derivatives import log_slope
from symbayes.numeric.formulas.forms import Form, Value, Var, factors, variables
from symbayes.numeric.formulas.operations import (
    at,
    div,
    mul,
    positive,
    power,
    settled,
    sub,
    substitute,
)
from symbayes.numeric.formulas.polynomials import (
    at_vertex,
    coefficients,
    denominator,
    numerator,
    quadratic,
    separate,
)
from symbayes.numeric.integration.terms import MOST_TESTED, highest_terms, term_at
from symbayes.numeric.solving.pieces import pieces
from symbayes.numeric.solving.roots import Chart, increasing, solve
from symbayes.numeric.solving.zeros import Change, stationary
from symbayes.numeric.summaries.marginal import Marginal


def mode(law: Marginal) -> Value:
    entries = [entry for region in law.regions for entry in region.entries]
    if variables(law.height) - set(entries):
        raise CannotEvaluate("a mode cannot be integrated over or differentiated")
    if len(entries) == 1:
        var = law.var
        best = _highest_count(law) if var.whole else highest(law.height, var, law.log_concave)
        if vanishes(best) and law.is_even:
            return NIL
        return limit(law.image, var, best, -1 if best == var.high else 1)
    if len(law.regions) == 1 and not law.regions[0].whole:
        return substitute(law.image, _on_simplex(law.density, entries))
    if any(region.whole or region.mass is not None for region in law.regions):
        raise CannotEvaluate("the joint mode of these variables is not known")
    return substitute(law.image, _joint(law.density, entries))


def peaks_of(value: Value, var: Var, one_peak: bool, highest: bool = False) -> list[Change]:
    """The `stationary` points. If it is known to have `one_peak`, the density needs no bounds."""
    if not one_peak:
        try:
            return stationary(value, var, highest)
        except Unbounded:
            raise CannotEvaluate(
                "the density cannot be bounded, so a peak could be missed"
            ) from None
    chart = Chart(var.low, var.high)
    slope = chart.along(log_slope(value, var), var)
    with sampling():
        near = Q(1, 7)
        side = sign(before := slope(near))
        if not side:
            raise CannotEvaluate("no peak of the density was found")
        for k in range(current().goal.bit_length() + 1):
            if sign(after := slope(far := near + side * Q(2) ** k)) == -side:
                top = solve(slope, *(near, far)[::side], *(before, after)[::side])
                return [(chart.point(top), -1)]
    if not finite((var.low, var.high)[side > 0]):
        raise CannotEvaluate("no peak of the density was found")
    return []


def height_at(value: Value, var: Var, x: Number) -> Number:
    with suppress(Undefined):
        return at(value, {var: x})
    return limit(value, var, x, 1)


def highest(value: Value, var: Var, one_peak: bool = False) -> Number:
    """The only point of the closed range at which the form is largest."""
    tops: list[tuple[Number, Number]] = []
    flat = []
    for piece in pieces(value, var, var.low, var.high):
        f, x = piece.value, piece.var
        if vanishes(settled(numerator(log_slope(f, x), x))):
            flat.append(at(f, {x: Chart(x.low, x.high).point(NIL)}))
            continue
        tops += [
            (top, height_at(f, x, top))
            for top, after in peaks_of(f, x, one_peak, highest=True)
            if after < 0
        ]
        ends = [(end, side) for end, side in ((x.low, 1), (x.high, -1)) if finite(end)]
        tops += [(end, limit(f, x, end, side)) for end, side in ends]
    if poles := list(dict.fromkeys(show(x) for x, height in tops if not finite(height))):
        raise DoesNotExist(f"there is no mode: the density is unbounded at {' and '.join(poles)}")
    if not tops and not flat:
        raise CannotEvaluate("no peak of the density was found")
    top = max([height for _, height in tops] + flat, key=increasing)
    if any(order(height, top) == 0 for height in flat):
        raise DoesNotExist("the mode is not unique: the density is constant")
    if not sign(top):
        raise CannotEvaluate("no peak of the density was found")
    return _only([x for x, height in tops if order(height, top) == 0])


def _only(places: list[Number]) -> Number:
    if other := [x for x in places if order(x, places[0])]:
        pair = " and at ".join(map(show, sorted((places[0], other[0]), key=increasing)))
        raise DoesNotExist(f"the mode is not unique: the density is highest at {pair}")
    return places[0]


def _highest_count(law: Marginal) -> Number:
    mass, var = law.density, law.var
    if not finite(var.low):
        raise CannotEvaluate("the mode of a count with no least value is not known")
    try:
        places = highest_terms(mass, var)
    except Unbounded:
        if not law.normalised:
            raise
        places = _until_outweighed(mass, var)
    heights = [term_at(mass, var, k) for k in places]
    top = max(heights, key=increasing)
    return _only([k for k, found in zip(places, heights, strict=True) if order(found, top) == 0])


def _until_outweighed(mass: Value, var: Var) -> list[Number]:
    """The counts from the least, until one has more probability than all the later ones."""
    top, left = NIL, ball(UNIT)
    for count in range(MOST_TESTED):
        height = term_at(mass, var, var.low + count)
        top, left = max(top, height, key=increasing), left - height
        if order(left, top) < 0:
            return [var.low + k for k in range(count + 1)]
    raise Unbounded


def _on_simplex(density: Value, entries: list[Var]) -> dict[Form, Value]:
    """Maximise a product of powers: the share of each entry, against those before it."""
    powers = factors(density)[1]
    if not set(powers) <= set(entries):
        raise CannotEvaluate("a mode on the simplex is found only for a product of powers")
    exponents = [powers.get(entry, NIL) for entry in entries]
    if poles := [str(k + 1) for k, e in enumerate(exponents) if sign(e) < 0]:
        raise DoesNotExist(
            f"there is no mode: the density is unbounded where entry {poles[0]} tends to 0"
        )
    if not any(map(sign, exponents)):
        raise DoesNotExist("the mode is not unique: the density is constant")
    shares, before = [], NIL
    for exponent in exponents:
        z = Var(NIL, UNIT)
        split = mul(power(z, exponent), power(sub(UNIT, z), before))
        shares.append(highest(split, z) if sign(exponent) else NIL)
        before += exponent
    found: dict[Form, Value] = {}
    left = UNIT
    for entry, share in zip(reversed(entries), reversed(shares), strict=True):
        found[entry], left = left * share, left * (1 - share)
    return found


def _joint(density: Value, entries: list[Var]) -> dict[Form, Value]:
    """Take out one variable at a time whose best value is known whatever the others are."""
    if not entries:
        return {}
    for var in entries:
        rest, own = separate(density, var)
        others = [v for v in entries if v is not var]
        if variables(own) <= {var}:
            return {var: highest(own, var), **_joint(rest, others)}
        if (best := _best_given_the_others(own, var)) is not None:
            found = _joint(substitute(density, {var: best}, settle=True), others)
            return {var: substitute(best, found), **found}
    if not is_log_concave(density):
        raise CannotEvaluate("the joint density cannot be bounded, so a peak could be missed")
    return _by_coordinates(density, entries)


def _best_given_the_others(own: Value, var: Var) -> Value:
    """The zero of a slope that is a falling line over a positive denominator, or else None."""
    slope = log_slope(own, var)
    line = coefficients(numerator(slope, var), var, 1)
    if not line or not positive(mul(-UNIT, line[1])) or not positive(denominator(slope, var)):
        return None
    best = div(line[0], mul(-UNIT, line[1]))
    is_inside = not finite(var.low) or (var.low == 0 and _is_positive(best))
    return best if not finite(var.high) and is_inside else None


def _is_positive(value: Value) -> bool:
    """By its bounds, or as a quadratic in some variable that has no real zero."""
    squares = (quadratic(value, var) for var in variables(value))
    return positive(value) or any(positive(x[2]) and _is_positive(at_vertex(*x)) for x in squares)


def _by_coordinates(density: Value, entries: list[Var]) -> dict[Form, Value]:
    """Maximise in each variable in turn, until none moves."""
    place: dict[Form, Value] = {v: Chart(v.low, v.high).point(NIL) for v in entries}
    goal = current().goal
    for _ in range(4 * goal):
        before = dict(place)
        for var in entries:
            others = {v: x for v, x in place.items() if v is not var}
            try:
                place[var] = highest(substitute(separate(density, var)[1], others), var)
            except DoesNotExist:
                raise CannotEvaluate("the joint mode was not found") from None
        gaps = [(place[v] - before[v], place[v]) for v in entries]
        if all(vanishes(gap) or size(gap) < size(x) - goal - 8 for gap, x in gaps):
            return {
                v: x if gap == 0 else widened(x, size(gap) + 8)
                for v, (gap, x) in zip(entries, gaps, strict=True)
            }
    raise CannotEvaluate("the joint mode was not found")
