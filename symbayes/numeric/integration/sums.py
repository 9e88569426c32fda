"""Sums of forms over integers: term by term around the peak, or else by Gregory's formula."""

from contextlib import suppress
from functools import cache
from itertools import pairwise

from symbayes.budget import tick
from symbayes.errors import CannotEvaluate
from symbayes.numeric.arithmetic.balls import (
    INFINITY,
    NIL,
    UNIT,
    Number,
    Q,
    ball,
    finite,
    is_whole,
    order,
    sign,
    size,
    vanishes,
    widened,
    within,
)
from symbayes.numeric.arithmetic.elementary import floor
from symbayes.numeric.arithmetic.work import (
    Coarse,
    Diverges,
    Undefined,
    at_precision,
    current,
    remembered,
    sampling,
)
from symbayes.numeric.bounding.corners import TOTALS, Unbounded
from symbayes.numeric.formulas.derivatives import derivative
from symbayes.numeric.formulas.forms import (
    Exp,
    Lazy,
    Value,
    Var,
    atoms,
    factors,
    is_nested,
    variables,
)
from symbayes.numeric.formulas.functions import Function, is_condition
from symbayes.numeric.formulas.operations import (
    add,
    at,
    div,
    exp,
    is_gate,
    log,
    mul,
    power,
    sub,
    substitute,
    without,
)
from symbayes.numeric.formulas.polynomials import coefficients, exponent_of
from symbayes.numeric.integration.integrals import by_terms, integrate, postponed
from symbayes.numeric.integration.spans import over_plain_tail
from symbayes.numeric.integration.terms import (
    MOST_TESTED,
    Run,
    indices,
    narrowed,
    peak,
    runs,
    term_at,
)
from symbayes.numeric.solving.pieces import converging, singular
from symbayes.numeric.solving.roots import Curve
from symbayes.numeric.solving.zeros import between, zeros

SHORT = 300
"""A sum with no more terms than this is written out."""
_INDEX = Var(whole=True)
"""Sums that differ only in the name of the index are known by their form in this one."""


def summate(value: Value, var: Var, low: Value, high: Value) -> Value:
    if variables((low, high)):
        return postponed(summate, value, var, low, high)
    low, high = -floor(-low), floor(high)
    if order(low, high) > 0:
        return NIL
    if finite(low) and finite(high) and high - low < SHORT:
        return add(*[substitute(value, {var: k}) for k in indices(low, high)])
    if not finite(low):
        split, back = high if finite(high) else NIL, Var(whole=True)
        mirrored = substitute(value, {var: mul(-UNIT, back)})
        return add(summate(mirrored, back, -split, INFINITY), summate(value, var, split + 1, high))
    return by_terms(_of_product, value, var, low, high)


TOTALS.append(summate)


def _of_product(value: Value, var: Var, low: Number, high: Number) -> Value:
    if (plainer := narrowed(value, var, low, high)) != (value, low, high):
        return summate(plainer[0], var, *plainer[1:])
    if variables(value) - {var}:
        found = None if finite(high) else _power_series(value, var, low)
        return postponed(summate, value, var, low, high) if found is None else found
    if (found := _in_runs(value, var, low, high)) is not None:
        return found
    current().costly = True
    with sampling():
        key = ("series", substitute(value, {var: _INDEX}), low, high)
        return remembered(key, lambda: _series(value, var, low, high))


def _in_runs(value: Value, var: Var, low: Number, high: Number) -> Value:
    """Sum each run of integers on which a condition keeps its truth. None if there is none."""
    conditions = [part for part in atoms(value, var) if is_condition(part)]
    if not conditions:
        return None
    # The innermost has the fewest parts.
    condition = min(conditions, key=lambda part: len(atoms(part, var)))
    lead = condition.args[0] if is_gate(condition) else sub(*condition.args)
    real = Var(low, high)
    try:
        cuts = zeros(substitute(lead, {var: real}), real)
    except CannotEvaluate:
        if not finite(high) or high - low > MOST_TESTED:
            raise
        return add(*[term_at(value, var, k) for k in indices(low, high)])
    # A cut may fall on an integer, so the one at or below it is a run of its own.
    starts = {low, low + 1, *(floor(a) + k for a, _ in between(cuts, low, high) for k in (0, 1))}
    found = []
    for first, after in pairwise([*sorted(starts | ({high} if finite(high) else set())), high + 1]):
        rest = substitute(value, {condition: term_at(condition, var, first)})
        found.append(rest and summate(rest, var, first, after - 1))
    return add(*found)


