"""The distribution of one function of the random variables, as a density in new variables."""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise, product

from symbayes.errors import CannotEvaluate
from symbayes.model.family import Dist
from symbayes.model.quantities import At, Law, Random
from symbayes.model.terms import Term
from symbayes.numeric.arithmetic.balls import NIL, UNIT, Number, Q, finite, order, sign
from symbayes.numeric.arithmetic.work import Diverges
from symbayes.numeric.formulas.asymptotics import limit
from symbayes.numeric.formulas.concavity import is_linear, is_log_concave
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import Form, Value, Var, atoms, flat, variables
from symbayes.numeric.formulas.functions import whole
from symbayes.numeric.formulas.operations import (
    at,
    bounds,
    div,
    gate,
    is_gate,
    mul,
    sub,
    substitute,
)
from symbayes.numeric.integration.regions import Region
from symbayes.numeric.interpreter import Valuation
from symbayes.numeric.probability.densities import Member
from symbayes.numeric.probability.joint import Improper, Joint, conditions
from symbayes.numeric.solving.pieces import monotone, pieces
from symbayes.numeric.solving.roots import Chart
from symbayes.numeric.summaries.marginal import Marginal

_LISTED = 50
"""A count with fewer values has them compared one by one."""


def marginal(of: Term, given: tuple[At, ...], scope: Valuation) -> Marginal:
    """The law of a function of random variables, or of a `Dist` or a `Law`."""
    if isinstance(of, Law):
        return marginal(of.of, (*of.given, *given), scope)
    if isinstance(of, Dist):
        return _of_dist(of, scope)
    seen = conditions(given, scope)
    joint = Joint(scope, [of], seen)
    target = joint.read(of)
    own = joint.own(target)
    if not own:
        raise CannotEvaluate("a constant has no density")
    if type(target) is tuple:
        return _of_vector(joint, of, target, scope, seen)
    direction = _direction(target, own[0]) if len(own) == 1 else 0
    inner = own[0] if direction else target
    is_whole = all(var.whole for var in own)
    x = Var(*bounds(inner), is_whole)
    density = div(joint.total(UNIT, [sub(inner, x)]), joint.evidence)
    if not is_whole and variables(density) == {x} and any(map(is_gate, atoms(density, x))):
        parts = pieces(density, x, x.low, x.high)
        if len(parts) == 1:
            density, x = parts[0].value, parts[0].var
    image = substitute(target, {inner: x})

    def tail(cut: Number, side: int) -> Number:
        return joint.mean(gate(mul(Q(side), sub(inner, cut)), False))

    regions = (Region((x,), x.low, x.high),)
    concave = not is_whole and len(own) > 1 and is_linear(target) and _is_log_concave(joint, inner)
    if is_whole and not direction and not _stays_whole(target, own):
        raise CannotEvaluate("this function of counts has values that are not whole numbers")
    return Marginal(density, regions, image, direction or 1, None if direction else tail, concave)


def _stays_whole(target: Form, counts: Sequence[Var]) -> bool:
    """Whether the function is whole at the first values of each count, and of all together."""
    first: dict[Form, Value] = {var: var.low if finite(var.low) else NIL for var in counts}
    for k, moving in product(range(_LISTED), [counts, *([var] for var in counts)]):
        point = first | {x: first[x] + Q(k) for x in moving if order(first[x] + Q(k), x.high) <= 0}
        if whole(at(target, point)) != UNIT:
            return False
    return True


def _is_log_concave(joint: Joint, target: Value) -> bool:
    """Whether each factor of the joint density is. By Prékopa's theorem, so is every marginal."""
    if not all(map(is_linear, joint.zeros)):
        return False
    draws = joint.needed_by((target, *joint.zeros))
    regions = [draw.region for draw in draws if draw.region]
    if any(r.whole or not all(map(is_linear, (r.low, r.high, r.mass))) for r in regions):
        return False
    return all(is_log_concave(draw.density) for draw in draws)


def _direction(target: Form, var: Var) -> int:
    """1 if the function rises, −1 if it falls, and 0 if it is not seen to do either."""
    if var.whole and variables(target) == {var} and order(var.high - var.low, Q(_LISTED)) < 0:
        values = [at(target, {var: Q(k)}) for k in range(int(var.low), int(var.high) + 1)]
        steps = {order(later, earlier) for earlier, later in pairwise(values)}
        return steps.pop() if len(steps) == 1 else 0
    slope = derivative(target, var)
    if not variables(slope):
        return sign(slope)
    if variables(target) != {var}:
        return 0
    try:
        parts = monotone(target, var, var.low, var.high)
    except CannotEvaluate:
        return 0
    signs = {
        sign(at(derivative(p.value, p.var), {p.var: Chart(p.var.low, p.var.high).point(Q(1, 7))}))
        for p in parts
    }
    for left, right in pairwise(parts):
        below = limit(left.value, left.var, left.var.high, -1)
        signs.add(order(limit(right.value, right.var, right.var.low, 1), below))
    return sum(signs)


def _of_dist(dist: Dist, scope: Valuation) -> Marginal:
    member = Member(dist, scope)
    member.check()
    region = member.stated_region()
    density = member.formula(region.value)
    if not dist.family.normalised:
        try:
            density = div(density, region.total(density))
        except Diverges:
            raise Improper("the distribution is improper") from None
    return Marginal(density, (region,), region.value)


def _of_vector(
    joint: Joint, of: Term, target: Value, scope: Valuation, seen: list[tuple[Term, Value]]
) -> Marginal:
    entries = flat(target)
    if not all(type(entry) is Var and entry in joint.owner for entry in entries):
        raise CannotEvaluate("the joint law of several functions of random variables is not known")
    places: dict[Form, Value] = {e: Var(e.low, e.high, e.whole) for e in entries}
    regions = []
    for draw in dict.fromkeys(joint.owner[entry] for entry in entries):
        region = draw.region
        if region is None or not all(entry in places for entry in region.entries):
            raise CannotEvaluate("the joint law of some entries of a vector is not known")
        own = replace(region, entries=tuple(places[entry] for entry in region.entries))
        if region.mass is None:
            own = replace(own, low=own.entries[0].low, high=own.entries[0].high)
        regions.append(own)
    image = substitute(target, places)
    items = of.children() if not isinstance(of, Random) else [of]
    values = image if not isinstance(of, Random) else [image]
    if not all(isinstance(item, Random) for item in items):
        items, values = [of], [image]
    above = Joint(scope, [], seen, list(zip(items, values, strict=True)))
    return Marginal(div(above.total(), joint.evidence), tuple(regions), image)