def _power_series(value: Value, var: Var, low: Number) -> Value:
    """An inner sum Σ kᵐ cₖ zᵏ whose cₖ are those of the exponential or the binomial series."""
    exponent, rest = exponent_of(value)
    line, degree = coefficients(exponent, var, 1), factors(rest)[1].get(var, NIL)
    plain = without(rest, var)
    if not line or variables(plain) - {var} or not (is_whole(degree) and 0 <= degree <= 20):
        return None

    def ratio(j: int) -> Number:
        return div(at(plain, {var: low + j + 1}), at(plain, {var: low + j})) * (j + 1)

    if not all(isinstance(p.function, Function) for p in atoms(plain, var) if type(p) is Lazy):
        return None
    try:
        a, b = ratio(0), ratio(1) - ratio(0)
        if not all(vanishes(ratio(j) - a - b * j) for j in (2, 3, 4, 5, 17, 101, 1009)):
            return None
    except Undefined:
        return None
    z, rest = Var(NIL), Var(NIL)
    if vanishes(b):
        b, total = NIL, exp(mul(a, z))
    elif vanishes(b - 1) and sign(a) > 0:
        b, total = UNIT, power(rest, -a)
    else:
        return None
    total = mul(total, at(plain, {var: low}), power(z, low))
    for _ in range(int(degree)):
        total = mul(z, sub(derivative(total, z), derivative(total, rest)))
    point = exp(line[1])
    gap = sub(UNIT, mul(b, point))
    return mul(exp(line[0]), converging(gap), substitute(total, {z: point, rest: gap}))


def _series(value: Value, var: Var, low: Number, high: Number) -> Number:
    term = cache(lambda k: term_at(value, var, k))
    goal = current().goal
    if not finite(high) and not is_nested(value, var) and _grows(value, var):
        sides = {sign(term(low + 2 * goal + k)) for k in range(8)}
        raise Diverges("the sum diverges", sides.pop() if len(sides) == 1 else 0)
    try:
        found = runs(value, var, low, high)
    except Unbounded:
        if (unbounded := _without_bounds(value, var, term, low, high)) is None:
            raise
        return unbounded
    total = sum((_over_run(value, var, term, run) for run in found), NIL)
    if [run[:2] for run in found] == [(low, high)] or not found:
        return total
    samples = [term(k) for run in found if not run.gentle for k in indices(*run[:2])]
    return widened(total, max(size(x) for x in (total, *samples) if x != 0) - goal)


def _without_bounds(value: Value, var: Var, term: Curve, low: Number, high: Number) -> Number:
    """A sum whose terms cannot be bounded, or None if there is no other way to it."""
    strict = current().strict
    if (strict or not is_nested(value, var)) and order(high, low + MOST_TESTED) <= 0:
        return _directly(term, low, high)
    functions = [part.function for part in atoms(value, var) if type(part) is Lazy]
    if not strict and not all(isinstance(one, Function) or one is power for one in functions):
        return _by_samples(value, var, term, low, high)
    # A power such as kᵏ can be bounded once its base is positive.
    return (
        _directly(term, low, UNIT) + _series(value, var, Q(2), high) if -SHORT < low < 2 else None
    )


def _directly(term: Curve, first: Number, last: Number) -> Number:
    return sum((ball(UNIT) * term(k) for k in indices(first, last)), NIL)


def _over_run(value: Value, var: Var, term: Curve, run: Run) -> Number:
    first, last, gentle = run
    goal = current().goal
    if finite(last) and (not gentle or last - first < 20 * goal):
        return _directly(term, first, last)
    signs = (sign(term(first + 2 * goal + k)) for k in range(8))
    if not finite(last) and all(a * b < 0 for a, b in pairwise(signs)):
        return _alternating(term, first)
    if all(_smooth(part) for part in atoms(value, var) if type(part) is Lazy):
        return _gregory(value, var, first, last)
    if order(last, first + MOST_TESTED) > 0:
        raise CannotEvaluate("a sum converges too slowly")
    return _directly(term, first, last)


def _by_samples(value: Value, var: Var, term: Curve, low: Number, high: Number) -> Number:
    """A sum of sums or integrals, which cannot be bounded: outward from its peak."""
    goal, real = current().goal, Var(low, high)
    for base in singular(value, var):
        with suppress(Unbounded):
            for root, _ in between(zeros(substitute(base, {var: real}), real), low, high)[1:]:
                term(floor(root))  # It raises at a pole.
    top, reach = peak(term, low, high), 6 * goal
    if top is not None and all(
        _negligible(term(k), term(top), 16 + size(k - low + 1))
        for k in (low, top - reach, top + reach, high)
        if finite(k) and within(k, low, high) and abs(k - top) >= reach
    ):
        return _outward(term, top, low, high)
    return _over_run(value, var, term, Run(low, high, True))


def _grows(value: Value, var: Var) -> bool:
    """Whether the terms are still rising at an index beyond any parameter that can be held."""

    def log_size(k: Number) -> Number:
        return add(*[
            e * (at(base.arg, {var: k}) if type(base) is Exp else log(abs(at(base, {var: k}))))
            for base, e in factors(value)[1].items()
        ])  # fmt: skip

    far = Q(2) ** 2000
    with suppress(CannotEvaluate, Undefined), at_precision(current().goal, current().prec + 2100):
        return order(log_size(4 * far), log_size(far)) > 0
    return False


def _smooth(call: Lazy) -> bool:
    return call.function.smooth if isinstance(call.function, Function) else bool(call.bound)


def _negligible(term: Number, total: Number, spare: int) -> bool:
    return term == 0 or (total != 0 and size(term) < size(total) - current().goal - spare)


def _outward(term: Curve, top: Number, low: Number, high: Number) -> Number:
    total = mass = ball(UNIT) * term(top)
    last = top
    for side in (-1, 1):
        k, quiet = top + side, 0
        while within(k, low, high) and quiet < 8:
            total, mass = total + term(k), abs(mass) + abs(term(k))
            quiet = quiet + 1 if _negligible(term(k), mass, 12) else 0
            k += side
        last = k
    # The terms must stay small: far out, each stands for as many others as its index.
    for doublings in (0, 1, 2, 4, 7, 10):
        far = last + (last - low) * 2**doublings + doublings
        try:
            if within(far, low, high) and not _negligible(term(far), mass, doublings):
                raise CannotEvaluate("the terms of a sum rise again, so it may diverge")
        except Coarse:
            break
        if far > 10_000:
            break
    return total if mass == 0 else widened(total, size(mass) - current().goal)


def _alternating(term: Curve, low: Number) -> Number:
    """Euler's transformation, by averaging partial sums, for terms that tend to 0."""
    goal = current().goal
    sizes = [size(term(low + goal * 2**k)) for k in (1, 11, 21)]
    if not sizes[0] > sizes[1] > sizes[2] or 2 * (sizes[1] - sizes[2]) < sizes[0] - sizes[1] - 2:
        raise CannotEvaluate("the terms of a sum do not seem to tend to 0")
    head = sum(ball(UNIT) * term(low + k) for k in range(goal))
    partial = [head := head + term(low + k) for k in range(goal, 2 * goal)]
    while len(partial) > 1:
        tick()
        gap = partial[-1] - partial[-2]
        if vanishes(gap) or _negligible(gap, partial[-1], 0):
            return partial[-1] if gap == 0 else widened(partial[-1], size(gap))
        partial = [(a + b) / 2 for a, b in pairwise(partial)]
    raise CannotEvaluate("an alternating sum does not settle")


def _gregory(value: Value, var: Var, low: Number, high: Number) -> Number:
    """The terms near each end, and between them the integral, corrected by differences."""
    goal = current().goal
    margin = 2 * goal
    real = Var(low + margin, high - margin)
    try:
        smooth = substitute(value, {var: real})
        if finite(high) or is_nested(value, var):
            total = integrate(smooth, real, real.low, real.high)
        else:
            total = over_plain_tail(smooth, real)
    except Diverges as error:
        raise Diverges("the sum diverges", error.direction) from None
    except Undefined:
        raise CannotEvaluate("a sum converges too slowly") from None
    with at_precision(goal, current().prec + goal // 2):
        for end, side in ((low, 1), (high, -1))[: 1 + finite(high)]:
            if all(
                _negligible(at(value, {var: end + side * k}), total, 16) for k in (0, 1, margin)
            ):
                continue
            total += sum(at(value, {var: end + side * k}) * ball(UNIT) for k in range(margin))
            edge: list[Number] = []
            weights, quiet = [UNIT], 0
            for j in range(margin // 2):
                tick()
                new = [at(value, {var: end + side * (margin + j)})]
                for older in edge:
                    new.append(new[-1] - older)
                edge = new
                # The coefficients of z/log(1 + z).
                weights.append(
                    sum(w * Q((-1) ** (j - i), j - i + 2) for i, w in enumerate(weights))
                )
                correction = weights[-1] * edge[-1]
                total += correction
                quiet = (
                    quiet + 1 if vanishes(correction) or _negligible(correction, total, 4) else 0
                )
                if quiet == 3:
                    break
            else:
                raise CannotEvaluate("a sum converges too slowly")
    return widened(total, size(total) - goal)
